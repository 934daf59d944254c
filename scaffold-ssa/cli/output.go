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

// output says where a command's result goes, and in what format.
type output struct {
	format render.Format
	// file is empty for standard output.
	file  string
	quiet bool
	// inputs are the files named on the command line for reading, which the output must not overwrite.
	inputs []string
}

func addOutputFlags(cmd *cobra.Command) *output {
	o := &output{}
	addChoiceFlag(cmd, &o.format, "format", "the report's format", render.Formats...)
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write to this `file` and not to standard output")
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "show no progress")
	// Check the path first. Otherwise a bad one would waste a whole run, or fail after the project has been written.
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
	return refuseOverwrite(o.file, o.inputs)
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (o *output) showProgress(ctx context.Context, options *pipeline.Options) context.Context {
	if o.quiet {
		return ctx
	}
	return newDisplayOnStderr().attach(ctx, options)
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
	// Check again, as the run itself may have written a file of this name.
	if err := o.validate(); err != nil {
		return err
	}
	return os.WriteFile(o.file, data, 0o644)
}

// printToStderr prints a report when standard output is reserved for a diff or for the plugin protocol.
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

func screenOf(file *os.File) render.Screen {
	width, _, _ := term.GetSize(int(file.Fd())) // the width stays 0 if file is not a terminal
	return render.Screen{Color: isTerminal(file) && os.Getenv("NO_COLOR") == "", Width: max(width, 0)}
}

// printable replaces control characters with spaces, so that text from a project cannot send codes to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
