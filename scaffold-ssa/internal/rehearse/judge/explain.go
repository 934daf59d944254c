package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// explanation is the likely cause of a fault, the requests that point to it, and the way out.
type explanation struct {
	cause, fix string
	requests   []recording.Request
}

// longestManager is the server's limit for the name of a field manager.
const longestManager = 128

const makeItSame = "have the new build write what the old one does, or accept the difference if it is meant"

// requestsOn lists those of a step that went to the part of an object in which a spot lies.
func requestsOn(m moment, at state.Spot) []recording.Request {
	all := slices.DeleteFunc(slices.Clone(m.Requests), func(r recording.Request) bool { return r.Object != at.Object })
	ofPart := slices.DeleteFunc(slices.Clone(all), func(r recording.Request) bool {
		return (r.Subresource == "status") != at.Path.Within(status)
	})
	if len(ofPart) == 0 {
		return all
	}
	return ofPart
}

func hasChanged(request recording.Request, at state.Path) bool {
	isWhole := at == "" || at == state.UID
	return (isWhole && request.Verb == "delete") || slices.ContainsFunc(request.Changed, func(p state.Path) bool {
		return p.Within(at) && (!isWhole || p == state.UID)
	})
}

// culprits are the requests that have changed a spot, each call once. Failing those, it is the last that might have.
func culprits(m moment, at state.Spot) []recording.Request {
	all := requestsOn(m, at)
	var found []recording.Request
	for _, request := range all {
		isSameCall := func(r recording.Request) bool {
			return r.Verb == request.Verb && slices.Equal(r.Stack, request.Stack)
		}
		if hasChanged(request, at.Path) && !slices.ContainsFunc(found, isSameCall) {
			found = append(found, request)
		}
	}
	if len(found) == 0 && len(all) > 0 {
		return all[len(all)-1:]
	}
	return found[:min(len(found), 4)]
}

// lastRefusal finds a request for a sample that the server has refused, and that has not succeeded since.
func lastRefusal(requests []recording.Request, sample recording.Subject) (recording.Request, bool) {
	for i, request := range slices.Backward(requests) {
		isRoutine := request.Code == http.StatusNotFound || (request.Code == http.StatusConflict && !request.IsApply)
		succeeds := func(later recording.Request) bool {
			return later.Object == request.Object && later.Subresource == request.Subresource &&
				later.IsHandOver == request.IsHandOver && later.Code < http.StatusMultipleChoices
		}
		isRefused := request.Code >= http.StatusBadRequest && !isRoutine
		if request.Sample == sample && isRefused && !slices.ContainsFunc(requests[i:], succeeds) {
			return request, true
		}
	}
	return recording.Request{}, false
}

func (j *Judgement) explainRefusal(request recording.Request) explanation {
	why := explanation{requests: []recording.Request{request}}
	lacking := permissionOf(request)
	switch {
	case request.Forbidden && strings.Contains(request.Message, "RBAC permissions"):
		why.cause = "the manager grants a role more than it may do itself"
		why.fix = "give the manager's own role what the server's answer lists, and run make manifests"
	case request.Forbidden:
		why.cause = fmt.Sprintf("the manager's role lacks %s on %s", lacking.Verb, lacking.Resource)
		if request.IsApply {
			why.cause += "; an apply needs patch, and create for a new object"
		}
		why.fix = "add " + report.Markers([]report.Permission{lacking})[0] + " and run make manifests"
	case request.IsApply && request.Code == http.StatusConflict && strings.Contains(request.Message, "Apply failed"):
		why.cause = "the apply is not forced, and another manager has changed a field that it sets"
		why.fix = "pass client.ForceOwnership"
	default:
		why.cause = "the server refuses a request, which may keep the reconcile from its others"
		why.fix = "mend what the server's answer names"
	}
	return why
}

func (j *Judgement) explainError(now moment, sample recording.Subject) explanation {
	if request, isRefused := lastRefusal(now.Requests, sample); isRefused {
		return j.explainRefusal(request)
	}
	return explanation{fix: "mend it; if the sample needs other objects or CRDs, name them in " + config.File}
}

