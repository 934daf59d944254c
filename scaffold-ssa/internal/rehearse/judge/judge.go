// Package judge owns what is right: it compares the recordings of the new build with those of
// the old one, and says what has gone wrong and why. It must not know servers or programs.
package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Evidence is all that has been recorded.
type Evidence struct {
	Samples    []recording.Sample
	Recordings []*recording.Recording
	// HasOld is false without a ref.
	HasOld bool
	// Ignore has fields as findings name them. A * stands for any text.
	Ignore []string
	// Filter knows the Secrets. Controls are runs in which those had other values. They bear on no verdict.
	Filter   *secret.Filter
	Controls []*recording.Recording
}

// Judgement is what follows from the evidence.
type Judgement struct {
	Evidence
	// olds has the steps that the old build has played alone, by their names.
	olds    map[string][]moment
	noise   noise
	ignored []*regexp.Regexp
	faults  []fault
	shown   *shown
}

// moment is a step with its run.
type moment struct {
	*recording.Step
	run *recording.Recording
}

// fault is a finding with its place among the checks.
type fault struct {
	check  recording.Check
	sample recording.Subject
	// key is the same for a fault that comes again, in a later step or in another run.
	key string
	// step is the name of the one that has shown it. It is empty for a fault that no clock can explain.
	step string
	// series is that of the run that has shown it.
	series series
	report.Finding
}

// series names the runs that should be alike.
type series struct {
	script string
	cast   recording.Cast
}

func seriesOf(run *recording.Recording) series { return series{run.Script, run.Cast} }

// Of judges the evidence so far.
func Of(evidence Evidence) *Judgement {
	j := &Judgement{Evidence: evidence, olds: map[string][]moment{}, shown: newShown(evidence)}
	for _, pattern := range evidence.Ignore {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		j.ignored = append(j.ignored, regexp.MustCompile("^"+expression+`($|[.\[])`))
	}
	runs := map[series][]*recording.Recording{}
	firstSteps := map[string][]moment{}
	for _, run := range evidence.Recordings {
		if run.Cast != recording.Old {
			runs[seriesOf(run)] = append(runs[seriesOf(run)], run)
		}
		for _, step := range run.Steps {
			if step.Cast == recording.Old {
				j.olds[step.Name] = append(j.olds[step.Name], moment{step, run})
			}
			if step.Cast == recording.Old || !evidence.HasOld {
				firstSteps[step.Name] = append(firstSteps[step.Name], moment{step, run})
			}
		}
	}
	j.noise = learnNoise(firstSteps)
	for _, run := range evidence.Recordings {
		if alike := runs[seriesOf(run)]; len(alike) > 0 && alike[0] == run {
			j.faults = append(j.faults, j.confirmed(alike)...)
		}
	}
	return j
}

// Fails reports whether the runs of a script with a cast have shown an error, so that they are worth repeating.
func (j *Judgement) Fails(script string, cast recording.Cast) bool {
	return slices.ContainsFunc(j.faults, func(f fault) bool {
		return f.series == series{script, cast} && f.Severity == report.Error
	})
}

// Hides reports whether a finding from the runs of a script with a cast has a word hidden.
func (j *Judgement) Hides(script string, cast recording.Cast) bool {
	return slices.ContainsFunc(j.faults, func(f fault) bool {
		return f.series == series{script, cast} &&
			strings.Contains(fmt.Sprint(f.Message, f.Observed.Cause, f.Observed.Requests), secret.Hidden)
	})
}

// confirmed lets an error stand only if each of the runs has shown it in the same step. What goes
// by the clock, such as a job that is due each minute, falls into another step each time.
func (j *Judgement) confirmed(runs []*recording.Recording) []fault {
	type sighting struct{ key, step string }
	var all []fault
	runsWith := map[sighting]int{}
	mostRuns := map[string]int{}
	for _, run := range runs {
		faults := j.faultsOf(run)
		isCounted := map[sighting]bool{}
		for _, f := range faults {
			if s := (sighting{f.key, f.step}); f.Severity == report.Error && !isCounted[s] {
				isCounted[s] = true
				runsWith[s]++
				mostRuns[f.key] = max(mostRuns[f.key], runsWith[s])
			}
		}
		all = append(all, faults...)
	}
	all = worstOfEach(all)
	for i := range all {
		f := &all[i]
		f.series = seriesOf(runs[0])
		if f.Severity == report.Error && mostRuns[f.key] < len(runs) {
			f.Severity = report.Warning
			const form = " (in %d of %d runs of this step, so it may depend on time or chance)"
			f.Message += fmt.Sprintf(form, mostRuns[f.key], len(runs))
			f.Fact = report.Digest(f.Rule, "by chance")
		}
	}
	return all
}

// worstOfEach keeps one fault for each key: the first of those with the highest severity.
func worstOfEach(faults []fault) []fault {
	var kept []fault
	index := map[string]int{}
	for _, f := range faults {
		i, isKnown := index[f.key]
		switch {
		case !isKnown:
			index[f.key] = len(kept)
			kept = append(kept, f)
		case f.Rank() < kept[i].Rank():
			kept[i] = f
		}
	}
	return kept
}

func (j *Judgement) faultsOf(run *recording.Recording) []fault {
	var faults []fault
	for _, step := range run.Steps {
		if step.Cast == recording.Old {
			continue
		}
		now := moment{step, run}
		faults = slices.Concat(faults, j.refusals(now), j.trials(now), j.differences(now), j.sharedFaults(now))
	}
	// What the old build never took, it cannot have done right.
	return slices.DeleteFunc(faults, func(f fault) bool { return j.refusalOf(f.sample) != "" })
}

// finished lists the old build's plays of a step that it has got to the end of.
func (j *Judgement) finished(name string) []moment {
	return slices.DeleteFunc(slices.Clone(j.olds[name]), func(m moment) bool { return m.After == nil })
}

func (j *Judgement) isIgnored(at state.Spot) bool {
	field := at.Path.In(at.Object.Kind)
	return slices.ContainsFunc(j.ignored, func(pattern *regexp.Regexp) bool { return pattern.MatchString(field) })
}

// when says what was done to a sample in a step.
func (m moment) when(sample recording.Subject) string {
	if deed, isDone := m.Did[sample]; isDone {
		return deed.When
	}
	return "in the step " + m.Name
}

// ownerOf is the sample for which an object was written in any run.
func (j *Judgement) ownerOf(id state.ID) recording.Subject {
	for _, run := range j.Recordings {
		if owner := run.Owners[id]; owner != "" {
			return owner
		}
	}
	return ""
}
