package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file makes findings of the runs of the check crash.

// suspect is a fault, or a chain of them, with the symptoms that each of its runs has had.
type suspect struct {
	faults []run.Fault
	divergence
}

// suspects has the first fault for each symptom. A chain counts only if none of its faults has a symptom by itself.
func (f family) suspects() []suspect {
	var alone, chains []suspect
	for _, s := range f.withSteadySymptoms() {
		switch {
		case len(s.symptoms) == 0:
		case len(s.faults) > 1:
			chains = append(chains, s)
		case !slices.ContainsFunc(alone, s.repeats):
			alone = append(alone, s)
		}
	}
	for _, chain := range chains {
		if !slices.ContainsFunc(alone, func(s suspect) bool { return s.faults[0].Sample == chain.faults[0].Sample }) {
			alone = append(alone, chain)
		}
	}
	return alone
}

// withSteadySymptoms lists the faults of all trials. A value that differs in only some runs with one fault goes by
// chance, and so counts for no other: among many faults, one would sooner or later meet it in each of its runs.
func (f family) withSteadySymptoms() []suspect {
	var all []suspect
	byChance := map[run.Location]bool{}
	for _, r := range f.trials {
		for _, sample := range f.Samples {
			if len(injectionsIn(r, sample.Subject())) == 0 {
				continue
			}
			faults := plannedFor(r, sample.Subject())
			runs := f.runsThatHad(faults)
			if runs[0] != r {
				continue
			}
			s := suspect{faults, f.divergenceOf(r, sample.Subject())}
			for _, repeat := range runs[1:] {
				again := f.divergenceOf(repeat, sample.Subject()).symptoms
				s.symptoms = slices.DeleteFunc(s.symptoms, func(one symptom) bool {
					isGone := !slices.Contains(again, one)
					if isGone && one.How == judge.Differs {
						byChance[one.Location] = true
					}
					return isGone
				})
			}
			all = append(all, s)
		}
	}
	for i := range all {
		all[i].symptoms = slices.DeleteFunc(all[i].symptoms, func(one symptom) bool {
			return one.How == judge.Differs && byChance[one.Location]
		})
	}
	return all
}

// repeats reports whether an earlier suspect has all of the symptoms, whichever sample it is about.
func (s suspect) repeats(earlier suspect) bool {
	return s.faults[0].Kind == earlier.faults[0].Kind && !slices.ContainsFunc(s.symptoms, func(one symptom) bool {
		return !slices.ContainsFunc(earlier.symptoms, func(other symptom) bool {
			isSameRole := s.step.Run.Role(one.Object) == earlier.step.Run.Role(other.Object)
			other.Object = one.Object
			return isSameRole && one == other
		})
	})
}

// shows reports whether any trial of the old build has a symptom of the new build's.
func (f family) shows(wanted symptom, fault run.Fault) bool {
	return slices.ContainsFunc(f.trials, func(r *run.Run) bool {
		planned := plannedFor(r, fault.Sample)
		_, hasObject := f.references[0].SampleOf[wanted.Object]
		return len(planned) > 0 && planned[0].Kind == fault.Kind &&
			slices.ContainsFunc(f.divergenceOf(r, fault.Sample).symptoms, func(s symptom) bool {
				if !hasObject && s.Object.Kind == wanted.Object.Kind { // it may have had another name
					s.Object = wanted.Object
				}
				return s.isAbout(wanted)
			})
	})
}

func (f family) hasToo(s suspect) bool {
	return !slices.ContainsFunc(s.symptoms, func(one symptom) bool { return !f.shows(one, s.faults[0]) })
}

// findFaultsNotRecovered judges all runs of a script at once, when it is asked about the first step of the first.
func findFaultsNotRecovered(j *judge.Judgement, step judge.Step) []judge.Finding {
	findings := findForbiddenRequests(j, step) // an error branch may need a right of its own
	for _, script := range []Script{Life, TakeOver} {
		f, old := familyOf(j, script, false), familyOf(j, script, true)
		if len(f.references) == 0 || step.Step != f.references[0].LastStep() {
			continue
		}
		for _, s := range f.suspects() {
			// A finding must not rest on a plan that was cut short.
			if len(f.runsThatHad(s.faults)) >= enoughSightings {
				findings = append(findings, f.findingsOf(s, old)...)
			}
		}
		findings = append(findings, f.compareErrorBranches(old)...)
	}
	return findings
}

