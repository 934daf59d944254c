package world

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Manager runs the operator's program, and decides when each of its reconciles runs. It talks to the observer
// inside that program, and learns from the server's audit log what the reconciles have done.
type Manager struct {
	server     *Server
	cluster    *Cluster
	kubernetes *Kubernetes
	run        *run.Run
	input      Input
	// pings is as in wire.Command.
	pings int
	// isCareful is as in [Script].
	isCareful bool
	// waits has what this run has learnt of each build's blocked reconciles.
	waits map[*Build]waits
	// timers is nil if the run is to go on whatever the time.
	timers timers
	faults *faults
	// lastDial is the line of the latest call to a Pod, if the observer has seen one.
	lastDial report.Position

	// These three are replaced at each start.
	build   *Build
	process *manager.Process
	queue   *queue
	// stopped is the last process that was stopped.
	stopped *manager.Process

	// These are replaced at each step.
	step   *run.Step
	growth growth
	// reconciled has the samples that have had a reconcile, and misses the objects that were asked for in vain.
	reconciled map[run.Subject]bool
	misses     []wire.Miss
}

func (m *Manager) beginStep(step *run.Step) {
	m.step, m.growth, m.reconciled, m.misses = step, nil, map[run.Subject]bool{}, nil
}

// Reconciled returns the samples that have had a reconcile so far in this step.
func (m *Manager) Reconciled() map[run.Subject]bool { return maps.Clone(m.reconciled) }

// The audit log is emptied between steps once it has the first size. A manager that takes it to the second is stopped.
const auditKept, auditLimit = 16 << 20, 512 << 20

// ask sends a command to the observer, and records the requests that the manager has sent meanwhile.
// The requests of a reconcile are read while the next command runs, which keeps a second core at work.
func (m *Manager) ask(ctx context.Context, command wire.Command) (wire.Reply, error) {
	var reading errgroup.Group
	reading.Go(func() error { return m.readLogUpTo(m.server.log.answered) })
	reply, askErr := m.process.Ask(ctx, command)
	if err := reading.Wait(); err != nil {
		return reply, err
	}

	// The observer has now reported the call behind each entry up to here.
	var err error
	if m.server.log.answered, err = m.server.log.end(); err != nil {
		return reply, err
	}
	for _, call := range reply.Calls {
		m.queue.calls[call.ID] = call
	}
	for _, miss := range reply.Misses {
		if !slices.Contains(m.misses, miss) {
			m.misses = append(m.misses, miss)
		}
	}
	m.run.Uncontrolled = cmp.Or(reply.Uncontrolled, m.run.Uncontrolled)
	isPlainEnd := reply.End.Ending != "" && reply.End.Ending != wire.Hangs && len(reply.Dials) == 0
	if !isPlainEnd {
		if err := m.readLogUpTo(m.server.log.answered); err != nil {
			return reply, err
		}
	}
	m.noteDials(reply.Dials)
	if flood := m.growth.flood(); askErr == nil && flood != nil {
		return reply, flood
	}
	if askErr == nil && m.server.log.answered > auditLimit {
		return reply, &runaway{run.Incident{Kind: run.Crashes, Detail: "it writes without pause"}}
	}
	return reply, askErr
}

// drain waits until the manager's cache has every event, and returns the keys that its watches have queued.
func (m *Manager) drain(ctx context.Context) ([]wire.Key, error) {
	if err := m.readLogUpTo(m.server.log.answered); err != nil {
		return nil, err
	}
	events := m.cluster.events
	m.cluster.events = nil
	reply, err := m.ask(ctx, wire.Command{Action: wire.Drain, Events: events, Pings: m.pings})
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
		call := m.queue.calls[entry.id]
		delete(m.queue.calls, entry.id)
		if !entry.isWrite && !entry.Forbidden && (!entry.IsDryRun || entry.Succeeded()) {
			m.noteSent(call, entry.Request)
			continue
		}
		request := m.cluster.observe(entry, call.Key)
		m.noteSent(call, request)
		request.Stack, request.IsByHelpers = m.ownLines(call.Stack)
		if request.HasEffect && call.Key != (wire.Key{}) {
			sample := m.cluster.sampleOfKey(call.Key)
			request.Point = m.nextPoint(sample, entry.target(), entry.Verb == "create", call.Stack)
		}
		m.step.Requests = append(m.step.Requests, request)
		if request.HasEffect {
			m.queue.noteChange(call.Key, request)
			m.growth.note(request)
		}
	}
	return err
}

// ownLines leaves out those of the helpers, and reports whether there were any.
func (m *Manager) ownLines(stack []wire.Line) (own []report.Position, hasHelpers bool) {
	for _, line := range stack {
		if path.Dir(line.File) != m.build.HelpersDir {
			own = append(own, report.Position(line))
		}
	}
	return own, len(own) < len(stack)
}

// noteSent assumes an effect where it cannot be seen: on an object that the run does not track, or on a collection.
func (m *Manager) noteSent(call wire.Call, request run.Request) {
	sent := run.NoOp
	switch _, isForeign := m.cluster.run.Foreign[request.Object]; {
	case !request.Succeeded():
		sent = run.Refused
	case request.HasEffect || isForeign || request.Verb == "deletecollection":
		sent = run.Effective
	}
	for _, line := range call.Stack {
		m.build.Sent[report.Position(line)] = max(m.build.Sent[report.Position(line)], sent)
	}
}

func (m *Manager) record(incident run.Incident) {
	m.step.Incidents = append(m.step.Incidents, incident)
}

// recordEnds records how each sample's last reconciles ended, with an incident for each error.
func (m *Manager) recordEnds() {
	m.step.Rests = map[run.Subject]run.Rest{}
	for _, key := range m.queue.known() {
		end, sample := m.queue.ends[key], m.cluster.sampleOfKey(key)
		rest, isKnown := m.step.Rests[sample]
		rest.IsDone = (rest.IsDone || !isKnown) && (end.Ending == wire.Done || end.Ending == wire.Requeue)
		switch end.Ending {
		case wire.Error:
			m.record(m.incidentOf(run.Errs, end))
		case wire.Requeue:
			rest.Requeues, rest.RequeueAfter = true, end.RequeueAfter
		}
		m.step.Rests[sample] = rest
	}
}

// Miss is an object that the manager or a Pod has asked for, and that did not exist.
type Miss struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

// Misses lists those of the current step.
func (m *Manager) Misses() []Miss {
	var misses []Miss
	for _, miss := range m.misses {
		resource := schema.GroupVersionResource{Group: miss.Group, Resource: strings.ToLower(miss.Resource)}
		if kind, ok := m.server.kindOf(resource); ok {
			misses = append(misses, Miss{kind, miss.Namespace, miss.Name})
		}
	}
	for _, stuck := range m.kubernetes.Stuck() {
		kind := schema.GroupVersionKind{Version: "v1", Kind: stuck.Lacks.Kind}
		misses = append(misses, Miss{kind, stuck.Lacks.Namespace, stuck.Lacks.Name})
	}
	return misses
}

// incidentOf is about the sample that a reconcile was for.
func (m *Manager) incidentOf(kind run.IncidentKind, end wire.End) run.Incident {
	incident := run.Incident{Kind: kind, Detail: end.Text, At: report.Position(end.At)}
	incident.Sample = m.cluster.sampleOfKey(end.Key)
	incident.Object = m.run.Samples[incident.Sample]
	return incident
}
