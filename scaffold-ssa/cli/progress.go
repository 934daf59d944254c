package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

const (
	spinner       = `|/-\`
	spinnerPeriod = 120 * time.Millisecond

	// ANSI escape codes.
	clearLine  = "\r\x1b[K"
	faint      = "\x1b[2m"
	red        = "\x1b[31m"
	resetStyle = "\x1b[0m"
)

// display shows progress. It prints a line for each step that ends. On a terminal, it also keeps a status line at the
// bottom, with a spinner and the steps that are running.
type display struct {
	out             io.Writer
	terminal, color bool
	width           int

	mutex   sync.Mutex
	running []string
	frame   int
}

func newDisplayOnStderr() *display {
	screen := screenOf(os.Stderr)
	return &display{out: os.Stderr, terminal: isTerminal(os.Stderr), color: screen.Color, width: screen.Width}
}

// attach sets the callbacks in options, so that a run shows its progress on d. The run must use the returned context.
func (d *display) attach(ctx context.Context, options *pipeline.Options) context.Context {
	options.Progress = d.start
	options.Notify = d.notify
	return gotool.WithWaitNotice(ctx, d.notify)
}

func (d *display) notify(line string) {
	d.update(func() { _, _ = fmt.Fprintln(d.out, printable(line)) })
}

func (d *display) start(title string) (done func(error)) {
	title = printable(title)
	began := time.Now()
	d.update(func() { d.running = append(d.running, title) })
	ended := make(chan struct{})
	if d.terminal {
		go d.spinUntil(ended)
	}
	return func(err error) {
		close(ended)
		d.update(func() {
			d.running = slices.DeleteFunc(d.running, func(other string) bool { return other == title })
			if !errors.Is(err, context.Canceled) {
				d.printEnd(title, time.Since(began), err)
			}
		})
	}
}

func (d *display) spinUntil(ended <-chan struct{}) {
	tick := time.Tick(spinnerPeriod)
	for {
		select {
		case <-ended:
			return
		case <-tick:
			d.update(func() { d.frame++ })
		}
	}
}

// printEnd prints the line for a step that has ended. "done" does not mean that its checks passed: the report says
// that.
func (d *display) printEnd(title string, took time.Duration, err error) {
	word, style := "done", faint
	if err != nil {
		word, style = "stopped", red
	}
	line := fmt.Sprintf("%s: %s (%.2fs)", word, title, took.Seconds())
	if d.color {
		line = style + line + resetStyle
	}
	_, _ = fmt.Fprintln(d.out, line)
}

// update erases the status line, calls change, which may print, and draws the status line again.
func (d *display) update(change func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.terminal {
		_, _ = io.WriteString(d.out, clearLine)
	}
	change()
	if d.terminal && len(d.running) > 0 {
		// Clip the line, as clearLine could not erase one that wraps.
		titles := report.Clip(strings.Join(d.running, ", "), max(d.width-4, 20))
		_, _ = fmt.Fprintf(d.out, "%c %s", spinner[d.frame%len(spinner)], titles)
	}
}
