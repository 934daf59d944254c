package scenario

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
)

// NotStarted is the error for a manager whose controllers never got to work.
type NotStarted struct {
	Build *Build
	// How completes "the manager".
	How string
	// Log is the end of what it has printed. It may hold secrets.
	Log string
	// IsForbidden says that RBAC keeps its cache from filling.
	IsForbidden bool
}

func (e *NotStarted) Error() string { return "the manager of " + e.Build.Name + " " + e.How }

const (
	startLimit = 45 * time.Second
	// startGrace is how long a start goes on that looks hopeless or idle. A second attempt falls within it.
	startGrace = 4 * time.Second
)

// start runs a build whose manifests are installed, and returns once it is ready for work.
func (r *run) start(ctx context.Context, build *Build) error {
	r.build = build
	r.queue = newQueue()
	pod, err := r.server.podOf(ctx, build)
	if err != nil {
		return err
	}
	process, err := manager.Start(ctx, build.Program, r.server.box, pod)
	if err != nil {
		return err
	}
	r.process = process
	failure, err := r.awaitStart(ctx)
	if ended, ok := errors.AsType[*manager.Ended](err); ok {
		failure, err = &NotStarted{How: "has ended: " + ended.How}, nil
	}
	if err != nil || failure == nil {
		return err
	}
	return r.notStarted(failure)
}

// notStarted completes a failure of the build that has run last.
func (r *run) notStarted(failure *NotStarted) error {
	failure.Build = r.build
	failure.Log = r.process.Log()
	return failure
}

// awaitStart polls, since a controller tells nobody that its caches are full.
func (r *run) awaitStart(ctx context.Context) (*NotStarted, error) {
	began := time.Now()
	var troubledSince time.Time
	for ; ; cluster.SleepUntil(ctx, time.Now().Add(10*time.Millisecond)) {
		reply, err := r.ask(ctx, wire.Command{Action: wire.Describe})
		if err != nil {
			return nil, err
		}
		// Some add their controllers once the manager runs.
		if reply.Started && (reply.Controllers > 0 || time.Since(began) > startGrace) && r.servesWebhooks() {
			if !r.server.hasStarted {
				r.server.hasStarted = true
				r.server.watched = reply.Namespaces
			}
			return nil, nil
		}
		trouble := r.startTrouble()
		if trouble != nil && troubledSince.IsZero() {
			troubledSince = time.Now()
		}
		switch {
		case trouble != nil && time.Since(troubledSince) > startGrace:
			return trouble, nil
		case time.Since(began) < startLimit:
		case reply.HasManager:
			return &NotStarted{How: fmt.Sprintf("has not started its controllers after %s", startLimit)}, nil
		default:
			const form = "has called neither ctrl.NewManager nor manager.New after %s"
			return &NotStarted{How: fmt.Sprintf(form, startLimit)}, nil
		}
	}
}

func (r *run) servesWebhooks() bool {
	connection, err := net.Dial("tcp", r.server.box.WebhookAddress())
	return err == nil && connection.Close() == nil
}

// startTrouble knows the two things for which controller-runtime would wait for minutes.
func (r *run) startTrouble() *NotStarted {
	isForbiddenWatch := func(request recording.Request) bool {
		return request.Forbidden && (request.Verb == "list" || request.Verb == "watch")
	}
	if i := slices.IndexFunc(r.step.Requests, isForbiddenWatch); i >= 0 {
		request := r.step.Requests[i]
		return &NotStarted{How: fmt.Sprintf("may not %s %s", request.Verb, request.Resource), IsForbidden: true}
	}
	if strings.Contains(r.process.Log(), "if kind is a CRD") {
		return &NotStarted{How: "watches a Kind that has no CRD here"}
	}
	return nil
}
