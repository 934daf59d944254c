// Package checks has the checks of a rehearsal. Each is one [Check] in the file of its name, with its case in
// rehearse/testdata/checks. A check must not know the others: a [Script] puts their actions in order,
// and restart.go has the step that two of them share.
package checks

import (
	"context"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Check is one question that is asked of each sample.
type Check struct {
	Name string
	// Actions are what is done to the cluster to ask it.
	Actions []Action
	// Series are runs that only this check needs. Most checks add their actions to a shared script instead.
	Series []Series
	// Criteria is what the runs are held to.
	Criteria judge.Criteria
}

// Action plays one or more steps of a check.
type Action struct {
	// In lists the scripts that have the action, and Phase is its place in each.
	In    []Script
	Phase Phase
	Play  func(context.Context, *world.World) error
	check string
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
