package pipeline

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// In these files, a line that ends in "// want rule…" must have those findings,
// and every other line is a near miss that must have none.

const lintedTypes = `// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:storageversion
type Widget struct { // want conversion-not-run
	metav1.TypeMeta «,inline»
	metav1.ObjectMeta «metadata,omitempty»
	Spec WidgetSpec «spec,omitempty»
	Status WidgetStatus «status,omitempty»
}

func (w *Widget) DeepCopyObject() runtime.Object { return w }

type WidgetSpec struct {
	Unsaid []Part «unsaid,omitempty» // want atomic-list
	// +listType=atomic
	Said []Holder «said,omitempty»
	Words []string «words,omitempty»
	// +listType=map
	// +listMapKey=name
	Keyed []Part «keyed,omitempty»
	Metadata metav1.ObjectMeta «metadata,omitempty» // want embedded-metadata
	Own Holder2 «own,omitempty»
}

type Holder struct{ Inside []Part «inside,omitempty» }
type Holder2 struct{ Metadata Part «metadata,omitempty» }

type WidgetStatus struct {
	Conditions []metav1.Condition «conditions,omitempty» // want atomic-conditions
	// +listType=map
	// +listMapKey=type
	Keyed []metav1.Condition «keyed,omitempty»
}

type Loose struct { // want project-file
	metav1.TypeMeta «,inline»
	metav1.ObjectMeta «metadata,omitempty»
	// +listType=map
	// +listMapKey=id
	Items []Optional «items,omitempty» // want list-key-optional
}

type Optional struct{ ID string «id,omitempty» }

type Large struct { // want crd-too-large
	metav1.TypeMeta «,inline»
	metav1.ObjectMeta «metadata,omitempty»
	Text Long «text,omitempty»
}
`

const lintedCode = `func typed(ctx context.Context, c client.Client, w *v1.Widget, options []client.PatchOption) {
	_ = c.Patch(ctx, w, client.Apply, client.FieldOwner("me")) // want deprecated-apply-patch apply-typed-struct
	_ = c.Status().Patch(ctx, w, client.Apply, client.ForceOwnership) // want deprecated-apply-patch apply-typed-struct apply-no-owner
	_ = c.Patch(ctx, &unstructured.Unstructured{}, client.Apply, options...) // want deprecated-apply-patch
	_ = c.Patch(ctx, w, client.MergeFrom(w))
}

func fetched(ctx context.Context, c client.Client) {
	var w v1.Widget
	u, fresh := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	_ = c.Get(ctx, client.ObjectKey{}, &w)
	_ = c.Get(ctx, client.ObjectKey{}, u)
	_ = c.Patch(ctx, &w, client.Apply, client.FieldOwner("me")) // want deprecated-apply-patch apply-fetched-object
	_ = c.Apply(ctx, client.ApplyConfigurationFromUnstructured(u.DeepCopy()), client.FieldOwner("me")) // want apply-fetched-object
	_ = c.Apply(ctx, client.ApplyConfigurationFromUnstructured(fresh), client.FieldOwner("me"))
	u = &unstructured.Unstructured{}
	_ = c.Apply(ctx, client.ApplyConfigurationFromUnstructured(u)) // want apply-no-owner
}

type cache struct{}

func (cache) Update(context.Context, *v1.Widget) {}

func updates(ctx context.Context, c client.Client, w *v1.Widget) {
	_ = c.Update(ctx, w) // want update-to-convert
	_ = c.Status().Update(ctx, w) // want update-to-convert
	_, _ = controllerutil.CreateOrUpdate(ctx, c, w, nil) // want update-to-convert
	_ = c.Update(ctx, &corev1.ConfigMap{})
	cache{}.Update(ctx, w)
}
`

const lintedProject = `domain: example.com
resources:
- api: {namespaced: true}
  group: shop
  kind: Widget
  version: v1
- api: {}
  group: shop
  kind: Widget # want project-file
  version: v2
- api: {namespaced: true}
  group: shop
  kind: Large
  version: v1
- api: {namespaced: true}
  group: shop
  kind: Vanished # want project-file
  version: v1
- core: true
  group: apps
  kind: Deployment
  version: v1
`

