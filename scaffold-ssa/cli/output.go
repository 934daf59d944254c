package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// output is where a command's result goes, and in what form.
type output struct {
	format render.Format
	// file is empty for standard output.
	file  string
	quiet bool
	// inputs are the files that the command line names for reading.
	inputs []string
}

func addOutputFlags(cmd *cobra.Command) *output {
	o := &output{}
	addChoiceFlag(cmd, &o.format, "format", "the report's format", render.Formats...)
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write to this `file` and not to standard output")
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "show no progress")
	// Found out late, a bad path would cost a whole run, or follow a write to the project.
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		samples, _ := cmd.Flags().GetStringArray("sample") // not every command has the flag
		o.inputs = slices.Concat(args, samples)
		return o.validate()
	}
	return o
}

func (o *output) validate() error {
	if o.file == "" {
		return nil
	}
	if isDir(o.file) {
		return fmt.Errorf("--output %s is a folder\n  name a file", o.file)
	}
	if !isDir(filepath.Dir(o.file)) {
		return fmt.Errorf("--output %s: there is no folder %s\n  make it first", o.file, filepath.Dir(o.file))
	}
	return refuseSource(o.file, o.inputs)
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (o *output) showProgress(ctx context.Context, options *pipeline.Options) context.Context {
	if o.quiet {
		return ctx
	}
	return newDisplayOnStderr().follow(ctx, options)
}

func (o *output) print(reports ...*report.Report) error {
	var screen render.Screen
	if o.file == "" {
		screen = screenOf(os.Stdout)
	}
	rendered, err := render.Reports(o.format, screen, reports...)
	if err != nil {
		return err
	}
	return o.write(rendered)
}

func (o *output) write(data []byte) error {
	if o.file == "" {
		_, err := os.Stdout.Write(data)
		return err
	}
	// The run itself may have written a file of this name.
	if err := o.validate(); err != nil {
		return err
	}
	return os.WriteFile(o.file, data, 0o644)
}

// printToStderr is for a report beside a result that is something else.
func printToStderr(format render.Format, r *report.Report) error {
	rendered, err := render.Reports(format, screenOf(os.Stderr), r)
	if err != nil {
		return err
	}
	_, err = os.Stderr.Write(rendered)
	return err
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColor(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }

func screenOf(file *os.File) render.Screen {
	width, _, _ := term.GetSize(int(file.Fd())) // what is no terminal has no width
	return render.Screen{Color: hasColor(file), Width: max(width, 0)}
}

// printable keeps text from a project away from the terminal's controls.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
