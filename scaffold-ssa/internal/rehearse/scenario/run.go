package scenario

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Input is the same for every run of a rehearsal.
type Input struct {
	// Old is nil without a ref.
	Old, New *Build
	Samples  []recording.Sample
	// Needed are made before the manager starts, and Others before the samples.
	Needed, Others []*unstructured.Unstructured
	// Patience is how long a reconcile may wait in one place, and Deadline how long it may keep busy.
	Patience, Deadline time.Duration
}

// run is one play of a script.
type run struct {
	server *Server
	input  Input
	// first starts on the empty cluster, and second takes over.
	first, second *Build
	result        *recording.Recording
	objects       *objects
	// samples are those that the server has taken.
	samples []*sample
	// pings is as in wire.Command.
	pings int

	// These are of the manager that runs, and of the step that is being played.
	build   *Build
	process *manager.Process
	queue   *queue
	cast    recording.Cast
	step    *recording.Step
	growth  growth
}

// Play runs a script from an empty cluster, and leaves one. After an error it does not, and the server
// is only fit to be stopped. A careful run waits longer for late events.
func (s *Server) Play(
	ctx context.Context, input Input, script Script, cast recording.Cast, isCareful bool,
) (*recording.Recording, error) {
	r := &run{server: s, input: input, first: input.Old, second: input.Old, cast: recording.Old, pings: 3}
	if cast == recording.New || cast == recording.NewThenOld {
		r.first, r.cast = input.New, recording.New
	}
	if cast.RunsNew() {
		r.second = input.New
	}
	if isCareful {
		r.pings *= 4
	}
	r.result = &recording.Recording{
		Script:  script.Name,
		Cast:    cast,
		Owners:  map[state.ID]recording.Subject{},
		Samples: map[recording.Subject]state.ID{},
		Refused: map[recording.Subject]string{},
		UIDs:    map[string]state.ID{},
		Foreign: map[state.ID]recording.Subject{},
	}
	for _, object := range input.Objects() {
		if isSecret(object) {
			s.noteSecret(object.Object)
		}
	}
	r.objects = newObjects(s, r.result)
	r.queue = newQueue()
	defer func() {
		if r.process != nil {
			r.process.Stop()
		}
	}()

	err := r.play(ctx, script)
	mustRepeat := err != nil && r.asksForRestart()
	switch {
	case mustRepeat:
		r.build.hasRestarted = true
		r.objects.leaveSetUp()
	case err != nil && !r.halt(err):
		return nil, err
	}
	if err := r.cleanUp(ctx); err != nil {
		return nil, fmt.Errorf("emptying the cluster: %w", err)
	}
	if mustRepeat {
		return s.Play(ctx, input, script, cast, isCareful)
	}
	return r.result, nil
}

func (r *run) play(ctx context.Context, script Script) error {
	for _, act := range script.acts {
		err := act(r, ctx)
		ended, hasEnded := errors.AsType[*manager.Ended](err)
		// Such a manager cannot work here. If it is the old one, that would leave nothing to compare.
		if hasEnded && len(r.result.Steps) == 1 && (len(r.samples) == 0 || r.cast == recording.Old) {
			return r.notStarted(&NotStarted{How: "has ended: " + ended.How})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// asksForRestart is true the first time that a build exits with status 0. Some do once they have made their
// certificates, and count on the kubelet. When that happens is up to chance, so the whole run is made again.
func (r *run) asksForRestart() bool {
	return r.process != nil && r.process.HasSucceeded() && !r.build.hasRestarted
}

// runaway is the error for a manager that had to be stopped.
type runaway struct{ recording.Trial }

func (e *runaway) Error() string { return "the manager was stopped: " + e.Detail }

// halt records an error that is the manager's fault, and reports whether it was one.
func (r *run) halt(err error) bool {
	trial := recording.Trial{Question: recording.Crashes, Grade: recording.Wrong, Detail: err.Error()}
	notStarted, isNotStarted := errors.AsType[*NotStarted](err)
	_, hasEnded := errors.AsType[*manager.Ended](err)
	stopped, isRunaway := errors.AsType[*runaway](err)
	switch {
	case isRunaway:
		trial = stopped.Trial
	case hasEnded:
		trial.Sample = r.queue.running
		trial.Detail += lastWords(r.process.Log())
	case isNotStarted && len(r.result.Steps) > 1:
		// It does start on an empty cluster.
		trial.Detail += lastWords(notStarted.Log)
	case !isNotStarted || !notStarted.IsForbidden || r.cast == recording.Old:
		return false
	}
	if r.process != nil {
		r.process.Stop()
	}
	r.result.Halted = err.Error()
	r.step.Trials = append(r.step.Trials, trial)
	return true
}

// lastWords is the line of a log that says why its program has ended.
func lastWords(log string) string {
	var last string
	for line := range strings.Lines(strings.TrimSpace(log)) {
		isCause := strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
		isTrace := strings.HasPrefix(last, "panic: ") || strings.HasPrefix(last, "fatal error: ")
		if isCause || !isTrace {
			last = strings.TrimSpace(line)
		}
	}
	if last == "" {
		return ""
	}
	return "; its log ends: " + last
}

// begin opens a step.
func (r *run) begin(name string, check recording.Check) {
	r.step = &recording.Step{
		Name:   name,
		Cast:   r.cast,
		Check:  check,
		Did:    map[recording.Subject]recording.Deed{},
		Before: r.objects.current,
		NoOps:  map[recording.Subject]int{},
	}
	r.result.Steps = append(r.result.Steps, r.step)
	r.growth = growth{}
}

// did may be called side by side.
func (r *run) did(subject recording.Subject, deed recording.Deed) {
	r.objects.mutex.Lock()
	defer r.objects.mutex.Unlock()
	r.step.Did[subject] = deed
}

// didToAll is for a step that is the same for every sample.
func (r *run) didToAll(when string) {
	for _, s := range r.samples {
		r.step.Did[s.subject] = recording.Deed{When: when}
	}
}

// end records the state in which the step has left the cluster.
func (r *run) end(ctx context.Context) (err error) {
	// The server answers with errors then, and its audit log has gaps. Neither is the manager's fault.
	if err := gotool.FullDisk(1<<20, r.server.running.Dir); err != nil {
		return err
	}
	r.step.Trials = append(r.step.Trials, r.queue.lastErrors(r.objects)...)
	r.step.After, err = r.objects.snapshot(ctx)
	if err == nil && r.server.log.Size > auditKept {
		err = r.server.log.Empty()
	}
	return err
}
