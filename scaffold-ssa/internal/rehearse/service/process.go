package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool/supervise"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// listenLimit is how long a service may take to listen. A test shortens it.
var listenLimit = 30 * time.Second

// Start starts the services in the config's order, each in an empty folder, and returns once all listen. stop ends
// them, and fails if one has ended by itself, since the manager then ran without it.
func (set *Set) Start(ctx context.Context) (stop func() error, err error) {
	var running []*process
	stop = func() error {
		var errs []error
		for _, p := range slices.Backward(running) {
			errs = append(errs, p.stop())
		}
		running = nil
		return errors.Join(errs...)
	}
	for _, s := range set.services {
		p, err := s.start(ctx, filepath.Join(set.stage.Dir(), workspace.ScratchDir, "services", s.Name+".home"))
		if err == nil {
			running = append(running, p)
			err = p.awaitListening(ctx)
		}
		if err != nil {
			_ = stop() // err is the first cause
			return nil, err
		}
	}
	return stop, nil
}

type process struct {
	*service
	cmd *exec.Cmd
	log gotool.Tail
	// lifeline is a pipe. The supervisor kills the service when it closes, which it also does if the tool is killed.
	lifeline *os.File
	// ended is closed once cmd has been waited for.
	ended chan struct{}
}

func (s *service) start(ctx context.Context, home string) (*process, error) {
	// Whatever listens there already is not ours, and the manager must not write to it.
	if err := checkFree(s.address()); err != nil {
		return nil, s.At.Problemf("the service %s cannot have its port: %v", s.Name, err).
			Next("stop the program that has it, or leave port out to get a free one")
	}
	self, selfErr := os.Executable()
	null, nullErr := os.Open(os.DevNull)
	theirLifeline, lifeline, pipeErr := os.Pipe()
	defer func() { _, _ = null.Close(), theirLifeline.Close() }() // nothing was written through them

	p := &process{service: s, lifeline: lifeline, ended: make(chan struct{})}
	p.cmd = exec.Command(self, append([]string{supervise.Flag, s.program}, s.Args...)...)
	p.cmd.Dir = home
	// Of the user's environment, only PATH is passed on.
	p.cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + strconv.Itoa(s.Port)}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		p.cmd.Env = append(p.cmd.Env, name+"="+s.Env[name])
	}
	p.cmd.Env = append(p.cmd.Env, "HOME="+home, "TMPDIR="+home, "KUBECONFIG="+os.DevNull)
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	p.cmd.ExtraFiles = []*os.File{null, null, theirLifeline}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not end the supervisor before its work
	p.cmd.WaitDelay = time.Second                           // a child of its own may hold the log open
	err := errors.Join(selfErr, nullErr, pipeErr, os.RemoveAll(home), os.MkdirAll(home, 0o700), context.Cause(ctx))
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = lifeline.Close()
		return nil, fmt.Errorf("cannot run the service %s: %w", s.Name, err)
	}
	go func() {
		_ = p.cmd.Wait() // its state is read later
		close(p.ended)
	}()
	return p, nil
}

func (p *process) awaitListening(ctx context.Context) error {
	limit := time.After(listenLimit)
	for {
		if connection, err := net.DialTimeout("tcp", p.address(), time.Second); err == nil {
			return connection.Close()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.ended:
			return p.hasEnded()
		case <-limit:
			return p.failure("does not listen on "+p.address()+" after "+listenLimit.String(),
				"make it listen on 127.0.0.1, at the port in its variable PORT; its args can name that as $("+
					p.PortVariable()+")")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// stop returns once the service and all that it has started are gone.
func (p *process) stop() (err error) {
	select {
	case <-p.ended:
		err = p.hasEnded()
	default:
	}
	_ = p.lifeline.Close() // a pipe has nothing to flush
	<-p.ended
	// It may have ended a moment ago, while its log was still being read.
	if err == nil && p.cmd.ProcessState.ExitCode() != 128+int(syscall.SIGKILL) {
		err = p.hasEnded()
	}
	return err
}

func (p *process) hasEnded() error {
	return p.failure("has ended: "+p.cmd.ProcessState.String(),
		"it must stay in the foreground until it is killed; it starts in an empty folder, so name the project's files "+
			"by $(PROJECT_DIR)")
}

func (p *process) failure(what, next string) error {
	const shownLines = 15
	log := "it has printed nothing"
	if text := strings.TrimSpace(p.log.String()); text != "" {
		lines := strings.Split(text, "\n")
		log = "its log ends:"
		for _, line := range lines[max(0, len(lines)-shownLines):] {
			log += "\n    " + report.Clip(line, 400)
		}
	}
	return p.At.Problemf("the service %s %s; %s", p.Name, what, log).Next(next)
}
