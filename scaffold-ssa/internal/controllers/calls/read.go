package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// readCall is the stub for the Get and List of a client, a clientset or a lister.
func (m *model) readCall(c *flow.Call) (flow.Value, bool) {
	name := c.Callee.Name()
	if (name != "Get" && name != "List") || c.Receiver.Type == nil || len(c.Args) == 0 {
		return flow.Value{}, false
	}
	takes := func(typeName string) int {
		return slices.IndexFunc(slices.Collect(c.Signature.Params().Variables()), func(p *types.Var) bool {
			return gotypes.Qualified(p.Type()) == typeName
		})
	}
	isLister := strings.HasSuffix(gotypes.Qualified(c.Receiver.Type), "Lister")
	isClientset := takes(metaPackage+"."+name+"Options") > 0
	switch {
	case c.HasSource && !types.IsInterface(c.Receiver.Type):
		return flow.Value{}, false
	case name == "Get" && len(c.Args) > 2 && isObjectInterface(c.Signature.Params().At(2).Type()):
		objects, key := c.Args[2].Cells, c.Args[1].Cells
		namespace := c.ScalarAt(key, "Namespace")
		after := m.get(c, objects, c.ScalarAt(key, "Name"))
		after.Set(after.AtPath(objects, "metadata", "namespace"), namespace)
		return flow.Value{}, true
	case name == "List" && len(c.Args) > 1 && isObjectInterface(c.Signature.Params().At(1).Type()):
		m.list(c, c.Args[1].Cells)
		return flow.Value{}, true
	case (!isClientset && !isLister) || c.Signature.Results().Len() != 2:
		return flow.Value{}, false
	}
	result := c.New()
	if name == "List" {
		m.list(c, result.Cells)
	} else {
		m.get(c, result.Cells, c.Args[takes("context.Context")+1].Value)
	}
	return c.Returning(result), true
}

// get fills objects from the server. It stores the name that was asked for in each, so that a later write can be
// matched with this read. It returns an event after the read.
func (m *model) get(c *flow.Call, objects []*flow.Cell, name flow.Value) (after *flow.Event) {
	after = c.Next()
	for _, object := range objects {
		m.fetch(c.Event, object, m.kindsOf(c.Event, object)[0]).name = stringValueOf(name).Fingerprint
		after.Set(after.AtPath([]*flow.Cell{object}, "metadata", "name"), name)
	}
	return after
}

// notFoundCall is the stub for apierrors.IsNotFound. It assumes that the error comes from the latest read.
func (m *model) notFoundCall(c *flow.Call) (flow.Value, bool) {
	if !is(c.Callee, gomod.APIMachinery+"/pkg/api/errors", "IsNotFound") || len(m.reads) == 0 {
		return flow.Value{}, false
	}
	return flow.Value{Sources: []flow.Source{{Input: m.reads[len(m.reads)-1].Input, Path: missingKey}}}, true
}

// IsOnlyIfMissing reports whether a guard requires that a read of this Kind has returned NotFound.
func IsOnlyIfMissing(g flow.Guard, kind Kind) bool {
	return g.Holds && slices.ContainsFunc(g.Sources, func(s flow.Source) bool {
		return s.Path == missingKey && s.Name == kind.Name
	})
}

// list gives each list one item from the server, which stands for all of its items.
func (m *model) list(c *flow.Call, lists []*flow.Cell) {
	for _, list := range lists {
		if list.Type == nil {
			continue
		}
		items := list
		if field := c.Field([]*flow.Cell{list}, list.Type, "Items"); field != nil {
			items = field[0]
		}
		item := items.Child(flow.Step{Name: flow.AnyKey, IsItem: true}, gotypes.Elem(items.Type))
		for _, name := range c.ScalarAt([]*flow.Cell{list}, "kind").Strings {
			c.Add(c.AtPath([]*flow.Cell{item}, "kind"), flow.String(strings.TrimSuffix(name, "List")))
			c.Add(c.AtPath([]*flow.Cell{item}, "apiVersion"), c.ScalarAt([]*flow.Cell{list}, "apiVersion"))
		}
		m.fetch(c.Event, item, m.kindsOf(c.Event, item)[0])
	}
}

// fetch records a read that fills an object. The input is named after the Kind.
func (m *model) fetch(e *flow.Event, object *flow.Cell, kind Kind) *Read {
	read := &Read{Input: e.AddInput([]*flow.Cell{object}, flow.Server, kind.Name), Kind: kind}
	read.Position, _ = m.source.position(e.Pos())
	m.reads = append(m.reads, read)
	m.synced[object] = append(m.synced[object], e)
	return read
}

// filledBy returns the latest read that the whole object is a copy of, or nil.
func (m *model) filledBy(e *flow.Event, object []*flow.Cell) *Read {
	var inputs []*flow.Input
	for _, s := range e.Scalar(object).Sources {
		if s.Path == "" && !s.IsComputed {
			inputs = append(inputs, s.Input)
		}
	}
	for _, read := range slices.Backward(m.reads) {
		if slices.Contains(inputs, read.Input) {
			return read
		}
	}
	return nil
}

func (m *model) lastRead(e *flow.Event, kind Kind) *Read {
	for _, read := range slices.Backward(m.reads) {
		if read.Kind.Is(kind) && read.At.MayPrecede(e) {
			return read
		}
	}
	return nil
}

// lastSync returns the last event before e at which a fetched object was read or written. For any other it returns nil.
func (m *model) lastSync(e *flow.Event, object *flow.Cell, filled *Read) *flow.Event {
	if filled == nil {
		return nil
	}
	for _, event := range slices.Backward(m.synced[object]) {
		if event.MayPrecede(e) {
			return event
		}
	}
	return filled.At
}

// IsExistenceTest reports whether a guard tests nothing but whether the read has found its object.
func (r *Read) IsExistenceTest(g flow.Guard) bool {
	isObject := func(s flow.Source) bool { return s.Input == r.Input && s.Path == "" && !s.IsComputed }
	testsObject := g.Tested != nil && slices.ContainsFunc(r.At.Scalar(g.Tested.Cells).Sources, isObject)
	isOtherError := func(errorSite *flow.Event) bool { return !r.At.IsIn(errorSite) }
	isOtherSource := func(s flow.Source) bool {
		return s.Path != missingKey && (s.At != r.At || !isOnlyInStored(s))
	}
	return testsObject || (len(g.ErrorSites)+len(g.Sources) > 0 &&
		!slices.ContainsFunc(g.ErrorSites, isOtherError) && !slices.ContainsFunc(g.Sources, isOtherSource))
}

// MayBeFor reports whether the read may have asked for this name. It has not if the name is built from something that
// the read's name lacks.
func (r *Read) MayBeFor(name StringValue) bool {
	asked := strings.Split(r.name, "\x00")
	return r.name == "" || !slices.ContainsFunc(strings.Split(name.Fingerprint, "\x00"), func(part string) bool {
		return part != "" && !slices.Contains(asked, part)
	})
}

// IsReadBy reports whether a guard depends on the content that was read. It compares events and not inputs, since one
// call may have filled several objects.
func (r *Read) IsReadBy(g flow.Guard) bool {
	return slices.ContainsFunc(g.Sources, func(s flow.Source) bool { return s.At == r.At && s.Origin == flow.Server })
}

// IgnoresExisting reports whether a guard tests an error that has been through client.IgnoreAlreadyExists.
func IgnoresExisting(g flow.Guard) bool { return slices.Contains(g.Strings, existingIgnored) }
