package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// A timer does something once, and returns how long that took.
type timer func() (time.Duration, error)

// medians returns the median time of each timer. The timers take turns, so that a busy moment
// on the machine affects all alike. The first round only warms the caches.
func (b bench) medians(timers ...timer) ([]time.Duration, error) {
	times := make([][]time.Duration, len(timers))
	for range 1 + b.rounds {
		for i, once := range timers {
			took, err := once()
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	var medians []time.Duration
	for _, all := range times {
		warm := slices.Sorted(slices.Values(all[1:]))
		medians = append(medians, warm[len(warm)/2])
	}
	return medians, nil
}

// timed returns a timer that runs one command in a folder.
func timed(ctx context.Context, dir string, command ...string) timer {
	return func() (time.Duration, error) { return timeCommands(ctx, dir, command) }
}

// timeCommands runs commands in a folder, one after another, and returns the total time.
func timeCommands(ctx context.Context, dir string, commands ...[]string) (time.Duration, error) {
	runner := gotool.Runner{Dir: dir}
	began := time.Now()
	for _, command := range commands {
		if _, err := runner.Run(ctx, command[0], command[1:]...); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}

var (
	highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	anonymous     = regexp.MustCompile(`RssAnon:\s*(\d+) kB`)
)

// statusKiB reads a size from /proc/PID/status. It returns 0 on a system without /proc.
func statusKiB(pid int, line *regexp.Regexp) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := line.FindSubmatch(status)
	if match == nil {
		return 0
	}
	size, _ := strconv.Atoi(string(match[1]))
	return size
}

// ownPeak returns the peak memory of one process. The rusage from wait would include its children.
func ownPeak(pid int) int { return statusKiB(pid, highWaterMark) }

// withChildren returns the memory that a process and its descendants hold now. It leaves out
// mapped files, such as the build cache that the linker reads, which the system can drop.
func withChildren(pid int) int {
	size := statusKiB(pid, anonymous)
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, name := range lists {
		children, _ := os.ReadFile(name) // the thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			// Until a child runs a program of its own, it shares its parent's memory and shows all of that.
			if id, _ := strconv.Atoi(child); commandLine(id) != commandLine(pid) {
				size += withChildren(id)
			}
		}
	}
	return size
}

func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // the process may have ended
	return string(line)
}

// timeAndWatch runs cmd and returns its time. Meanwhile it polls sizeKiB, and raises *peakKiB to the highest value.
func timeAndWatch(cmd *exec.Cmd, sizeKiB func(pid int) int, peakKiB *int) (time.Duration, error) {
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	tick := time.Tick(50 * time.Millisecond)
	for {
		select {
		case err := <-done:
			return time.Since(began), err
		case <-tick:
			*peakKiB = max(*peakKiB, sizeKiB(cmd.Process.Pid))
		}
	}
}

// timeSteps returns the title and seconds of each step of assess, which it runs in this process to be its Progress.
func timeSteps(ctx context.Context, dir string) ([]string, error) {
	var mutex sync.Mutex
	var steps []string
	record := func(title string) func(error) {
		began := time.Now()
		return func(error) {
			mutex.Lock()
			defer mutex.Unlock()
			steps = append(steps, fmt.Sprintf("%s %.2f", title, time.Since(began).Seconds()))
		}
	}
	options := pipeline.Options{Dir: dir, Backend: apiserver.Embedded, Progress: record}
	_, err := pipeline.Assess(ctx, pipeline.MigrateOptions{Options: options})
	return steps, err
}
