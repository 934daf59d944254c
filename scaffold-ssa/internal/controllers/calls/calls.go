// Package calls owns what a project's code asks of a cluster: each call that writes, with the Kinds
// that reach it and where their content is from. It is the model of the Kubernetes libraries that
// package flow runs with. It states facts, and must not know what follows from them.
package calls

import (
	"cmp"
	"context"
	"go/token"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Inventory is all that was found.
type Inventory struct {
	Requests []*Request
	// Upgrades are the calls of client-go's csaupgrade, which only makes a patch.
	Upgrades []*Request
	// ApplyPatches are the mentions of the client.Apply patch.
	ApplyPatches []report.Position
	// Renames are the places that give a whole client a field manager.
	Renames []Rename
	// Filters are the places that keep objects out of the manager's cache.
	Filters []Filter
	// Cut names the functions of which not every call was followed.
	Cut []string
	// Overrun says where the budget for following values has run out, if it has. Any field may then be missing.
	Overrun string
	// Failure says why the values of a program could not be followed, if that was so.
	Failure string
}

// Verb is what a call does.
type Verb string

// The verbs.
const (
	Create         Verb = "create"
	Update         Verb = "update"
	Patch          Verb = "patch"
	CreateOrUpdate Verb = "create or update"
	Apply          Verb = "apply"
	Delete         Verb = "delete"
	DryRun         Verb = "dry run"
	// HandOver is that of the package of --helpers, or of csaupgrade.
	HandOver Verb = "hand-over"
	// PatchHelper is a library's, which sends all that has changed since it was made.
	PatchHelper Verb = "patch helper"
	// Hidden is a write of which no more is known: in a library, a raw request, or a method that is passed around.
	Hidden Verb = "unknown"
)

// Client is what a call goes through.
type Client int

// The clients.
const (
	ControllerRuntime Client = iota
	Clientset
	Helpers
)

// Status is the name of that subresource.
const Status = "status"

// Site is a call in the source.
type Site struct {
	report.Position
	// Call is as in r.Status().Update, and In names the function that has it.
	Call, In string
	// pos tells two on one line apart.
	pos token.Pos
}

// Request is a site, as one chain of calls reaches it with one object.
type Request struct {
	Site
	Verb        Verb
	Client      Client
	Kind        Kind
	Subresource string
	// At is nil for a site that no entry point leads to.
	At *flow.Event
	// Callers are the calls that lead to the site, the nearest first.
	Callers []report.Position

	// Name and Namespace are the object's, and Manager is the field manager that the call names.
	Name, Namespace, Manager Text
	// LacksManager is true if its options are known to name none.
	LacksManager bool
	// OldNames are those that a hand-over takes from, and Paths what that of the helpers takes.
	OldNames, Paths []string

	// Lookup is the read that has filled the object, or else the last one of its Kind before the request.
	Lookup *Read
	// IsFetched says that what is sent has come from the server as a whole.
	IsFetched bool
	// IsStored adds that it goes back under its own name, and is no template for another object.
	IsStored bool
	// IsTyped says that what is sent is a Kind's Go type, or was encoded from one.
	IsTyped bool
	// IsOpaque says that it has content that the source does not show.
	IsOpaque bool
	// IsRaw marks a patch whose text the code has made, so that the object does not show what it changes.
	IsRaw  bool
	Fields []Field
	// Mutation is set for CreateOrUpdate, and for CreateOrApply of the helpers.
	Mutation *Mutation
}

// Read is a call that gets or lists objects.
type Read struct {
	*flow.Input
	Position report.Position
	Kind     Kind
	// name is the recipe of the one that was asked for.
	name string
}

// Mutation is what is special about CreateOrUpdate.
type Mutation struct {
	// IsKnown is false if the source does not show which function is given.
	IsKnown bool
	// WasFetched and WasOpaque are those of the object before the call.
	WasFetched, WasOpaque bool
	// ResultIsUsed says that the OperationResult is more than logged.
	ResultIsUsed bool
	// Failures are the places whose errors the function may return.
	Failures []*flow.Event
}

// Text is what is known of a string.
type Text struct {
	// Constants lists what it may be, if it can be nothing else.
	Constants []string
	// Recipe is the same for strings that are made of the same parts, and empty if nothing is known.
	Recipe string
}

func textOf(v flow.Value) Text {
	parts := slices.Clone(v.Texts)
	for _, s := range v.Sources {
		parts = append(parts, "\x00"+s.Name+s.Path)
	}
	slices.Sort(parts)
	return Text{Constants: v.Constants(), Recipe: strings.Join(slices.Compact(parts), "\x00")}
}

// Locator gives the line in the user's files of a position in a package.
type Locator func(*typecheck.Package, token.Pos) (report.Position, bool)

// Of finds the calls in the controllers of a snapshot.
func Of(ctx context.Context, s *snapshot.Snapshot) *Inventory {
	return Find(ctx, &s.Project.Tree, s.Code.Programs, s.Position)
}

// Find goes through programs, each of which is the packages of one load that build.
// If ctx ends meanwhile, so does the search, and the inventory has a Failure.
func Find(ctx context.Context, tree *project.Tree, programs [][]*typecheck.Package, locate Locator) *Inventory {
	all := &Inventory{}
	for _, program := range programs {
		if len(program) > 0 {
			newModel(tree, source{withoutHelperBodies(program), locate}, all).run(ctx)
		}
	}
	completeGroups(all)
	slices.SortStableFunc(all.Requests, func(a, b *Request) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return all
}
