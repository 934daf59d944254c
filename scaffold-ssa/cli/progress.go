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

	"golang.org/x/term"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// progress prints a line for each step that ends. On a terminal, a last line
// also shows the steps that are under way.
type progress struct {
	out         io.Writer
	live, color bool
	width       int

	mutex   sync.Mutex
	running []string
	frame   int
}

// progress returns what the pipeline reports its steps to, or nil.
func (o *output) progress() func(string) func(error) {
	if o.quiet {
		return nil
	}
	p := &progress{out: os.Stderr, live: isTerminal(os.Stderr), color: hasColor(os.Stderr)}
	p.width, _, _ = term.GetSize(int(os.Stderr.Fd()))
	return p.start
}

func (p *progress) start(name string) func(error) {
	name, began := printable(name), time.Now()
	p.update(func() { p.running = append(p.running, name) })
	ended := make(chan struct{})
	go func() {
		for tick := time.Tick(120 * time.Millisecond); p.live; {
			select {
			case <-ended:
				return
			case <-tick:
				p.update(func() { p.frame++ })
			}
		}
	}()
	return func(err error) {
		close(ended)
		p.update(func() {
			p.running = slices.DeleteFunc(p.running, func(other string) bool { return other == name })
			if !errors.Is(err, context.Canceled) {
				p.print(name, time.Since(began), err == nil)
			}
		})
	}
}

// print says that a step came to its end. Whether its checks passed is for the report to say.
func (p *progress) print(name string, took time.Duration, finished bool) {
	outcome, code := "done", "2"
	if !finished {
		outcome, code = "stopped", "31"
	}
	line := fmt.Sprintf("%s: %s (%.2fs)", outcome, name, took.Seconds())
	if p.color {
		line = "\x1b[" + code + "m" + line + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(p.out, line)
}

func (p *progress) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.live {
		_, _ = io.WriteString(p.out, "\r\x1b[K")
	}
	if change(); p.live && len(p.running) > 0 {
		_, _ = fmt.Fprintf(p.out, "%c %s", `|/-\`[p.frame%4], report.Clip(strings.Join(p.running, ", "), max(p.width-4, 20)))
	}
}
