package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
)

// This file serves the rules about controller code.

// applies lists the requests that are one.
func (p *pass) applies() []*calls.Request {
	isOther := func(r *calls.Request) bool { return r.Verb != calls.Apply }
	return slices.DeleteFunc(slices.Clone(p.calls.Requests), isOther)
}

// applied leaves out the fields that the server does not take from a request: the status, or all else.
func applied(r *calls.Request) []calls.Field {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f calls.Field) bool {
		return f.Within(calls.Status) != (r.Subresource == calls.Status)
	})
}

// makesChild reports whether a request gives its object an owner, as one does that makes it.
func makesChild(r *calls.Request) bool {
	isOwner := func(f calls.Field) bool { return f.Within("metadata.ownerReferences") }
	return r.Subresource == "" && (!r.IsFetched || r.Mutation != nil) && slices.ContainsFunc(r.Fields, isOwner)
}

// takesEdits reports whether a request is ApplyStatus or CreateOrApply. Those are
// made for an object that was read: they keep what it has, and claim nothing that others hold.
func takesEdits(r *calls.Request) bool {
	return r.Client == calls.Helpers && r.Verb == calls.Apply && (r.Subresource == calls.Status || r.Mutation != nil)
}
