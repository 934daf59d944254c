package calls

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
	k8stypes "k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
)

// write records a call that the model wants.
func (m *model) write(c *flow.Call) (flow.Value, bool) {
	how := shapeOf(c.Callee)
	// The project's own wrapper has the site inside.
	if c.HasSource && !types.IsInterface(c.Receiver.Type) && how.client != Helpers {
		return flow.Value{}, false
	}
	site, isOwn := m.source.siteAt(c.Pos())
	if !isOwn {
		return flow.Value{}, false
	}
	r := Request{Site: site, Verb: how.verb, Client: how.client, Callers: m.source.callersOf(c.Event)}
	switch {
	case isRawRequest(c.Callee):
		if slices.Contains(c.Gather(c.Receiver.Value).Texts, writingRequest) {
			r.Verb = Hidden
			m.record(c.Event, r, flow.Argument{}, nil)
		}
	case isUpgrade(c.Callee):
		m.upgrade(c, r)
		return c.Returning(flow.Text(upgradePatch)), true
	case how.verb == "":
		m.libraryWrite(c, r)
	case how.verb == CreateOrUpdate:
		m.createOrUpdate(c, r)
	case how.client == Helpers:
		m.helperWrite(c, r, how.isSubresource)
	case how.client == Clientset:
		return m.clientsetWrite(c, r), true
	default:
		m.runtimeWrite(c, r, how.isSubresource)
	}
	return flow.Value{}, true
}

func (m *model) helperWrite(c *flow.Call, r Request, isStatus bool) {
	ofOwner := func(field string) flow.Value { return flow.Ref(c.At(c.Receiver.Cells, field)...) }
	r.Manager = textOf(c.Scalar(ofOwner("Name").Cells))
	r.OldNames = c.Gather(ofOwner("OldNames")).Texts
	r.Paths = c.Gather(ofOwner("Paths")).Texts
	if isStatus || (r.Verb == HandOver && slices.ContainsFunc(r.Paths, isInStatus)) {
		r.Subresource = Status
	}
	m.record(c.Event, r, c.Args[2], nil)
}

func isInStatus(path string) bool { return path == Status || strings.HasPrefix(path, Status+".") }

// record adds a request for each object that an argument may be. payload is nil if the object itself is sent.
func (m *model) record(e *flow.Event, r Request, argument flow.Argument, payload *flow.Value) []*Request {
	objects := argument.Cells
	if len(objects) == 0 {
		objects = []*flow.Cell{{Type: argument.Type}}
	}
	var added []*Request
	for _, object := range objects {
		sent := []*flow.Cell{object}
		if payload != nil {
			sent = payload.Cells
		}
		kinds := m.kindsOf(e, object)
		if static := m.kindOfType(argument.Type); static.Name != "" && !static.Is(kinds[0]) {
			kinds = []Kind{static}
		}
		for _, kind := range kinds {
			// A method that stands in for a client's passes on what its callers give it, and those are listed.
			if entry := e.Entry().Object(); kind.Name == "" && entry != nil && IsWrite(entry) {
				continue
			}
			added = append(added, m.describe(e, r, kind, object, sent))
		}
		m.synced[object] = append(m.synced[object], e)
	}
	m.all.Requests = append(m.all.Requests, added...)
	return added
}

func (m *model) describe(e *flow.Event, r Request, kind Kind, object *flow.Cell, sent []*flow.Cell) *Request {
	r.At = e
	r.Kind = kind
	if r.Name.Recipe == "" {
		r.Name = textOf(e.Scalar(e.At([]*flow.Cell{object}, "metadata", "name")))
	}
	r.Namespace = textOf(e.Scalar(e.At([]*flow.Cell{object}, "metadata", "namespace")))
	r.Lookup = m.filledBy(e, sent)
	r.IsFetched = r.Lookup != nil
	isRenamed := r.IsFetched && r.Lookup.name != "" && r.Lookup.name != r.Name.Recipe
	r.IsStored = r.IsFetched && !isRenamed
	r.IsTyped = slices.ContainsFunc(e.Parts(sent), func(part *flow.Cell) bool { return isKindType(part.Type) })
	r.IsOpaque = len(sent) == 0 || len(e.Scalar(sent).Sources) > 0
	if r.Verb != Delete {
		var isWhole bool
		r.Fields, isWhole = fieldsOf(e, sent, m.lastSync(e, object, r.Lookup))
		if !isWhole {
			r.Fields = append(r.Fields, Field{Path: []string{Somewhere}, Made: e, Placed: e, IsEdit: true})
		}
	}
	m.forgetStored(&r)
	if r.Lookup == nil {
		r.Lookup = m.lastRead(e, kind)
	}
	return &r
}

