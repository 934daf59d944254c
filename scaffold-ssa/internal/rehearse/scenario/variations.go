package scenario

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// mostVariations bounds the time that a very large sample takes.
const mostVariations = 150

// variation is a sample with one field dropped or changed.
type variation struct {
	edit operation
	deed recording.Deed
}

// operation is one of a JSON patch.
type operation struct {
	Op    string        `json:"op"`
	Path  string        `json:"path"`
	Value jsonobj.Value `json:"value"`
}

func replace(at state.Place, value jsonobj.Value) operation {
	return operation{Op: "replace", Path: at.Pointer(), Value: value}
}

// patched is a copy of an object, in which each of the operations has a place.
func patched(object jsonobj.Object, operations ...operation) jsonobj.Object {
	patch, _ := jsonpatch.DecodePatch(jsonobj.Encode(operations))
	text, _ := patch.Apply(jsonobj.Encode(object))
	result, _ := jsonobj.Decode(text)
	return result
}

// vary tries one variation of each sample in a step. The next step also takes it back.
func (r *run) vary(ctx context.Context) error {
	lists := map[*sample][]variation{}
	steps := 0
	for _, s := range r.samples {
		lists[s] = variationsOf(s.Sample)
		steps = max(steps, len(lists[s]))
	}
	for i := range min(steps, mostVariations) {
		r.begin(fmt.Sprint("variation ", i), recording.Removal)
		err := sideBySide(r.samples, func(_ int, s *sample) error {
			if i >= len(lists[s]) {
				return nil
			}
			v := lists[s][i]
			if left := len(lists[s]) - mostVariations; left > 0 {
				v.deed.Gap = fmt.Sprintf("%d of its %d variations were left untried", left, len(lists[s]))
			}
			return r.reapply(ctx, s, patched(s.Object.Object, v.edit), v.deed)
		})
		if err != nil {
			return err
		}
		if err := r.settleAndEnd(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) dropAll(ctx context.Context) error {
	r.begin(recording.StepDropAll, recording.Removal)
	for _, s := range r.samples {
		deed := recording.Deed{When: "after all optional fields are dropped", Values: jsonobj.List{s.Object.Object}}
		if err := r.reapply(ctx, s, withoutOptional(s.Sample), deed); err != nil {
			return err
		}
	}
	return r.settleAndEnd(ctx)
}

func (r *run) settleAndEnd(ctx context.Context) error {
	if len(r.step.Did) > 0 {
		if err := r.settle(ctx); err != nil {
			return err
		}
	}
	return r.end(ctx)
}

// reapply sends what kubectl apply would. The server may refuse it, and then the step has no deed for the sample.
func (r *run) reapply(ctx context.Context, s *sample, next jsonobj.Object, deed recording.Deed) error {
	// The second is for a last variation that cannot be taken back.
	for _, from := range []jsonobj.Object{s.applied, s.Object.Object} {
		patch, err := jsonpatch.CreateMergePatch(jsonobj.Encode(from), jsonobj.Encode(next))
		if err != nil || string(patch) == "{}" {
			return err
		}
		options := metav1.PatchOptions{FieldManager: user}
		revision, err := r.server.at(s.ownRef).Patch(ctx, s.ownRef.Name, types.MergePatchType, patch, options)
		if err == nil {
			r.objects.saw(s.object, revision)
			s.applied = next
			r.did(s.subject, deed)
		}
		if !isAnswer(err) {
			return err
		}
	}
	return nil
}

// field is a place in a sample, with what its CRD says of it.
type field struct {
	state.Place
	schema     *crdschema.Schema
	isOptional bool
}

// walkFields visits what a user has written: all but the status, and of the metadata the labels and annotations.
func walkFields(content jsonobj.Object, root *crdschema.Schema, visit func(field) (descend bool)) {
	fields := map[state.Path]field{"": {Place: state.Place{Value: content}, schema: root}}
	state.Walk(content, func(at state.Place) bool {
		parent := fields[at.Path.Parent()]
		name := at.Steps[len(at.Steps)-1]
		f := field{Place: at, schema: crdschema.Member(parent.schema, name)}
		if f.schema == nil || at.Steps[0] == "metadata" {
			f.schema = crdschema.Anything()
		}
		f.isOptional = !at.IsKey && !slices.Contains(parent.schema.Required, name) && at.Path != state.PathOf("spec")
		if list, isItem := parent.Value.(jsonobj.List); isItem {
			// To drop an only item is to drop the list.
			f.isOptional = len(list) > 1 && name == strconv.Itoa(len(list)-1)
		}
		fields[at.Path] = f
		switch at.Steps[0] {
		case "apiVersion", "kind", "status":
			return false
		case "metadata":
			if len(at.Steps) < 3 {
				return len(at.Steps) == 1 || name == "labels" || name == "annotations"
			}
		}
		return visit(f)
	})
}

// variationsOf has the drops first: a change gives a field to whoever makes it, and a drop after that proves less.
// Numbers come last, since an operator may refuse to take a change of size back.
func variationsOf(s recording.Sample) []variation {
	var drops, changes, resizes []variation
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		values := jsonobj.List{f.Steps[len(f.Steps)-1], f.Value}
		if f.isOptional {
			deed := recording.Deed{When: "after " + f.Path.String() + " is dropped", Values: values}
			drops = append(drops, variation{operation{Op: "remove", Path: f.Pointer()}, deed})
		}
		other := another(f.Value, f.schema)
		if other == nil || f.IsKey || f.Steps[0] == "metadata" {
			return true
		}
		deed := recording.Deed{When: "after " + f.Path.String() + " is changed", Values: append(values, other)}
		if _, isNumber := other.(int64); isNumber {
			resizes = append(resizes, variation{replace(f.Place, other), deed})
		} else {
			changes = append(changes, variation{replace(f.Place, other), deed})
		}
		return true
	})
	return slices.Concat(drops, changes, resizes)
}

// withoutOptional is a sample cut down to what its CRD requires.
func withoutOptional(s recording.Sample) jsonobj.Object {
	var removals []operation
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		if f.isOptional {
			removals = append(removals, operation{Op: "remove", Path: f.Pointer()})
		}
		// What is inside a required field, such as a Pod template, is mostly required by others.
		return !f.isOptional && len(f.Steps) < 2
	})
	return patched(s.Object.Object, removals...)
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

// another is a value like v, or nil. A text keeps its form, as it may be a quantity, a duration or a version.
func another(v jsonobj.Value, schema *crdschema.Schema) jsonobj.Value {
	for _, allowed := range schema.Enum {
		if other := crdschema.ValueOf(allowed); fmt.Sprint(other) != fmt.Sprint(v) && other != "" {
			return other
		}
	}
	switch v := v.(type) {
	case bool:
		return !v
	case int64:
		return v + 1
	case float64:
		return v + 1
	case string:
		parts := lastNumber.FindStringSubmatch(v)
		if parts == nil || strings.Contains(v, "\n") {
			return v + "x"
		}
		number, _ := strconv.Atoi(parts[2]) // it has nine digits at most
		return fmt.Sprintf("%s%0*d%s", parts[1], len(parts[2]), number+1, parts[3])
	case jsonobj.List:
		if len(v) == 0 {
			return nil
		}
		items := crdschema.Items(schema)
		if items == nil {
			items = crdschema.Anything()
		}
		if first := another(v[0], items); first != nil {
			return append(jsonobj.List{first}, v[1:]...)
		}
	}
	return nil
}
