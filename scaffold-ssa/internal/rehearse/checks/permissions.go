package checks

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var permissionRefused = judge.DefineRule(judge.RankForbidden, "permission-refused",
	"The operator's own RBAC refuses one of its requests.")

func init() {
	register(Check{
		Name: "permissions",
		Criteria: judge.Criteria{
			JudgesEveryStep: true,
			Findings:        findForbiddenRequests,
			Passed: func(t judge.Tested) string {
				return "RBAC has refused no request; there were " + report.Count(t.Requests(), "write")
			},
		},
	})
}

// findForbiddenRequests has one finding for each permission that the new build lacks.
func findForbiddenRequests(j *judge.Judgement, step judge.Step) []judge.Finding {
	var findings []judge.Finding
	for _, request := range step.Requests {
		if !request.Forbidden || step.IsProbe(request) || !step.Builds.RunsNew() {
			continue
		}
		lacking, object := judge.PermissionOf(request), j.Redact.ID(request.Object).String()
		message := fmt.Sprintf("RBAC refuses to let the manager %s %s", lacking.Verb, lacking.Resource)
		if request.Object.Name != "" && lacking.Resource != "events" { // an Event's name differs in every run
			message += ", for " + object
		}
		anyOfKind := run.Location{Object: run.ID{Kind: request.Object.Kind}}
		f := j.NewFinding(step, request.Sample, permissionRefused, anyOfKind, message, judge.ExplainRefusal(request))
		f.Key += fmt.Sprint(lacking)
		f.Change = lacking.Verb + " " + lacking.Resource
		f.IsCertain, f.HoldsAfterDial, f.ExplainsStep = true, true, step.ReconcileFails(request.Sample)
		f.Observed.Object, f.Observed.Old, f.Observed.New = object, "", ""
		if oldBuildLacks(j.Runs, lacking) {
			f.SetOld()
		}
		findings = append(findings, f)
	}
	return findings
}

func oldBuildLacks(runs []*run.Run, permission report.Permission) bool {
	needsIt := func(r run.Request) bool { return r.Forbidden && judge.PermissionOf(r) == permission }
	return slices.ContainsFunc(runs, func(r *run.Run) bool {
		return slices.ContainsFunc(r.Steps, func(step *run.Step) bool {
			return step.Builds == run.OldAlone && slices.ContainsFunc(step.Requests, needsIt)
		})
	})
}
