// Package rehearse owns a rehearsal as a whole: which objects it uses, which runs it makes, and
// when it repeats one. Its packages start the manager, play the scripts and judge them. It must
// not know flags, formats or git.
package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/scenario"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Rehearsal plays scripts on one server.
type Rehearsal struct {
	Server *scenario.Server
	Input  scenario.Input
	// Ignore is as in the config.
	Ignore   []string
	Progress report.Progress
	// Recordings are those made so far. The old build's also serve for another new build.
	Recordings []*recording.Recording
	// Sources is the text of the manager's Go files.
	Sources string

	// filter and controls say what a report may show. The first is nil until the runs are over.
	filter   *secret.Filter
	controls []*recording.Recording
}

// series is a script with the builds that are judged in it.
type series struct {
	title  string
	script scenario.Script
	cast   recording.Cast
	// baseline is the script in which the old build plays the same steps first, if there is one to compare with.
	baseline *scenario.Script
}

// The new build comes first, so that one that does not start is found out at once.
var (
	againstRef = []series{
		{"install and roll back", scenario.Restart, recording.NewThenOld, &scenario.Edits},
		{"upgrade, and edit the samples", scenario.Edits, recording.OldThenNew, &scenario.Edits},
		{"upgrade among neighbours, and edit the children", scenario.Others, recording.OldThenNew, &scenario.Others},
		{"install the samples without their optional fields", scenario.Small, recording.New, nil},
	}
	alone = []series{
		{"edit the samples", scenario.Edits, recording.New, nil},
		{"add neighbours, and edit the children", scenario.Others, recording.New, nil},
		{"install the samples without their optional fields", scenario.Small, recording.New, nil},
	}
)

// Run plays every script once, and repeats those that fail. Neither the judgement nor the error shows a Secret.
func (r *Rehearsal) Run(ctx context.Context) (*judge.Judgement, error) {
	all := alone
	if r.Input.Old != nil {
		all = againstRef
	}
	return r.run(ctx, all)
}

func (r *Rehearsal) run(ctx context.Context, all []series) (*judge.Judgement, error) {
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

func (r *Rehearsal) playAll(ctx context.Context, all []series) error {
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

func (r *Rehearsal) playFirst(ctx context.Context, s series) error {
	if err := r.play(ctx, s.title, s.script, s.cast, false); err != nil {
		return err
	}
	if s.baseline == nil || r.count(*s.baseline, recording.Old) > 0 {
		return nil
	}
	return r.play(ctx, "the old build alone: "+s.baseline.Name, *s.baseline, recording.Old, false)
}

// confirm lets a failure stand only if the new build shows it twice, and the old one in none of three runs.
func (r *Rehearsal) confirm(ctx context.Context, s series) error {
	const oldRuns = 3
	fails := func() bool { return r.judge().Fails(s.script.Name, s.cast) }
	// A flood is no chance, and each one takes long to clear away.
	if !fails() || r.last(s).HasFlooded() {
		return nil
	}
	if err := r.play(ctx, s.title+", again", s.script, s.cast, true); err != nil {
		return err
	}
	for s.baseline != nil && r.playsOfOld(s.script) < oldRuns && fails() {
		title := fmt.Sprintf("the old build alone: %s, again", s.script.Name)
		if err := r.play(ctx, title, s.script, recording.Old, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rehearsal) play(
	ctx context.Context, title string, script scenario.Script, cast recording.Cast, isCareful bool,
) error {
	return r.Progress.Track(ctx, title, func(ctx context.Context) error {
		played, err := r.Server.Play(ctx, r.Input, script, cast, isCareful)
		if err != nil {
			return &failedPlay{script: script, cast: cast, error: err}
		}
		r.Recordings = append(r.Recordings, played)
		return nil
	})
}

func (r *Rehearsal) count(script scenario.Script, cast recording.Cast) int {
	return len(slices.DeleteFunc(slices.Clone(r.Recordings), func(played *recording.Recording) bool {
		return played.Script != script.Name || played.Cast != cast
	}))
}

// playsOfOld counts the runs in which the old build alone has played the steps of a script.
func (r *Rehearsal) playsOfOld(script scenario.Script) int {
	plays := r.count(script, recording.Old)
	if script.Name == scenario.Restart.Name {
		plays += r.count(scenario.Edits, recording.Old)
	}
	return plays
}

func (r *Rehearsal) last(s series) *recording.Recording {
	for _, played := range slices.Backward(r.Recordings) {
		if played.Script == s.script.Name && played.Cast == s.cast {
			return played
		}
	}
	return nil
}

func (r *Rehearsal) judge() *judge.Judgement {
	return judge.Of(judge.Evidence{
		Samples:    r.Input.Samples,
		Recordings: r.Recordings,
		HasOld:     r.Input.Old != nil,
		Ignore:     r.Ignore,
		Filter:     cmp.Or(r.filter, secret.NewFilter()),
		Controls:   r.controls,
	})
}
