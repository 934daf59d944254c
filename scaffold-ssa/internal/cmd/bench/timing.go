package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
)

// medians measures several things. They take turns, so that a busy moment hits all alike.
func (b bench) medians(things ...func() (time.Duration, error)) ([]time.Duration, error) {
	times := make([][]time.Duration, len(things))
	for range 1 + b.rounds {
		for i, once := range things {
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

// timeCommands runs commands in a folder, one after another.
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

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// timeAndWatch also finds a command's own peak memory, or 0 without /proc. What
// wait reports would include its children's.
func timeAndWatch(cmd *exec.Cmd) (took time.Duration, peakKiB int, err error) {
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	tick := time.Tick(20 * time.Millisecond)
	for {
		select {
		case err := <-done:
			return time.Since(began), peakKiB, err
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if match := highWaterMark.FindSubmatch(status); match != nil {
				peakKiB, _ = strconv.Atoi(string(match[1]))
			}
		}
	}
}

// stepTime is how long one step of a run took.
type stepTime struct {
	title string
	took  time.Duration
}

// timeSteps assesses a project in this process, where the steps report their ends as values.
func timeSteps(ctx context.Context, dir string) ([]stepTime, error) {
	var mutex sync.Mutex
	var steps []stepTime
	record := func(title string) func(error) {
		began := time.Now()
		return func(error) {
			mutex.Lock()
			defer mutex.Unlock()
			steps = append(steps, stepTime{title: title, took: time.Since(began)})
		}
	}
	options := pipeline.Options{Dir: dir, Backend: apiserver.Embedded, Progress: record}
	_, err := pipeline.Assess(ctx, pipeline.MigrateOptions{Options: options})
	return steps, err
}
