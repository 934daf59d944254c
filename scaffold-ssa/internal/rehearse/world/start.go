package world

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// NotStarted is the error for a manager whose controllers never got to work.
type NotStarted struct {
	Build *Build
	// How completes "the manager".
	How string
	// Log is the end of what it has printed. It may hold the values of Secrets.
	Log string
	// IsForbidden says that RBAC keeps its cache from filling.
	IsForbidden bool
}

func (e *NotStarted) Error() string { return "the manager of " + e.Build.Name + " " + e.How }

const (
	startLimit = 45 * time.Second
	// StartGrace is how long a manager may take to get over trouble at its start, or to add controllers and
	// webhooks late. It leaves time for one retry by controller-runtime.
	StartGrace = 4 * time.Second
)

// Start runs a build whose manifests are installed, and returns once it is ready for work.
func (m *Manager) Start(ctx context.Context, build *Build) error {
	m.build = build
	m.queue = newQueue()
	pod, err := m.server.podOf(ctx, build)
	if err != nil {
		return err
	}
	process, err := manager.Start(ctx, build.Program, m.server.box, pod)
	if err != nil {
		return err
	}
	m.process = process
	err = m.awaitStart(ctx)
	if ended, ok := errors.AsType[*manager.Ended](err); ok {
		return m.notStarted("has ended: " + ended.How)
	}
	return err
}

func (m *Manager) stop() {
	if m.process == nil || m.process == m.stopped {
		return
	}
	m.process.Stop()
	m.stopped = m.process
	if m.input.KeepsLogs {
		m.run.Logs = append(m.run.Logs, run.Log{IsOfNew: m.build == m.input.New, Text: m.process.Log()})
	}
}

// asksForRestart is true the first time that a build exits with status 0. Some do that once they have made their
// certificates, and count on the kubelet. When it happens is up to chance, so the whole run is then played again.
func (m *Manager) asksForRestart() bool {
	return m.process != nil && m.process.HasSucceeded() && !m.build.hasRestarted
}

func (m *Manager) notStarted(how string) *NotStarted {
	return &NotStarted{Build: m.build, How: how, Log: m.process.Log()}
}

// awaitStart polls, since a controller tells nobody that its caches are full.
func (m *Manager) awaitStart(ctx context.Context) error {
	began := time.Now()
	var troubledSince time.Time
	for ; ; cluster.SleepUntil(ctx, time.Now().Add(10*time.Millisecond)) {
		reply, err := m.ask(ctx, wire.Command{Action: wire.Describe})
		if err != nil {
			return err
		}
		// Some programs add their controllers once the manager runs.
		if reply.Started && (reply.Controllers > 0 || time.Since(began) > StartGrace) && m.servesWebhooks() {
			if !m.server.hasStarted {
				m.server.hasStarted = true
				m.server.watched = reply.Namespaces
			}
			return nil
		}
		trouble := m.startTrouble()
		if trouble != nil && troubledSince.IsZero() {
			troubledSince = time.Now()
		}
		switch {
		case trouble != nil && time.Since(troubledSince) > StartGrace:
			return trouble
		case time.Since(began) < startLimit:
		case reply.HasManager:
			return m.notStarted("has not started its controllers after " + startLimit.String())
		default:
			return m.notStarted("has called neither ctrl.NewManager nor manager.New after " + startLimit.String())
		}
	}
}

func (m *Manager) servesWebhooks() bool {
	connection, err := net.Dial("tcp", m.server.box.WebhookAddress())
	return err == nil && connection.Close() == nil
}

// WaitsForCRD is in the line that controller-runtime logs while a watched Kind has no CRD.
const WaitsForCRD = "if kind is a CRD"

// startTrouble looks for the two faults on which controller-runtime would wait for minutes: RBAC, and a missing CRD.
func (m *Manager) startTrouble() *NotStarted {
	for _, request := range m.step.Requests {
		if request.Forbidden && (request.Verb == "list" || request.Verb == "watch") {
			trouble := m.notStarted(fmt.Sprintf("may not %s %s", request.Verb, request.Resource))
			trouble.IsForbidden = true
			return trouble
		}
	}
	if strings.Contains(m.process.Log(), WaitsForCRD) {
		return m.notStarted("watches a Kind that has no CRD here")
	}
	return nil
}
