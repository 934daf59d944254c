package celrule

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

func TestSame(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`self.a=='a b'`, "(self.a ==\n\t\"a b\") // why", true},
		{`self.all(x, x.b.all(x, x > 1))`, `self.all(y, y.b.all(z, z > 1))`, true},
		{`self == 'a b'`, `self == 'ab'`, false},
		{`self == 1`, `self == 1.0`, false},
		{`(self.a || self.b) && self.c`, `self.a || self.b && self.c`, false},
		{`self.all(x, self.all(y, x < y))`, `self.all(x, self.all(y, y < x))`, false},
		{`self ==`, `self  ==`, false},
	} {
		if got := Same(Rule{Rule: c.a}, Rule{Rule: c.b}); got != c.want {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
	}
	if Same(Rule{Rule: "oldSelf"}, Rule{Rule: "oldSelf", OptionalOldSelf: new(true)}) {
		t.Error("optionalOldSelf makes another rule")
	}
}

// Each case is a line "old rule => new rule". A rule that starts with ? has optionalOldSelf.
func TestFollows(t *testing.T) {
	files := fixture.Load[struct{}](t, "testdata/follows.txtar").Files
	for name, want := range map[string]bool{"follows.txt": true, "does-not-follow.txt": false} {
		for line := range strings.Lines(files[name]) {
			old, current, isCase := strings.Cut(line, "=>")
			if !isCase {
				continue
			}
			oldSchema, newSchema := schemaWith(t, files["old.yaml"], old), schemaWith(t, files["new.yaml"], current)
			if Follows(newSchema.XValidations[0], oldSchema, newSchema) != want {
				t.Errorf("%s has %s", name, line)
			}
		}
	}
}

func schemaWith(t *testing.T, text, rule string) *crdschema.Schema {
	t.Helper()
	var s crdschema.Schema
	fixture.Must(t, yaml.UnmarshalStrict([]byte(text), &s))
	rule, optional := strings.CutPrefix(strings.TrimSpace(rule), "?")
	if rule != "" {
		s.XValidations = []Rule{{Rule: rule, OptionalOldSelf: &optional}}
	}
	return crdschema.Flatten(&s)
}

// With too many cases, Follows must give up with false, and never claim a proof.
func TestRunningOutOfCasesDenies(t *testing.T) {
	for members, want := range map[int]bool{10: true, 16: false} {
		oldSchema := &crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{}}
		var terms []string
		for i := range members {
			oldSchema.Properties[fmt.Sprint("f", i)] = crdschema.Schema{Type: "string"}
			terms = append(terms, fmt.Sprintf("(has(self.f%d)?1:0)", i))
		}
		rule := Rule{Rule: strings.Join(terms, "+") + " < 24"}
		if Follows(rule, oldSchema, oldSchema) != want {
			t.Errorf("with %d members, want %v", members, want)
		}
	}
}
