package writes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file judges one request by itself. The verdict is "convert" only if the source shows that the change is
// mechanical.

func convert(reason string) Decision { return Decision{report.Convert, reason} }

func rehearse(format string, args ...any) Decision {
	return Decision{report.ConvertAndRehearse, fmt.Sprintf(format, args...)}
}

func leave(format string, args ...any) Decision {
	return Decision{report.LeaveAlone, fmt.Sprintf(format, args...)}
}

const (
	withClientset = " with a clientset, and the helpers need controller-runtime's client"
	keepFunction  = "; keep its function, with CreateOrApply"
)

// judge decides on a request. p is the pair that the request belongs to, or nil.
func judge(r *calls.Request, p *pair) Decision {
	switch {
	case r.Verb == calls.Delete:
		return leave("a delete sets no field")
	case r.Verb == calls.DryRun:
		return leave("a dry run stores nothing")
	case r.Verb == calls.HandOver:
		return leave("it is a hand-over")
	case r.Verb == calls.Apply:
		return leave("it is an apply already")
	case r.Verb == calls.PatchHelper:
		return leave("a patch helper sends metadata, spec and status at once, from edits that are made anywhere")
	case r.Verb == calls.UnknownVerb:
		return leave("the source does not show what it sends")
	case r.Kind.Name == "":
		return leave("the source does not show which Kinds reach it")
	case r.Subresource == calls.Status:
		return judgeStatus(r)
	case r.Subresource != "":
		return leave("a write to %s is a command, not desired state", r.Subresource)
	case r.Verb == calls.CreateOrUpdate:
		return judgeMutation(r)
	case p != nil:
		return p.decision
	case r.Verb == calls.Create:
		return leave("it only creates; an apply would overwrite what is there, and bring back what was deleted")
	case r.Verb == calls.Update && !r.IsFetched && !r.IsOpaque && len(r.Fields) > 0:
		return judgeDesired(r, r.Fields).orStricter(
			rehearse("it replaces the object with one that it has built, and an apply would also create that"))
	}
	return judgeEdit(r)
}

func judgeStatus(r *calls.Request) Decision {
	switch {
	case !r.Kind.IsOwn:
		return leave("it changes a part of a status that another controller keeps")
	case r.Verb != calls.Update:
		return rehearse("it sends a difference without a lock; an apply sends the whole status, and can conflict")
	case r.Client == calls.Clientset:
		return rehearse("it sends the whole status" + withClientset)
	}
	return convert("it sends the whole status with its resourceVersion, as ApplyStatus does")
}

// judgeEdit explains why a change to an object that was read must stay as it is.
func judgeEdit(r *calls.Request) Decision {
	edits := r.Edits()
	switch {
	case len(within(edits, "metadata.finalizers")) > 0:
		return leave("it changes a finalizer; an apply could bring a deleted object back, and would gain nothing")
	case r.Kind.IsOwn && len(within(edits, "spec")) > 0:
		return leave("it writes into the user's spec, where an apply would fight the user's own")
	case len(edits) > 0:
		return leave("it changes %s of what is there, which is a command and not desired state", topsOf(edits))
	}
	return leave("it changes a part of what is there, which is a command and not desired state")
}

// judgeDesired looks for a field that would be wrong to apply in every reconcile. If there is none, the decision is
// empty.
func judgeDesired(r *calls.Request, fields []calls.Field) Decision {
	comesFrom := func(origin flow.Origin) func(calls.Field) bool {
		return func(f calls.Field) bool {
			_, found := f.From(origin)
			return found
		}
	}
	for _, obstacle := range []struct {
		reason string
		holds  func(calls.Field) bool
	}{
		{"is random, so an apply would replace it in each reconcile", comesFrom(flow.Random)},
		{"is read from a file, as generated credentials are, so an apply could replace it", func(f calls.Field) bool {
			return r.Kind.Name == "Secret" && comesFrom(flow.File)(f)
		}},
		{"is taken from the live object, so it is not desired state", func(f calls.Field) bool {
			return isFromLive(r, f)
		}},
		{"has the time, so an apply would change it in each reconcile", comesFrom(flow.Clock)},
		{"keeps what was last applied, and the code merges by that", func(f calls.Field) bool {
			return f.Within("metadata.annotations") && strings.Contains(f.String(), "last-applied")
		}},
	} {
		if i := slices.IndexFunc(fields, obstacle.holds); i >= 0 {
			return leave("%s %s", topsOf(fields[i:i+1]), obstacle.reason)
		}
	}
	return Decision{}
}

// isFromLive reports whether a field's value derives from the stored object.
func isFromLive(r *calls.Request, f calls.Field) bool {
	// Metadata does not count: code copies it to keep others' labels and annotations, which an apply does anyway.
	return r.Lookup != nil && !f.Within("metadata") && slices.ContainsFunc(f.Sources, func(s flow.Source) bool {
		return s.At == r.Lookup.At && s.Origin == flow.Server && !s.Within("metadata")
	})
}

