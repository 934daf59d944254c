package vary

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// WasSet reports whether a sample as given, or a variation that has worked, had a value other than zero at or below
// a path.
func (p *Plan) WasSet(kindName string, path crdschema.Path) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, k := range p.kinds {
		if k.name == kindName && hasValue(k.inputs(), append(crdschema.Path{crdschema.Each}, path...)) {
			return true
		}
	}
	return false
}

// Untried returns the topmost fields of a sample's Kind that no input that worked has had, those that matter most to
// the manager first. cut counts the variations of this sample for which the budget had no room.
func (p *Plan) Untried(subject run.Subject) (fields []string, cut int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.samples[subject]
	if s == nil {
		return nil, 0
	}
	inputs := s.kind.inputs()
	var paths []crdschema.Path
	var visit func(at crdschema.Path, schema *crdschema.Schema)
	visit = func(at crdschema.Path, schema *crdschema.Schema) {
		switch {
		case schema == nil || (len(at) == 1 && (jsonobj.IsEnvelope(at[0]) || at[0] == "status")):
		case !jsonobj.Reaches(inputs, append(crdschema.Path{crdschema.Each}, at...)):
			paths = append(paths, at)
		default:
			for _, name := range crdschema.PropertyNames(schema) {
				visit(at.To(name), crdschema.Property(schema, name))
			}
			visit(at.To(crdschema.Each), crdschema.Items(schema))
		}
	}
	visit(nil, s.group.schema)
	slices.SortStableFunc(paths, func(a, b crdschema.Path) int {
		return cmp.Or(cmp.Compare(s.kind.hints.worthOf(a), s.kind.hints.worthOf(b)), len(a)-len(b))
	})
	for _, path := range paths {
		fields = append(fields, path.String())
	}
	return fields, s.cut
}

// inputs lists the samples as given, and their variations that have worked.
func (k *kind) inputs() jsonobj.List {
	var inputs jsonobj.List
	for _, s := range k.samples() {
		inputs = append(inputs, s.content)
		for _, t := range s.played {
			if t.result.hasWorked() {
				inputs = append(inputs, t.variation.Content)
			}
		}
	}
	return inputs
}
