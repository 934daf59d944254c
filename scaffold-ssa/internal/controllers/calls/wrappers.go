package calls

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
)

// This file records the calls of library functions that write on behalf of their caller.

// helperWrite records a call of a method of the helpers' Owner.
func (m *model) helperWrite(c *flow.Call, r Request, isStatus bool) {
	ofOwner := func(field string) flow.Value { return flow.Ref(c.AtPath(c.Receiver.Cells, field)...) }
	r.Manager = stringValueOf(c.ScalarAt(c.Receiver.Cells, "Name"))
	r.OldNames = c.Derive(ofOwner("OldNames")).Strings
	r.Paths = c.Derive(ofOwner("Paths")).Strings
	if isStatus || (r.Verb == HandOver && slices.ContainsFunc(r.Paths, isInStatus)) {
		r.Subresource = Status
	}
	if c.Callee.Name() == "CreateOrApply" {
		m.createOrUpdate(c, r)
		return
	}
	m.record(c.Event, r, c.Args[2], nil)
}

func isInStatus(path string) bool { return path == Status || strings.HasPrefix(path, Status+".") }

// createOrUpdate models CreateOrUpdate, CreateOrPatch and CreateOrApply: a read, the mutate function, and a write.
func (m *model) createOrUpdate(c *flow.Call, r Request) {
	object, mutate := c.Args[2], c.Args[3].Value
	r.Mutation = &Mutation{
		IsKnown:      mutate.IsFunction(),
		WasFetched:   m.filledBy(c.Event, object.Cells) != nil,
		WasOpaque:    len(c.Scalar(object.Cells).Sources) > 0,
		ResultIsUsed: usesFirstResult(c.Instruction),
	}
	for _, cell := range object.Cells {
		kind := m.kindsOf(c.Event, cell)[0]
		// If one of the project's own Kinds was read under this name before, this is the user's object and not a child,
		// even if it is in another variable now.
		name := stringValueOf(c.ScalarAt([]*flow.Cell{cell}, "metadata", "name")).Fingerprint
		if earlier := m.lastRead(c.Event, kind); earlier != nil && kind.IsOwn && earlier.name == name && name != "" {
			r.Mutation.WasFetched = true
		}
		m.fetch(c.Event, cell, kind)
	}
	r.Mutation.ErrorSites = c.Run(mutate).ErrorSites
	for _, added := range m.record(c.Next(), r, object, nil) {
		edits := added.Edits()
		isOutside := func(f Field) bool { return !f.Within(Status) }
		if c.Callee.Name() == "CreateOrPatch" && len(edits) > 0 && !slices.ContainsFunc(edits, isOutside) {
			added.Subresource = Status
		}
	}
}

// usesFirstResult reports whether a call's first result is used for more than logging. A result that is only converted
// to an interface counts as logged.
func usesFirstResult(instruction ssa.Instruction) bool {
	call, ok := instruction.(*ssa.Call)
	if !ok {
		return false
	}
	for _, use := range *call.Referrers() {
		first, isExtract := use.(*ssa.Extract)
		if !isExtract || (first.Index == 0 && slices.ContainsFunc(*first.Referrers(), isMoreThanLogging)) {
			return true
		}
	}
	return false
}

func isMoreThanLogging(use ssa.Instruction) bool {
	_, isBoxed := use.(*ssa.MakeInterface)
	return !isBoxed
}

// libraryWrite records a call that [model.isLibraryWrite] has accepted. A patch helper also writes the status.
func (m *model) libraryWrite(c *flow.Call, r Request) {
	r.Verb = UnknownVerb
	if c.Callee.Name() == "Patch" && c.Receiver.Type != nil {
		r.Verb = PatchHelper
	}
	var object flow.Argument
	for _, arg := range c.Args {
		if isKindType(arg.Type) || isObjectInterface(arg.Type) {
			object = arg
		}
	}
	m.record(c.Event, r, object, nil)
	if r.Verb == PatchHelper {
		r.Subresource = Status
		m.record(c.Event, r, object, nil)
	}
}

func isUpgrade(callee types.Object) bool {
	return is(callee, upgradePackage, "UpgradeManagedFieldsPatch", "UpgradeManagedFields")
}

// upgrade records a call of csaupgrade among the inventory's Upgrades.
func (m *model) upgrade(c *flow.Call, r Request) {
	r.Verb = HandOver
	r.OldNames = c.Derive(c.Args[1].Value).Strings
	for _, item := range c.Items(c.Args[1].Cells) {
		r.OldNames = append(r.OldNames, item.Step.Name)
	}
	if slices.Contains(c.Derive(c.Args[len(c.Args)-1].Value).Strings, Status) {
		r.Subresource = Status
	}
	listed := len(m.all.Requests)
	m.all.Upgrades = append(m.all.Upgrades, m.record(c.Event, r, c.Args[0], nil)...)
	m.all.Requests = m.all.Requests[:listed]
}
