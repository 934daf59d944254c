package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// sourceName matches the names of files that count as a project's source even if they are empty or do not exist yet.
var sourceName = regexp.MustCompile(
	`\.go$|^(go\.(mod|sum|work)|[Mm]akefile|GNUmakefile|PROJECT|\.scaffold-ssa\.ya?ml)$`)

// refuseOverwrite returns an error if --output names one of the run's inputs, or a file in a Go module other than an
// earlier report or diff.
func refuseOverwrite(name string, inputs []string) error {
	const next = "name a new file, or an earlier report"
	info, err := os.Stat(name)
	exists := err == nil
	if (exists && !info.Mode().IsRegular()) || isDescriptor(name) {
		return nil
	}
	if exists && slices.ContainsFunc(inputs, func(input string) bool { return isSameFile(info, input) }) {
		return fmt.Errorf("--output %s is also an input of this run\n  name another file", name)
	}
	for _, alias := range aliasesOf(name) {
		if !isInProject(alias) {
			continue
		}
		if sourceName.MatchString(filepath.Base(alias)) {
			return fmt.Errorf("--output %s would take the place of a project's source\n  %s", name, next)
		}
		if exists && info.Size() > 0 && !holdsEarlierOutput(name) {
			return fmt.Errorf("--output %s is a project's file, and no report or diff\n  %s", name, next)
		}
	}
	return nil
}

// isDescriptor reports whether name refers to an open file descriptor. The user's shell chose that file, so it is not
// checked.
func isDescriptor(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" ||
		strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

func isSameFile(info os.FileInfo, name string) bool {
	other, err := os.Stat(name)
	return err == nil && os.SameFile(info, other)
}

// aliasesOf lists a file's absolute path as written, and then each path along its chain of symlinks.
func aliasesOf(name string) []string {
	const maxLinks = 40
	wd, _ := os.Getwd() // without one, the write fails too
	if !filepath.IsAbs(name) {
		name = wd + "/" + name
	}
	aliases := []string{filepath.Clean(name)}
	for range maxLinks {
		// Do not clean name first: "link/.." is the parent of the link's target, not the folder that holds the link.
		written, base := filepath.Split(name)
		dir, err := filepath.EvalSymlinks(written)
		if err != nil {
			break
		}
		aliases = append(aliases, filepath.Join(dir, base))
		name, err = os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(name) {
			name = dir + "/" + name
		}
	}
	return aliases
}

func isInProject(name string) bool {
	for dir := filepath.Dir(name); ; dir = filepath.Dir(dir) {
		for _, marker := range []string{"go.mod", "go.work"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return true
			}
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// earlierOutput matches each output format by its start or end, so that a document which only quotes a report does not
// match. JSON reports are recognised by parsing them.
var earlierOutput = regexp.MustCompile(strings.Join([]string{
	// A diff.
	`\A--- (/dev/null|"?a/.*)\n\+\+\+ `,
	// The markdown and comment formats: for one project, for several, and for a study.
	`\A## scaffold-ssa `,
	`\A## Summary\s+\| Project \| Verdict \| Kind versions proven `,
	`\A(# Can Kubebuilder's default scaffold move to Server-Side Apply|<!-- scaffold-ssa:report -->)`,
	// The text format, for the same three.
	`;\s+checks:.*\n(    .*\n)*(passed|failed|failed under --strict|nothing failed|incomplete): .*\n\z`,
	`\nSummary\n +Project +Verdict +Kind versions proven .*\n(  .*\n)+\z`,
	`\nRecommendation\n(  .*\n)+\z`,
	// SARIF.
	`\A\{\s*"\$schema": "[^"]*sarif[^"]*",(?s:.*)"name": "scaffold-ssa"`,
}, "|"))

func holdsEarlierOutput(name string) bool {
	data, err := os.ReadFile(name)
	if err != nil {
		return false
	}
	_, err = report.Parse(data)
	return err == nil || earlierOutput.Match(data)
}
