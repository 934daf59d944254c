// Package calls finds the calls with which a project's code writes to a cluster: which Kinds reach each call, which
// fields it sets, and where their values come from. It only states facts, and must not know what follows from them:
// packages writes and lint judge them.
//
// # Method
//
// Package flow interprets the project's code, and this package is its [flow.Model] of the Kubernetes libraries. It has
// a stub for each library function that matters. A Get fills its object with a Server input, SetLabels stores to
// metadata.labels, and time.Now returns a Clock input. The stub of a write reads the object's cells as they are at that
// call, and records a [Request]:
//
//	cm := &corev1.ConfigMap{}
//	c.Get(ctx, key, cm)       // the Read
//	cm.Data["url"] = url      // a Field with the path data.url, which is an edit since it follows the Read
//	c.Update(ctx, cm)         // a Request: Update of a ConfigMap, IsFetched, with that Read as its Lookup
//
// A call in a wrapper gives one Request for each caller and object. To teach the package another library function, add
// a case to one of the stubs that model.Call lists.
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

// Inventory is everything that was found in a project.
type Inventory struct {
	Requests []*Request
	// Upgrades are the calls of client-go's csaupgrade. They only build a patch, so they are not among the Requests.
	Upgrades []*Request
	// ApplyPatches are the uses of the deprecated client.Apply patch.
	ApplyPatches   []report.Position
	ClientManagers []ClientManager
	CacheSelectors []CacheSelector
	// Truncated names the functions that were called too often to follow every call.
	Truncated []string
	// OverBudget says where the analysis ran out of budget, or is empty. If it is set, any field may be missing.
	OverBudget string
	// Failure says why a program could not be analysed at all, or is empty.
	Failure string
}

type Verb string

const (
	Create         Verb = "create"
	Update         Verb = "update"
	Patch          Verb = "patch"
	CreateOrUpdate Verb = "create or update"
	Apply          Verb = "apply"
	Delete         Verb = "delete"
	DryRun         Verb = "dry run"
	// HandOver moves fields to another field manager, with the helpers' HandOver or with csaupgrade.
	HandOver Verb = "hand-over"
	// PatchHelper is the Patch method of a library's helper, which sends all changes since the helper was made.
	PatchHelper Verb = "patch helper"
	// UnknownVerb is a write whose details are hidden: in a library, in a raw REST request, or behind a method value.
	UnknownVerb Verb = "unknown"
)

// Client is the library that a call uses.
type Client int

const (
	ControllerRuntime Client = iota
	Clientset
	Helpers
)

// Status is the name of the status subresource, and of the field.
const Status = "status"

// Site is a call in the source.
type Site struct {
	report.Position
	// Call is the callee as written, such as r.Status().Update. In is the name of the enclosing function.
	Call, In string
	// pos tells two calls on one line apart.
	pos token.Pos
}

// Request is one way in which a site writes: with one call stack, and one object.
type Request struct {
	Site
	Verb        Verb
	Client      Client
	Kind        Kind
	Subresource string
	// At is the call's event. It is nil for a site that no entry point reaches.
	At *flow.Event
	// Callers are the calls that lead to the site, the nearest first.
	Callers []report.Position

	// Name and Namespace are the object's, and Manager is the field manager that the call names.
	Name, Namespace, Manager StringValue
	// LacksManager is true if the call's options are known to name no field manager.
	LacksManager bool
	// OldNames are the managers that a hand-over takes fields from. Paths are the fields, if the helpers are used.
	OldNames, Paths []string

	// Lookup is the read that filled the object, or else the last read of its Kind before the request, or nil.
	Lookup *Read
	// IsFetched is true if the object that is sent was read from the server.
	IsFetched bool
	// IsStored is true if a fetched object goes back under its own name, and is not the template for another.
	IsStored bool
	// IsTyped is true if what is sent has a Kind's Go type, or was encoded from one.
	IsTyped bool
	// IsOpaque is true if what is sent has content that the source does not show, as a parameter or a fetched object
	// has.
	IsOpaque bool
	// IsRaw marks a patch whose bytes the code has made itself, so that Fields does not show what it changes.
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
	// name is the fingerprint of the object name that was asked for.
	name string
}

// Mutation describes the mutate function of a CreateOrUpdate, and the code around the call.
type Mutation struct {
	// IsKnown is false if the source does not show which function is passed.
	IsKnown bool
	// WasFetched and WasOpaque are the IsFetched and IsOpaque of the object before the call.
	WasFetched, WasOpaque bool
	// ResultIsUsed is true if the code does more with the OperationResult than log it.
	ResultIsUsed bool
	// ErrorSites are the places where the errors that the function may return are made.
	ErrorSites []*flow.Event
}

// StringValue is what is known of a string.
type StringValue struct {
	// Constants lists its values, if it can only be a constant.
	Constants []string
	// Fingerprint is equal for two strings that are built from the same constants and inputs, such as two copies of
	// widget.Name + "-config". It is empty if nothing is known.
	Fingerprint string
}

func stringValueOf(v flow.Value) StringValue {
	parts := slices.Clone(v.Strings)
	for _, s := range v.Sources {
		parts = append(parts, "\x00"+s.Name+s.Path)
	}
	slices.Sort(parts)
	return StringValue{Constants: v.Constants(), Fingerprint: strings.Join(slices.Compact(parts), "\x00")}
}

// Locator maps a position in a package to a line of the user's files. It returns false for any other file.
type Locator func(*typecheck.Package, token.Pos) (report.Position, bool)

// Of finds the calls in the controllers of a snapshot.
func Of(ctx context.Context, s *snapshot.Snapshot) *Inventory {
	return Find(ctx, &s.Project.Tree, s.Code.Programs, s.Position)
}

// Find finds the calls in some programs. A program is the packages of one load that compile. If ctx ends, Find stops
// and sets the inventory's Failure.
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
