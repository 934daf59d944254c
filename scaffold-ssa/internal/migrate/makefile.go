package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Target is the Make target that a migrated project gets.
const Target = "generate-applyconfiguration"

var (
	ownTarget   = regexp.MustCompile(`(?m)^(?:[^\s#:=][^#:=\n]* )?` + Target + `(?: [^#:=\n]*)?:(?:[^=]|$)`)
	doubleColon = regexp.MustCompile(`(?m)^generate *::(?:[^=]|$)`)
)

// Makefile plans the block that holds rules, and has `generate` run them. The
// block goes at the end, where it cannot become the default goal, and no line
// outside it changes.
func Makefile(m project.Makefile, rules string) ([]change.Edit, error) {
	own := m.Own()
	if at := ownTarget.FindStringIndex(own); at != nil {
		return nil, report.Position{File: m.Path, Line: 1 + strings.Count(own[:at[0]], "\n")}.Errorf(
			"run that target and commit its builders, so that they are proven as they are; or rename it", "the project has its own %s target", Target)
	}
	colon := ":"
	if doubleColon.MatchString(own) {
		colon = "::"
	}
	block := project.BlockBegin + ": `scaffold-ssa migrate` rewrites this block when the API needs it.\n" +
		rules + "\n.PHONY: generate\ngenerate" + colon + " " + Target + "\n" + project.BlockEnd + "\n"

	if m.Start < m.End {
		if slices.Equal(effect(m.Text[m.Start:m.End]), effect(block)) {
			return nil, nil
		}
	} else if text := change.ToLF(m.Text); text != "" {
		// The blank line also ends a last line that has a backslash.
		newlines := len(text) - len(strings.TrimRight(text, "\n"))
		block = strings.Repeat("\n", max(0, 2-newlines)) + block
	}
	return []change.Edit{{Path: m.Path, Start: m.Start, End: m.End, Text: block}}, nil
}

// effect is a block without its comments, so that other wording is no reason to rewrite it.
func effect(block string) []string {
	return slices.DeleteFunc(strings.Split(change.ToLF(block), "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(strings.TrimPrefix(line, "\t@"), "#") && !strings.HasPrefix(line, project.OptionsPrefix)
	})
}
