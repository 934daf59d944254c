package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// output is where a command's result goes, and in what form.
type output struct {
	format, file string
	quiet        bool
}

func outputFlags(cmd *cobra.Command) *output {
	o := &output{}
	choiceFlag(cmd, &o.format, "format", "the report's format", report.Formats...)
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write to this `file` and not to standard output")
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "show no progress")
	// Found out late, a bad path would cost a whole run, or follow a write to the project.
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if o.file == "" {
			return nil
		}
		if info, err := os.Stat(o.file); err == nil && info.IsDir() {
			return fmt.Errorf("--output %s is a folder\n  name a file", o.file)
		}
		if info, err := os.Stat(filepath.Dir(o.file)); err != nil || !info.IsDir() {
			return fmt.Errorf("--output %s: there is no folder %s\n  make it first", o.file, filepath.Dir(o.file))
		}
		return nil
	}
	return o
}

func (o *output) render(reports ...*report.Report) error {
	var rendered bytes.Buffer
	if err := report.Render(&rendered, o.format, o.file == "" && hasColor(os.Stdout), reports...); err != nil {
		return err
	}
	return o.write(rendered.Bytes())
}

func (o *output) write(data []byte) error {
	if o.file != "" {
		return os.WriteFile(o.file, data, 0o644)
	}
	_, err := os.Stdout.Write(data)
	return err
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColor(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }

// printable keeps text from a project away from the terminal's controls.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
