package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file rules out chance. A manager may do something only now and then, as when it ranges over a Go map or goes by
// the clock. So an error stands only once the new build has shown it again, and the old one has had as many chances.
// Until then it is in doubt, and asks for runs that end with its step.

const (
	// What the new build shows in each of its runs needs this many, and the old build must not show it in minOldRuns.
	minNewRuns, minOldRuns = 2, 3
	// What it shows only in some is settled once it is this unlikely that all sightings would fall to the new build,
	// if the old one were the same. After maxRuns of each, it stays a warning.
	significance = 0.02
	maxRuns      = 16
)

// Doubt asks for a script to be played again, as far as a step.
type Doubt struct {
	Script string
	Builds run.Builds
	Until  Step
}

// sightings are those of one finding in all runs.
type sightings struct {
	first Finding
	// runs has those that show it. bySteps counts them by the name of the step, and total counts all sightings.
	runs    map[*run.Run]bool
	bySteps map[string]int
	total   int
}

// ruleOutChance returns each finding once. It is enough for one error of a cause to stand.
func (j *Judgement) ruleOutChance(found []Finding) (findings []Finding, doubts []Doubt) {
	seen := map[string]*sightings{}
	for _, f := range found {
		if f.Severity != report.Error && !f.mayBeChance {
			continue
		}
		if seen[f.Key] == nil {
			seen[f.Key] = &sightings{first: f, runs: map[*run.Run]bool{}, bySteps: map[string]int{}}
		}
		s := seen[f.Key]
		s.runs[f.step.Run] = true
		s.bySteps[f.step.Name]++
		s.total++
		if f.step.Number < s.first.step.Number {
			s.first = f
		}
	}

	findings, doubts = j.confirmNotes(worstOfEach(found), seen)
	// If both builds do something in some steps only, and this step has it only in some runs, then it goes by chance.
	for i, f := range findings {
		if s := seen[f.Key]; f.isOldElsewhere && s != nil && j.share(s) < 1 {
			findings[i].Message = strings.TrimSuffix(f.Message, notSoWithOld)
			findings[i].SetOld()
		}
	}
	for _, isMeant := range []bool{false, true} { // or a change that is meant would vouch for harm
		errors := slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
			return f.Severity != report.Error || (f.IfMeant != "" && j.ExpectsChanges) != isMeant
		})
		for _, group := range groupByCause(errors) {
			if slices.ContainsFunc(group, func(f Finding) bool { return j.stands(seen[f.Key]) }) {
				continue
			}
			// The root may show only late in a long script, so ask about what is likeliest, and then quickest, to come
			// again.
			best := slices.MaxFunc(group, func(a, b Finding) int {
				x, y := seen[a.Key], seen[b.Key]
				return cmp.Or(cmp.Compare(j.share(x), j.share(y)),
					cmp.Compare(y.first.step.Number, x.first.step.Number))
			})
			doubts = append(doubts, j.doubtsOf(seen[best.Key])...)
			j.leaveInDoubt(findings, group, seen)
		}
	}
	return findings, doubts
}

// confirmNotes drops a note that may be chance as soon as one run lacks it. Nothing is lost in what a note says, so it
// is not worth the many runs that a rare error gets.
func (j *Judgement) confirmNotes(findings []Finding, seen map[string]*sightings) (kept []Finding, doubts []Doubt) {
	kept = slices.DeleteFunc(findings, func(f Finding) bool { return f.mayBeChance && j.share(seen[f.Key]) < 1 })
	for _, f := range kept {
		if f.mayBeChance && !j.stands(seen[f.Key]) {
			doubts = append(doubts, j.doubtsOf(seen[f.Key])...)
		}
	}
	return kept, doubts
}

// runsOf counts the runs of each build that have had the chance to show a finding.
func (j *Judgement) runsOf(s *sightings) (ofNew, ofOld int) {
	step := s.first.step
	for _, r := range j.Runs {
		if s.runs[r] || slices.ContainsFunc(r.Steps, func(other *run.Step) bool {
			return other.Name == step.Name && other.Builds == step.Builds
		}) {
			ofNew++
		}
	}
	return ofNew, len(j.oldSteps[step.Name])
}

