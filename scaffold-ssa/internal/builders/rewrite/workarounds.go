package rewrite

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var wayOn = report.Define(report.Rule{
	Name:     "way-on",
	Topic:    report.GeneratedBuilders,
	Severity: report.Warning,
	Summary:  "A failed check keeps `migrate` from writing, and there is a way to go on.",
})

// Workarounds returns findings with workarounds for failed checks, such as a command that skips the failed Kinds.
func (r *Rewrite) Workarounds(results []report.Result) []report.Finding {
	hasFailed := func(matches func(report.Result) bool) bool {
		return slices.ContainsFunc(results, func(r report.Result) bool {
			return r.Status == report.Failed && matches(r)
		})
	}
	var findings []report.Finding
	wanted := project.Wanted(r.project.Kinds)
	failed := slices.DeleteFunc(slices.Clone(wanted), func(k *project.Kind) bool {
		return !hasFailed(func(r report.Result) bool { return r.Subject == k.Subject() })
	})
	if len(failed) > 0 && len(failed) < len(wanted) {
		findings = append(findings, wayOn.Found(report.Finding{
			Position: failed[0].Decl.Position(),
			Field:    failed[0].Name,
			Message:  "the checks of " + report.Count(len(failed), "Kind version") + " hold up the others",
			Fix:      "migrate the others: " + r.Recipe.CommandWithout(failed),
		}))
	}
	if r.Recipe.Options.CompleteBuilders && hasFailed(func(r report.Result) bool { return r.ID == "vet" }) {
		findings = append(findings, wayOn.Found(report.Finding{
			Position: report.TopOf(r.project.Makefile.Path),
			Field:    makefile.Target,
			Message:  "the project's code does not pass go vet with complete builders",
			Fix: "migrate without --complete-builders, delete the -keep-field lines from the Makefile, " +
				"run make generate, adapt the calls, and then give the flag again",
		}))
	}
	return findings
}
