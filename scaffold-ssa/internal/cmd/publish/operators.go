package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

const noAliasSuffix = ".no-alias.json"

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
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, noAliasSuffix) })
	if len(names) == 0 {
		return fmt.Errorf("%s has no OWNER+REPO@COMMIT.json", dir)
	}
	record := operators{Date: time.Now().Format(time.DateOnly)}
	for _, name := range names {
		row, err := readOperator(name)
		if err != nil {
			return err
		}
		record.Operators = append(record.Operators, row)
	}
	return save(operatorsFile, record)
}

func readOperator(name string) (operator, error) {
	stem := strings.TrimSuffix(name, ".json")
	withAlias, err := load(name)
	if err != nil {
		return operator{}, err
	}
	withoutAlias, err := load(stem + noAliasSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return operator{}, err
	}
	repository, commit, _ := strings.Cut(filepath.Base(stem), "@")
	return operator{
		Repository:      strings.Replace(repository, "+", "/", 1),
		Commit:          commit,
		Kinds:           len(withAlias.Kinds),
		Proven:          withAlias.CountProven(),
		BreakingWith:    isBreaking(withAlias),
		BreakingWithout: isBreaking(withoutAlias),
	}, nil
}

// isBreaking says no only if the comparison was made.
func isBreaking(r *report.Report) report.Answer {
	comparedGoAPI := func(c report.Result) bool { return c.ID == "go-api" && c.Status != report.Skipped }
	if r == nil || !slices.ContainsFunc(r.Checks, comparedGoAPI) {
		return report.Untried
	}
	return report.AnswerOf(r.Breaking)
}

func operatorsSection() (string, error) {
	record, err := read[operators](operatorsFile)
	if err != nil {
		return "", err
	}
	method := "On " + record.Date + ", the checks of `scaffold-ssa assess` ran on clean checkouts of these public " +
		"operators with the embedded server, and again with `--no-alias --backend none`. A Kind counts once for each " +
		"version; it is proven if its builder's objects were applied and read back, and no check failed.\n\n"
	header := []string{"Repository", "Commit", "Kinds proven", "Breaking with the alias", "Breaking without it"}
	var rows [][]string
	for _, o := range record.Operators {
		proven := fmt.Sprintf("%d of %d", o.Proven, o.Kinds)
		rows = append(rows, []string{o.Repository, o.Commit, proven, string(o.BreakingWith), string(o.BreakingWithout)})
	}
	return method + render.Table(header, rows) + "\n", nil
}
