package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
)

// settle plays what the judge asks for. Each build leaves the contents of its list in turn, and then the last one.
func settle(t *testing.T, ofOld, ofNew []string) (got judge.Results, unseen []string, played map[run.Builds]int) {
	lists, played := map[run.Builds][]string{old: ofOld, fresh: ofNew}, map[run.Builds]int{}
	var all runs
	play := func(builds run.Builds) {
		list := lists[builds]
		all = append(all, runtest.Run(t, builds, list[min(played[builds], len(list)-1)]))
		played[builds]++
	}
	play(old)
	play(fresh)
	for {
		evidence := runtest.Evidence(plain(), all...)
		j := judge.Of(evidence)
		if len(j.Doubts) == 0 {
			return runtest.Results(evidence), j.Unseen(true), played
		}
		play(j.Doubts[0].Builds)
	}
}

func TestAStepIsRepeatedUntilItIsSettled(t *testing.T) {
	const a, b = "a: 1", "a: 2"
	const ab, ba = "env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]"
	const inOrder, swapped = "{kind: Service, " + ab + "}", "{kind: Service, " + ba + "}"
	for name, c := range map[string]struct {
		old, current     []string
		want             string
		oldRuns, newRuns int
	}{
		"no difference":             {[]string{a}, []string{a}, "passed", 1, 1},
		"always":                    {[]string{a}, []string{b}, "failed error .a", 3, 2},
		"noise":                     {[]string{a, "a: 3"}, []string{b}, "passed", 2, 1},
		"every other time":          {[]string{a}, slices.Repeat([]string{b, a}, 8), "failed error .a", 9, 9},
		"the old build too, rarely": {[]string{a, a, a, b, a}, []string{b, a, b, a}, "passed", 4, 4},
		"once":                      {[]string{a}, []string{b, a}, "limited warning .a", 8, 8},
		"an order, now and then":    {[]string{ab}, []string{ba, ab, ba, ab, ab, ba}, "failed error .env[order]", 6, 6},
		"a note, always":            {[]string{inOrder}, []string{swapped}, "passed note Service.env[order]", 3, 3},
		"a note, once":              {[]string{inOrder}, []string{swapped, inOrder}, "passed", 3, 2},
		"a note that is noise":      {[]string{inOrder, swapped}, []string{swapped}, "passed", 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			got, unseen, played := settle(t, c.old, c.current)
			runtest.Assert(t, got, install, c.want)
			if played[old] != c.oldRuns || played[fresh] != c.newRuns {
				t.Errorf("the runs were %v", played)
			}
			if isUnsettled := strings.Contains(c.want, "warning"); isUnsettled != (len(unseen) > 0) {
				t.Errorf("unseen: %q", unseen)
			}
		})
	}
}

// A reconcile may fail in one run of the old build and get through in the next, as when it goes by the clock.
func TestToGetFurtherIsInDoubtUntilTheOldBuildHasFailedAgain(t *testing.T) {
	failed := runtest.Run(t, old, "a: 1")
	failed.Steps[0].Incidents = []run.Incident{{Kind: run.Errs, Sample: subject}}
	all := runs{failed, runtest.Run(t, fresh, "{a: 1, b: 1}")}
	if doubts := judge.Of(runtest.Evidence(plain(), all...)).Doubts; len(doubts) != 1 || doubts[0].Builds != old {
		t.Errorf("the doubts are %v", doubts)
	}
	runtest.Assert(t, judged(append(all, runtest.Run(t, old, "{a: 1, b: 1}"))...), install, "limited")
}

// A controller that acts once a minute may well do so in both runs of the new build, and in none of the old.
func TestWhatFallsIntoAnotherStepEachTimeIsNotSettled(t *testing.T) {
	edits := func(builds run.Builds, contents ...string) *run.Run {
		played := runtest.Run(t, builds, contents...)
		played.Steps[1].Name, played.Steps[1].Check = "another edit", edit
		return played
	}
	got := judged(
		edits(old, "jobs: 0", "jobs: 0", "jobs: 0"),
		edits(upgraded, "jobs: 0", "jobs: 1", "jobs: 1"),
		edits(upgraded, "jobs: 0", "jobs: 0", "jobs: 1"),
	)
	runtest.Assert(t, got, edit, "limited warning .jobs")
}
