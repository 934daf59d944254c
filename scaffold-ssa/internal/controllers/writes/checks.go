package writes

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Checks say how complete the list of a project's calls is.
func (j *Judgement) Checks(project string, inventory *calls.Inventory, production Production) []report.Result {
	var unresolved []string
	sites := map[calls.Site]bool{}
	for _, g := range j.Groups {
		for _, call := range g.Calls {
			sites[call.Site] = true
			if g.Kind.Name == "" && !slices.Contains(unresolved, call.String()) {
				unresolved = append(unresolved, call.String())
			}
		}
	}
	claim := report.Claim{ID: "resolved", Subject: project}
	resolved := claim.Passed("the source shows the Kinds of " + report.Count(len(sites), "call"))
	switch {
	case inventory.Failure != "":
		resolved = claim.Skipped(inventory.Failure)
	case inventory.Overrun != "":
		resolved = claim.Limited(inventory.Overrun)
	case len(unresolved) > 0:
		resolved = claim.Limited("the source does not show the Kinds of " + report.Some(unresolved, 6))
	case len(inventory.Cut) > 0:
		const reason = "these are called too often to follow each call, so a call may be missing from a group: "
		resolved = claim.Limited(reason + report.Some(inventory.Cut, 3))
	case len(sites) == 0:
		resolved = claim.Skipped("no call was found that writes with controller-runtime or client-go")
	}

	claim = report.Claim{ID: "rbac", Subject: project}
	if !production.Grants.IsKnown() {
		return []report.Result{resolved, claim.Skipped(rbac.Unknown)}
	}
	return []report.Result{resolved, claim.Passed("each group was held to the markers and the bound roles")}
}
