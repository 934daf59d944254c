package world

import (
	"context"
	"errors"
	"maps"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// A script plays each step in the same way: Begin, let an actor write, Describe that, Settle, End.

// Begin adds a step to the run. The manager's requests and incidents go into it from now on.
func (w *World) Begin(name string) *run.Step {
	step := &run.Step{
		Name:         w.Prefix + name,
		Builds:       w.builds,
		Check:        w.Check,
		Descriptions: map[run.Subject]run.Description{},
		Refusals:     map[run.Subject]run.Refusal{},
		NoOps:        map[run.Subject]int{},
		Before:       w.Cluster.state,
	}
	w.Run.Steps = append(w.Run.Steps, step)
	w.Manager.beginStep(step)
	w.Kubernetes.turns = 0
	return step
}

// InstallFirst applies the manifests of the first build. It does not start the manager.
func (w *World) InstallFirst(ctx context.Context) error { return w.server.installAfresh(ctx, w.First) }

// Describe says what the current step has done to a sample. Goroutines may call it at the same time.
func (w *World) Describe(sample run.Subject, description run.Description) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	description.When = w.inSetting(sample, description.When)
	w.Run.LastStep().Descriptions[sample] = description
}

// NoteRefusal records that the server has refused what the current step would have done to a sample.
func (w *World) NoteRefusal(sample run.Subject, when string, refusal error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.Run.LastStep().Refusals[sample] = run.Refusal{When: w.inSetting(sample, when), Reason: refusal.Error()}
}

func (w *World) inSetting(sample run.Subject, when string) string {
	if setting := w.Setting[sample]; setting != "" {
		return when + ", in a sample " + setting
	}
	return when
}

// DescribeAll is for a step that does the same to every sample.
func (w *World) DescribeAll(when string) {
	w.Run.LastStep().Occasion = when
	for _, s := range w.Cluster.LiveSamples() {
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
	step := w.Run.LastStep()
	w.Manager.recordEnds()
	if step.After, err = w.Cluster.State(ctx); err != nil {
		return err
	}
	step.Stuck = w.Kubernetes.Stuck()
	if !w.Run.HasNoReadyPods {
		step.Dials = maps.Clone(w.Cluster.dials)
	}
	step.Contents = map[run.Subject]string{}
	for _, s := range w.Cluster.Samples {
		step.Contents[s.Object.Sample] = s.appliedJSON
	}
	switch {
	case step.Name == w.until:
		return errFarEnough
	case w.server.log.size > auditKept:
		return w.server.log.empty()
	}
	return nil
}

// errFarEnough ends a script after the step that [Script.Until] names.
var errFarEnough = errors.New("the run has gone far enough")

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