func (f family) findingsOf(s suspect, old family) []judge.Finding {
	sample := s.faults[0].Sample
	condition, why := f.describeFault(s)
	var findings []judge.Finding
	for _, one := range s.symptoms {
		message := condition + ", " + f.describeSymptom(one, s)
		if why.OtherKey = ""; one.Path == "" && one.How == judge.Lacks {
			why.OtherKey = notMadeAgain(s.step, one.Object)
		}
		finding := f.NewFinding(s.step, sample, f.Checks[crash].Rule, one.Location, message, why)
		finding.Key += fmt.Sprint(one, s.faults[0].Kind)
		finding.IsCertain = true // chance is ruled out by now
		finding.Observed.Old, finding.Observed.New = "", ""
		switch {
		case !f.HasOld:
			finding.Severity = report.Warning
		case old.shows(one, s.faults[0]):
			finding.SetOld()
		default:
			finding.Message += "; not so with the old build"
		}
		findings = append(findings, finding)
	}
	return findings
}

// describeFault starts a sentence with the writes between which a fault has happened.
func (f family) describeFault(s suspect) (string, judge.Explanation) {
	fault := s.faults[0]
	writes := f.writes(fault.Sample)
	i := slices.IndexFunc(writes, func(w run.Request) bool { return w.Point == fault.Point })
	why := judge.Explanation{Key: fmt.Sprint(fault.Kind, sortOf(writes[i]))}
	why.Fix = "have each write depend on what it makes or changes itself, and not on an earlier write; " +
		"store what is still to be done before the write that hides it"
	if fault.Kind == run.Conflict {
		why.Fix = "return the error, or ask for a requeue, and have the next reconcile come to the write again"
	}
	if len(s.faults) > 1 {
		what := map[run.FaultKind]string{run.Crash: "the manager crashes after", run.Conflict: "a conflict fails"}
		return fmt.Sprintf("if %s each of %d writes", what[fault.Kind], len(s.faults)), why
	}

	// A crash comes after its write, and a conflict before it.
	first, second := i, i+1
	if fault.Kind == run.Conflict {
		first, second = i-1, i
	}
	inStep := func(k int) bool { return k >= 0 && k < len(writes) && writes[k].Point.Step == fault.Step }
	switch {
	case fault.Kind == run.Conflict && inStep(first):
		why.Requests = []run.Request{writes[second], writes[first]}
		return fmt.Sprintf("if %s fails once with a conflict, after %s",
			f.describeWrite(writes[second], writes[first]), f.describeWrite(writes[first], writes[second])), why
	case fault.Kind == run.Conflict:
		why.Requests = writes[i : i+1]
		return fmt.Sprintf("if %s fails once with a conflict", f.describeWrite(writes[i], run.Request{})), why
	case inStep(second):
		why.Requests = []run.Request{writes[second], writes[first]}
		return fmt.Sprintf("if the manager crashes between %s and %s",
			f.describeWrite(writes[first], writes[second]), f.describeWrite(writes[second], writes[first])), why
	}
	why.Requests = writes[i : i+1]
	return "if the manager crashes after its last write, " + f.describeWrite(writes[i], run.Request{}), why
}

// describeWrite names the innermost line that tells a write from another, since many share a helper.
func (f family) describeWrite(write, other run.Request) string {
	line := write.Line()
	isOwn := func(p report.Position) bool { return !slices.Contains(other.Stack, p) }
	if i := slices.IndexFunc(write.Stack, isOwn); i >= 0 {
		line = write.Stack[i]
	}
	shown := f.Redact.Request(write, run.Location{})
	nouns := map[string]string{"create": "creation", "delete": "deletion"}
	return fmt.Sprintf("the %s of %s (%s)", cmp.Or(nouns[shown.Verb], shown.Verb), shown.Object, line)
}

func (f family) describeSymptom(s symptom, in suspect) string {
	const other = "in a run that is left alone"
	sample := in.faults[0].Sample
	when := in.step.When(sample)
	switch {
	case s.Count != "":
		times := func(step judge.Step) string { return report.Count(howOften(step, s.Object, s.Count), "time") }
		return fmt.Sprintf("%s is %s %s %s; it is %s %s",
			f.Redact.ID(s.Object), s.Count, times(in.step), when, times(in.reference), other)
	case s.Incident != "":
		i := slices.IndexFunc(in.step.Incidents, func(i run.Incident) bool {
			return i.Kind == s.Incident && i.Sample == sample
		})
		what, incident := "the manager "+string(s.Incident), in.step.Incidents[i]
		switch s.Incident {
		case run.Errs:
			what = "each reconcile fails"
		case run.Waits:
			what = fmt.Sprintf("a reconcile waits without end (%s)", incident.At)
		}
		detail := f.Redact.Message(incident.Detail, 300)
		return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", what, when, detail), ": ")
	}
	c := judge.Comparison{Judgement: f.Judgement, Difference: s.Difference, Sample: sample}
	c.Old, c.New = in.reference, in.step
	return c.Describe(other)
}
