package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// proofResult is the part of a trial that depends on the builders alone.
type proofResult struct {
	// answers has no key for a question that was not reached.
	answers     map[report.Question]report.Answer
	problems    map[report.Question]string
	apiVersions []string
	kinds       []report.Kind
}

func (r proofResult) no(question report.Question, problem string) {
	r.answers[question] = report.No
	r.problems[question] = problem
}

func (r proofResult) record(row *report.Trial) {
	answer := func(question report.Question) report.Answer { return cmp.Or(r.answers[question], report.Untried) }
	row.Builders = answer(report.AskBuilders)
	row.APIVersion = answer(report.AskAPIVersion)
	row.Scope = answer(report.AskScope)
	row.OnlySet = answer(report.AskOnlySet)
	row.Accepted = answer(report.AskAccepted)
	row.APIVersions = append(row.APIVersions, r.apiVersions...)
	maps.Copy(row.Problems, r.problems)
}

// proveOnce proves the builders in the stage, or returns the result of an earlier trial that had the same.
// Many trials generate the same builders, and a proof may change the specimens that the next one uses.
func (lab Lab) proveOnce(ctx context.Context, plan *rewrite.Rewrite, compiles bool) (proofResult, error) {
	changes, err := lab.Stage.Changes()
	if err != nil {
		return proofResult{}, err
	}
	key := fmt.Append(nil, compiles)
	for _, f := range changes {
		if plan.IsGenerated(f) && !rewrite.IsDependency(f) {
			key = fmt.Appendf(key, "%s %d %s", f.Path, len(f.New), f.New)
		}
	}
	result, known := lab.proofs[string(key)]
	if !known {
		result, err = lab.prove(ctx, plan.Recipe, compiles)
		lab.proofs[string(key)] = result
	}
	return result, err
}

// prove answers the questions about the builders. It stops at the first failure,
// which would otherwise make the later questions fail too.
func (lab Lab) prove(ctx context.Context, recipe *generate.Recipe, compiles bool) (proofResult, error) {
	p, ws := lab.Before.Project, lab.Stage.Workspace
	result := proofResult{answers: map[report.Question]report.Answer{}, problems: map[report.Question]string{}}
	kinds := project.Wanted(p.Kinds)
	builders := recipe.Builders.AsFoundIn(ws, p)
	for _, k := range kinds {
		if builders.Skip(k) == project.NotGeneratedYet {
			result.no(report.AskBuilders, "there is no builder for "+k.Name)
			return result, nil
		}
	}
	result.answers[report.AskBuilders] = report.Yes

	probes, err := prove.StartProbes(ctx, ws, p, builders)
	if err != nil {
		return result, err
	}
	defer probes.Close()
	if problem := result.askConstructors(probes, kinds); problem != nil {
		result.problems[report.AskCompiles] = problem.Error()
		return result, probes.Failure()
	}
	if !compiles || len(result.problems) > 0 {
		return result, nil
	}

	specimens, err := lab.Specimens()
	if err != nil {
		return result, err
	}
	proof := prove.Proof{Builders: builders, Probes: probes, Specimens: specimens, Explain: recipe.Explain, Brief: true}
	part, err := proof.Run(ctx, kinds)
	result.kinds = part.Kinds
	result.answerFrom(part.Checks, report.AskOnlySet, prove.OnlySet)
	if result.answers[report.AskOnlySet] != report.No {
		result.answerFrom(part.Checks, report.AskAccepted, prove.Create, prove.ReadBack)
	}
	return result, err
}

// askConstructors calls each Kind's constructor and checks its apiVersion and scope. The proof's identity
// check covers both, but gives one result for the two. The error says why a builder could not be called.
func (r *proofResult) askConstructors(probes *prove.Probes, kinds []*project.Kind) (problem error) {
	var all, wrong []string
	var wrongScope *project.Kind
	for _, k := range kinds {
		built, err := probes.Build(k, prove.ExampleName, jsonobj.Object{})
		if err != nil {
			return err
		}
		all = append(all, built.APIVersion())
		if built.APIVersion() != k.APIVersion() {
			wrong = append(wrong, built.APIVersion())
		}
		if built.Namespaced != k.Namespaced() {
			wrongScope = k
		}
	}
	r.answers[report.AskAPIVersion] = report.Yes
	if len(wrong) > 0 {
		r.no(report.AskAPIVersion, fmt.Sprintf("a builder sends apiVersion %q", wrong[0]))
	}
	r.answers[report.AskScope] = report.Yes
	if wrongScope != nil {
		const doesNotFit = "the constructor of %s does not fit its %s scope"
		r.no(report.AskScope, fmt.Sprintf(doesNotFit, wrongScope.Name, wrongScope.CRD.Spec.Scope))
	}
	right := slices.DeleteFunc(all, func(apiVersion string) bool { return slices.Contains(wrong, apiVersion) })
	r.apiVersions = slices.Compact(append(wrong, right...))
	return nil
}

// answerFrom answers a question from the checks with these IDs:
// No if one failed for any Kind, and Yes only if all passed.
func (r proofResult) answerFrom(results []report.Result, question report.Question, ids ...string) {
	r.answers[question] = report.Yes
	for _, id := range ids {
		for _, result := range results {
			if result.ID != id {
				continue
			}
			switch result.Status {
			case report.Failed:
				r.no(question, report.Clip(result.Reason, 200))
				return
			case report.Skipped:
				r.answers[question] = report.Untried
			case report.Limited:
				if r.answers[question] == report.Yes {
					r.answers[question] = report.InPart
					r.problems[question] = report.Clip(id+" "+result.Reason, 200)
				}
			}
		}
	}
}
