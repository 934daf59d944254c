// Package controlplane builds and runs the program with Kubernetes' own controllers, whose source is in _program.
// It must not know the manager, or what a rehearsal makes of a turn.
package controlplane

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// The folder's name keeps it out of this module, which so does not require k8s.io/kubernetes.
//
//go:embed _program/*.go _program/go.mod.txt _program/go.sum.txt protocol
var source embed.FS

// Build returns the path of the program. Unless that is in the cache, it needs the Go module proxy and some minutes.
func Build(ctx context.Context) (string, error) {
	files := map[string][]byte{}
	_ = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, _ error) error { // it is built in
		if !entry.IsDir() {
			files[strings.TrimSuffix(strings.TrimPrefix(name, "_program/"), ".txt")], _ = source.ReadFile(name)
		}
		return nil
	})
	return gotool.BuildModule(ctx, "kube-controllers", files)
}

// Process is the running program.
type Process struct {
	turns   *json.Encoder
	replies *json.Decoder
	log     *gotool.Tail
	// Stop returns once it has ended.
	Stop func()
}

// Start runs the program until it is stopped, or this process ends.
func Start(ctx context.Context, program string, settings protocol.Settings) (*Process, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := gotool.Runner{Dir: "/"}.Command(ctx, program)
	p := &Process{log: &gotool.Tail{}}
	cmd.Stderr = p.log
	turns, turnsErr := cmd.StdinPipe()
	replies, repliesErr := cmd.StdoutPipe()
	p.turns, p.replies = json.NewEncoder(turns), json.NewDecoder(replies)
	p.Stop = func() {
		kill()
		_ = cmd.Wait() // it was killed
	}
	err := errors.Join(turnsErr, repliesErr)
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = p.turns.Encode(settings)
	}
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("cannot run Kubernetes' controllers: %w", err)
	}
	return p, nil
}

// Take has the controllers take a turn.
func (p *Process) Take(turn protocol.Turn) (reply protocol.Reply, err error) {
	if err = p.turns.Encode(turn); err == nil {
		err = p.replies.Decode(&reply)
	}
	if err != nil {
		p.Stop()
		said := strings.Join(gotool.FirstLines(strings.TrimSpace(p.log.String()), 10), "\n    ")
		return reply, fmt.Errorf("the program with Kubernetes' controllers has ended: %w\n    %s", err, said)
	}
	return reply, nil
}
