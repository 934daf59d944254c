package checks

import (
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file compares a run that had faults with those of the same build that were left alone.

// family is the runs of one script and one build.
type family struct {
	*judge.Judgement
	script Script
	isOld  bool
	// references were left alone, and trials had faults.
	references, trials []*run.Run
}

func familyOf(j *judge.Judgement, script Script, isOld bool) family {
	f := family{Judgement: j, script: script, isOld: isOld}
	for _, r := range j.Runs {
		switch {
		case !strings.HasPrefix(r.Script, string(script)) || (r.Builds == run.OldAlone) != isOld:
		case len(r.Planned) == 0:
			f.references = append(f.references, r)
		default:
			f.trials = append(f.trials, r)
		}
	}
	return f
}

// writes lists those of the first reference that have changed something for a sample, in order.
func (f family) writes(sample run.Subject) []run.Request {
	var writes []run.Request
	for _, step := range f.references[0].Steps {
		// Samples are cleared away by force, and the edit after an upgrade is only there to show what that has left.
		isTried := len(step.Descriptions) > 0 && (step.IsTakeOver || !strings.HasPrefix(step.Name, string(TakeOver)))
		if !isTried || step.After == nil || step.IsCutShort(sample) {
			continue
		}
		for _, request := range step.Requests {
			if request.Point.Sample == sample && !repeatsLoop(step, request) {
				writes = append(writes, request)
			}
		}
	}
	return writes
}

// repeatsLoop is true from the third round of a loop on. Only the rehearsal has decided how many there are.
func repeatsLoop(step *run.Step, request run.Request) bool {
	return request.Point.Number >= 2 && slices.ContainsFunc(step.Incidents, func(i run.Incident) bool {
		return i.Kind == run.Loops && i.Object == request.Object
	})
}

// plannedFor lists the faults of a run that are one sample's.
func plannedFor(r *run.Run, sample run.Subject) []run.Fault {
	return slices.DeleteFunc(slices.Clone(r.Planned), func(f run.Fault) bool { return f.Sample != sample })
}

// injected lists the faults that any of the runs of the new build has brought about for a sample, each once.
func injected(runs []*run.Run, sample run.Subject) []run.Fault {
	var faults []run.Fault
	for _, r := range runs {
		for _, injection := range injectionsIn(r, sample) {
			if r.Builds != run.OldAlone && !slices.Contains(faults, injection.Fault) {
				faults = append(faults, injection.Fault)
			}
		}
	}
	return faults
}

func countKinds(faults []run.Fault) (crashes, conflicts int) {
	crashes = report.CountIf(faults, func(f run.Fault) bool { return f.Kind == run.Crash })
	return crashes, len(faults) - crashes
}

func injectionsIn(r *run.Run, sample run.Subject) []run.Injection {
	var all []run.Injection
	for _, step := range r.Steps {
		all = append(all, step.Faults...)
	}
	return slices.DeleteFunc(all, func(i run.Injection) bool { return i.Sample != sample })
}

// runsWith lists the trials that were to have just these faults for their sample.
func (f family) runsWith(faults []run.Fault) []*run.Run {
	return slices.DeleteFunc(slices.Clone(f.trials), func(r *run.Run) bool {
		return !slices.Equal(plannedFor(r, faults[0].Sample), faults)
	})
}

// runsThatHad leaves out those in which the manager has got to none of the faults.
func (f family) runsThatHad(faults []run.Fault) []*run.Run {
	return slices.DeleteFunc(f.runsWith(faults), func(r *run.Run) bool {
		return len(injectionsIn(r, faults[0].Sample)) == 0
	})
}

// symptom is one way in which a trial has ended otherwise. Only one of How, Count and Incident is set.
type symptom struct {
	judge.Difference
	// Count is a verb, if the object was created or deleted more often or less often.
	Count    string
	Incident run.IncidentKind
}

// divergence is the first step in which a trial has symptoms for a sample.
type divergence struct {
	step, reference judge.Step
	symptoms        []symptom
}

// divergenceOf has no symptoms if a trial ends as the references do.
func (f family) divergenceOf(trial *run.Run, sample run.Subject) divergence {
	hasHadFault := false
	for _, step := range judge.StepsOf(trial) {
		hasHadFault = hasHadFault ||
			slices.ContainsFunc(step.Faults, func(i run.Injection) bool { return i.Sample == sample })
		references := slices.DeleteFunc(judge.StepsOf(f.references...), func(r judge.Step) bool {
			return r.Name != step.Name || r.After == nil
		})
		if !hasHadFault || len(references) == 0 || references[0].IsCutShort(sample) || step.HasDialled(sample) {
			continue
		}
		symptoms := f.symptomsOf(references[0], step, sample)
		for _, other := range references[1:] {
			noise := f.symptomsOf(references[0], other, sample)
			symptoms = slices.DeleteFunc(symptoms, func(s symptom) bool {
				return slices.ContainsFunc(noise, s.isAbout)
			})
		}
		if len(symptoms) > 0 {
			return divergence{step, references[0], symptoms}
		}
	}
	return divergence{}
}

// isAbout reports whether two symptoms concern the same thing. A value that differs by chance can still be missing.
func (s symptom) isAbout(other symptom) bool {
	isValue := func(s symptom) bool { return s.How == judge.Differs }
	return s.Overlaps(other.Location) && s.Count == other.Count && s.Incident == other.Incident &&
		(isValue(s) || !isValue(other))
}

func (f family) symptomsOf(reference, step judge.Step, sample run.Subject) []symptom {
	var symptoms []symptom
	for _, i := range step.Incidents {
		isSame := func(other run.Incident) bool { return other.Kind == i.Kind && other.Sample == i.Sample }
		if i.Sample == sample && i.Kind != run.Rewrites && !slices.ContainsFunc(reference.Incidents, isSame) {
			symptoms = append(symptoms, symptom{Difference: judge.Difference{Location: i.Location}, Incident: i.Kind})
		}
	}
	if step.After == nil {
		return symptoms
	}
	ids := concerned(sample, reference, step)
	for _, d := range f.Diverges(reference, step, ids) {
		symptoms = append(symptoms, symptom{Difference: d})
	}
	for _, id := range ids {
		for _, verb := range []string{created, deleted} {
			isShown := slices.ContainsFunc(symptoms, func(s symptom) bool {
				return s.Object == id && (s.Path == "" || s.Path == run.UID)
			})
			whole := judge.Difference{Location: run.Location{Object: id}}
			if !isShown && !f.IsIgnored(whole.Location) && howOften(reference, id, verb) != howOften(step, id, verb) {
				symptoms = append(symptoms, symptom{Difference: whole, Count: verb})
			}
		}
	}
	return symptoms
}

// concerned lists a sample's objects, and those of no sample that were written to for it, such as Nodes.
func concerned(sample run.Subject, steps ...judge.Step) []run.ID {
	ids := map[run.ID]bool{}
	for _, step := range steps {
		for id := range step.After {
			if step.Run.SampleOf[id] == sample {
				ids[id] = true
			}
		}
		for _, request := range step.Requests {
			owner, isOfRun := step.Run.SampleOf[request.Object]
			if request.Point.Sample == sample && isOfRun && (owner == sample || owner == "") {
				ids[request.Object] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(ids), run.ID.Compare)
}

const created, deleted = "created", "deleted"

func howOften(step judge.Step, id run.ID, verb string) (count int) {
	for _, request := range step.Requests {
		isIt := request.Creates()
		if verb == deleted {
			isIt = request.Deletes()
		}
		if isIt && request.HasEffect && request.Object == id {
			count++
		}
	}
	if verb == deleted && step.HasCollected(id) {
		count++
	}
	return count
}
