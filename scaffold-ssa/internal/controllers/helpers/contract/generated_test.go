//go:build e2e

package contract

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Generated is an object of any generated Kind. A type that is made at run time can have
// no methods, so this one has them, and points to the Kind's own spec and status.
type Generated struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              any `json:"spec"`
	Status            any `json:"status"`
}

// generatedKinds maps each Kind's name to its *generatedKind.
var generatedKinds sync.Map

func (g *Generated) UnmarshalJSON(data []byte) error {
	var named metav1.TypeMeta
	if err := json.Unmarshal(data, &named); err != nil {
		return err
	}
	kind, _ := generatedKinds.Load(named.Kind)
	*g = *kind.(*generatedKind).new()
	type withoutMethods Generated
	return json.Unmarshal(data, (*withoutMethods)(g))
}

func (g *Generated) DeepCopyObject() runtime.Object {
	copied := &Generated{TypeMeta: g.TypeMeta, ObjectMeta: *g.ObjectMeta.DeepCopy()}
	if g.Spec != nil {
		copied.Spec, copied.Status = deepCopy(specOf(g)).Addr().Interface(), deepCopy(statusOf(g)).Addr().Interface()
	}
	return copied
}

func deepCopy(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type())
	_ = json.Unmarshal([]byte(asJSON(value.Interface())), copied.Interface())
	return copied.Elem()
}

func specOf(obj client.Object) reflect.Value { return reflect.ValueOf(obj.(*Generated).Spec).Elem() }
func statusOf(obj client.Object) reflect.Value {
	return reflect.ValueOf(obj.(*Generated).Status).Elem()
}

type generatedKind struct {
	name         string
	spec, status *shape
	// inSpec and inStatus list the fields of the spec and of the status.
	inSpec, inStatus []place
}

func generateKind(seed uint64) *generatedKind {
	d := newDice(seed)
	optional := func(name string, s *shape) field { return field{name: name, shape: s, omitsEmpty: true} }
	condition := &shape{form: structure, fields: []field{nameKey, optional("status", &shape{})}}
	k := &generatedKind{name: fmt.Sprint("Kind", seed)}
	// The mutating webhook makes a default for derived from source.
	k.spec = &shape{form: structure, fields: append(d.fields(5, 2),
		optional("source", &shape{}), optional("derived", &shape{}))}
	k.status = &shape{form: structure, fields: append(d.fields(4, 2),
		optional("conditions", &shape{form: pick(d, keyedList, keyedList, atomicList), item: condition}))}
	root := func(value reflect.Value) reflect.Value { return value }
	k.inSpec, k.inStatus = k.spec.places("spec", root), k.status.places("status", root)
	generatedKinds.Store(k.name, k)
	return k
}

func (k *generatedKind) new() *Generated {
	return &Generated{
		Spec:   reflect.New(k.spec.goType()).Interface(),
		Status: reflect.New(k.status.goType()).Interface(),
	}
}

func (k *generatedKind) crd() *apiextensionsv1.CustomResourceDefinition {
	return crdOf(k.name, apiextensionsv1.JSONSchemaProps{
		Type:       "object",
		Properties: map[string]apiextensionsv1.JSONSchemaProps{"spec": k.spec.schema(), "status": k.status.schema()},
	})
}

// controller returns a controller that sets the whole spec, or some of its fields.
func (k *generatedKind) controller(d dice) controller {
	named := []place{{path: "spec", in: func(root reflect.Value) reflect.Value { return root }}}
	if !d.oneIn(4) {
		named = nil
		for _, p := range k.inSpec {
			isInEveryObject := p.in(specOf(k.new())).IsValid()
			if isInEveryObject && !isWithin(p.path, pathsOf(named)) && d.oneIn(2) {
				named = append(named, p)
			}
		}
	}
	return controller{
		paths: pathsOf(named),
		new:   func() client.Object { return k.new() },
		change: func(d dice, model client.Object) {
			for range 1 + d.IntN(len(k.inSpec)) {
				pick(d, k.inSpec...).refill(d, specOf(model))
			}
		},
		assign: func(model, obj client.Object) {
			for _, p := range named {
				p.in(specOf(obj)).Set(deepCopy(p.in(specOf(model))))
			}
		},
		outsideEdit: func(d dice, model client.Object) edit { return k.outsideEdit(d, model, pathsOf(named)) },
		applied:     func(d dice) object { return appliedIn(d, "spec", k.spec) },
		status: &statusController{
			paths:   slices.DeleteFunc(pathsOf(k.inStatus), func(string) bool { return d.oneIn(2) }),
			edit:    k.statusEdit,
			applied: func(d dice) object { return appliedIn(d, "status", k.status) },
		},
	}
}

