package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Script names what is done in one run, to all samples at once.
//
// Whatever makes the new build write a field also makes it that field's owner, which would hide a missing
// hand-over from then on. That is why there are several scripts, most of which start from the old build's objects.
type Script string

const (
	// Creations has each build create the samples and their variations from nothing. It ends with a rollback.
	Creations Script = "creations"
	// Edits is what a user does to a sample after the upgrade.
	Edits Script = "edits"
	// Others is what others do to a sample and its children.
	Others Script = "others"
	// Again upgrades the fullest variation of each sample, rolls that back, and upgrades it again.
	Again Script = "again"
	// Changed upgrades variations for which the builds differ on an empty cluster.
	Changed Script = "changed"
	// OldCRDs is an upgrade that leaves the CRDs as they are.
	OldCRDs Script = "old-crds"
	// These two have crashes and conflicts: from a sample's creation to its deletion, and in an upgrade.
	Life     Script = "interrupted life"
	TakeOver Script = "interrupted upgrade"
)

// Phase orders the actions of a script. Those of one phase are played in the order of their checks' names.
type Phase int

const (
	// installing starts the first build, and creates the samples.
	installing Phase = iota
	beforeUpgrade
	upgrading
	afterUpgrade
	// editing is for most checks. Later actions find what one leaves behind, so it takes back what could mask a fault.
	editing
	rollingBack
	editingRolledBack
	upgradingAgain
	editingAgain
	// deleting ends with the samples gone.
	deleting

	// These two are played for each variation in [Creations], once it has been created.
	onVariation
	deletingVariation
)

// Series is a script with the builds that play it. Unless it is a trial, the old build alone plays it too.
type Series struct {
	// Name is that of its runs. It is the script's, with a number if the script has several series.
	Name   string
	Script Script
	// Title is its line of progress.
	Title   string
	Builds  run.Builds
	IsTrial bool
	// starts has the variations with which the samples are installed, if not as the project has them.
	starts map[run.Subject]vary.Variation
	// HasNoReadyPods is as in [Plan].
	HasNoReadyPods bool
	// These three are for the check crash.
	story     story
	faults    []run.Fault
	reference *run.Run
}

// Plan decides what a rehearsal plays. It learns from the first run which variations there are.
type Plan struct {
	Variations *Variations
	LeftOut    []string
	// HasOld is false without --against.
	HasOld, CRDsDiffer bool
	// HasNoReadyPods keeps every Pod pending.
	HasNoReadyPods bool
}

// nameOf is that of a script's first series.
func (p Plan) nameOf(script Script) string {
	return p.named(Series{Script: script}, string(script)).Name
}

// named completes a series.
func (p Plan) named(s Series, name string) Series {
	s.Name, s.HasNoReadyPods = name, p.HasNoReadyPods
	if p.HasNoReadyPods {
		s.Name, s.Title = s.Name+" with pending Pods", s.Title+", with Pods that stay pending"
	}
	return s
}

// Series lists those that are known before any is played. The new build comes first, so that one which does not start
// is found at once.
func (p Plan) Series() []Series {
	all := []Series{
		{Script: Creations, Title: "create the samples and their variations", Builds: run.NewAlone},
		{Script: Edits, Title: "edit the samples", Builds: run.NewAlone},
		{Script: Others, Title: "add neighbours, and edit the children", Builds: run.NewAlone},
	}
	if p.HasOld {
		all = []Series{
			{
				Script: Creations, Title: "create the samples and their variations, and roll back",
				Builds: run.NewThenOld,
			},
			{Script: Edits, Title: "upgrade, and edit the samples", Builds: run.OldThenNew},
			{Script: Others, Title: "upgrade among neighbours, and edit the children", Builds: run.OldThenNew},
			{Script: Again, Title: "upgrade, roll back, and upgrade again", Builds: run.OldThenNew},
		}
	}
	if p.CRDsDiffer {
		all = append(all, Series{
			Script: OldCRDs, Title: "upgrade on the old CRDs", Builds: run.OldThenNew, IsTrial: true,
		})
	}
	for i := range all {
		all[i] = p.named(all[i], string(all[i].Script))
	}
	// Creations says what is meant to change, so every check needs at least its start.
	return slices.DeleteFunc(all, func(s Series) bool { return s.Script != Creations && !p.needs(s.Script) })
}

// maxChanged bounds the series of [Changed]. The fullest variation, in [Again], has most of what they leave.
const maxChanged = 3

// FollowUps lists the series that upgrade the variations for which the builds have differed.
func (p Plan) FollowUps(j *judge.Judgement) []Series {
	var all []Series
	for _, sample := range j.Samples {
		for i, content := range j.ChangedContents(sample.Subject(), maxChanged) {
			if i == len(all) {
				s := Series{Script: Changed, Title: "upgrade variations that have changed", Builds: run.OldThenNew}
				s.starts = map[run.Subject]vary.Variation{}
				all = append(all, p.named(s, fmt.Sprint(Changed, " ", i+1)))
			}
			all[i].starts[sample.Subject()] = p.Variations.byContent[content]
		}
	}
	return slices.DeleteFunc(all, func(s Series) bool { return !p.needs(s.Script) })
}

func (p Plan) needs(script Script) bool {
	return slices.ContainsFunc(Names(), func(name string) bool {
		hasAction := slices.ContainsFunc(all[name].Actions, func(a Action) bool {
			return !a.IsBasic && slices.Contains(a.In, script)
		})
		return !slices.Contains(p.LeftOut, name) && (hasAction || slices.Contains(all[name].Needs, script))
	})
}

func (p Plan) needsVariations() bool {
	return slices.ContainsFunc(Names(), func(name string) bool {
		return !slices.Contains(p.LeftOut, name) && all[name].IsAboutVariations
	})
}

// ForWorld puts a series' script together from the checks' actions.
func (p Plan) ForWorld(s Series) world.Script {
	script := world.Script{Name: s.Name, HasNoReadyPods: s.HasNoReadyPods, Faults: s.faults, Reference: s.reference}
	script.Play = func(ctx context.Context, w *world.World) error {
		scene := &Scene{World: w, Plan: p, Script: s.Script, starts: s.starts, story: s.story}
		if s.Script == Again || s.Script == TakeOver {
			scene.starts = scene.fullest()
		}
		switch s.Script { // steps are paired by their names, and these have other samples
		case Again, Changed:
			w.Prefix = s.Name + ": "
		case Life, TakeOver:
			w.Prefix = string(s.Script) + ": "
		}
		for phase := installing; phase <= deleting; phase++ {
			if err := scene.play(ctx, phase); err != nil {
				return err
			}
		}
		return nil
	}
	return script
}
