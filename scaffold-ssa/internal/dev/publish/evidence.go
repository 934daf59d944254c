package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// evidence is the content of a file in docs/evidence. Each needs checkouts, a container engine or many
// minutes to produce, so it is recorded with its date on request, and otherwise read from the file.
type evidence interface {
	operators | suite | scaffolds | rehearsals
}

func today() string { return time.Now().Format(time.DateOnly) }

func save[T evidence](name string, record T) error {
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, append(data, '\n'), 0o644)
}

func read[T evidence](name string, record *T) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, record)
}

func loadReport(name string) (*report.Report, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	reports, err := report.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports[0], nil
}

// folder is where an experiment runs its commands.
type folder struct{ gotool.Runner }

func folderAt(dir string) folder {
	return folder{gotool.Runner{Dir: dir}.With(
		// The commands must not inherit the flags of a calling make, or the user's git settings.
		"MAKEFLAGS=", "MAKELEVEL=", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=study", "GIT_AUTHOR_EMAIL=study@example.com",
		"GIT_COMMITTER_NAME=study", "GIT_COMMITTER_EMAIL=study@example.com",
	)}
}

func (f folder) path(name string) string { return filepath.Join(f.Dir, name) }

// output runs a command and returns its trimmed output.
func (f folder) output(ctx context.Context, command ...string) (string, error) {
	out, err := f.Run(ctx, command[0], command[1:]...)
	if err != nil {
		return "", fmt.Errorf("%s: %s: %w", f.Dir, strings.Join(command, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// run runs commands in order, up to the first that fails.
func (f folder) run(ctx context.Context, commands ...[]string) error {
	for _, command := range commands {
		if _, err := f.output(ctx, command...); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) commit(ctx context.Context) error {
	return f.run(ctx,
		[]string{"git", "init", "--quiet", "--initial-branch=main"},
		[]string{"git", "add", "--all"},
		[]string{"git", "commit", "--quiet", "--message=state"},
	)
}

// replace replaces text in a file. It is an error if the file does not contain the text.
func (f folder) replace(name, old, replacement string) error {
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		return err
	}
	if !strings.Contains(string(data), old) {
		return fmt.Errorf("%s no longer holds %q", name, old)
	}
	return os.WriteFile(f.path(name), []byte(strings.ReplaceAll(string(data), old, replacement)), 0o644)
}

// scaffoldSSA runs bin/scaffold-ssa and returns its report. Exit status 1, for a failed check, is not an error.
func (f folder) scaffoldSSA(ctx context.Context, args ...string) (*report.Report, error) {
	program, err := filepath.Abs("bin/scaffold-ssa")
	if err != nil {
		return nil, err
	}
	out, err := f.Run(ctx, program, append(args, "--quiet", "--format=json")...)
	if failure := gotool.AsFailure(err); failure != nil && failure.Exit == 1 {
		err = nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Dir, err)
	}
	reports, err := report.Parse(out)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: no report", f.Dir), err)
	}
	return reports[0], nil
}

// checksWithStatus returns the sorted, distinct IDs of the checks that have a status.
func checksWithStatus(r *report.Report, status report.Status) []string {
	var ids []string
	for _, c := range r.Checks {
		if c.Status == status {
			ids = append(ids, c.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