// forgetStored takes a time or a random value for stable once an update has put
// it into an object of another Kind, such as an annotation that children inherit.
func (m *model) forgetStored(r *Request) {
	for i, f := range r.Fields {
		r.Fields[i].Sources = slices.DeleteFunc(slices.Clone(f.Sources), func(s flow.Source) bool {
			kind, isStored := m.stored[s.Input]
			if !isStored && r.IsFetched && (s.Origin == flow.Clock || s.Origin == flow.Chance) {
				m.stored[s.Input] = r.Kind
			}
			return isStored && !kind.Is(r.Kind) && kind.IsOwn
		})
	}
}

func (m *model) runtimeWrite(c *flow.Call, r Request, isSubresource bool) {
	if isSubresource {
		r.Subresource = Status
		if names := c.Scalar(c.At(c.Receiver.Cells, subresourceKey)).Texts; len(names) > 0 {
			r.Subresource = names[0]
		}
	}
	options := c.Args[len(c.Args)-1].Value
	r.Manager = managerIn(c, options.Or(flow.Ref(c.At(c.Receiver.Cells, optionsKey)...)))
	r.LacksManager = r.Manager.Recipe == "" && !mayNameManager(c, options)
	var payload *flow.Value
	if r.Verb == Patch {
		patch := c.Args[2].Value
		patchType := c.Scalar(c.At(patch.Cells, patchTypeKey)).Or(c.Invoke(patch, "Type"))
		isConstant := func(s flow.Source) bool { return s.Name == clientPackage+".Apply" }
		switch {
		case slices.ContainsFunc(c.Scalar(patch.Cells).Sources, isConstant):
			r.Verb = Apply
		case slices.Contains(c.Scalar(c.At(patch.Cells, patchDataKey)).Texts, upgradePatch):
			r.Verb = HandOver
		case isApplyType(patchType):
			r.Verb = Apply
			data := flow.Ref(c.At(patch.Cells, patchDataKey)...).Or(c.Invoke(patch, "Data", c.Args[1].Value))
			payload = &data
		}
	}
	if isDryRun(c, options) {
		r.Verb = DryRun
	}
	m.record(c.Next(), r, c.Args[1], payload)
}

func isApplyType(patchType flow.Value) bool {
	return slices.Contains(patchType.Texts, string(k8stypes.ApplyYAMLPatchType)) ||
		slices.Contains(patchType.Texts, string(k8stypes.ApplyCBORPatchType))
}

// managerIn finds a client.FieldOwner, or the FieldManager of a struct of options.
func managerIn(c *flow.Call, options flow.Value) Text {
	var name flow.Value
	c.Walk(options.Cells, func(a flow.Assignment) {
		if strings.EqualFold(a.Path[len(a.Path)-1].Step.Name, "FieldManager") {
			name = name.Or(c.Content(a))
		}
		for _, option := range a.Cells {
			if option.Type != nil && gotypes.Qualified(option.Type) == clientPackage+".FieldOwner" {
				name = name.Or(c.Scalar([]*flow.Cell{option}))
			}
		}
	})
	return textOf(name)
}

const dryRunOption = clientPackage + ".dryRunAll"

// isDryRun is false if the option is only sometimes there.
func isDryRun(c *flow.Call, options flow.Value) bool {
	isIt := func(part *flow.Cell) bool { return gotypes.Qualified(part.Type) == dryRunOption }
	return !slices.ContainsFunc(options.Cells, func(list *flow.Cell) bool {
		return !slices.ContainsFunc(c.Parts(c.Items([]*flow.Cell{list})), isIt)
	}) && len(options.Cells) > 0
}

// mayNameManager is false only for the options that are known not to.
func mayNameManager(c *flow.Call, options flow.Value) bool {
	others := []string{clientPackage + ".forceOwnership", dryRunOption, clientPackage + ".FieldValidation"}
	for _, item := range c.Items(options.Cells) {
		isOther := func(part *flow.Cell) bool { return slices.Contains(others, gotypes.Qualified(part.Type)) }
		if !slices.ContainsFunc(c.Parts([]*flow.Cell{item}), isOther) {
			return true
		}
	}
	return len(c.Scalar(options.Cells).Sources) > 0
}

