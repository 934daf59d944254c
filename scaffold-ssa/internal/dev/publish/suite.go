package main

import (
	"encoding/xml"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// suite records the result of the e2e suite on kind.
type suite struct {
	Date       string  `json:"date"`
	Kubernetes string  `json:"kubernetes"`
	Seconds    float64 `json:"seconds"`
	// Specs counts the specs by status.
	Specs map[string]int `json:"specs"`
}

// junit is the part of Ginkgo's JUnit file that the record needs.
type junit struct {
	Suite struct {
		Time      float64 `xml:"time,attr"`
		Timestamp string  `xml:"timestamp,attr"`
		Cases     []struct {
			Name   string `xml:"name,attr"`
			Status string `xml:"status,attr"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

// kubernetesEntry matches the suite's report entry with the server's version. JUnit has it only as text.
var kubernetesEntry = regexp.MustCompile(`(?s)Kubernetes.{0,200}?(v1\.\d+\.\d+)`)

// recordSuite reads the JUnit file of the last e2e run, and does nothing if there is none.
func recordSuite() error {
	data, err := os.ReadFile(junitFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var results junit
	if err := xml.Unmarshal(data, &results); err != nil {
		return err
	}
	record := suite{Seconds: results.Suite.Time, Specs: map[string]int{}}
	record.Date, _, _ = strings.Cut(results.Suite.Timestamp, "T")
	if match := kubernetesEntry.FindSubmatch(data); match != nil {
		record.Kubernetes = string(match[1])
	}
	for _, c := range results.Suite.Cases {
		// Set-up and clean-up are cases too, and count only if they went wrong.
		if strings.HasPrefix(c.Name, "[It]") || c.Status != "passed" {
			record.Specs[c.Status]++
		}
	}
	return save(suiteFile, record)
}

// Total counts the specs of every status.
func (s suite) Total() int {
	total := 0
	for _, count := range s.Specs {
		total += count
	}
	return total
}
