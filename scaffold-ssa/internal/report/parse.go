package report

import (
	"bytes"
	_ "embed" // for the schema
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Schema is the JSON Schema of a report.
//
//go:embed report.schema.json
var Schema []byte

// Parse reads saved JSON: one report, or a list of them.
func Parse(data []byte) ([]*Report, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var reports []*Report
	if err := json.Unmarshal(data, &reports); err != nil {
		return nil, err
	}
	if len(reports) == 0 {
		return nil, errors.New("it holds no report")
	}
	for _, r := range reports {
		switch {
		case r == nil || r.SchemaVersion < 1:
			return nil, errors.New("it has no schemaVersion")
		case r.SchemaVersion > SchemaVersion:
			return nil, fmt.Errorf("its schemaVersion is %d, which needs a newer scaffold-ssa", r.SchemaVersion)
		case !slices.Contains([]Verdict{VerdictPassed, VerdictIncomplete, VerdictFailed}, r.Verdict):
			return nil, fmt.Errorf("its verdict is %q", r.Verdict)
		}
	}
	return reports, nil
}