func (m *model) clientsetWrite(c *flow.Call, r Request) flow.Value {
	// UpdateStatus, ApplyScale and their like end in the subresource.
	for _, verb := range []string{"Create", "Update", "Apply"} {
		if rest, ok := strings.CutPrefix(c.Callee.Name(), verb); ok {
			r.Subresource = strings.ToLower(rest)
		}
	}
	var object flow.Argument
	var payload *flow.Value
	for i, arg := range c.Args[1:] {
		switch name := gotypes.Qualified(arg.Type); {
		case strings.HasPrefix(name, metaPackage) && strings.HasSuffix(name, "Options"):
			r.Manager = managerIn(c, arg.Value)
		case gotypes.IsPointer(arg.Type):
			object = arg
		case isApplyType(arg.Value):
			r.Verb = Apply
			payload = &c.Args[i+2].Value
		case i == 0:
			r.Name = textOf(arg.Value)
		case c.Signature.Variadic() && i == len(c.Args)-2 && len(arg.Cells) > 0:
			r.Subresource = strings.Join(c.Gather(arg.Value).Texts, "/")
		}
	}
	// The Kind is the one that the client gets, whatever a subresource takes.
	get, _, _ := types.LookupFieldOrMethod(c.Receiver.Type, true, nil, "Get")
	if get, ok := get.(*types.Func); ok && get.Signature().Results().Len() == 2 {
		if gotten := get.Signature().Results().At(0).Type(); isKindType(gotten) {
			object.Type = gotten
		}
	}
	if r.Verb == Patch {
		payload = &flow.Value{}
	}
	added := m.record(c.Event, r, object, payload)
	if c.Signature.Results().Len() < 2 || len(added) == 0 {
		return flow.Value{}
	}
	answer := c.New()
	m.fetch(c.Next(), answer.Cells[0], added[0].Kind)
	return c.Returning(answer)
}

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
		// One of the project's own that was read under this name is the user's, whichever variable has it now.
		name := textOf(c.Scalar(c.At([]*flow.Cell{cell}, "metadata", "name"))).Recipe
		if earlier := m.lastRead(c.Event, kind); earlier != nil && kind.IsOwn && earlier.name == name && name != "" {
			r.Mutation.WasFetched = true
		}
		m.fetch(c.Event, cell, kind)
	}
	c.Run(mutate)
	for _, added := range m.record(c.Next(), r, object, nil) {
		edits := added.Edits()
		isOutside := func(f Field) bool { return !f.Within(Status) }
		if c.Callee.Name() == "CreateOrPatch" && len(edits) > 0 && !slices.ContainsFunc(edits, isOutside) {
			added.Subresource = Status
		}
	}
}

// Edits lists the fields that were set since the object was last read or written.
func (r *Request) Edits() []Field {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f Field) bool { return !f.IsEdit })
}

// usesFirstResult is false if it only goes into an interface, as for a log.
func usesFirstResult(instruction ssa.Instruction) bool {
	call, ok := instruction.(*ssa.Call)
	if !ok {
		return false
	}
	for _, use := range *call.Referrers() {
		first, isExtract := use.(*ssa.Extract)
		if !isExtract {
			return true
		}
		if first.Index == 0 && slices.ContainsFunc(*first.Referrers(), isMoreThanLogging) {
			return true
		}
	}
	return false
}

func isMoreThanLogging(use ssa.Instruction) bool {
	_, isBoxed := use.(*ssa.MakeInterface)
	return !isBoxed
}

func (m *model) libraryWrite(c *flow.Call, r Request) {
	r.Verb = Hidden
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

func (m *model) upgrade(c *flow.Call, r Request) {
	r.Verb = HandOver
	r.OldNames = c.Gather(c.Args[1].Value).Texts
	for _, item := range c.Items(c.Args[1].Cells) {
		r.OldNames = append(r.OldNames, item.Step.Name)
	}
	if slices.Contains(c.Gather(c.Args[len(c.Args)-1].Value).Texts, Status) {
		r.Subresource = Status
	}
	listed := len(m.all.Requests)
	m.all.Upgrades = append(m.all.Upgrades, m.record(c.Event, r, c.Args[0], nil)...)
	m.all.Requests = m.all.Requests[:listed]
}

func isRawRequest(callee types.Object) bool { return is(callee, restPackage, "Do", "DoRaw") }