func explainWait() explanation {
	return explanation{
		cause: "it may wait for Pods or for another service, and there are none",
		fix:   "return RequeueAfter instead; or, if the wait ends, raise rehearse.patience in " + config.File,
	}
}

// sentAny reports whether the build that runs in a step has ever written for a sample.
func sentAny(m moment, sample recording.Subject) bool {
	return slices.ContainsFunc(m.run.Steps, func(step *recording.Step) bool {
		return step.Cast == m.Cast && slices.ContainsFunc(step.Requests, func(r recording.Request) bool {
			return r.Sample == sample
		})
	})
}

// handOverOf finds the request by which the build that runs has taken over the fields of an object.
func handOverOf(m moment, id state.ID) (recording.Request, bool) {
	for _, step := range slices.Backward(m.run.Steps[:slices.Index(m.run.Steps, m.Step)+1]) {
		for _, request := range step.Requests {
			if step.Cast == m.Cast && request.Object == id && request.IsHandOver && request.HasEffect {
				return request, true
			}
		}
	}
	return recording.Request{}, false
}

func isApply(request recording.Request) bool { return request.IsApply }

// shareOwner reports whether two calls apply under one name.
func shareOwner(requests []recording.Request) bool {
	applies := slices.DeleteFunc(slices.Clone(requests), func(r recording.Request) bool { return !r.IsApply })
	return len(applies) > 1 && applies[0].Manager == applies[1].Manager
}

func twoApplies(requests []recording.Request) explanation {
	return explanation{
		cause:    "two applies have one field manager and different fields, so each removes what the other sets",
		fix:      "send all fields in one apply, or give each apply a client.FieldOwner of its own",
		requests: requests,
	}
}

func (j *Judgement) explainDifference(now moment, sample recording.Subject, d difference) explanation {
	requests := culprits(now, d.Spot)
	why := explanation{fix: makeItSame, requests: requests}
	applies := slices.ContainsFunc(requestsOn(now, d.Spot), isApply)
	isWritten := len(requests) > 0 && hasChanged(requests[0], d.Path)
	object := now.After[d.Object]
	refusal, isRefused := lastRefusal(now.Requests, sample)
	handOver, isHandedOver := handOverOf(now, d.Object)
	holders := slices.DeleteFunc(object.Holders(d.Path), func(h state.Holder) bool { return h.Applies })
	switch {
	case now.run.Refused[sample] != "":
		why.cause = "the server refuses the sample: " + j.shown.message(now.run.Refused[sample], 300)
		why.fix = "let the new CRD and webhooks take what the old ones did"
	case shareOwner(requests):
		return twoApplies(requests)
	case isRefused && !isWritten:
		return j.explainRefusal(refusal)
	case !sentAny(now, sample):
		why.cause = "the build has sent no request for this sample"
	case d.how == adds && applies && d.Path != "" && len(holders) > 0:
		name := j.shown.message(holders[0].Manager, longestManager)
		why.cause = fmt.Sprintf("the field manager %q still holds it, so no apply can remove it", name)
		why.fix = fmt.Sprintf("hand the fields of %q over to the applier; "+
			"if there is a hand-over, see that it names %[1]q and covers this field", name)
	case d.how == renews && applies && d.Path != state.UID:
		why.cause = "the apply sends a new value, where the old build set one only when it made the object"
		why.fix = "keep Create for what is made once, or read the stored value and apply that"
	case isWritten && requests[0].IsApply && isHandedOver && !object.Has(d.Path):
		why.cause = "the hand-over has given it to the applier, whose apply leaves it out"
		why.fix = "set it in the apply, or leave it out of the hand-over"
		why.requests = append([]recording.Request{handOver}, requests...)
	case d.how == lacks && applies && object != nil:
		why.cause = "the apply leaves it out"
		why.fix = "set it in the apply"
	case len(requests) == 0:
		why.cause = "the build has sent no request for the object"
	case isWritten:
		why.cause = "the build writes it so"
	default:
		why.cause = "the build's requests leave it as it is"
	}
	return why
}

