// Package rehearse runs an operator's real manager against a real API server, and compares two builds of it.
// It chooses the samples, plays each series of runs, and repeats those that fail. It must not know flags,
// output formats or git. Its packages are the parts of a rehearsal:
//
//	deploy   how the operator is installed in production
//	manager  builds and starts the program, with the observer in it
//	world    the server and the running manager
//	actor    the others who write to the cluster
//	run      what happened in one run, as a value
//	checks   one file for each check: its actions and its criteria
//	judge    compares runs by those criteria
package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Rehearsal plays scripts on one server.
type Rehearsal struct {
	Server *world.Server
	Input  world.Input
	// Ignore is as in the config.
	Ignore   []string
	Progress report.Progress
	// Runs are those played so far. A test keeps the old build's, to compare several new builds with them.
	Runs []*run.Run
	// Sources is the text of the manager's Go files, whose words a report may show.
	Sources string

	// filter and controls decide what a report may show. filter is nil until the runs are over.
	filter   *secret.Filter
	controls []*run.Run
}

// New prepares a rehearsal of the work tree. old is nil without --against.
func New(server *world.Server, today, old *Operator, objects *Objects, settings config.Rehearse) *Rehearsal {
	patience := cmp.Or(settings.Patience, 3*time.Second)
	r := &Rehearsal{Server: server, Sources: today.sources(), Ignore: settings.Ignore}
	r.Input = world.Input{
		New:      today.Build,
		Samples:  objects.Samples,
		Needed:   objects.Needed,
		Others:   objects.Others,
		Patience: patience,
		Deadline: 20*time.Second + 2*patience,

		StartServices: today.StartServices,
	}
	if old != nil {
		r.Input.Old = old.Build
		r.Sources += old.sources()
	}
	return r
}

// Run plays every series once, and repeats those that fail. Neither the judgement nor the error shows a Secret.
func (r *Rehearsal) Run(ctx context.Context) (*judge.Judgement, error) {
	return r.run(ctx, checks.Plan(r.Input.Old != nil))
}

func (r *Rehearsal) run(ctx context.Context, all []checks.Series) (*judge.Judgement, error) {
	err := r.playAll(ctx, all)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.filter = r.newFilter(ctx)
	if err != nil {
		return nil, withAdvice(r.withoutSecrets(ctx, err))
	}
	r.playControls(ctx, all)
	return r.judge(), ctx.Err()
}

func (r *Rehearsal) playAll(ctx context.Context, all []checks.Series) error {
	for i, s := range all {
		if err := r.playFirst(ctx, s); err != nil {
			return err
		}
		// With a manager that does not even get through an install, every other script would end the same way.
		if played := r.last(s); len(played.Steps) == 1 && played.Halted != "" {
			all = all[:i+1]
			break
		}
	}
	for _, s := range all {
		if err := r.confirm(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// playFirst plays a series once, and then the old build's run to compare with, unless there is one already.
func (r *Rehearsal) playFirst(ctx context.Context, s checks.Series) error {
	if err := r.play(ctx, s.Title, s.Script, s.Builds, false); err != nil {
		return err
	}
	if s.Baseline == "" || len(r.runsOf(s.Baseline, run.OldAlone)) > 0 {
		return nil
	}
	return r.play(ctx, "the old build alone: "+string(s.Baseline), s.Baseline, run.OldAlone, false)
}

// confirm lets a failure stand only if the new build shows it twice, and the old one in none of three runs.
func (r *Rehearsal) confirm(ctx context.Context, s checks.Series) error {
	const oldRuns = 3
	fails := func() bool { return r.judge().Fails(string(s.Script), s.Builds) }
	// A flood does not happen by chance, and each one takes long to clear away.
	if !fails() || r.last(s).HasFlooded() {
		return nil
	}
	if err := r.play(ctx, s.Title+", again", s.Script, s.Builds, true); err != nil {
		return err
	}
	for s.Baseline != "" && r.countOldRuns(s) < oldRuns && fails() {
		title := fmt.Sprintf("the old build alone: %s, again", s.Script)
		if err := r.play(ctx, title, s.Script, run.OldAlone, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rehearsal) play(
	ctx context.Context, title string, script checks.Script, builds run.Builds, isCareful bool,
) error {
	return r.Progress.Track(ctx, title, func(ctx context.Context) error {
		played, err := r.Server.Play(ctx, r.Input, script.ForWorld(), builds, isCareful)
		if err != nil {
			return &failedPlay{script: script, builds: builds, error: err}
		}
		r.Runs = append(r.Runs, played)
		return nil
	})
}

func (r *Rehearsal) runsOf(script checks.Script, builds run.Builds) []*run.Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(played *run.Run) bool {
		return played.Script != string(script) || played.Builds != builds
	})
}

// countOldRuns counts the runs in which the old build alone has played the steps of a series.
func (r *Rehearsal) countOldRuns(s checks.Series) int {
	count := len(r.runsOf(s.Baseline, run.OldAlone))
	if s.Script != s.Baseline {
		count += len(r.runsOf(s.Script, run.OldAlone))
	}
	return count
}

func (r *Rehearsal) last(s checks.Series) *run.Run {
	runs := r.runsOf(s.Script, s.Builds)
	return runs[len(runs)-1]
}

func (r *Rehearsal) judge() *judge.Judgement {
	return judge.Of(judge.Evidence{
		Checks:   checks.Criteria(),
		Samples:  r.Input.Samples,
		Runs:     r.Runs,
		HasOld:   r.Input.Old != nil,
		Ignore:   r.Ignore,
		Filter:   cmp.Or(r.filter, secret.NewFilter()),
		Controls: r.controls,
	})
}
