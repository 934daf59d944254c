package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file decides which runs are played, and in which order.

// playAll plays the series, and once more with Pods that stay pending if the manager has called those that were ready.
func (r *Rehearsal) playAll(ctx context.Context, all []checks.Series) (*judge.Judgement, error) {
	judgement, err := r.playAlike(ctx, r.Plan, all)
	plan, hasDials := r.Plan.WithPendingPods(r.Runs)
	if err != nil || !hasDials || len(all) == 0 {
		return judgement, err
	}
	return r.playAlike(ctx, plan, plan.Series())
}

func (r *Rehearsal) playAlike(ctx context.Context, plan checks.Plan, all []checks.Series) (*judge.Judgement, error) {
	for _, s := range all {
		if err := r.playFirst(ctx, s); err != nil {
			return nil, err
		}
		// With a manager that does not even get through an install, every other script would end the same way.
		if played := r.runOf(s.Name, s.Builds); len(played.Steps) == 1 && played.Halted != "" {
			return r.settleDoubts(ctx)
		}
	}
	judgement, err := r.settleDoubts(ctx)
	if err != nil {
		return nil, err
	}
	// These come last, since only now is it known which differences are no noise.
	for _, s := range plan.FollowUps(judgement.WithoutReadyPods()) {
		if err := r.playFirst(ctx, s); err != nil {
			return nil, err
		}
	}
	if len(all) > 0 {
		if err := r.playCrashes(ctx, plan); err != nil {
			return nil, err
		}
	}
	return r.settleDoubts(ctx)
}

// playCrashes plays what the check crash asks for, until it asks for no more.
func (r *Rehearsal) playCrashes(ctx context.Context, plan checks.Plan) error {
	if !r.Crashes.Start(plan, r.Runs) {
		return nil
	}
	first := len(r.Runs)
	for {
		evidence := r.evidence()
		evidence.Runs = r.Runs[first:]
		batch := r.Crashes.Next(judge.Of(evidence))
		if len(batch) == 0 {
			return nil
		}
		err := r.Progress.Track(ctx, checks.TitleOf(batch), func(ctx context.Context) error {
			for _, s := range batch {
				r.series = append(r.series, s)
				if err := r.play(ctx, "", r.Plan.ForWorld(s), s.Builds); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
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
	i := slices.IndexFunc(r.series, func(s checks.Series) bool { return s.Name == name })
	script := r.Plan.ForWorld(r.series[i])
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

func (r *Rehearsal) judge() *judge.Judgement { return judge.Of(r.evidence()) }

func (r *Rehearsal) evidence() judge.Evidence {
	return judge.Evidence{
		Checks:         checks.Criteria(),
		LeftOut:        r.Plan.LeftOut,
		Samples:        r.Input.Samples,
		Runs:           r.Runs,
		HasOld:         r.Input.Old != nil,
		ExpectsChanges: r.ExpectsChanges,
		Ignore:         r.Ignore,
		Filter:         cmp.Or(r.filter, secret.NewFilter()),
		Controls:       r.controls,
	}
}
