package trial

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// fingerprint stands for the content of a set of builders.
type fingerprint [sha256.Size]byte

// proofs holds what is known of each set of builders, as many trials give the
// same bytes. Proofs take turns, since they share the specimens and may change them.
type proofs struct {
	sync.Mutex
	known map[fingerprint]proofResult
}

// proofResult is the part of a trial that depends on the builders alone.
type proofResult struct {
	// answers lacks the questions that were not reached.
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

// proveOnce proves the builders in the stage, unless an earlier trial has had the same.
func (e *experiment) proveOnce(ctx context.Context, plan *rewrite.Rewrite, compiles bool) (proofResult, error) {
	changes, err := e.Stage.Changes()
	if err != nil {
		return proofResult{}, err
	}
	content := fmt.Append(nil, compiles)
	for _, f := range changes {
		if plan.IsGenerated(f) && !rewrite.IsDependency(f) {
			content = fmt.Appendf(content, "%s %d %s", f.Path, len(f.New), f.New)
		}
	}
	key := fingerprint(sha256.Sum256(content))
	e.proofs.Lock()
	defer e.proofs.Unlock()
	if known, ok := e.proofs.known[key]; ok {
		return known, nil
	}
	result, err := e.prove(ctx, plan.Recipe, compiles)
	if err == nil {
		e.proofs.known[key] = result
	}
	return result, err
}

// prove goes no further than the first fault, so that no later question takes the blame for it.
func (e *experiment) prove(ctx context.Context, recipe *generate.Recipe, compiles bool) (proofResult, error) {
	p, ws := e.project, e.Stage.Workspace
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

	specimens, err := e.Specimens()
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

// askConstructors answers the questions of apiVersion and scope, which the identity
// check does not tell apart. Builders that do not run are the problem that it returns.
func (r *proofResult) askConstructors(probes *prove.Probes, kinds []*project.Kind) (problem error) {
	var all, wrong []string
	var misfit *project.Kind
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
			misfit = k
		}
	}
	r.answers[report.AskAPIVersion] = report.Yes
	if len(wrong) > 0 {
		r.no(report.AskAPIVersion, fmt.Sprintf("a builder sends apiVersion %q", wrong[0]))
	}
	r.answers[report.AskScope] = report.Yes
	if misfit != nil {
		const doesNotFit = "the constructor of %s does not fit its %s scope"
		r.no(report.AskScope, fmt.Sprintf(doesNotFit, misfit.Name, misfit.CRD.Spec.Scope))
	}
	right := slices.DeleteFunc(all, func(apiVersion string) bool { return slices.Contains(wrong, apiVersion) })
	r.apiVersions = slices.Compact(append(wrong, right...))
	return nil
}

// answerFrom says no if one of these checks has failed for any Kind, and yes only if all have passed.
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
