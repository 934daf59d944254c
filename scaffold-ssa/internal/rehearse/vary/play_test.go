package vary

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

func parse[T any](t *testing.T, text string) T {
	t.Helper()
	var v T
	fixture.Must(t, yaml.Unmarshal([]byte(text), &v))
	return v
}

// widgets returns a sample for each spec. schema is that of the spec.
func widgets(t *testing.T, schema string, specs ...string) []run.Sample {
	t.Helper()
	kind := crdschema.KindVersion{
		CRD:     new(parse[crdschema.CRD](t, `spec: {group: shop.example.com, names: {kind: Widget}}`)),
		Version: new(parse[crdschema.Version](t, `{name: v1, schema: {openAPIV3Schema: {type: object}}}`)),
	}
	spec := parse[crdschema.Schema](t, schema)
	spec.Type = "object"
	kind.Schema().Properties = map[string]crdschema.Schema{"spec": spec, "status": {Type: "string"}}
	var samples []run.Sample
	for i, spec := range specs {
		objects, err := jsonobj.DecodeAll(fmt.Appendf(nil, "metadata: {name: w%d}\nspec: %s", i, spec))
		fixture.Must(t, err)
		samples = append(samples, run.Sample{Object: &unstructured.Unstructured{Object: objects[0]}, Kind: kind})
	}
	return samples
}

// manager stands in for the server and the manager. It returns a result for a spec, and the reason.
type manager func(spec jsonobj.Object) (Result, string)

func takesAll(jsonobj.Object) (Result, string) { return Works, "" }

type outcome struct {
	Variation
	subject run.Subject
	result  Result
}

type outcomes []outcome

// play goes through a plan as a rehearsal does: all samples play their nth variation in one step.
func play(t *testing.T, hints []Hint, m manager, groups ...[]run.Sample) (*Plan, outcomes) {
	t.Helper()
	plan := NewPlan(hints)
	for _, alike := range groups {
		plan.Share(alike, alike[0].Kind.Schema())
	}
	var all outcomes
	for n, before := 0, -1; len(all) > before; n++ {
		if before = len(all); n > 1000 {
			t.Fatal("the plan does not end")
		}
		for _, s := range slices.Concat(groups...) {
			if v, ok := plan.At(s.Subject(), n); ok {
				spec, _ := v.Content["spec"].(jsonobj.Object)
				result, reason := m(spec)
				plan.Report(s.Subject(), n, result, reason)
				all = append(all, outcome{v, s.Subject(), result})
			}
		}
	}
	return plan, all
}

func (all outcomes) withs() []string {
	var withs []string
	for _, o := range all {
		withs = append(withs, o.With)
	}
	return withs
}

// valuesAt lists the values that a field has had in the variations that worked, as JSON and sorted.
func (all outcomes) valuesAt(field string) []string {
	var values []string
	for _, o := range all {
		if v := jsonobj.Get(o.Content, path(field)...); v != nil && o.result.hasWorked() {
			values = append(values, text(v))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func path(field string) crdschema.Path { return strings.Split(field, ".") }

func text(v jsonobj.Value) string { return string(jsonobj.Encode(v)) }

// members returns the schema of a struct with count members of one schema, named f000 and so on.
func members(count int, schema string) string {
	var properties []string
	for i := range count {
		properties = append(properties, fmt.Sprintf("f%03d: %s", i, schema))
	}
	return "{type: object, properties: {" + strings.Join(properties, ", ") + "}}"
}

func same(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
