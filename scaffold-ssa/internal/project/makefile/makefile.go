// Package makefile reads a project's Makefile, and edits the tool's block in it: the lines from
// "# BEGIN scaffold-ssa" to "# END scaffold-ssa". It must not know what the block's rules do.
package makefile

import (
	"encoding/json"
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

// HasBlock reports whether the tool's block is there.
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

// RunsProgram reports whether the block runs [Program].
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

// Options returns the options that the block records.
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
