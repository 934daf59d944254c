package world

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// A script plays each step in the same way: Begin, let an actor write, Describe that, Settle, End.

// Begin adds a step to the run. The manager's requests and incidents go into it from now on.
func (w *World) Begin(name string) *run.Step {
	step := &run.Step{
		Name:         name,
		Builds:       w.builds,
		Descriptions: map[run.Subject]run.Description{},
		NoOps:        map[run.Subject]int{},
		Before:       w.Cluster.state,
	}
	w.Run.Steps = append(w.Run.Steps, step)
	w.Manager.step, w.Manager.growth = step, nil
	return step
}

// BeginTakeOver begins a step in which the second build replaces the first, and settles.
func (w *World) BeginTakeOver(ctx context.Context, name string) (*run.Step, error) {
	w.builds = w.Run.Builds
	step := w.Begin(name)
	switch w.builds {
	case run.OldThenNew:
		w.DescribeAll("after the upgrade")
	case run.NewThenOld:
		w.DescribeAll("after the rollback")
	default:
		w.DescribeAll("after a restart")
	}
	w.Manager.stop()
	err := w.server.install(ctx, w.Second, false)
	if IsRefusal(err) {
		return step, &NotStarted{Build: w.Second, How: "cannot take over: " + err.Error()}
	}
	if err == nil {
		err = w.Manager.Start(ctx, w.Second)
	}
	if err == nil {
		err = w.Manager.Settle(ctx)
	}
	return step, err
}

// InstallFirst applies the manifests of the first build. It does not start the manager.
func (w *World) InstallFirst(ctx context.Context) error { return w.server.install(ctx, w.First, true) }

// Describe says what the current step has done to a sample. Goroutines may call it at the same time.
func (w *World) Describe(sample run.Subject, description run.Description) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.Run.LastStep().Descriptions[sample] = description
}

// DescribeAll is for a step that does the same to every sample.
func (w *World) DescribeAll(when string) {
	for _, s := range w.Cluster.Samples {
		w.Describe(s.Object.Sample, run.Description{When: when})
	}
}

// SettleAndEnd ends a step once the manager is idle. If no sample was touched, the manager is idle already.
func (w *World) SettleAndEnd(ctx context.Context) error {
	if len(w.Run.LastStep().Descriptions) > 0 {
		if err := w.Manager.Settle(ctx); err != nil {
			return err
		}
	}
	return w.End(ctx)
}

// End records the objects as the step has left them, and the reconciles that still fail.
func (w *World) End(ctx context.Context) (err error) {
	// On a full disk the server returns errors and its audit log has gaps. Neither is the manager's fault.
	if err := gotool.CheckFreeSpace(1<<20, w.server.running.Dir); err != nil {
		return err
	}
	w.Manager.recordErrors()
	w.Run.LastStep().After, err = w.Cluster.State(ctx)
	if err == nil && w.server.log.size > auditKept {
		err = w.server.log.empty()
	}
	return err
}

// WriteEach lets an actor write to several objects at the same time, unless there is an admission webhook.
// A webhook may judge one object by the others, and chance must not decide which of two writes it accepts.
func WriteEach[T any](ctx context.Context, w *World, items []T, write func(int, T) error) error {
	if !w.server.hasAdmission() {
		return inParallel(items, write)
	}
	for i, item := range items {
		if err := w.Manager.InformWebhooks(ctx); err != nil {
			return err
		}
		if err := write(i, item); err != nil {
			return err
		}
	}
	return nil
}

// inParallel runs enough requests at a time to keep all of the server's cores at work.
func inParallel[T any](items []T, do func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error { return do(i, item) })
	}
	return group.Wait()
}
