package project

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The lines by which the tool knows its own block of a Makefile.
const (
	BlockBegin    = "# BEGIN scaffold-ssa"
	BlockEnd      = "# END scaffold-ssa"
	OptionsPrefix = "# Options: "
	VersionVar    = "APPLYCONFIGURATION_GEN_VERSION"
	DirsVar       = "APPLYCONFIGURATION_DIRS"
)

// Makefile is the project's Makefile, which need not exist.
type Makefile struct {
	Path string
	Text string
	// Start and End bound the tool's block, and are equal if there is none.
	Start, End int
}

// ParseMakefile finds the tool's block.
func ParseMakefile(name, text string) (Makefile, error) {
	m := Makefile{Path: name, Text: text, Start: len(text), End: len(text)}
	var marks []string
	offset, last := 0, 0
	for i, line := range slices.Collect(strings.Lines(text)) {
		switch bare := strings.TrimPrefix(line, BOM); {
		case strings.HasPrefix(bare, BlockBegin):
			marks, last, m.Start = append(marks, BlockBegin), i, offset+len(line)-len(bare)
		case strings.HasPrefix(bare, BlockEnd):
			marks, last, m.End = append(marks, BlockEnd), i, offset+len(line)
		}
		offset += len(line)
	}
	if marks != nil && !slices.Equal(marks, []string{BlockBegin, BlockEnd}) {
		return m, report.Position{File: name, Line: last + 1}.Errorf(
			"delete what is left of the block, and run scaffold-ssa migrate", "expected one %q line and then one %q line", BlockBegin, BlockEnd)
	}
	return m, nil
}

// Own is the Makefile without the tool's block.
func (m Makefile) Own() string { return m.Text[:m.Start] + m.Text[m.End:] }

// BlockValue is the rest of the block's line that starts with prefix.
func (m Makefile) BlockValue(prefix string) string {
	for line := range strings.Lines(m.Text[m.Start:m.End]) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(strings.TrimLeft(rest, " ?:="))
		}
	}
	return ""
}

// OutputDirs are the folders that the tool's block generates into.
func (m Makefile) OutputDirs() []string { return strings.Fields(m.BlockValue(DirsVar)) }

func (p *Project) readMakefile() error {
	p.Makefile.Path = "Makefile"
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} { // in make's order
		if !slices.Contains(p.Files, name) {
			continue
		}
		data, err := p.ReadFile(name)
		if err != nil {
			return err
		}
		if p.Makefile, err = ParseMakefile(name, string(data)); err != nil {
			return err
		}
		break
	}
	if recorded := p.Makefile.BlockValue(OptionsPrefix); recorded != "" {
		if err := json.Unmarshal([]byte(recorded), &p.Options); err != nil {
			return report.Position{File: p.Makefile.Path}.Errorf("delete that line, and give the options as flags again", "the block's Options line is not JSON: %v", err)
		}
	}
	return nil
}

var headerOption = regexp.MustCompile(`object:headerFile=["']?([\w./+-]+)`)

// Boilerplate is the file with the licence header for generated code, or empty.
func (p *Project) Boilerplate() string {
	var names []string
	for _, match := range headerOption.FindAllStringSubmatch(p.Makefile.Own(), -1) {
		// A recipe may name it from a folder below.
		names = append(names, strings.TrimPrefix(path.Clean("/"+match[1]), "/"))
	}
	for _, name := range append(names, "hack/boilerplate.go.txt", "hack/boilerplate/boilerplate.go.txt") {
		if slices.Contains(p.Files, name) {
			return name
		}
	}
	return ""
}
