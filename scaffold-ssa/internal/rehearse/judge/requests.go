package judge

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file finds the requests that may explain a finding.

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

// HasWrittenFor reports whether the build that runs in this step writes for a sample at any time in the run.
func (s Step) HasWrittenFor(sample run.Subject) bool {
	return slices.ContainsFunc(s.Run.Steps, func(step *run.Step) bool {
		return step.Builds == s.Builds && Step{Step: step}.countRequests(sample) > 0
	})
}

func (s Step) countRequests(sample run.Subject) int {
	return report.CountIf(s.Requests, func(r run.Request) bool { return r.Sample == sample })
}

// HandOver finds the request by which the running build has taken over the fields of an object.
func (s Step) HandOver(id run.ID) (run.Request, bool) {
	for _, step := range slices.Backward(s.Run.Steps[:s.Number+1]) {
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

// Request says what a request has done to a location.
func (r *Redactor) Request(request run.Request, at run.Location) report.Request {
	shown := report.Request{Verb: request.Verb, Code: request.Code, Stack: request.Stack}
	shown.Manager = r.FieldManager(request.Manager)
	shown.Object = strings.TrimSuffix(r.ID(request.Object).String()+"/"+request.Subresource, "/")
	switch {
	case request.IsApply:
		shown.Verb = "apply"
	case request.IsHandOver:
		shown.Verb = "hand-over"
	}
	switch {
	case request.Code >= http.StatusBadRequest:
		shown.Result = r.Message(request.Message, 300)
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