func TestLint(t *testing.T) {
	t.Parallel()
	long := "// " + strings.Repeat("word ", 60_000) + "\ntype Long string\n"
	dir := fixture.New(t,
		fixture.Package("api/v1", "shop.example.com", lintedTypes+part+long),
		fixture.Package("api/v2", "shop.example.com", fixture.Widget(fixture.Size)),
		fixture.Files{
			"PROJECT": lintedProject,
			"api/v2/groupversion_info.go": "// +groupName=shop.example.com\n" + fixture.Go("v2", `var GroupVersion = schema.GroupVersion{Group: "typo.example.com", Version: "v2"} // want group-mismatch
var SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion} // want classic-scheme-builder`, `"sigs.k8s.io/controller-runtime/pkg/scheme"`),
			"config/crd/bases/widgets.yaml": "metadata: {name: widgets.shop.example.com} # want committed-crd-differs\nspec: {scope: Cluster}\n",
			"controller/controller.go": fixture.Go("controller", lintedCode,
				`"example.com/op/api/v1"`, `"sigs.k8s.io/controller-runtime/pkg/client"`, `"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"`),
		})
	wanted := regexp.MustCompile(`(?://|#) want (.*)`)
	// The lines are right both for a tree that stays as it is and for one that is written.
	for _, command := range []string{Assess, Migrate} {
		result := do(t, command, dir).is(report.VerdictIncomplete).has("conversion", "widgets.shop.example.com", report.Skipped).
			has("create", "shop.example.com/v1 Loose", report.Skipped, "refuses the CRD").has("read-back", "shop.example.com/v2 Widget", report.Passed)
		want := map[string]bool{}
		for name, text := range fixture.Snapshot(t, dir) {
			for i, line := range strings.Split(text, "\n") {
				if match := wanted.FindStringSubmatch(line); match != nil && !strings.Contains(name, "applyconfiguration") {
					for rule := range strings.FieldsSeq(match[1]) {
						want[fmt.Sprintf("%s:%d %s", name, i+1, rule)] = true
					}
				}
			}
		}
		for _, f := range result.Findings {
			if key := fmt.Sprint(f.Position, " ", f.Rule); !want[key] || f.Fix == "" {
				t.Errorf("%s: unwanted, or without a fix: %s: %s", command, key, f.Message)
			} else {
				delete(want, key)
			}
		}
		for key := range want {
			t.Errorf("%s: missing: %s", command, key)
		}
	}
}

// The sample is the near miss of every rule but those that it is meant to show.
func TestSample(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	fixture.Run(t, dir, "cp", "-R", fixture.Sample()+"/.", ".")
	result := do(t, Migrate, dir, func(o *Options) { o.ConvertSchemeBuilder = true }).is(report.VerdictIncomplete).allProven(4).
		has("go-api", "", report.Limited).finds("go-api-requested", "SchemeBuilder")
	for _, f := range result.Findings {
		if f.Rule != "go-api-requested" && f.Rule != "update-to-convert" {
			t.Errorf("unwanted finding: %+v", f)
		}
	}
	for _, k := range result.Kinds {
		if k.Exercised != k.Fields {
			t.Errorf("%s: %d of %d fields exercised", k.Subject(), k.Exercised, k.Fields)
		}
	}
	holds(t, dir, "api/web/v1/groupversion_info.go", "runtime.NewSchemeBuilder(")
	if unformatted := fixture.Run(t, dir, "gofmt", "-l", "api", "internal"); unformatted != "" {
		t.Errorf("gofmt would change:\n%s", unformatted)
	}

	imports, call, _ := strings.Cut(result.Snippet, "\n")
	fixture.Write(t, dir, fixture.Files{"snippet/snippet.go": fixture.Go("snippet", "func f(ctx context.Context, c client.Client) error {"+call+"return err\n}",
		strings.TrimPrefix(imports, "import "), `"sigs.k8s.io/controller-runtime/pkg/client"`)})
	fixture.Run(t, dir, "go", "test", "./snippet", "./api/web/v1") // the Kinds are still registered
}
