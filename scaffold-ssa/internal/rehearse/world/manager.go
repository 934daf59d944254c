package world

import (
	"cmp"
	"context"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Manager runs the operator's program, and decides when each of its reconciles runs. It talks to the observer
// inside that program, and learns from the server's audit log what the reconciles have done.
type Manager struct {
	server  *Server
	cluster *Cluster
	run     *run.Run
	input   Input
	// pings is as in wire.Command.
	pings int

	// These three are replaced at each start.
	build   *Build
	process *manager.Process
	queue   *queue

	// These two are replaced at each step.
	step   *run.Step
	growth growth
}

// The audit log is emptied between steps once it has the first size. A manager that takes it to the second is stopped.
const auditKept, auditLimit = 16 << 20, 512 << 20

// ask sends a command to the observer, and records the requests that the manager has sent meanwhile.
// The requests of a reconcile are read while the next command runs, which keeps a second core at work.
func (m *Manager) ask(ctx context.Context, command wire.Command) (wire.Reply, error) {
	earlier, err := m.server.log.end()
	if err != nil {
		return wire.Reply{}, err
	}
	var reading errgroup.Group
	reading.Go(func() error { return m.readLogUpTo(earlier) })
	reply, askErr := m.process.Ask(ctx, command)
	if err := reading.Wait(); err != nil {
		return reply, err
	}

	for _, call := range reply.Calls {
		m.queue.calls[call.ID] = call
		for _, line := range call.Stack {
			m.build.Sent[report.Position(line)] = true
		}
	}
	m.run.Uncontrolled = cmp.Or(reply.Uncontrolled, m.run.Uncontrolled)
	if command.Action != wire.Reconcile || askErr != nil || reply.End.Ending == wire.Hangs {
		if err := m.readLog(); err != nil {
			return reply, err
		}
	}
	if flood := m.growth.flood(); askErr == nil && flood != nil {
		return reply, flood
	}
	if askErr == nil && earlier > auditLimit {
		return reply, &runaway{run.Incident{Kind: run.Crashes, Detail: "it writes without pause"}}
	}
	return reply, askErr
}

// drain waits until the manager's cache has every event, and returns the keys that its watches have queued.
func (m *Manager) drain(ctx context.Context) ([]wire.Key, error) {
	reply, err := m.ask(ctx, wire.Command{Action: wire.Drain, Pings: m.pings})
	return reply.Due, err
}

// InformWebhooks waits until the cache, which admission webhooks may read, has seen the actors' last write.
func (m *Manager) InformWebhooks(ctx context.Context) error {
	if !m.server.hasAdmission() {
		return nil
	}
	_, err := m.drain(ctx)
	return err
}

// FreezeCache keeps events from the manager's cache, until [Manager.SettleFromStaleCache] has had its first round.
func (m *Manager) FreezeCache(ctx context.Context) error {
	_, err := m.ask(ctx, wire.Command{Action: wire.FreezeCache})
	return err
}

func (m *Manager) readLog() error {
	end, err := m.server.log.end()
	if err != nil {
		return err
	}
	return m.readLogUpTo(end)
}

// readLogUpTo joins each entry of the audit log with the call that the observer reported under the same ID.
func (m *Manager) readLogUpTo(end int64) error {
	entries, err := m.server.log.read(end)
	for _, entry := range entries {
		m.server.noteSecret(entry.sent)
		if !entry.isWrite && !entry.Forbidden {
			continue
		}
		call := m.queue.calls[entry.id]
		delete(m.queue.calls, entry.id)
		request := m.cluster.observe(entry, call.Key)
		for _, line := range call.Stack {
			if path.Dir(line.File) != m.build.HelpersDir {
				request.Stack = append(request.Stack, report.Position(line))
			}
		}
		m.step.Requests = append(m.step.Requests, request)
		if request.HasEffect {
			m.queue.noteChange(call.Key, request)
			m.growth.note(request)
		}
	}
	return err
}

func (m *Manager) record(incident run.Incident) {
	m.step.Incidents = append(m.step.Incidents, incident)
}

// recordErrors records each key whose last reconcile returned an error.
func (m *Manager) recordErrors() {
	for _, key := range m.queue.known() {
		if end := m.queue.ends[key]; end.Ending == wire.Error {
			m.record(m.incidentOf(run.Errs, end))
		}
	}
}

// incidentOf is about the sample that a reconcile was for.
func (m *Manager) incidentOf(kind run.IncidentKind, end wire.End) run.Incident {
	incident := run.Incident{Kind: kind, Detail: end.Text, At: report.Position(end.At)}
	incident.Sample = m.cluster.sampleOfKey(end.Key)
	incident.Object = m.run.Samples[incident.Sample]
	return incident
}
