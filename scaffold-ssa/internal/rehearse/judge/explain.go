package judge

import (
	"fmt"
	"net/http"
	"path"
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

// requestsOn lists the step's requests for an object. It prefers those for the subresource that holds the location.
func (s Step) requestsOn(at run.Location) []run.Request {
	all := slices.DeleteFunc(slices.Clone(s.Requests), func(r run.Request) bool { return r.Object != at.Object })
	ofPart := slices.DeleteFunc(slices.Clone(all), func(r run.Request) bool {
		return (r.Subresource == "status") != at.Path.Within(run.Status)
	})
	if len(ofPart) == 0 {
		return all
	}
	return ofPart
}

// hasChanged reports whether a request has changed a field or, for a whole object, has created or deleted it.
func hasChanged(request run.Request, at run.Path) bool {
	isWhole := at == "" || at == run.UID
	return (isWhole && request.Verb == "delete") || slices.ContainsFunc(request.Changed, func(p run.Path) bool {
		return p.Within(at) && (!isWhole || p == run.UID)
	})
}

// Culprits lists the first few requests that have changed a location, one for each call in the source.
// If none has, it returns the last request that could have.
func (s Step) Culprits(at run.Location) []run.Request {
	all := s.requestsOn(at)
	var found []run.Request
	for _, request := range all {
		isSameCall := func(r run.Request) bool { return r.Verb == request.Verb && slices.Equal(r.Stack, request.Stack) }
		if hasChanged(request, at.Path) && !slices.ContainsFunc(found, isSameCall) {
			found = append(found, request)
		}
	}
	if len(found) == 0 && len(all) > 0 {
		return all[len(all)-1:]
	}
	return found[:min(len(found), 4)]
}

// LastRefusal finds a request for a sample that the server has refused, and that has not succeeded since.
// A missing object and an update's conflict do not count, since controllers meet those all the time.
func (s Step) LastRefusal(sample run.Subject) (run.Request, bool) {
	for i, request := range slices.Backward(s.Requests) {
		isRoutine := request.Code == http.StatusNotFound || (request.Code == http.StatusConflict && !request.IsApply)
		succeeds := func(later run.Request) bool {
			return later.Object == request.Object && later.Subresource == request.Subresource &&
				later.IsHandOver == request.IsHandOver && later.Code < http.StatusMultipleChoices
		}
		isRefused := request.Code >= http.StatusBadRequest && !isRoutine
		if request.Sample == sample && isRefused && !slices.ContainsFunc(s.Requests[i:], succeeds) {
			return request, true
		}
	}
	return run.Request{}, false
}

// HasWrittenFor reports whether the build that runs in this step writes for a sample at any time in the run.
func (s Step) HasWrittenFor(sample run.Subject) bool {
	return slices.ContainsFunc(stepsOf(s.Run), func(step Step) bool {
		return step.Builds == s.Builds && step.countRequests(sample) > 0
	})
}

func (s Step) countRequests(sample run.Subject) int {
	return report.CountIf(s.Requests, func(r run.Request) bool { return r.Sample == sample })
}

// HandOver finds the request by which the running build has taken over the fields of an object.
func (s Step) HandOver(id run.ID) (run.Request, bool) {
	for _, step := range slices.Backward(s.SoFar()) {
		for _, request := range step.Requests {
			if step.Builds == s.Builds && request.Object == id && request.IsHandOver && request.HasEffect {
				return request, true
			}
		}
	}
	return run.Request{}, false
}

func AnyApply(requests []run.Request) bool {
	return slices.ContainsFunc(requests, func(r run.Request) bool { return r.IsApply })
}

// PermissionOf returns what RBAC must allow for a request.
func PermissionOf(request run.Request) report.Permission {
	return report.Permission{
		Group:    request.Resource.Group,
		Resource: path.Join(request.Resource.Resource, request.Subresource),
		Verb:     request.Verb,
	}
}
