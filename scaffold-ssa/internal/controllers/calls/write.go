package calls

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
)

// write is the stub for every call that [model.Wants] accepts.
func (m *model) write(c *flow.Call) (flow.Value, bool) {
	how := writeMethodOf(c.Callee)
	// A wrapper in the project is interpreted instead, since the real call is inside it.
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
		if slices.Contains(c.Derive(c.Receiver.Value).Strings, writingRequest) {
			r.Verb = UnknownVerb
			m.record(c.Event, r, flow.Argument{}, nil)
		}
	case isUpgrade(c.Callee):
		m.upgrade(c, r)
		return c.Returning(flow.String(upgradePatch)), true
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

// record adds a request for each object and Kind that an argument may be, and returns them. payload is what the call
// sends, or nil if it sends the object itself.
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
			// The entry point is a method that wraps a client's, so the object is its parameter. Its callers are listed
			// as sites of their own.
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

// describe returns a copy of r, completed with what is known of the object at the event.
func (m *model) describe(e *flow.Event, r Request, kind Kind, object *flow.Cell, sent []*flow.Cell) *Request {
	r.At = e
	r.Kind = kind
	if r.Name.Fingerprint == "" {
		r.Name = stringValueOf(e.ScalarAt([]*flow.Cell{object}, "metadata", "name"))
	}
	r.Namespace = stringValueOf(e.ScalarAt([]*flow.Cell{object}, "metadata", "namespace"))
	r.Lookup = m.filledBy(e, sent)
	r.IsFetched = r.Lookup != nil
	isRenamed := r.IsFetched && r.Lookup.name != "" && r.Lookup.name != r.Name.Fingerprint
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

// forgetStored drops a clock or random source from r's fields if an earlier update has stored that value in one of the
// project's own objects, of another Kind. The value is then stable, like an annotation that children inherit.
func (m *model) forgetStored(r *Request) {
	for i, f := range r.Fields {
		r.Fields[i].Sources = slices.DeleteFunc(slices.Clone(f.Sources), func(s flow.Source) bool {
			kind, isStored := m.stored[s.Input]
			if !isStored && r.IsFetched && (s.Origin == flow.Clock || s.Origin == flow.Random) {
				m.stored[s.Input] = r.Kind
			}
			return isStored && !kind.Is(r.Kind) && kind.IsOwn
		})
	}
}

func isRawRequest(callee types.Object) bool { return is(callee, restPackage, "Do", "DoRaw") }
