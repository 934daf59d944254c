package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Explanation is the likely cause of a finding, the requests that point to that cause, and the fix.
type Explanation struct {
	Cause, Fix string
	Requests   []run.Request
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
		why.Cause = "the server refuses a request, which may keep the reconcile from its others"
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

// ExplainDifference tries the known causes of a difference, the most specific first.
func (j *Judgement) ExplainDifference(now Step, sample run.Subject, d Difference) Explanation {
	requests := now.Culprits(d.Location)
	why := Explanation{Fix: makeItSame, Requests: requests}
	applies := AnyApply(now.requestsOn(d.Location))
	isWritten := len(requests) > 0 && hasChanged(requests[0], d.Path)
	twoApplies, areTwoApplies := ExplainTwoApplies(requests)
	object := now.After[d.Object]
	refusal, isRefused := now.LastRefusal(sample)
	handOver, isHandedOver := now.HandOver(d.Object)
	updaters := slices.DeleteFunc(object.Owners(d.Path), func(o run.Owner) bool { return o.Applies })
	switch {
	case now.Run.Refused[sample] != "":
		why.Cause = "the server refuses the sample: " + j.Redact.Message(now.Run.Refused[sample], 300)
		why.Fix = "let the new CRD and webhooks take what the old ones did"
	case areTwoApplies:
		return twoApplies
	case isRefused && !isWritten:
		return ExplainRefusal(refusal)
	case !now.HasWrittenFor(sample):
		why.Cause = "the build has sent no request for this sample"
	case d.How == Adds && applies && d.Path != "" && len(updaters) > 0:
		name := j.Redact.FieldManager(updaters[0].Manager)
		why.Cause = fmt.Sprintf("the field manager %q still holds it, so no apply can remove it", name)
		why.Fix = fmt.Sprintf("hand the fields of %q over to the applier; "+
			"if there is a hand-over, see that it names %[1]q and covers this field", name)
	case d.How == Renews && applies && d.Path != run.UID:
		why.Cause = "the apply sends a new value, where the old build set one only when it made the object"
		why.Fix = "keep Create for what is made once, or read the stored value and apply that"
	case isWritten && requests[0].IsApply && isHandedOver && !object.Has(d.Path):
		why.Cause = "the hand-over has given it to the applier, whose apply leaves it out"
		why.Fix = "set it in the apply, or leave it out of the hand-over"
		why.Requests = append([]run.Request{handOver}, requests...)
	case d.How == Lacks && applies && object != nil:
		why.Cause = "the apply leaves it out"
		why.Fix = "set it in the apply"
	case len(requests) == 0:
		why.Cause = "the build has sent no request for the object"
	case isWritten:
		why.Cause = "the build writes it so"
	default:
		why.Cause = "the build's requests leave it as it is"
	}
	return why
}
