package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
)

// This file has what the rules about controller code share.

// applies lists the requests that are applies.
func (p *pass) applies() []*calls.Request {
	isOther := func(r *calls.Request) bool { return r.Verb != calls.Apply }
	return slices.DeleteFunc(slices.Clone(p.calls.Requests), isOther)
}

// appliedFields lists the fields that the server takes from a request: the status from a write to that subresource, and
// everything else from any other.
func appliedFields(r *calls.Request) []calls.Field {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f calls.Field) bool {
		return f.Within(calls.Status) != (r.Subresource == calls.Status)
	})
}

// makesChild reports whether a request may create a child, which shows in its setting an owner reference.
func makesChild(r *calls.Request) bool {
	isOwner := func(f calls.Field) bool { return f.Within("metadata.ownerReferences") }
	return r.Subresource == "" && (!r.IsFetched || r.Mutation != nil) && slices.ContainsFunc(r.Fields, isOwner)
}

// takesFetchedObject reports whether a request is the helpers' ApplyStatus or CreateOrApply. Both are designed for an
// object that was read: they keep its fields, and claim none that other managers own.
func takesFetchedObject(r *calls.Request) bool {
	return r.Client == calls.Helpers && r.Verb == calls.Apply && (r.Subresource == calls.Status || r.Mutation != nil)
}
