package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file compares what the builds write in their error branches, such as a condition that says so. The next
// reconcile takes that back, so no step ends with it.

// failure is a reconcile that has had a conflict.
type failure struct {
	run.Injection
	step judge.Step
	// branch has those of its later writes whose calls never change anything in a run that is left alone.
	branch []run.Request
}

func (f family) failures() []failure {
	usual := map[string]bool{}
	for _, step := range judge.StepsOf(f.references...) {
		for _, request := range step.Requests {
			usual[request.Point.Call] = true
		}
	}
	var all []failure
	for _, step := range judge.StepsOf(f.trials...) {
		for _, injection := range step.Faults {
			branch := slices.DeleteFunc(slices.Clone(injection.Then), func(r run.Request) bool {
				return !r.HasEffect || usual[r.Point.Call]
			})
			if injection.After != nil {
				all = append(all, failure{injection, step, branch})
			}
		}
	}
	return all
}

// isLike pairs the writes of two builds by their objects, since their calls differ.
func (f failure) isLike(other failure) bool {
	other.Call = f.Call
	return f.Point == other.Point
}

// atFailure is the step as if it had ended with that reconcile.
func (f failure) atFailure() judge.Step {
	step := *f.step.Step
	step.After, step.Requests = f.After, f.Then
	return judge.Step{Step: &step, Run: f.step.Run, Number: f.step.Number}
}

func (f family) compareErrorBranches(old family) []judge.Finding {
	var findings []judge.Finding
	olds := old.failures()
	for _, now := range f.failures() {
		i := slices.IndexFunc(olds, now.isLike)
		if i < 0 {
			continue
		}
		was, is := olds[i].atFailure(), now.atFailure()
		for _, request := range slices.Concat(now.branch, olds[i].branch) {
			for _, d := range f.Unlike(was, is, []run.ID{request.Object}) {
				isWritten := slices.ContainsFunc(request.Changed, func(p run.Path) bool { return p.Within(d.Path) })
				// The wording of an error touches nothing.
				quotesError := strings.Contains(is.After.Leaf(d.Location), "the object has been modified")
				if (isWritten || d.Path == "") && (d.How != judge.Differs || !quotesError) {
					findings = append(findings, f.branchFinding(now, judge.Comparison{
						Judgement: f.Judgement, Difference: d, Sample: now.Sample, Old: was, New: is,
					}))
				}
			}
		}
	}
	return findings
}

func (f family) branchFinding(now failure, c judge.Comparison) judge.Finding {
	const format = "until the write at %s is tried again after a conflict, %s"
	why := judge.Explanation{Key: fmt.Sprint("error branch ", now.Line), Requests: now.branch}
	why.Fix = "have the error branch write what the old one does, or accept the difference if it is meant"
	finding := f.NewFinding(c.New, c.Sample, f.Checks[crash].Rule, c.Location,
		fmt.Sprintf(format, now.Line, c.Describe("with the old build")), why)
	finding.Key += "error branch"
	finding.Observed.Old, finding.Observed.New = f.Redact.Values(c.Old.After, c.New.After, c.Location)
	finding.IsCertain, finding.IfMeant = true, report.Note
	return finding
}
