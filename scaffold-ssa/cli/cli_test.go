package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, "scaffold-ssa") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot())
}

func TestAProjectThatCannotBeReadDoesNotStopTheOthers(t *testing.T) {
	dir := t.TempDir()
	out := &output{format: render.Formats[0], file: filepath.Join(dir, "report"), quiet: true}
	var options pipeline.Options
	dirs := []string{"nowhere", "one", "two"}
	err := runEach(t.Context(), dirs, &options, out, func(context.Context) (*pipeline.Outcome, error) {
		if options.Dir == "nowhere" {
			return nil, errors.New("no such folder")
		}
		return &pipeline.Outcome{Report: &report.Report{Project: "example.com/" + options.Dir}}, nil
	})
	if err == nil || errors.Is(err, errFailed) || !strings.Contains(err.Error(), "in nowhere") {
		t.Errorf("want an error that names the folder, got %v", err)
	}
	text := fixture.Read(t, dir, "report")
	if !fixture.HasAll(text, "Summary\n", "example.com/one", "example.com/two") {
		t.Errorf("want a summary of the others:\n%s", text)
	}
}

func TestProgressOfStepsSideBySide(t *testing.T) {
	for _, color := range []bool{true, false} {
		var screen strings.Builder
		d := &display{out: &screen, terminal: true, color: color, width: 80}
		first := d.start("first")
		second := d.start("second")
		var both sync.WaitGroup
		both.Go(func() { first(nil) })
		both.Go(func() { second(errors.New("no")) })
		both.Wait()

		var got string
		d.update(func() { got = screen.String() })
		complete := fixture.HasAll(got, " first, second", "done: first (", "stopped: second (")
		if !complete || strings.Contains(got, red) != color {
			t.Errorf("with color %v: %q", color, got)
		}
	}
}

func TestAnErrorNamesADiskThatIsFull(t *testing.T) {
	dir := t.TempDir()
	full := gotool.CheckFreeSpace(math.MaxUint64, dir)
	failure := errors.New("git failed")
	space, advice := "the disk of "+dir+" has N MiB free", "\n  "+gotool.MachineAdvice
	for _, c := range []struct {
		err, disk error
		want      string
	}{
		{failure, gotool.CheckFreeSpace(1, dir), "git failed"},
		{failure, full, "git failed\n  " + space + ", which may be too little" + advice},
		{fmt.Errorf("step: %w", full), full, "step: " + space + ": no space left on device" + advice},
	} {
		got := regexp.MustCompile(`\d+ MiB`).ReplaceAllString(withDiskAdvice(c.err, c.disk), "N MiB")
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
