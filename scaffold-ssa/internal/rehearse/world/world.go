// Package world is the cluster on which a rehearsal is played: a real kube-apiserver, and one build of the manager
// at a time. Actors write to it, it runs the manager until that is idle, and it records all of this as a [run.Run].
// It must not know any check.
//
// A [Server] lasts for the whole rehearsal. A [World] lasts for one run, and has three parts: the [Cluster] holds
// the objects, the [Manager] runs the reconciles, and [Kubernetes] gives its own controllers their turns.
package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Input is the same for every run of a rehearsal.
type Input struct {
	// Old is nil without --against.
	Old, New *Build
	Samples  []run.Sample
	// Spare are all of the project's samples, rehearsed or not. One is copied if a sample refers to its Kind.
	Spare []run.Sample
	// SecretKeys and ConfigMapKeys are the keys that the manager's source reads from the data of such objects.
	SecretKeys, ConfigMapKeys []string
	// PodLog is what the manager gets if it asks for the log of a Pod.
	PodLog string
	// KeepsLogs puts the managers' logs into each run.
	KeepsLogs bool
	// Needed are created before the manager starts, and Others before the samples.
	Needed, Others []*unstructured.Unstructured
	// Patience is how long a reconcile may block at one line, and Deadline how long it may keep busy, besides
	// twice its patience.
	Patience, Deadline time.Duration
	// StartServices starts the project's stand-ins for outside systems, and may be nil. Each run gets its own, so that
	// no build finds in them what the other has left. stop fails if one of them has ended by itself.
	StartServices func(context.Context) (stop func() error, err error)
}

// MayUse reports whether either build has a right on a resource.
func (input Input) MayUse(resource string) bool {
	return input.New.Install.MayUse(resource) || (input.Old != nil && input.Old.Install.MayUse(resource))
}

// Script is what is done in a run.
type Script struct {
	Name string
	Play func(context.Context, *World) error
	// Until names the step with which the run ends, if it is not to go on to the script's end.
	Until string
	// IsCareful has the run wait longer for late events.
	IsCareful bool
	// HasNoReadyPods keeps every Pod pending.
	HasNoReadyPods bool
	// Faults are the crashes and conflicts to bring about, as far as the manager gets to their writes.
	Faults []run.Fault
	// Reference is a run of the script without them. It is nil if there are none.
	Reference *run.Run

	// hasWaited says that a run of it has ended for a timer. The next goes on, since the timer may come too often.
	hasWaited bool
}

// World is the cluster and the manager during one run.
type World struct {
	Input      Input
	Run        *run.Run
	Cluster    *Cluster
	Manager    *Manager
	Kubernetes *Kubernetes
	// First starts on the empty cluster.
	First *Build

	// Check and Prefix go into each step that is begun: the first as its check, the second in front of its name.
	Check, Prefix string
	// Setting ends the descriptions of a sample's steps, if the sample is not as the project has it.
	Setting map[run.Subject]string

	server *Server
	builds run.Builds
	until  string
	// mutex guards the descriptions and refusals of the current step.
	mutex sync.Mutex
}

// Play runs a script on an empty cluster, and empties the cluster again. A manager that crashes or runs away
// is no error: the run says so. After an error, the server is only fit to be stopped.
func (s *Server) Play(ctx context.Context, input Input, script Script, builds run.Builds) (*run.Run, error) {
	w := newWorld(s, input, run.New(script.Name, builds))
	stopServices := func() error { return nil }
	if input.StartServices != nil {
		stop, err := input.StartServices(ctx)
		if err != nil {
			return nil, err
		}
		stopServices = sync.OnceValue(stop)
	}
	defer func() { _ = stopServices() }() // its error is taken below
	w.until, w.Run.HasNoReadyPods = script.Until, script.HasNoReadyPods
	w.Run.Planned = script.Faults
	w.Manager.faults = &faults{open: slices.Clone(script.Faults), reference: script.Reference}
	if script.IsCareful {
		w.Manager.pings, w.Manager.isCareful = 12, true
	}
	if !script.hasWaited {
		w.Manager.timers = timers{}
	}
	defer w.Manager.stop()

	err := w.play(ctx, script)
	mustRepeat := err != nil && w.Manager.asksForRestart()
	switch {
	case errors.Is(err, errTimeIsNear):
		cluster.SleepUntil(ctx, w.Manager.timers.near(time.Now()))
		mustRepeat, script.hasWaited = true, true
	case mustRepeat:
		w.Manager.build.hasRestarted = true
		w.Cluster.keepSetUp()
	case err != nil && !w.halt(err):
		// A manager that has lost its service may fail in any way, so the service's end is the cause to report.
		return nil, cmp.Or(stopServices(), err)
	}
	if err := w.cleanUp(ctx); err != nil {
		return nil, fmt.Errorf("emptying the cluster: %w", err)
	}
	if err := stopServices(); err != nil {
		return nil, err
	}
	if mustRepeat {
		return s.Play(ctx, input, script, builds)
	}
	return w.Run, nil
}