func (j *Judgement) share(s *sightings) float64 {
	ofNew, _ := j.runsOf(s)
	return float64(len(s.runs)) / float64(ofNew)
}

// wantedOldRuns is 0 if the old build never gets to the step.
func (j *Judgement) wantedOldRuns(s *sightings) int {
	ofNew, ofOld := j.runsOf(s)
	switch {
	case ofOld == 0:
		return 0
	case j.isOnlyListed(s.first):
		return 2 // enough to keep passwords out of the diff
	}
	return max(minOldRuns, ofNew)
}

func (j *Judgement) isOnlyListed(f Finding) bool { return j.ExpectsChanges && f.IfMeant != "" }

func (j *Judgement) stands(s *sightings) bool {
	f, shown := s.first, len(s.runs)
	ofNew, ofOld := j.runsOf(s)
	switch {
	case f.IsCertain:
		return true
	case ofOld < j.wantedOldRuns(s) || j.lacksSecondCreation(f):
		return false
	case j.isOnlyListed(f):
		return true
	case shown < minNewRuns:
		return false
	case ofOld == 0:
		return true
	case f.isOldElsewhere: // so two sightings may well be chance
	case f.path.IsOrder():
		return s.total > minNewRuns // each reconcile orders a list anew, so each step is a trial of its own
	case s.bySteps[f.step.Name] == ofNew, f.countsInAnyStep && shown == ofNew:
		// What goes by the clock, such as a job that is due every minute, would fall into another step each time.
		return true
	}
	return allFallToNew(shown, ofNew, ofOld) <= significance
}

// allFallToNew is Fisher's exact test for an error that no run of the old build has shown.
func allFallToNew(shown, ofNew, ofOld int) float64 {
	chance := 1.0
	for i := range shown {
		chance *= float64(ofNew-i) / float64(ofNew+ofOld-i)
	}
	return chance
}

// lacksSecondCreation reports whether a value may yet turn out to differ between any two creations.
func (j *Judgement) lacksSecondCreation(f Finding) bool {
	return f.reference.Step != nil && len(j.creations[creation{true, f.sample, f.reference.Contents[f.sample]}]) < 2
}

// doubtsOf asks for the old build first, since most of what is in doubt turns out to be noise.
func (j *Judgement) doubtsOf(s *sightings) []Doubt {
	f := s.first
	ofNew, ofOld := j.runsOf(s)
	// If its first runs show it so seldom, all of them would not settle it.
	isTooRare := ofNew >= maxRuns/2 && len(s.runs) == 1
	switch {
	case ofOld < j.wantedOldRuns(s):
		return []Doubt{{f.step.Run.Script, run.OldAlone, f.step}}
	case j.lacksSecondCreation(f):
		return []Doubt{{f.reference.Run.Script, f.reference.Run.Builds, f.reference}}
	case ofNew < maxRuns && !isTooRare:
		return []Doubt{{f.step.Run.Script, f.step.Run.Builds, f.step}}
	}
	return nil
}

// leaveInDoubt makes warnings of a group's errors, unless each run so far has shown them.
func (j *Judgement) leaveInDoubt(findings, group []Finding, seen map[string]*sightings) {
	for i := range findings {
		f := &findings[i]
		if !slices.ContainsFunc(group, func(member Finding) bool { return member.Key == f.Key }) {
			continue
		}
		s := seen[f.Key]
		if ofNew, _ := j.runsOf(s); s.bySteps[s.first.step.Name] < ofNew {
			f.Severity, f.isUnsettled = report.Warning, true
			const format = " (in %d of %d runs of this step, so it may depend on time or chance)"
			f.Message += fmt.Sprintf(format, s.bySteps[s.first.step.Name], ofNew)
		}
	}
}
