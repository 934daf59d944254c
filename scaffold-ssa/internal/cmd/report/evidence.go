package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These results need public checkouts or a container engine, so they are
// recorded with their date when at hand, and otherwise stay as they were.

func save[T operators | suite](name string, record T) error {
	data, err := json.MarshalIndent(record, "", "  ")
	return errors.Join(err, os.WriteFile(name, append(data, '\n'), 0o644))
}

func read[T operators | suite](name string) (record T, err error) {
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}

type operators struct {
	Date      string     `json:"date"`
	Operators []operator `json:"operators"`
}

type operator struct {
	Repository      string        `json:"repository"`
	Commit          string        `json:"commit"`
	Kinds           int           `json:"kinds"`
	Proven          int           `json:"proven"`
	BreakingWith    report.Answer `json:"breakingWithAlias"`
	BreakingWithout report.Answer `json:"breakingWithoutAlias"`
}

func recordOperators(dir string) error {
	if dir == "" {
		return nil
	}
	names, _ := filepath.Glob(filepath.Join(dir, "*@*.json"))
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".no-alias.json") })
	if len(names) == 0 {
		return fmt.Errorf("%s has no OWNER+REPO@COMMIT.json", dir)
	}
	record := operators{Date: time.Now().Format(time.DateOnly)}
	for _, name := range names {
		stem := strings.TrimSuffix(name, ".json")
		with, err := load(name)
		if err != nil {
			return err
		}
		without, err := load(stem + ".no-alias.json")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		row := operator{Kinds: len(with.Kinds), BreakingWith: breaking(with), BreakingWithout: breaking(without)}
		row.Repository, row.Commit, _ = strings.Cut(strings.Replace(filepath.Base(stem), "+", "/", 1), "@")
		for _, k := range with.Kinds {
			if k.Proven {
				row.Proven++
			}
		}
		record.Operators = append(record.Operators, row)
	}
	return save(operatorsFile, record)
}

// breaking says no only if the comparison was made.
func breaking(r *report.Report) report.Answer {
	if r == nil || !slices.ContainsFunc(r.Checks, func(c report.Check) bool { return c.ID == "go-api" && c.Status != report.Skipped }) {
		return report.Untried
	}
	return report.AnswerOf(r.Breaking)
}

func operatorsSection() (string, error) {
	record, err := read[operators](operatorsFile)
	text := fmt.Sprintf("On %s, the checks of `scaffold-ssa assess` ran on clean checkouts of these public operators with the embedded server, "+
		"and again with `--no-alias --backend none`. A Kind counts once for each version; it is proven if its builder's objects were applied and read back, and no check failed.\n\n", record.Date)
	var rows [][]string
	for _, o := range record.Operators {
		rows = append(rows, []string{o.Repository, o.Commit, fmt.Sprintf("%d of %d", o.Proven, o.Kinds), string(o.BreakingWith), string(o.BreakingWithout)})
	}
	return text + report.Table([]string{"Repository", "Commit", "Kinds proven", "Breaking with the alias", "Breaking without it"}, rows) + "\n", err
}

type suite struct {
	Date       string  `json:"date"`
	Kubernetes string  `json:"kubernetes"`
	Seconds    float64 `json:"seconds"`
	// Specs counts those of each status.
	Specs map[string]int `json:"specs"`
}

var kubernetesEntry = regexp.MustCompile(`(?s)Kubernetes.{0,200}?(v1\.\d+\.\d+)`)

func recordSuite() error {
	data, err := os.ReadFile(junitFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var junit struct {
		Suite struct {
			Time      float64 `xml:"time,attr"`
			Timestamp string  `xml:"timestamp,attr"`
			Cases     []struct {
				Name   string `xml:"name,attr"`
				Status string `xml:"status,attr"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := errors.Join(err, xml.Unmarshal(data, &junit)); err != nil {
		return err
	}
	record := suite{Seconds: junit.Suite.Time, Specs: map[string]int{}}
	record.Date, _, _ = strings.Cut(junit.Suite.Timestamp, "T")
	if match := kubernetesEntry.FindSubmatch(data); match != nil {
		record.Kubernetes = string(match[1])
	}
	for _, c := range junit.Suite.Cases {
		if strings.HasPrefix(c.Name, "[It]") || c.Status != "passed" {
			record.Specs[c.Status]++
		}
	}
	return save(suiteFile, record)
}

func suiteSection() (string, error) {
	record, err := read[suite](suiteFile)
	total := 0
	for _, n := range record.Specs {
		total += n
	}
	return fmt.Sprintf("## A whole operator on kind\n\nOn %s, `make test-e2e-ssa` passed %d of %d specs in %.0f s, on kind with Kubernetes %s. [The suite](docs/e2e.md) lists what they cover.\n\n",
		record.Date, record.Specs["passed"], total, record.Seconds, record.Kubernetes), err
}