func explainLoop(now moment, at state.Spot) explanation {
	requests := culprits(now, at)
	switch {
	case shareOwner(requests):
		return twoApplies(requests)
	case timePattern.MatchString(now.After[at.Object].Leaf(at.Path)):
		return explanation{
			cause:    "each reconcile writes the time of day",
			fix:      "keep the stored time unless what it dates has changed, as meta.SetStatusCondition does",
			requests: requests,
		}
	}
	return explanation{
		cause:    "each reconcile writes another value, or undoes another's",
		fix:      "write the same for the same input; mind random values, and lists that are made from maps",
		requests: requests,
	}
}

func (j *Judgement) explainDrift(now moment, trial recording.Trial) explanation {
	if refusal, isRefused := lastRefusal(now.Requests, trial.Sample); isRefused {
		return j.explainRefusal(refusal)
	}
	if trial.Grade == recording.Partly {
		return explanation{
			cause:    "no watch leads from the child to the sample",
			fix:      "set the owner reference, and have the controller watch the Kind with Owns",
			requests: culprits(now, trial.Spot),
		}
	}
	why := explanation{cause: "the build's requests leave it as it is", requests: culprits(now, trial.Spot)}
	if len(why.requests) == 0 {
		why.cause = "the build sends no request for the object"
	}
	why.fix = "write it in every reconcile, or accept that others may change it"
	return why
}

func (j *Judgement) explainLoss(now moment, trial recording.Trial) explanation {
	why := explanation{requests: culprits(now, trial.Spot)}
	handOver, isHandedOver := handOverOf(now, trial.Object)
	applies := slices.ContainsFunc(why.requests, isApply)
	switch {
	case trial.Grade == recording.Partly:
		why.cause = "an apply sends back what it has read from the server"
		why.fix = "build the apply from nothing, with the operator's own fields alone"
	case applies && isHandedOver && trial.IsOfNamesake:
		why.cause = fmt.Sprintf("the hand-over takes all that was written as %q, "+
			"which is also the name of other operators, and the apply then removes it",
			j.shown.message(trial.Detail, longestManager))
		why.fix = "hand over only the fields that this operator writes"
		why.requests = append([]recording.Request{handOver}, why.requests...)
	case applies:
		why.cause = "the apply replaces the whole list, which is atomic, or a hand-over has taken the field"
		why.fix = "give the list +listType=map and +listMapKey, and hand over only what this operator writes"
	default:
		why.cause = "the write replaces the whole list or map"
		why.fix = "change only the operator's own entries, or apply them"
	}
	return why
}

func explainReturn(now moment, at state.Spot) explanation {
	return explanation{
		cause: "the reconcile goes on during a deletion, and its write makes what is missing",
		fix: "stop when the owner is gone or has a deletionTimestamp; " +
			"in an apply to the owner itself, send its metadata.uid",
		requests: culprits(now, at),
	}
}

// describe says what a request has done to a spot.
func (j *Judgement) describe(request recording.Request, at state.Spot) report.Request {
	shown := report.Request{Verb: request.Verb, Code: request.Code, Stack: request.Stack}
	shown.Manager = j.shown.message(request.Manager, longestManager)
	shown.Object = strings.TrimSuffix(j.shown.id(request.Object).String()+"/"+request.Subresource, "/")
	switch {
	case request.IsApply:
		shown.Verb = "apply"
	case request.IsHandOver:
		shown.Verb = "hand-over"
	}
	switch {
	case request.Code >= http.StatusBadRequest:
		shown.Result = j.shown.message(request.Message, 300)
	case request.Code == http.StatusCreated:
		shown.Result = "made it"
	case request.Verb == "delete":
		shown.Result = "deleted it"
	case hasChanged(request, at.Path):
		shown.Result = "changed the field"
	case !request.HasEffect:
		shown.Result = "changed nothing"
	case len(request.Changed) == 0:
		shown.Result = "changed who holds the fields"
	default:
		shown.Result = "changed other fields"
	}
	return shown
}
