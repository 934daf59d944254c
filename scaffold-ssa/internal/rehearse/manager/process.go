package manager

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool/supervise"
)

// memoryLimit is several times what large operators need for a few objects.
const memoryLimit = 2 << 30

type Process struct {
	commands, replies *os.File
	decoder           *json.Decoder
	log               *gotool.Tail
	token             string
	kill              func()
	// ended is closed once cmd has been waited for.
	ended chan struct{}
	cmd   *exec.Cmd
}

// Ended is the error for a manager that has exited, or that had to be stopped.
type Ended struct {
	// How is as in "exit status 1".
	How string
}

func (e *Ended) Error() string { return "the manager has ended: " + e.How }

// Start runs a program in a sandbox. It and all that it starts end with ctx, or with this process.
func Start(ctx context.Context, program *Program, box *Sandbox, pod Pod) (*Process, error) {
	args, env, err := box.prepare(pod)
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(wire.Settings{
		Host:        box.server.Host,
		CA:          box.server.CAData,
		Token:       pod.Token,
		WebhookPort: box.webhookPort,
		CertDir:     box.certDir(),
		Roots:       program.roots,
		MemoryLimit: memoryLimit,
	})
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirCommands, commands, commandsErr := os.Pipe()
	replies, theirReplies, repliesErr := os.Pipe()
	// The supervisor kills the manager when this pipe closes, which it also does if the tool is killed.
	theirLifeline, lifeline, lifelineErr := os.Pipe()
	defer closeAll(theirCommands, theirReplies, theirLifeline)

	p := &Process{commands: commands, replies: replies, decoder: json.NewDecoder(replies), log: &gotool.Tail{}}
	p.token = pod.Token
	p.ended = make(chan struct{})
	p.kill = func() { closeAll(lifeline) }
	p.cmd = exec.Command(self, append([]string{supervise.Flag, program.Path}, args...)...)
	p.cmd.Dir = box.root()
	p.cmd.Env = append(env, wire.SettingsVariable+"="+string(settings))
	p.cmd.Stdout = p.log
	p.cmd.Stderr = p.log
	p.cmd.ExtraFiles = []*os.File{theirCommands, theirReplies, theirLifeline}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not end the supervisor before its work
	p.cmd.WaitDelay = time.Second                           // a child of its own may hold the log open
	if err = errors.Join(commandsErr, repliesErr, lifelineErr); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		closeAll(commands, replies, lifeline)
		return nil, fmt.Errorf("cannot run the manager: %w", err)
	}
	forgetContext := context.AfterFunc(ctx, p.kill)
	go func() {
		_ = p.cmd.Wait() // Ask reads its state
		forgetContext()
		close(p.ended)
	}()
	return p, nil
}

// closeAll ignores errors, since a pipe has nothing to flush.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

// Ask sends a command to the observer. The error is an [Ended], unless ctx has ended.
func (p *Process) Ask(ctx context.Context, command wire.Command) (wire.Reply, error) {
	// The observer keeps its own deadlines. This one is for a process in which not even the observer runs.
	limit := time.Minute + command.Deadline
	var reply wire.Reply
	err := errors.Join(p.replies.SetReadDeadline(time.Now().Add(limit)), json.NewEncoder(p.commands).Encode(command))
	if err == nil {
		err = p.decoder.Decode(&reply)
	}
	if err == nil {
		return reply, nil
	}
	p.Stop()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return reply, &Ended{How: "it stopped answering"}
	}
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, &Ended{How: p.cmd.ProcessState.String()}
}

// Stop kills the manager, and returns once its port is free. It may be called again.
func (p *Process) Stop() {
	p.kill()
	<-p.ended
	closeAll(p.commands, p.replies)
}

// HasSucceeded reports whether the manager has exited by itself, with status 0.
func (p *Process) HasSucceeded() bool {
	select {
	case <-p.ended:
		return p.cmd.ProcessState.Success()
	default:
		return false
	}
}

// Log is the end of what the manager has printed. It may hold the values of Secrets.
func (p *Process) Log() string {
	if p.token == "" {
		return p.log.String()
	}
	return strings.ReplaceAll(p.log.String(), p.token, "<token>")
}
