// Command mutate measures rehearse on faults that nobody chose. It puts one fault at a time into the controllers of a
// project, rehearses that against the project as it was, and counts how many fail. docs/rehearse.md has the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

var (
	tool     = flag.String("tool", "bin/scaffold-ssa", "the program that rehearses")
	packages = flag.String("packages", "internal/controller", "the folders to mutate, with commas between them")
	count    = flag.Int("count", 40, "how many mutants that compile to rehearse")
	seed     = flag.Uint64("seed", 1, "picks the mutants")
	timing   = flag.Bool("timing", false, "take only the faults in readiness and in the order of writes, and no others")
	out      = flag.String("out", "out/mutants",
		"the folder for the reports; a mutant that has one is not rehearsed again")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: mutate [flags] PROJECT")
	}
	if err := measure(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

// result is what is saved of one mutant.
type result struct {
	mutant
	// Report is nil if the mutant does not compile.
	Report *report.Report `json:"report"`
}

func measure(ctx context.Context, original string) error {
	project := filepath.Join(*out, "project")
	if err := copyProject(ctx, original, project); err != nil {
		return err
	}
	all, err := findMutants(project)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(m mutant) bool { return m.Operator.isAboutTiming() != *timing })
	var results []result
	for _, m := range shuffled(all, *seed) {
		if len(results) == *count {
			break
		}
		r, err := loadOrRehearse(ctx, project, m)
		if err != nil {
			return fmt.Errorf("%s:%d, %s: %w", m.File, m.Line, m.Operator, err)
		}
		if r.Report != nil {
			log.Printf("%s:%d, %s: %s", m.File, m.Line, m.Operator, r.Report.Verdict)
			results = append(results, r)
		}
	}
	fmt.Println(summary(results))
	return nil
}

func copyProject(ctx context.Context, from, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o755)); err != nil {
		return err
	}
	const script = `tar -C "$0" --exclude ./bin --exclude ./.git -cf - . | tar -C "$1" -xf - && cd "$1" &&
		git init --quiet && git add --all &&
		git -c user.name=mutate -c user.email=mutate@example.com commit --quiet -m original`
	_, err := gotool.Runner{Dir: "."}.Run(ctx, "sh", "-c", script, from, to)
	return err
}

func findMutants(project string) (all []mutant, err error) {
	for dir := range strings.SplitSeq(*packages, ",") {
		err = errors.Join(err, fs.WalkDir(os.DirFS(project), dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := os.ReadFile(filepath.Join(project, name))
			if err != nil {
				return err
			}
			mutants, err := mutantsOf(name, string(source))
			all = append(all, mutants...)
			return err
		}))
	}
	return all, err
}

// shuffled takes the operators in turn, or nearly all mutants would be of constants and assignments.
func shuffled(all []mutant, seed uint64) []mutant {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	turns, taken := map[mutant]int{}, map[operator]int{}
	for _, m := range all {
		turns[m] = taken[m.Operator]
		taken[m.Operator]++
	}
	slices.SortStableFunc(all, func(a, b mutant) int { return turns[a] - turns[b] })
	return all
}

func loadOrRehearse(ctx context.Context, project string, m mutant) (result, error) {
	name := filepath.Join(*out,
		fmt.Sprintf("%s-%d-%s.json", filepath.Base(m.File), m.Line, report.Digest(fmt.Sprint(m))))
	r := result{mutant: m}
	if data, err := os.ReadFile(name); err == nil {
		return r, json.Unmarshal(data, &r)
	}

	file := filepath.Join(project, m.File)
	source, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(m.applyTo(string(source))), 0o644)
	}
	if err != nil {
		return r, err
	}
	if _, err := (gotool.Runner{Dir: filepath.Dir(file)}).Go(ctx, "build", "-o", os.DevNull, "."); err == nil {
		r.Report, err = rehearse(ctx, project)
		if err != nil {
			return r, err
		}
	}
	data, _ := json.MarshalIndent(r, "", "  ") // it has only texts and numbers
	return r, errors.Join(os.WriteFile(file, source, 0o644), os.WriteFile(name, data, 0o644))
}

// rehearse takes a manager that no longer starts for one that has failed.
func rehearse(ctx context.Context, project string) (*report.Report, error) {
	cmd := exec.CommandContext(ctx, *tool, "rehearse", "--against=HEAD", "--format=json", project)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	data, _ := cmd.Output() // a rehearsal that fails has a report too
	if strings.Contains(stderr.String(), "the manager of the work tree") {
		return &report.Report{Verdict: report.VerdictFailed}, nil
	}
	reports, err := report.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, stderr.String())
	}
	return reports[0], nil
}

// summary ends with the mutants that have passed, each of which must be read.
func summary(results []result) string {
	verdicts := []report.Verdict{report.VerdictFailed, report.VerdictIncomplete, report.VerdictPassed}
	byOperator := map[operator][]result{}
	var passed string
	for _, r := range results {
		byOperator[r.Operator] = append(byOperator[r.Operator], r)
		if r.Report.Verdict == report.VerdictPassed {
			passed += fmt.Sprintf("\npassed: %s:%d, %s: %q", r.File, r.Line, r.Operator, report.Clip(r.Old, 80))
		}
	}
	var rows [][]string
	for _, op := range slices.Sorted(maps.Keys(byOperator)) {
		row := []string{string(op)}
		for _, verdict := range verdicts {
			row = append(row, fmt.Sprint(report.CountIf(byOperator[op], func(r result) bool {
				return r.Report.Verdict == verdict
			})))
		}
		rows = append(rows, row)
	}
	return render.Table([]string{"Fault", "failed", "incomplete", "passed"}, rows) + passed
}
