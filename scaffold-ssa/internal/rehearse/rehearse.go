// Package rehearse runs an operator's real manager against a real API server, and compares two builds of it.
// It chooses the samples, plays each series of runs, and repeats those that fail. It must not know flags,
// output formats or git. Its packages are the parts of a rehearsal:
//
//	deploy   how the operator is installed in production
//	manager  builds and starts the program, with the observer in it
//	world    the server and the running manager
//	actor    the others who write to the cluster
//	vary     the variations of the samples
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
	Plan   checks.Plan
	// Ignore is as in the config.
	Ignore         []string
	ExpectsChanges bool
	Progress       report.Progress
	// Runs are those played so far. A test keeps the old build's, to compare several new builds with them.
	Runs []*run.Run
	// Sources is the text of the manager's Go files, whose words a report may show.
	Sources string

	// series has those that have been played.
	series []checks.Series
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
		Spare:    objects.Samples,
		Needed:   objects.Needed,
		Others:   objects.Others,
		Patience: patience,
		Deadline: 20*time.Second + 2*patience,

		StartServices: today.StartServices,
	}
	r.Plan.Variations = checks.NewVariations(nil)
	if old != nil {
		r.Input.Old = old.Build
		r.Sources += old.sources()
		r.Plan.HasOld, r.Plan.CRDsDiffer = true, len(changedKinds(old.Install, today.Install)) > 0
	}
	return r
}

// Run plays every series once, and repeats the steps that fail. Neither the judgement nor the error shows a Secret.
func (r *Rehearsal) Run(ctx context.Context) (*judge.Judgement, error) {
	return r.run(ctx, r.Plan.Series())
}

func (r *Rehearsal) run(ctx context.Context, all []checks.Series) (*judge.Judgement, error) {
	judgement, err := r.playAll(ctx, all)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.filter = r.newFilter(ctx)
	if err != nil {
		return nil, withAdvice(r.withoutSecrets(ctx, err))
	}
	if len(r.Server.SecretValues()) > 0 {
		judgement = r.playControls(ctx)
	}
	return judgement, ctx.Err()
}

func (r *Rehearsal) playAll(ctx context.Context, all []checks.Series) (*judge.Judgement, error) {
	for _, s := range all {
		if err := r.playFirst(ctx, s); err != nil {
			return nil, err
		}
		// With a manager that does not even get through an install, every other script would end the same way.
		if played := r.runOf(s.Name, s.Builds); len(played.Steps) == 1 && played.Halted != "" {
			break
		}
	}
	judgement, err := r.settleDoubts(ctx)
	if err != nil {
		return nil, err
	}
	// These come last, since only now is it known which differences are no noise.
	followUps := r.Plan.FollowUps(judgement)
	for _, s := range followUps {
		if err := r.playFirst(ctx, s); err != nil {
			return nil, err
		}
	}
	if len(followUps) == 0 {
		return judgement, nil
	}
	return r.settleDoubts(ctx)
}

// playFirst plays a series once, and then the old build's run to compare with, unless there is one already.
func (r *Rehearsal) playFirst(ctx context.Context, s checks.Series) error {
	r.series = append(r.series, s)
	if err := r.play(ctx, s.Title, r.Plan.ForWorld(s), s.Builds); err != nil {
		return err
	}
	if r.Input.Old == nil || s.IsTrial || r.runOf(s.Name, run.OldAlone) != nil {
		return nil
	}
	script := r.Plan.ForWorld(s)
	if played := r.runOf(s.Name, s.Builds); played.Halted != "" {
		script.Until = played.LastStep().Name // there is nothing to compare the rest with
	}
	return r.play(ctx, "the old build alone: "+s.Name, script, run.OldAlone)
}

// settleDoubts repeats what the judge asks for, until it asks for no more. One run serves all doubts about its script.
func (r *Rehearsal) settleDoubts(ctx context.Context) (*judge.Judgement, error) {
	// A repeat may end before it gets to its step, and then leaves the doubt as it was.
	const maxRepeats = 100
	for repeats := 0; ; repeats++ {
		judgement := r.judge()
		if len(judgement.Doubts) == 0 || repeats == maxRepeats {
			return judgement, nil
		}
		// The old build comes first, since most of what is in doubt turns out to be noise.
		first := judgement.Doubts[max(0, slices.IndexFunc(judgement.Doubts, func(d judge.Doubt) bool {
			return d.Builds == run.OldAlone
		}))]
		for _, d := range judgement.Doubts {
			if d.Script == first.Script && d.Builds == first.Builds && d.Until.Number > first.Until.Number {
				first = d
			}
		}
		script := r.scriptOf(first.Script, first.Until.Name)
		script.IsCareful = true
		title := fmt.Sprintf("again, to rule out chance: %s, with the builds %s", first.Script, first.Builds)
		if err := r.play(ctx, title, script, first.Builds); err != nil {
			return nil, err
		}
	}
}

func (r *Rehearsal) scriptOf(name, until string) world.Script {
	script := r.Plan.ForWorld(r.series[slices.IndexFunc(r.series, func(s checks.Series) bool { return s.Name == name })])
	script.Until = until
	return script
}

func (r *Rehearsal) play(ctx context.Context, title string, script world.Script, builds run.Builds) error {
	return r.Progress.Track(ctx, title, func(ctx context.Context) error {
		played, err := r.Server.Play(ctx, r.Input, script, builds)
		if err != nil {
			return &failedPlay{script: script, builds: builds, error: err}
		}
		r.Runs = append(r.Runs, played)
		return nil
	})
}

// runOf returns the first run of a script with these builds, or nil.
func (r *Rehearsal) runOf(script string, builds run.Builds) *run.Run {
	for _, played := range r.Runs {
		if played.Script == script && played.Builds == builds {
			return played
		}
	}
	return nil
}

func (r *Rehearsal) judge() *judge.Judgement {
	return judge.Of(judge.Evidence{
		Checks:         checks.Criteria(),
		LeftOut:        r.Plan.LeftOut,
		Samples:        r.Input.Samples,
		Runs:           r.Runs,
		HasOld:         r.Input.Old != nil,
		ExpectsChanges: r.ExpectsChanges,
		Ignore:         r.Ignore,
		Filter:         cmp.Or(r.filter, secret.NewFilter()),
		Controls:       r.controls,
	})
}
