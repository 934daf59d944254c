package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "settles",
		Criteria: judge.Criteria{
			JudgesEveryStep: true,
			Outcomes:        func(step judge.Step) []judge.Outcome { return outcomesOf(step, questions) },
			Findings:        findOtherRequeues,
			Passed:          describeSettling,
		},
	})
}

var (
	managerCrashes = judge.DefineRule(judge.RankCrash, "manager-crashes", "The manager exits, panics or hangs.")
	writeLoop      = judge.DefineRule(judge.RankLoop, "write-loop",
		"A field changes in every reconcile, or objects are made without end.")
	reconcileFails = judge.DefineRule(judge.RankFails, "reconcile-fails",
		"A reconcile keeps returning an error, or waits without end.")

	// A crash or a loop counts in any step, since no clock could explain one.
	loops = &judge.Question{
		Name: "loops", Rule: writeLoop, CountsInAnyStep: true, IsLasting: true, Describe: describeLoop,
	}
	questions = map[run.IncidentKind]*judge.Question{
		run.Loops: loops,
		run.Rewrites: {
			Name: "rewrites", Rule: writeLoop, CountsInAnyStep: true, IsLasting: true, WorseForm: loops,
			Describe: describeRewrite,
		},
		run.Floods: {
			Name: "floods", Rule: writeLoop, CountsInAnyStep: true, IsAboutManager: true, Describe: describeFlood,
		},
		run.Crashes: {
			Name: "crashes", Rule: managerCrashes, CountsInAnyStep: true, IsAboutManager: true, Describe: describeCrash,
		},
		run.Errs:  {Name: "errs", Rule: reconcileFails, IsAboutManager: true, Describe: describeError},
		run.Waits: {Name: "waits", Rule: reconcileFails, IsAboutManager: true, Describe: describeWait},
	}
)

// outcomesOf makes a wrong outcome of each incident for which there is a question.
func outcomesOf(step judge.Step, questions map[run.IncidentKind]*judge.Question) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, i := range step.Incidents {
		if question := questions[i.Kind]; question != nil {
			outcomes = append(outcomes, judge.Outcome{
				Question: question, Grade: judge.Wrong, Sample: i.Sample, Location: i.Location, Detail: i.Detail,
				At: i.At,
			})
		}
	}
	return outcomes
}

func describeSettling(t judge.Tested) string {
	text := fmt.Sprintf("the writes stop after each of %s; at rest, a reconcile sends %s to no effect",
		report.Count(len(t.Steps), "step"), report.Count(t.Steps[0].NoOps[t.Sample], "request"))
	if olds := t.FinishedByOld(run.StepInstall); len(olds) > 0 {
		text += fmt.Sprintf(" (the old build: %d)", olds[0].NoOps[t.Sample])
	}
	return text
}

func describeCrash(c judge.Answer) judge.Problem {
	p := judge.Problem{Message: c.When() + ", " + c.Redact.Message(c.Detail, 400), FailsAlone: true}
	p.Fix = "mend the manager; --keep saves its log"
	p.ExplainsStep, p.HoldsAfterDial = true, true
	return p
}

func describeRewrite(c judge.Answer) judge.Problem {
	at := c.Shown()
	p := judge.Problem{
		Message: fmt.Sprintf("%s: %s changes from one reconcile to the next %s", at.Object, at.Path, c.When()),
	}
	if at.Path == "" {
		p.Message = fmt.Sprintf("%s is made or deleted in every reconcile %s", at.Object, c.When())
	}
	p.Requests = c.Step.Culprits(c.Location)
	if len(p.Requests) > 0 {
		p.Key = fmt.Sprint("rewrites", p.Requests[0].Line())
	}
	twoApplies, areTwoApplies := judge.ExplainTwoApplies(p.Requests)
	switch {
	case areTwoApplies:
		p.Explanation = twoApplies
	case c.Step.IsTime(c.Step.After, c.Location):
		p.Cause = "each reconcile writes the time of day"
		p.Fix = "keep the stored time unless what it dates has changed, as meta.SetStatusCondition does"
	case c.Path.IsOrder():
		p.Cause = "the same items come in another order, as they do from a Go map"
		p.Fix = "sort the keys of the map before making a list of it"
	default:
		p.Fix = "write the same for the same input; mind random values, and lists that are made from maps"
	}
	return p
}

func describeLoop(c judge.Answer) judge.Problem {
	p := describeRewrite(c)
	p.Message += ", and each write sets off the next"
	p.FailsAlone = true
	return p
}

// describeFlood fails the new build whatever the old one did, since the run ended there.
func describeFlood(c judge.Answer) judge.Problem {
	p := judge.Problem{Message: c.When() + ", the manager " + c.Detail, AlwaysFails: c.Step.Builds.RunsNew()}
	p.IsCertain, p.ExplainsStep = true, true // and each flood takes long to clear away
	p.Fix = "derive the name from the owner's, or list what is there before creating more"
	return p
}

func reconciled(c judge.Answer) string {
	return cmp.Or(c.Shown().Object.String(), "an object that is no sample")
}

func describeWait(c judge.Answer) judge.Problem {
	const format = "%s: a reconcile waits without end %s, and was left behind"
	p := judge.Problem{Message: fmt.Sprintf(format, reconciled(c), c.When())}
	p.ExplainsStep = true
	p.Fix = "return RequeueAfter instead; or, if the wait ends, raise rehearse.patience in " + config.File
	return p
}

func describeError(c judge.Answer) judge.Problem {
	text := c.Redact.Message(c.Detail, 400)
	p := judge.Problem{Message: fmt.Sprintf("%s: each reconcile fails %s: %s", reconciled(c), c.When(), text)}
	p.Fix = "mend it; if the sample needs other objects or CRDs, name them in " + config.File
	refusal, isRefused := c.Step.LastRefusal(c.Sample)
	if isRefused {
		p.Explanation = judge.ExplainRefusal(refusal)
	}
	p.IsUsual = !c.Step.IsUndisturbed // an actor's edit may well be one that cannot work
	p.ExplainsStep = true
	if !isRefused && c.HasNewField(c.Step, c.Sample) {
		p.IfMeant = report.Warning // the value is made up, and the old build has never seen it
	}
	p.FailsAlone = isManagersFault(c, isRefused)
	return p
}

// isManagersFault weighs a failing reconcile without an old build. One sample may fail for want of something that the
// rehearsal lacks, and a generated one may be nonsense. But that does not excuse a refused request, or a controller
// that gets through no reconcile at all.
func isManagersFault(c judge.Answer, isRefused bool) bool {
	works := func(s run.Sample) bool {
		return !c.Step.ReconcileFails(s.Subject()) && c.Step.HasWrittenFor(s.Subject())
	}
	i := slices.IndexFunc(c.Samples, func(s run.Sample) bool { return s.Subject() == c.Sample })
	if i < 0 || c.Samples[i].IsGenerated {
		return !slices.ContainsFunc(c.Samples, works)
	}
	return isRefused || !slices.ContainsFunc(c.Samples, func(s run.Sample) bool {
		return s.Kind.CRD == c.Samples[i].Kind.CRD && works(s)
	})
}
