package calls

import (
	"go/types"
	"slices"
	"strings"

	k8stypes "k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file turns the arguments of a client's write methods into requests.

// runtimeWrite records a write with controller-runtime's client. A Patch may turn out to be an apply or a hand-over.
func (m *model) runtimeWrite(c *flow.Call, r Request, isSubresource bool) {
	if isSubresource {
		r.Subresource = Status
		if names := c.ScalarAt(c.Receiver.Cells, subresourceKey).Strings; len(names) > 0 {
			r.Subresource = names[0]
		}
	}
	options := c.Args[len(c.Args)-1].Value
	r.Manager = managerIn(c, options.Or(flow.Ref(c.AtPath(c.Receiver.Cells, optionsKey)...)))
	r.LacksManager = r.Manager.Fingerprint == "" && !mayNameManager(c, options)
	var payload *flow.Value
	if r.Verb == Patch {
		patch := c.Args[2].Value
		patchType := c.ScalarAt(patch.Cells, patchTypeKey).Or(c.Invoke(patch, "Type"))
		isConstant := func(s flow.Source) bool { return s.Name == clientPackage+".Apply" }
		switch {
		case slices.ContainsFunc(c.Scalar(patch.Cells).Sources, isConstant):
			r.Verb = Apply
		case slices.Contains(c.ScalarAt(patch.Cells, patchDataKey).Strings, upgradePatch):
			r.Verb = HandOver
		case isApplyType(patchType):
			r.Verb = Apply
			data := flow.Ref(c.AtPath(patch.Cells, patchDataKey)...).Or(c.Invoke(patch, "Data", c.Args[1].Value))
			payload = &data
		default:
			r.IsRaw = len(patchType.Strings) > 0
		}
	}
	if isDryRun(c, options) {
		r.Verb = DryRun
	}
	m.record(c.Next(), r, c.Args[1], payload)
}

func isApplyType(patchType flow.Value) bool {
	return slices.Contains(patchType.Strings, string(k8stypes.ApplyYAMLPatchType)) ||
		slices.Contains(patchType.Strings, string(k8stypes.ApplyCBORPatchType))
}

// managerIn returns the field manager in a call's options: a client.FieldOwner, or a struct's FieldManager field.
func managerIn(c *flow.Call, options flow.Value) StringValue {
	var name flow.Value
	c.Walk(options.Cells, func(a flow.Assignment) {
		if strings.EqualFold(a.Path[len(a.Path)-1].Step.Name, "FieldManager") {
			name = name.Or(c.Content(a))
		}
		for _, option := range a.Cells {
			if gotypes.Qualified(option.Type) == clientPackage+".FieldOwner" {
				name = name.Or(c.Scalar([]*flow.Cell{option}))
			}
		}
	})
	return stringValueOf(name)
}

const dryRunOption = clientPackage + ".dryRunAll"

// isDryRun reports whether the options always include client.DryRunAll.
func isDryRun(c *flow.Call, options flow.Value) bool {
	lacksIt := func(list *flow.Cell) bool { return !hasType(c, c.Items([]*flow.Cell{list}), dryRunOption) }
	return len(options.Cells) > 0 && !slices.ContainsFunc(options.Cells, lacksIt)
}

// mayNameManager is false only if every option is known, and none of them can name a field manager.
func mayNameManager(c *flow.Call, options flow.Value) bool {
	others := []string{clientPackage + ".forceOwnership", dryRunOption, clientPackage + ".FieldValidation"}
	mayName := func(item *flow.Cell) bool { return !hasType(c, []*flow.Cell{item}, others...) }
	return slices.ContainsFunc(c.Items(options.Cells), mayName) || len(c.Scalar(options.Cells).Sources) > 0
}

// hasType reports whether any of the cells holds a value of one of the named types.
func hasType(c *flow.Call, cells []*flow.Cell, names ...string) bool {
	isNamed := func(part *flow.Cell) bool { return slices.Contains(names, gotypes.Qualified(part.Type)) }
	return slices.ContainsFunc(c.Parts(cells), isNamed)
}

// clientsetWrite records a write with a typed clientset or the dynamic client, and returns the server's answer.
func (m *model) clientsetWrite(c *flow.Call, r Request) flow.Value {
	// Names such as UpdateStatus and ApplyScale end in the subresource.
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
			r.Name = stringValueOf(arg.Value)
		case c.Signature.Variadic() && i == len(c.Args)-2 && len(arg.Cells) > 0:
			r.Subresource = strings.Join(c.Derive(arg.Value).Strings, "/")
		}
	}
	// Take the Kind from the client's Get method, since a subresource's argument may be a Scale or an Eviction.
	get, _, _ := types.LookupFieldOrMethod(c.Receiver.Type, true, nil, "Get")
	if get, ok := get.(*types.Func); ok && get.Signature().Results().Len() == 2 {
		if gotten := get.Signature().Results().At(0).Type(); isKindType(gotten) {
			object.Type = gotten
		}
	}
	if r.Verb == Patch {
		payload, r.IsRaw = &flow.Value{}, true
	}
	added := m.record(c.Event, r, object, payload)
	if c.Signature.Results().Len() < 2 || len(added) == 0 {
		return flow.Value{}
	}
	answer := c.New()
	m.fetch(c.Next(), answer.Cells[0], added[0].Kind)
	return c.Returning(answer)
}
