package makefile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

var (
	// ownTarget matches a rule for Target, alone or among other targets. It does not match an assignment with :=.
	ownTarget   = regexp.MustCompile(`(?m)^(?:[^\s#:=][^#:=\n]* )?` + Target + `(?: [^#:=\n]*)?:(?:[^=]|$)`)
	doubleColon = regexp.MustCompile(`(?m)^generate *::(?:[^=]|$)`)
)

// SetBlock returns the edit that puts rules into the tool's block and makes `generate` depend
// on them, or nil if the block is up to date. A new block goes at the end, where it cannot
// become the default goal. No line outside the block changes.
func (f File) SetBlock(rules string) ([]change.Edit, error) {
	own := f.WithoutBlock()
	if match := ownTarget.FindStringIndex(own); match != nil {
		at := report.Position{File: f.Path, Line: change.LineAt([]byte(own), match[0])}
		return nil, at.Problemf("the project has its own %s target", Target).
			Next("run that target and commit its builders, so that they are proven as they are; or rename it")
	}
	// make refuses a target that has both single-colon and double-colon rules.
	colon := ":"
	if doubleColon.MatchString(own) {
		colon = "::"
	}
	block := blockBegin + ": `scaffold-ssa migrate` rewrites this block when the API needs it.\n" +
		rules +
		"\n.PHONY: generate\n" +
		"generate" + colon + " " + Target + "\n" +
		blockEnd + "\n"

	if !f.HasBlock() {
		block = gapAfter(change.ToLF(f.text)) + block
	} else if slices.Equal(effectiveLines(f.block()), effectiveLines(block)) {
		return nil, nil
	}
	return []change.Edit{{Path: f.Path, Start: f.start, End: f.end, Text: block}}, nil
}

// gapAfter returns the newlines that make text end in a blank line. The blank line also keeps
// a last line that ends in a backslash from continuing into the block.
func gapAfter(text string) string {
	switch {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

// effectiveLines returns a block's lines without blank lines and comments, so that a reworded
// comment causes no edit. The Options line is a comment too, but it counts.
func effectiveLines(block string) []string {
	return slices.DeleteFunc(strings.Split(change.ToLF(block), "\n"), func(line string) bool {
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "\t@#")
		return line == "" || (isComment && !strings.HasPrefix(line, OptionsPrefix))
	})
}
