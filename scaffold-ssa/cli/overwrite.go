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

// sourceName matches the files that are a project's source even while they are empty, or have yet to be written.
var sourceName = regexp.MustCompile(
	`\.go$|^(go\.(mod|sum|work)|[Mm]akefile|GNUmakefile|PROJECT|\.scaffold-ssa\.ya?ml)$`)

// refuseSource keeps --output from replacing one of the run's inputs, or a file of a project that no run has written.
func refuseSource(name string, inputs []string) error {
	const next = "name a new file, or an earlier report"
	info, err := os.Stat(name)
	exists := err == nil
	if (exists && !info.Mode().IsRegular()) || isDescriptor(name) {
		return nil
	}
	if exists && slices.ContainsFunc(inputs, func(input string) bool { return isFile(info, input) }) {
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

// isDescriptor reports whether a name stands for a file that the shell has opened, and so has chosen.
func isDescriptor(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" ||
		strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

func isFile(info os.FileInfo, name string) bool {
	other, err := os.Stat(name)
	return err == nil && os.SameFile(info, other)
}

// aliasesOf lists a file's absolute path as it is written, and then each that its links lead to.
func aliasesOf(name string) []string {
	const maxLinks = 40
	wd, _ := os.Getwd() // without one, the write fails too
	if !filepath.IsAbs(name) {
		name = wd + "/" + name
	}
	aliases := []string{filepath.Clean(name)}
	for range maxLinks {
		// No path is cleaned before this, as .. after a link is not the folder that holds the link.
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

// earlierOutput matches how each format starts or ends, so that a document which quotes a report is not taken for one.
var earlierOutput = regexp.MustCompile(strings.Join([]string{
	// A diff.
	`\A--- (/dev/null|"?a/.*)\n\+\+\+ `,
	// Markdown and comments: of one project, of several, and of a study.
	`\A## scaffold-ssa `,
	`\A## Summary\s+\| Project \| Verdict \| Kind versions proven `,
	`\A(# Can Kubebuilder's default scaffold move to Server-Side Apply|<!-- scaffold-ssa:report -->)`,
	// Text, likewise.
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
