package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Explanation is the cause of a finding, the requests that show that cause, and the fix.
type Explanation struct {
	// Cause is empty unless the evidence shows it: a guess would send the reader the wrong way.
	Cause, Fix string
	Requests   []run.Request
	// Key is shared by all findings of this cause. Without one, the cause must also have the same call and Kind.
	Key string
	// OtherKey joins it with the findings of another check too.
	OtherKey string
}

const makeItSame = "have the new build write what the old one does, or accept the difference if it is meant"

func ExplainRefusal(request run.Request) Explanation {
	why := Explanation{Requests: []run.Request{request}}
	lacking := PermissionOf(request)
	switch {
	case request.Forbidden && strings.Contains(request.Message, "RBAC permissions"):
		why.Cause = "the manager grants a role more than it may do itself"
		why.Fix = "give the manager's own role what the server's answer lists, and run make manifests"
	case request.Forbidden:
		why.Cause = fmt.Sprintf("the manager's role lacks %s on %s", lacking.Verb, lacking.Resource)
		if request.IsApply {
			why.Cause += "; an apply needs patch, and create for a new object"
		}
		why.Fix = "add " + report.RBACMarkers([]report.Permission{lacking})[0] + " and run make manifests"
	case request.IsApply && request.Code == http.StatusConflict && strings.Contains(request.Message, "Apply failed"):
		why.Cause = "the apply is not forced, and another manager has changed a field that it sets"
		why.Fix = "pass client.ForceOwnership"
	default:
		why.Cause = "the server refuses a request"
		why.Fix = "mend what the server's answer names"
	}
	return why
}

// ExplainTwoApplies reports whether two of the requests apply under one field manager, and so undo each other.
func ExplainTwoApplies(requests []run.Request) (Explanation, bool) {
	applies := slices.DeleteFunc(slices.Clone(requests), func(r run.Request) bool { return !r.IsApply })
	return Explanation{
		Cause:    "two applies have one field manager and different fields, so each removes what the other sets",
		Fix:      "send all fields in one apply, or give each apply a client.FieldOwner of its own",
		Requests: requests,
	}, len(applies) > 1 && applies[0].Manager == applies[1].Manager
}

// ExplainHolder is for a field that an apply cannot remove, since another field manager owns it too.
func (j *Judgement) ExplainHolder(holder string) Explanation {
	name := j.Redact.FieldManager(holder)
	return Explanation{
		Key:   "held by " + holder,
		Cause: fmt.Sprintf("the field manager %q still holds it, so no other's apply can remove it", name),
		Fix: fmt.Sprintf("hand the fields of %q over to the applier; "+
			"if there is a hand-over, see that it names %[1]q and covers this field", name),
	}
}

// ExplainDifference tries the known causes of a difference, the most specific first.
func (j *Judgement) ExplainDifference(now Step, sample run.Subject, d Difference) Explanation {
	requests := now.Culprits(d.Location)
	why := Explanation{Fix: makeItSame, Requests: requests}
	all := now.requestsOn(d.Location)
	onlyApplies := AnyApply(all) &&
		!slices.ContainsFunc(all, func(r run.Request) bool { return !r.IsApply && !r.IsHandOver })
	isWritten := len(requests) > 0 && hasChanged(requests[0], d.Path)
	twoApplies, areTwoApplies := ExplainTwoApplies(requests)
	object := now.After[d.Object]
	refusal, isRefused := now.LastRefusal(sample)
	handOver, isHandedOver := now.HandOver(d.Object)
	holders := slices.DeleteFunc(object.Owners(d.Path), func(o run.Owner) bool {
		return o.Applies &&
			slices.ContainsFunc(all, func(r run.Request) bool { return r.IsApply && r.Manager == o.Manager })
	})
	switch {
	case areTwoApplies:
		return twoApplies
	case isRefused && !isWritten && (refusal.Object == d.Object || now.ReconcileFails(sample)):
		return ExplainRefusal(refusal)
	case len(requests) == 0 && !now.HasWrittenFor(sample):
		why.Cause, why.Key = "the build has sent no request for this sample", "idle"
	case d.How == Adds && onlyApplies && !isWritten && d.Path != "" && len(holders) > 0:
		why = j.ExplainHolder(holders[0].Manager)
		why.Requests = requests
		if holders[0].Applies {
			why.Fix = fmt.Sprintf("apply without it as %q too", j.Redact.FieldManager(holders[0].Manager))
		}
	case d.How == Renews && isWritten && requests[0].IsApply && d.Path != run.UID:
		why.Cause = "the apply sends a new value, where the old build left the stored one"
		why.Fix = "keep Create for what is made once, or read the stored value and apply that"
	case isWritten && requests[0].IsApply && isHandedOver && object != nil && !object.Has(d.Path):
		why.Cause = "the hand-over has given it to the applier, whose apply leaves it out"
		why.Fix = "set it in the apply, or leave it out of the hand-over"
		why.Requests = append([]run.Request{handOver}, requests...)
	case d.How == Lacks && onlyApplies && object != nil:
		why.Cause = "it is not in what the apply has stored"
		why.Fix = "set it in the apply"
	case len(requests) == 0 && now.Rests[sample].IsDone && (d.Path != "" || d.How == Lacks):
		why.Cause, why.Key = "the build has sent no request for the object", "no request for "+j.role(d.Object)
	}
	return why
}
