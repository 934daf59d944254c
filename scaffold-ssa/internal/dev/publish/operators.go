package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// operators records the results of assess on public operators.
type operators struct {
	Date      string     `json:"date"`
	Operators []operator `json:"operators"`
}

type operator struct {
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	// Kinds counts the served Kind versions. Proven includes the versions that are proven only in part.
	Kinds  int `json:"kinds"`
	Proven int `json:"proven"`
	InPart int `json:"provenInPart"`
	// Gaps are the checks that were skipped or limited for one of the Kinds that are proven in part.
	Gaps []string `json:"gaps,omitempty"`
	// SameCRDs says whether the check same-crd passed.
	SameCRDs        bool          `json:"sameCRDs"`
	BreakingWith    report.Answer `json:"breakingWithAlias"`
	BreakingWithout report.Answer `json:"breakingWithoutAlias"`
	// Writes is nil if some of the code did not build.
	Writes *report.WriteTotals `json:"writes,omitempty"`
}

// recordOperators assesses the operators in the named folder, or in several folders separated by spaces.
func recordOperators(ctx context.Context, named string) error {
	dirs := []string{named}
	if _, err := os.Stat(named); err != nil {
		dirs = strings.Fields(named)
	}
	record := operators{Date: today()}
	for _, dir := range dirs {
		rows, err := operatorsIn(ctx, dir)
		if err != nil {
			return err
		}
		record.Operators = append(record.Operators, rows...)
	}
	slices.SortFunc(record.Operators, func(a, b operator) int {
		return cmp.Compare(strings.ToLower(a.Repository), strings.ToLower(b.Repository))
	})
	return save(operatorsFile, record)
}

// operatorsIn returns a row for the checkout dir, or else for each checkout and saved report in dir.
func operatorsIn(ctx context.Context, dir string) ([]operator, error) {
	names := []string{dir}
	if !isCheckout(dir) {
		entries, _ := os.ReadDir(dir) // without any, the error below says what is wanted
		names = nil
		for _, entry := range entries {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	var rows []operator
	for _, name := range names {
		var row operator
		var err error
		switch {
		case isCheckout(name):
			row, err = assessOperator(ctx, name)
		case savedReport.MatchString(name):
			row, err = readOperator(name)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s: no git checkout here\n  name an operator's checkout, or a folder of them", dir)
	}
	return rows, nil
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// ownerAndName matches OWNER/REPO at the end of a git remote's URL.
var ownerAndName = regexp.MustCompile(`([\w.-]+/[\w.-]+?)(\.git)?/?$`)

// repositoryAndCommit identifies a checkout. It refuses one with uncommitted changes, which nobody could reproduce.
func repositoryAndCommit(ctx context.Context, checkout folder) (repository, commit string, err error) {
	changed, err := checkout.output(ctx, "git", "status", "--porcelain")
	if err != nil {
		return "", "", err
	}
	if changed != "" {
		return "", "", fmt.Errorf("%s: it has changes that no commit pins\n  commit or stash them", checkout.Dir)
	}
	repository = filepath.Base(checkout.Dir)
	remote, _ := checkout.output(ctx, "git", "remote", "get-url", "origin") // a checkout may have none
	if match := ownerAndName.FindStringSubmatch(remote); match != nil {
		repository = match[1]
	}
	commit, err = checkout.output(ctx, "git", "rev-parse", "HEAD")
	return repository, commit, err
}

func assessOperator(ctx context.Context, dir string) (operator, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return operator{}, err
	}
	checkout := folder{gotool.Runner{Dir: dir}} // keep the user's git settings: they say which files are ignored
	repository, commit, err := repositoryAndCommit(ctx, checkout)
	if err != nil {
		return operator{}, err
	}
	log.Printf("assessing %s at %s", repository, commit)
	withAlias, err := checkout.scaffoldSSA(ctx, "assess")
	if err != nil {
		return operator{}, err
	}
	withoutAlias, err := checkout.scaffoldSSA(ctx, "assess", "--no-alias", "--backend=none")
	return operatorOf(repository, commit, withAlias, withoutAlias), err
}

// savedReport matches the name of a saved assess report, OWNER+REPO@COMMIT.json.
// The report with --no-alias may be beside it, as OWNER+REPO@COMMIT.no-alias.json.
var savedReport = regexp.MustCompile(`([^/]+)@(\w+)\.json$`)

func readOperator(name string) (operator, error) {
	withAlias, err := loadReport(name)
	if err != nil {
		return operator{}, err
	}
	withoutAlias, err := loadReport(strings.TrimSuffix(name, ".json") + ".no-alias.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return operator{}, err
	}
	match := savedReport.FindStringSubmatch(name)
	return operatorOf(strings.Replace(match[1], "+", "/", 1), match[2], withAlias, withoutAlias), nil
}

// operatorOf sums up an operator's two reports. withoutAlias may be nil.
func operatorOf(repository, commit string, withAlias, withoutAlias *report.Report) operator {
	row := operator{
		Repository:      repository,
		Commit:          commit,
		Kinds:           report.CountIf(withAlias.Kinds, func(k report.Kind) bool { return !k.Unserved }),
		Proven:          withAlias.CountProven(),
		InPart:          report.CountIf(withAlias.Kinds, withAlias.IsProvenInPart),
		SameCRDs:        slices.Contains(checksWithStatus(withAlias, report.Passed), "same-crd"),
		BreakingWith:    isBreaking(withAlias),
		BreakingWithout: isBreaking(withoutAlias),
	}
	for _, c := range withAlias.Checks {
		isOfKind := func(k report.Kind) bool { return k.Subject() == c.Subject && withAlias.IsProvenInPart(k) }
		if c.Status != report.Passed && slices.ContainsFunc(withAlias.Kinds, isOfKind) {
			row.Gaps = append(row.Gaps, c.ID)
		}
	}
	slices.Sort(row.Gaps)
	row.Gaps = slices.Compact(row.Gaps)
	if withAlias.Writes != nil {
		row.Writes = &withAlias.Writes.Totals
	}
	return row
}

// isBreaking says whether a report has a breaking change, or Untried if it did not compare the Go API.
func isBreaking(r *report.Report) report.Answer {
	comparedGoAPI := func(c report.Result) bool { return c.ID == "go-api" && c.Status != report.Skipped }
	if r == nil || !slices.ContainsFunc(r.Checks, comparedGoAPI) {
		return report.Untried
	}
	return report.AnswerOf(r.Breaking)
}

// InFull counts the Kind versions of which every check passed.
func (o operator) InFull() int { return o.Proven - o.InPart }

type operatorTotals struct {
	Kinds, InFull, InPart, Unproven int
	// These three count operators, and the last three count calls.
	SafeWithAlias, BrokenWithout, WithWrites int
	Convert, Rehearse, Leave                 int
}

func (record operators) Total() operatorTotals {
	var total operatorTotals
	for _, o := range record.Operators {
		total.Kinds += o.Kinds
		total.InFull += o.InFull()
		total.InPart += o.InPart
		total.Unproven += o.Kinds - o.Proven
		if o.BreakingWith == report.No && o.SameCRDs {
			total.SafeWithAlias++
		}
		if o.BreakingWithout == report.Yes {
			total.BrokenWithout++
		}
		if o.Writes != nil {
			total.WithWrites++
			total.Convert += o.Writes.Convert
			total.Rehearse += o.Writes.Rehearse
			total.Leave += o.Writes.Leave
		}
	}
	return total
}
