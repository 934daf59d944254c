// Package checks has the checks of a rehearsal. Each is one [Check] in the file of its name, with its case in
// rehearse/testdata/checks. A check must not know the others: a [Script] puts their actions in order, a [Scene] says
// which objects an action is for, and take_over.go has what the checks upgrade and rollback share.
package checks

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
)

// Check is one question that is asked of each sample.
type Check struct {
	Name string
	// Actions are what is done to the cluster to ask it.
	Actions []Action
	// Needs lists the scripts whose steps it judges, besides those in which it has an action that is not basic.
	Needs []Script
	// BuildsOn names the checks that are played with it, since it needs their steps.
	BuildsOn []string
	// IsAboutVariations has them played. With only other checks, a rehearsal takes the samples as they are, and is
	// quick.
	IsAboutVariations bool
	// Criteria is what the runs are held to.
	Criteria judge.Criteria
}

// Action plays one or more steps of a check.
type Action struct {
	// In lists the scripts that have the action, and Phase is its place in each.
	In    []Script
	Phase Phase
	Play  func(context.Context, *Scene) error
	// IsBasic says that other checks build on it, so it is played even if its own check is left out. It is no reason
	// to play a script.
	IsBasic bool
}

// all is filled by the init function of each check's file.
var all = map[string]Check{}

func register(check Check) { all[check.Name] = check }

// Names lists the checks in order.
func Names() []string { return slices.Sorted(maps.Keys(all)) }

// Criteria returns those of every check, by its name.
func Criteria() map[string]judge.Criteria {
	criteria := map[string]judge.Criteria{}
	for name, check := range all {
		criteria[name] = check.Criteria
	}
	return criteria
}

// LeftOut lists the checks that a rehearsal of only some does without. One that judges every step is never left out,
// and to name it is to ask for every step.
func LeftOut(only []string) []string {
	judgesAll := func(name string) bool { return all[name].Criteria.JudgesEveryStep }
	if len(only) == 0 || slices.ContainsFunc(only, judgesAll) {
		return nil
	}
	wanted := slices.Clone(only)
	for _, name := range only {
		wanted = append(wanted, all[name].BuildsOn...)
	}
	return slices.DeleteFunc(Names(), func(name string) bool {
		return judgesAll(name) || slices.Contains(wanted, name)
	})
}

// ToSee lists the checks to ask for, so that a step is played as it was.
func ToSee(step judge.Step, isInVariation bool) []string {
	names := []string{step.Check}
	// A take-over finds what the steps since the install have left. In Creations, all of that has been cleared away.
	if step.IsTakeOver && !strings.HasPrefix(step.Run.Script, string(Creations)) {
		for _, earlier := range step.Run.Steps[1:step.Number] {
			if !slices.Contains(names, earlier.Check) {
				names = append(names, earlier.Check)
			}
		}
	}
	playsVariations := func(name string) bool { return all[name].IsAboutVariations || name == crash }
	if isInVariation && !slices.ContainsFunc(names, playsVariations) {
		names = append(names, "same-result")
	}
	return names
}