func pathsOf(places []place) (paths []string) {
	for _, p := range places {
		paths = append(paths, p.path)
	}
	return paths
}

func isWithin(path string, outer []string) bool {
	return slices.ContainsFunc(outer, func(o string) bool {
		return path == o || strings.HasPrefix(path, o+".") || strings.HasPrefix(path, o+"[")
	})
}

func (p place) refill(d dice, root reflect.Value) {
	if value := p.in(root); value.IsValid() {
		p.fill(d, value)
	}
}

func (k *generatedKind) outsideEdit(d dice, model client.Object, named []string) edit {
	p, seed := pick(d, k.inSpec...), d.Uint64()
	holdsNamed := slices.ContainsFunc(named, func(path string) bool { return isWithin(path, []string{p.path}) })
	e := edit{what: p.path, isInPaths: holdsNamed || isWithin(p.path, named)}
	stated := p.in(specOf(model))
	isStated := stated.IsValid() && !stated.IsZero() && (p.item == nil || stated.Len() > 0)
	isStatedZero := stated.IsValid() && !p.omitsEmpty && !p.isPointer && p.form < structure
	var change func(d dice, value reflect.Value, word string)
	switch {
	case p.isShared() && !d.oneIn(4):
		change = p.add
	case !e.isInPaths:
		change = func(d dice, value reflect.Value, _ string) { p.fill(d, value) }
	case p.isShared() || (p.form == structure && !p.isAtomic):
		e.isDrift = true
		change = func(_ dice, value reflect.Value, _ string) {
			if value.Kind() != reflect.Struct && (p.omitsEmpty || !p.isNullable) {
				value.SetZero()
			}
		}
	case isStated || isStatedZero:
		e.isDrift = true
		change = func(d dice, value reflect.Value, _ string) { p.fill(d, value) }
	case p.form == text && !p.isPointer:
		change = func(_ dice, value reflect.Value, word string) { value.SetString(word) }
	default:
		change = func(dice, reflect.Value, string) {}
	}
	e.do = func(obj client.Object, word string) {
		if value := p.in(specOf(obj)); value.IsValid() {
			change(newDice(seed), value, word)
		}
	}
	return e
}

func (k *generatedKind) statusEdit(d dice) func(client.Object) {
	seed := d.Uint64()
	return func(obj client.Object) {
		d := newDice(seed)
		if d.oneIn(8) {
			statusOf(obj).SetZero()
		}
		for range d.IntN(4) {
			p := pick(d, k.inStatus...)
			if value := p.in(statusOf(obj)); value.IsValid() && p.item != nil && d.oneIn(2) {
				p.add(d, value, pick(d, "k0", "k1", "k2"))
			} else {
				p.refill(d, statusOf(obj))
			}
		}
	}
}

// appliedIn returns what another manager applies: an entry of its own in some of the maps and lists.
func appliedIn(d dice, part string, s *shape) object {
	content := object{}
	for _, f := range s.fields {
		switch {
		case !f.isShared() || d.oneIn(2):
		case f.form == setList:
			content[f.name] = []string{theirs + "-applied"}
		case f.form == dictionary && f.item.form == text:
			content[f.name] = object{theirs + "-applied": "a"}
		case f.name == "conditions":
			content[f.name] = []object{{"name": theirs + "-applied", "status": pick(d, "True", "False")}}
		}
	}
	if len(content) == 0 {
		return object{}
	}
	return object{part: content}
}