// judgeMutation decides on a CreateOrUpdate or CreateOrPatch.
func judgeMutation(r *calls.Request) Decision {
	edits := r.Edits()
	createOnly := slices.DeleteFunc(slices.Clone(r.Fields), func(f calls.Field) bool {
		return f.IsEdit || slices.ContainsFunc(edits, func(edit calls.Field) bool { return edit.Top() == f.Top() })
	})
	switch {
	case !r.Mutation.IsKnown:
		return leave("the source does not show which function changes the object")
	case r.Mutation.WasFetched || len(within(edits, "metadata.finalizers")) > 0:
		return judgeEdit(r)
	}
	if decision := judgeDesired(r, r.Fields); decision.Verdict != "" {
		return decision
	}
	if content := without(createOnly, "metadata"); len(content) > 0 || r.Mutation.WasOpaque {
		return leave("%s is set before the call, so only when the object is created; "+
			"an apply would enforce it, or delete it", topsOf(content))
	}
	if isTooLittleToCreate(r, edits) {
		return judgeEdit(r)
	}
	if i := slices.IndexFunc(edits, func(f calls.Field) bool { return isConditional(r, f) }); i >= 0 {
		return rehearse("%s is set only sometimes; where it now stays as it is, an apply would remove it"+
			keepFunction, edits[i])
	}
	if i := slices.IndexFunc(edits, leavesRest); i >= 0 {
		return rehearse("it changes a part of %s and leaves the rest, where an apply states all"+
			keepFunction, topsOf(edits[i:i+1]))
	}
	switch {
	case len(createOnly) > 0:
		return rehearse("%s is set only when the object is created, and an apply would enforce it"+
			keepFunction, topsOf(createOnly))
	case len(within(edits, "stringData")) > 0:
		return rehearse("a key that is dropped from stringData stays today, where an apply removes it" + keepFunction)
	case slices.ContainsFunc(edits, isUnseen):
		return rehearse("the source does not show all that its function changes" + keepFunction)
	case hasSeveralFunctions(r, edits):
		return rehearse("the source does not show which of several functions changes the object" + keepFunction)
	case slices.ContainsFunc(r.Mutation.ErrorSites, func(e *flow.Event) bool { return dependsOnLive(r, e) }):
		return rehearse("its function refuses some stored objects, which an apply would take" + keepFunction)
	case len(within(edits, calls.Status)) > 0:
		return rehearse("it also sets the status, which takes an apply of its own")
	case r.Mutation.ResultIsUsed:
		return rehearse("the code acts on the OperationResult, which an apply does not give" + keepFunction)
	}
	return convert("its function only sets fields, and always the same ones")
}

// isTooLittleToCreate reports whether the edits could not make a new object, so that the code expects it to exist.
func isTooLittleToCreate(r *calls.Request, edits []calls.Field) bool {
	switch {
	case len(within(edits, "metadata.ownerReferences")) > 0:
		return false
	case r.Kind.Group == "apps":
		return len(within(edits, "spec.template")) == 0
	}
	return len(without(edits, "metadata")) == 0 || r.Kind.Name == "Node" || r.Kind.Name == "Pod"
}

// leavesRest reports whether an edit changes only some entries of a map or list. Adding to metadata does not count,
// since an apply also keeps the other labels and annotations.
func leavesRest(f calls.Field) bool {
	owned, _ := f.AssignedPath()
	return f.Made.IsDelete() || ((f.IsPartial || owned.IsOpen) && !f.Within("metadata"))
}

// hasSeveralFunctions reports whether the edits come from different callees of a dynamic call.
func hasSeveralFunctions(r *calls.Request, edits []calls.Field) bool {
	var first *ssa.Function
	return slices.ContainsFunc(edits, func(f calls.Field) bool {
		function := f.Placed.DynamicCallee(r.At)
		first = cmp.Or(first, function)
		return function != nil && function != first
	})
}

// dependsOnLive reports whether the object that CreateOrUpdate has read decides whether an event happens.
func dependsOnLive(r *calls.Request, e *flow.Event) bool {
	return slices.ContainsFunc(e.Guards(r.Lookup.At), r.Lookup.IsReadBy)
}

func isUnseen(f calls.Field) bool { return slices.Contains(f.Path, calls.UnknownField) }

// isConditional reports whether the mutate function sets a field only sometimes. For labels and annotations, neither a
// loop nor initialising a nil map counts.
func isConditional(r *calls.Request, f calls.Field) bool {
	isEntry := f.Within("metadata.labels", "metadata.annotations")
	return slices.ContainsFunc(f.Placed.Guards(r.Lookup.At), func(g flow.Guard) bool {
		return !isEntry || (!g.IsLoop && len(f.Path) > 2)
	})
}

func within(fields []calls.Field, path string) []calls.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f calls.Field) bool { return !f.Within(path) })
}

func without(fields []calls.Field, path string) []calls.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f calls.Field) bool { return f.Within(path) })
}

// topsOf names, for a message, the parts of an object that some fields are in.
func topsOf(fields []calls.Field) string {
	var tops []string
	for _, f := range fields {
		if top := f.Top(); !slices.Contains(tops, top) && !isUnseen(f) {
			tops = append(tops, top)
		}
	}
	if len(tops) == 0 {
		return "a part"
	}
	return report.ListFirst(tops, 3)
}
