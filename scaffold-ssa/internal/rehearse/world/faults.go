package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file brings about the crashes and conflicts that a script asks for.

// faults has those that are still to come.
type faults struct {
	open []run.Fault
	// reference is as in [Script].
	reference *run.Run
	// hasFailed says that the current reconcile has had a conflict. If it swallows that, a second one could make it
	// run again, and so hide the first. So the next waits until the write has been made up for, or for the next
	// reconcile. earlier counts the step's requests before it.
	hasFailed bool
	earlier   int
	// afterWrite is as in [Manager.Interrupting], or nil.
	afterWrite func(run.Request) (crashes bool, err error)
}

// Interrupting runs a function in which each write of a reconcile may be followed by an actor's, and by a crash.
func (m *Manager) Interrupting(afterWrite func(run.Request) (crashes bool, err error), do func() error) error {
	m.faults.afterWrite = afterWrite
	defer func() { m.faults.afterWrite = nil }()
	return do()
}

func (f *faults) awaits(step *run.Step, sample run.Subject) bool {
	return f.afterWrite != nil || slices.ContainsFunc(f.open, func(open run.Fault) bool {
		return open.Step == step.Name && open.Sample == sample
	})
}

// patienceWith is ten times as long in a step that is to be compared with the reference. A fault may lead to a sleep
// that the reference never comes to, and only the end of it shows whether the manager recovers.
func (m *Manager) patienceWith(sample run.Subject) time.Duration {
	isCompared := func(step *run.Step) bool { return step.Name == m.step.Name && !step.IsCutShort(sample) }
	if m.faults.reference != nil && slices.ContainsFunc(m.faults.reference.Steps, isCompared) {
		return 10 * m.input.Patience
	}
	return m.input.Patience
}

// take returns the fault that is still to come at a point, if any. It then no longer is.
func (f *faults) take(kind run.FaultKind, at run.Point) (fault run.Fault, isDue bool) {
	i := slices.IndexFunc(f.open, func(open run.Fault) bool { return open.Kind == kind && open.Point == at })
	if i < 0 {
		return fault, false
	}
	fault = f.open[i]
	f.open = slices.Delete(f.open, i, i+1)
	return fault, true
}

// nextPoint returns the point that a write has, if it changes something.
func (m *Manager) nextPoint(sample run.Subject, target wire.Target, creates bool, stack []wire.Line) run.Point {
	switch o := m.cluster.objectAt(target); {
	case creates && target.Subresource == "": // its URL has no name
		target.Name = ""
	case o != nil:
		target.Name = o.ID.Name
	}
	if target.Resource == "namespaces" {
		target.Namespace = ""
	}
	point := run.Point{Step: m.step.Name, Sample: sample, Turn: m.kubernetes.turns}
	point.Call, point.Target = fmt.Sprint(stack), fmt.Sprint(target)
	for _, earlier := range m.step.Requests {
		if earlier.Point == point {
			point.Number++
		}
	}
	return point
}

// objectAt returns nil for an object that the run has not created.
func (c *Cluster) objectAt(target wire.Target) *Object {
	resource := schema.GroupResource{Group: target.Group, Resource: target.Resource}
	return c.objects[resourceRef{resource.WithVersion(c.server.versions[resource]), target.Namespace, target.Name}]
}

func (m *Manager) failIfPlanned(ctx context.Context, write wire.Pause, sample run.Subject) (fails bool, err error) {
	if m.faults.hasFailed && !m.hasRetried() {
		return false, nil
	}
	fault, isDue := m.faults.take(run.Conflict, m.nextPoint(sample, write.Target, write.Creates, write.Stack))
	if !isDue {
		return false, nil
	}
	if err := m.noteErrorBranch(ctx); err != nil {
		return false, err
	}
	m.faults.hasFailed, m.faults.earlier = true, len(m.step.Requests)
	lines, _ := m.ownLines(write.Stack)
	m.step.Faults = append(m.step.Faults, run.Injection{Fault: fault, Line: append(lines, report.Position{})[0]})
	m.queue.noteAnyChange() // so that a retry is no try in vain
	if o := m.cluster.objectAt(write.Target); o != nil && o.Last != nil {
		err = m.cluster.touch(ctx, o)
	}
	return true, err
}

// hasRetried reports whether the write that has last had a conflict has got through since.
func (m *Manager) hasRetried() bool {
	failed := m.step.Faults[len(m.step.Faults)-1]
	return slices.ContainsFunc(m.step.Requests[m.faults.earlier:], func(r run.Request) bool {
		return r.Point == failed.Point && r.Object == failed.Object
	})
}

// noteErrorBranch records what a reconcile has done since its conflict, if it had one.
func (m *Manager) noteErrorBranch(ctx context.Context) error {
	if !m.faults.hasFailed {
		return nil
	}
	m.faults.hasFailed = false
	if err := m.readLog(); err != nil {
		return err
	}
	var err error
	injection := &m.step.Faults[len(m.step.Faults)-1]
	injection.Then = slices.Clone(m.step.Requests[m.faults.earlier:])
	injection.After, err = m.cluster.State(ctx)
	return err
}

// touch gives an object a new resourceVersion, and changes none of its fields. A real conflict always comes with such
// an event, and a controller may rightly leave it to that event to try again.
func (c *Cluster) touch(ctx context.Context, o *Object) error {
	const name = "bystander"
	fields := fmt.Sprintf(`{"f:metadata":{"f:annotations":{"f:example.net/%s":{}}}}`, o.resourceVersion)
	entry := metav1.ManagedFieldsEntry{
		Manager: name + "-" + o.resourceVersion, Operation: metav1.ManagedFieldsOperationUpdate,
		APIVersion: o.ref.Resource.GroupVersion().String(),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(fields),
	}
	patch := jsonobj.List{jsonobj.Object{"op": "add", "path": "/metadata/managedFields/-", "value": entry}}
	_, err := c.JSONPatch(ctx, name, o, jsonobj.Encode(patch))
	return err
}

// errCrashIsDue ends a round in the middle of a reconcile.
var errCrashIsDue = errors.New("the manager is to crash here")

// crashIfPlanned follows a write, which the log has by now.
func (m *Manager) crashIfPlanned(sample run.Subject) error {
	if len(m.step.Requests) == 0 {
		return nil
	}
	last := m.step.Requests[len(m.step.Requests)-1]
	if last.Point.Sample != sample {
		return nil
	}
	if m.faults.afterWrite != nil {
		if crashes, err := m.faults.afterWrite(last); crashes || err != nil {
			return cmp.Or(err, errCrashIsDue)
		}
	}
	fault, isDue := m.faults.take(run.Crash, last.Point)
	if !isDue {
		return nil
	}
	m.step.Faults = append(m.step.Faults, run.Injection{Fault: fault, Line: last.Line()})
	return errCrashIsDue
}

// crash kills the manager, and starts it again.
func (m *Manager) crash(ctx context.Context) error {
	m.stop()
	m.cluster.events = nil // its new cache starts with them
	return m.Start(ctx, m.build)
}
