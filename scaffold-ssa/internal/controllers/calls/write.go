package calls

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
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
		r.Fields = m.fieldsOf(r, sent, m.lastSync(e, object, r.Lookup))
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

func isRawRequest(callee types.Object) bool { return is(callee, restPackage, "Do", "DoRaw") }