func newWorld(s *Server, input Input, r *run.Run) *World {
	w := &World{Input: input, Run: r, First: input.Old, Setting: map[run.Subject]string{}}
	w.server, w.builds = s, run.OldAlone
	if r.Builds == run.NewAlone || r.Builds == run.NewThenOld {
		w.First, w.builds = input.New, run.NewAlone
	}
	for _, object := range input.Objects() {
		if isSecret(object) {
			s.noteSecret(object.Object)
		}
	}
	w.Cluster = newCluster(s, r)
	w.Manager = &Manager{server: s, cluster: w.Cluster, run: r, input: input, pings: 1, queue: newQueue()}
	w.Kubernetes = newKubernetes(w.Cluster, input)
	w.Manager.kubernetes = w.Kubernetes
	w.Manager.waits = map[*Build]waits{input.Old: {}, input.New: {}}
	return w
}

// play reports a manager that exits during the install as one that does not start, if it had no sample
// to blame, or if it is the old build: nothing would then be left to compare with.
func (w *World) play(ctx context.Context, script Script) error {
	err := script.Play(ctx, w)
	if errors.Is(err, errFarEnough) {
		return nil
	}
	ended, hasEnded := errors.AsType[*manager.Ended](err)
	if hasEnded && w.isFirstStart() && (len(w.Cluster.Samples) == 0 || w.builds == run.OldAlone) {
		return w.Manager.notStarted("has ended: " + ended.How)
	}
	return err
}

// isFirstStart reports whether the run is in its first step, and has had no fault.
func (w *World) isFirstStart() bool { return len(w.Run.Steps) == 1 && len(w.Run.Steps[0].Faults) == 0 }

// HasPods reports whether Pods start in this run.
func (w *World) HasPods() bool { return w.Kubernetes.Exists() && !w.Run.HasNoReadyPods }

// runaway is the error for a manager that had to be stopped.
type runaway struct{ run.Incident }

func (e *runaway) Error() string { return "the manager was stopped: " + e.Detail }

// halt ends the run with an incident if an error is the manager's fault, and reports whether it is.
func (w *World) halt(err error) bool {
	incident := run.Incident{Kind: run.Crashes, Detail: err.Error()}
	notStarted, isNotStarted := errors.AsType[*NotStarted](err)
	_, hasEnded := errors.AsType[*manager.Ended](err)
	stopped, isRunaway := errors.AsType[*runaway](err)
	switch {
	case isRunaway:
		incident = stopped.Incident
	case hasEnded:
		incident.Sample = w.Manager.queue.running
		incident.Detail += causeInLog(w.Manager.process.Log())
	case errors.Is(err, errNotInstalled):
		w.Run.Halted = err.Error() // the step has the incident
		return true
	case isNotStarted && !w.isFirstStart():
		// The other build has started, so it is the upgrade, the rollback or the start after a crash that fails.
		incident.Detail += causeInLog(notStarted.Log)
	case !isNotStarted || !notStarted.IsForbidden || w.builds == run.OldAlone:
		return false
	}
	w.Manager.stop()
	w.Run.Halted = err.Error()
	if faults := w.Run.LastStep().Faults; incident.Sample == "" && len(faults) > 0 {
		incident.Sample = faults[len(faults)-1].Sample
	}
	w.Manager.record(incident)
	return true
}

// causeInLog quotes the line of a log that says why its program ended: a panic, or else the last line.
func causeInLog(log string) string {
	isFatal := func(line string) bool {
		return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	}
	var cause string
	for line := range strings.Lines(strings.TrimSpace(log)) {
		if isFatal(line) || !isFatal(cause) {
			cause = strings.TrimSpace(line)
		}
	}
	if cause == "" {
		return ""
	}
	return "; its log ends: " + cause
}
