package main

import (
	"encoding/json"
	"os"
)

// evidence is a result that needs public checkouts or a container engine. It is
// recorded with its date when at hand, and otherwise stays as it was.
type evidence interface{ operators | suite }

func save[T evidence](name string, record T) error {
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, append(data, '\n'), 0o644)
}

func read[T evidence](name string) (T, error) {
	var record T
	data, err := os.ReadFile(name)
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(data, &record)
	return record, err
}
