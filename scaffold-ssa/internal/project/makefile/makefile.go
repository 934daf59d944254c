// Package makefile reads a project's Makefile, and edits the tool's block in it: the lines from
// "# BEGIN scaffold-ssa" to "# END scaffold-ssa". It must not know what the block's rules do.
package makefile

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Target is the Make target that a migrated project gets.
const Target = "generate-applyconfiguration"

// Program is the Go file that [Target] runs.
const Program = "hack/generate-applyconfiguration.go"

// The parts of the block that later runs read back. Migrated projects have them, so they must not change.
const (
	blockBegin    = "# BEGIN scaffold-ssa"
	blockEnd      = "# END scaffold-ssa"
	OptionsPrefix = "# Options: "
	VersionVar    = "APPLYCONFIGURATION_GEN_VERSION"
	DirsVar       = "APPLYCONFIGURATION_DIRS"
)

// Names are the file names that make looks for, in the order in which it tries them.
var Names = []string{"GNUmakefile", "makefile", "Makefile"}

// File is a project's Makefile.
type File struct {
	Path string
	text string
	// start and end are the offsets of the tool's block. If there is no block, both are the length of text.
	start, end int
}

// Missing stands for the Makefile of a project that has none.
var Missing = File{Path: "Makefile"}

// Parse finds the tool's block in a Makefile. It fails if the BEGIN and END lines do not form one pair.
func Parse(name, text string) (File, error) {
	f := File{Path: name, text: text, start: len(text), end: len(text)}
	var delimiters []string
	var lineNumber, lastDelimiter, offset int
	for line := range strings.Lines(text) {
		lineNumber++
		offset += len(line)
		line = strings.TrimPrefix(line, change.BOM)
		switch {
		case strings.HasPrefix(line, blockBegin):
			delimiters = append(delimiters, blockBegin)
			f.start = offset - len(line)
		case strings.HasPrefix(line, blockEnd):
			delimiters = append(delimiters, blockEnd)
			f.end = offset
		default:
			continue
		}
		lastDelimiter = lineNumber
	}
	if len(delimiters) > 0 && !slices.Equal(delimiters, []string{blockBegin, blockEnd}) {
		at := report.Position{File: name, Line: lastDelimiter}
		return File{}, at.Problemf("expected one %q line and then one %q line", blockBegin, blockEnd).
			Next("delete what is left of the block, and run scaffold-ssa migrate")
	}
	return f, nil
}

func (f File) HasBlock() bool { return f.start < f.end }

func (f File) block() string { return f.text[f.start:f.end] }

// WithoutBlock returns the project's own text: the Makefile without the tool's block.
func (f File) WithoutBlock() string { return f.text[:f.start] + f.text[f.end:] }

// blockValue returns the value on the block's first line that starts with prefix, or "".
func (f File) blockValue(prefix string) string {
	for line := range strings.Lines(f.block()) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(strings.TrimLeft(rest, " ?:="))
		}
	}
	return ""
}

func (f File) RunsProgram() bool { return strings.Contains(f.block(), " "+Program+" ") }

// RunsBareGenerator reports whether the block runs the generator directly and not through
// [Program]. Projects that were migrated with the first format of the block have such a one.
func (f File) RunsBareGenerator() bool { return f.GeneratorVersion() != "" && !f.RunsProgram() }

// FlagValues lists the values that the block passes to one flag of [Program].
func (f File) FlagValues(flag string) []string {
	var values []string
	for word := range strings.FieldsSeq(f.block()) {
		if value, ok := strings.CutPrefix(strings.Trim(word, "'"), "-"+flag+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

// OutputDirs are the folders that the block generates into.
func (f File) OutputDirs() []string { return strings.Fields(f.blockValue(DirsVar)) }

// GeneratorVersion returns the generator's version that the block pins, or "".
func (f File) GeneratorVersion() string { return f.blockValue(VersionVar) }

func (f File) Options() (config.Options, error) {
	var options config.Options
	recorded := f.blockValue(OptionsPrefix)
	if recorded == "" {
		return options, nil
	}
	if err := json.Unmarshal([]byte(recorded), &options); err != nil {
		return options, report.InFile(f.Path).Problemf("the block's Options line is not JSON: %v", err).
			Next("delete that line, and give the options as flags again")
	}
	return options, nil
}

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
