package world

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file runs one reconcile.

// PanicWords has those in which a panic is told, here and by Go's runtime. They depend on no Secret.
const PanicWords = "a reconcile panics: runtime error: invalid memory address or nil pointer dereference, " +
	"index out of range with length, slice bounds, assignment to entry in nil map, integer divide by zero, " +
	"interface conversion"

func (m *Manager) reconcile(ctx context.Context, key wire.Key) error {
	began := time.Now()
	if !m.timers.near(began).IsZero() {
		return errTimeIsNear
	}
	sample := m.cluster.sampleOfKey(key)
	m.queue.tries[key]++
	m.queue.running = sample
	m.reconciled[sample] = true
	patience := m.patienceWith(sample)
	command := wire.Command{
		Action:         wire.Reconcile,
		Key:            key,
		Patience:       patience,
		TimedOut:       m.waits[m.build].inVain(patience),
		Deadline:       m.input.Deadline + 2*patience,
		MaxCreated:     maxCreated,
		Services:       m.cluster.serviceNames(),
		PodLog:         m.input.PodLog,
		PausesAtWrites: m.faults.awaits(m.step, sample),
	}
	reply, err := m.ask(ctx, command)
	hasWritten := len(reply.Calls) > 0
	for err == nil && reply.Pause != nil {
		next := wire.Command{Action: wire.Resume, Deadline: command.Deadline}
		if next.Fails, err = m.inPause(ctx, *reply.Pause, sample); err == nil {
			reply, err = m.ask(ctx, next)
			hasWritten = hasWritten || len(reply.Calls) > 0
		}
	}
	if err == nil && m.faults.hasFailed {
		// If these were taken for the last round of a loop, the write would never be tried again.
		m.queue.changes = slices.DeleteFunc(m.queue.changes, func(c change) bool { return c.key == key })
		err = m.noteErrorBranch(ctx)
	}
	if err != nil {
		return err
	}
	m.queue.running = ""
	end := m.waits[m.build].learn(reply.End, hasWritten, patience)
	m.queue.ends[key] = end
	if _, isKnown := m.cluster.dials[sample]; !isKnown && m.isFailedDial(end) {
		m.cluster.dials[sample] = m.lastDial
	}
	if m.timers != nil {
		m.timers.note(end, began, time.Now())
	}
	switch end.Ending {
	case wire.Panic:
		end.Text = "a reconcile panics: " + end.Text
		m.record(m.incidentOf(run.Crashes, end))
	case wire.Waits:
		m.record(m.incidentOf(run.Waits, end))
	case wire.Hangs:
		end.Text = "a reconcile keeps busy, and does not end"
		return &runaway{m.incidentOf(run.Crashes, end)}
	}
	return nil
}

// inPause reports whether the write at which a reconcile has paused is to fail.
func (m *Manager) inPause(ctx context.Context, pause wire.Pause, sample run.Subject) (fails bool, err error) {
	switch pause.Reason {
	case wire.WillWrite:
		return m.failIfPlanned(ctx, pause, sample)
	case wire.HasWritten:
		return false, m.crashIfPlanned(sample)
	}
	// It may be waiting for its Pods, or for a Job.
	for hasChanged := true; hasChanged && err == nil; {
		if hasChanged, err = m.kubernetes.TakeTurn(ctx); hasChanged {
			m.queue.noteAnyChange()
		}
	}
	return false, err
}

// serviceNames are those of the run's Services in the cluster's DNS, as in web.default.
func (c *Cluster) serviceNames() []string {
	var names []string
	for _, o := range c.objects {
		if o.ID.Kind == "Service" && o.ID.Group == "" {
			names = append(names, o.ref.Name+"."+o.ref.Namespace)
		}
	}
	return names
}

// noteDials passes over the name of a Service that the run has never had. That is another system, and no Pod's.
func (m *Manager) noteDials(dials []wire.Dial) {
	for _, dial := range dials {
		if dial.Host != "" && !m.cluster.namesPod(dial.Host) {
			continue
		}
		m.lastDial = report.Position(dial.At)
		sample := m.cluster.sampleOfKey(dial.Key)
		if _, isKnown := m.cluster.dials[sample]; !isKnown {
			m.cluster.dials[sample] = m.lastDial
		}
	}
}

// namesPod reports whether a text has the DNS name of a Pod, or of one of the run's Services.
func (c *Cluster) namesPod(text string) bool {
	return strings.Contains(text, ".pod.") ||
		slices.ContainsFunc(c.serviceNames(), func(name string) bool { return strings.Contains(text, name) })
}

var (
	failedConnect = regexp.MustCompile(`dial tcp\d? 239(\.\d+){3}:`)
	failedLookup  = regexp.MustCompile(`\blookup (\S+)`)
)

// isFailedDial is for a client that dials in goroutines which are older than the reconcile, as gRPC's does once it is
// kept. Only its error then tells.
func (m *Manager) isFailedDial(end wire.End) bool {
	lookup := failedLookup.FindStringSubmatch(end.Text)
	isOfPod := failedConnect.MatchString(end.Text) || (lookup != nil && m.cluster.namesPod(lookup[1]))
	return end.Ending == wire.Error && isOfPod
}
