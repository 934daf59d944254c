package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// sabotage is a file for a builder package that rewrites what the builder sends.
// The statement sees the object as o, with its name, spec and labels.
const sabotage = `var calls int

func (b *WidgetApplyConfiguration) MarshalJSON() ([]byte, error) {
	type plain WidgetApplyConfiguration
	data, _ := json.Marshal((*plain)(b))
	var o map[string]any
	_ = json.Unmarshal(data, &o)
	meta := o["metadata"].(map[string]any)
	name, _ := meta["name"].(string)
	spec, _ := o["spec"].(map[string]any)
	labels, _ := meta["labels"].(map[string]any)
	_, _, _ = spec, labels, strings.HasPrefix(name, "")
	calls++
	%s
	return json.Marshal(o)
}`

// Each check is shown builders with a fault of its own kind, and must fail.
func TestEveryCheckCanFail(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name, check, reason    string
		file, old, replacement string
		statement              string
	}{
		{name: "api-version", check: "identity", reason: `"api/v1"`, file: "widget.go", old: `"api-version.example.com/v1"`, replacement: `"api/v1"`},
		{name: "kind", check: "identity", reason: "Gadget", file: "widget.go", old: `WithKind("Widget")`, replacement: `WithKind("Gadget")`},
		{name: "no-namespace", check: "identity", reason: "sets no namespace", file: "widget.go", old: "b.WithNamespace(namespace)", replacement: ""},
		{name: "crd-scope", check: "identity", reason: "cluster-scoped", file: "../../../crd-scope/v1/types.go", old: "// +genclient\n", replacement: "// +genclient\n// +kubebuilder:resource:scope=Cluster\n"},
		{name: "no-constructor", check: "identity", reason: "no constructor", file: "widget.go", old: "func Widget(", replacement: "func NewWidget("},
		{name: "leaked-null", check: "only-set", reason: "spec.parts[*].count: null", file: "part.go", old: "count,omitempty", replacement: "count"},
		{name: "leaked-zero", check: "only-set", reason: "spec.size: 0", file: "widgetspec.go", old: "&WidgetSpecApplyConfiguration{}", replacement: "(&WidgetSpecApplyConfiguration{}).WithSize(0)"},
		{name: "missing-setter", check: "setters", reason: "no setter for spec.parts[*].count", file: "part.go", old: ") WithCount(", replacement: ") SetCount("},
		{name: "idle-setter", check: "setters", reason: "no setter for spec.size", file: "widgetspec.go", old: "b.Size = &value", replacement: ""},
		{name: "wrong-value", check: "setters", reason: "cannot send spec.size", file: "widgetspec.go", old: "b.Size = &value", replacement: "value++; b.Size = &value"},
		{name: "new-field", check: "setters", reason: "no setter for spec.color", file: "../../../new-field/v1/types.go", old: "\tSize int32", replacement: "\tColor string `json:\"color,omitempty\"`\n\tSize int32"},
		{name: "invalid", check: "create", reason: "bogus", statement: `if name != "example" { o["bogus"] = 1 }`},
		{name: "dropped", check: "read-back", reason: "came back without status", statement: `if name != "example" && o["status"] == nil { o["status"] = map[string]any{"phase": "x"} }`},
		{name: "restless", check: "repeat", reason: "the same apply changed", statement: `if strings.HasSuffix(name, "-full") && labels["first"] != nil { labels["call"] = string(rune('a' + calls%26)) + string(rune('a' + calls/26%26)) }`},
		{name: "greedy", check: "second-manager", reason: "conflict", statement: `if labels["second"] != nil { spec["size"] = 99 }`},
		{name: "meek", check: "conflict", reason: "without a conflict", statement: `if strings.HasSuffix(name, "-contest") && len(spec) < 2 { delete(o, "spec"); delete(meta, "labels") }`},
		{name: "clingy", check: "remove", reason: "stayed", statement: `if strings.HasSuffix(name, "-contest") && len(spec) > 0 && labels == nil { meta["labels"] = map[string]any{"contested": "a"} }`},
		{name: "clingy-heir", check: "take-over", reason: "stayed", statement: `if strings.HasSuffix(name, "-created") { meta["labels"] = map[string]any{"contested": "a"} }`},
		{name: "no-status", check: "status", reason: "", statement: `if name != "example" { delete(o, "status") }`},
	}
	types := fixture.Kind("Widget", "// +kubebuilder:subresource:status", fixture.Size+"\n\tName string «name,omitempty»\n\t// +listType=map\n\t// +listMapKey=name\n\tParts []Part «parts,omitempty»", "Status WidgetStatus «status,omitempty»") +
		part + "type WidgetStatus struct{ Phase string «phase,omitempty» }"
	files := []fixture.Files{fixture.Package("api/sound/v1", "sound.example.com", types)}
	for _, c := range cases {
		files = append(files, fixture.Package("api/"+c.name+"/v1", c.name+".example.com", types))
	}
	dir := fixture.New(t, files...)
	do(t, Migrate, dir).is(report.VerdictPassed).allProven(len(cases) + 1)
	for _, c := range cases {
		builders := "api/applyconfiguration/" + c.name + "/v1/"
		if c.statement != "" {
			fixture.Write(t, dir, fixture.Files{builders + "sabotage.go": fixture.Go("v1", fmt.Sprintf(sabotage, c.statement))})
		} else {
			fixture.Replace(t, dir, builders+c.file, c.old, c.replacement)
		}
	}

	before := fixture.Snapshot(t, dir)
	result := do(t, Check, dir).is(report.VerdictFailed).has("current", "", report.Failed)
	fixture.Same(t, dir, before)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result.in(t).has(c.check, c.name+".example.com/v1 Widget", report.Failed, c.reason)
		})
	}
	for _, k := range result.Kinds {
		if sound := strings.HasPrefix(k.Group, "sound."); k.Proven != sound {
			t.Errorf("%s: proven is %v", k.Subject(), k.Proven)
		}
	}
	result.lacks("builder-identity", "api/sound").lacks("stale", "/sound/")
}

func TestCheckSeesWhatIsStale(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t, fixture.Shop(), fixture.Files{"hack/boilerplate.go.txt": "// Copyright YEAR The Authors.\n"})
	do(t, Migrate, dir, noServer).is(report.VerdictIncomplete).has("create", "shop.example.com/v1 Widget", report.Skipped, "--backend none")
	// Builders from an earlier year are not stale for that.
	fixture.Replace(t, dir, "api/applyconfiguration/utils.go", "Copyright 2", "Copyright 1")
	do(t, Check, dir, noServer).has("current", "", report.Passed)

	fixture.Replace(t, dir, "api/v1/types.go", "\tSize int32", "\tColor string `json:\"color,omitempty\"`\n\tSize int32")
	do(t, Check, dir, noServer).is(report.VerdictFailed).finds("stale", "widgetspec.go", "run make generate-applyconfiguration")

	fixture.Replace(t, dir, "api/v1/types.go", "Color string", "Probe *corev1.Probe")
	fixture.Replace(t, dir, "api/v1/types.go", "import ", "import corev1 \"k8s.io/api/core/v1\"\nimport ")
	fixture.Write(t, dir, fixture.Package("api/v2", "other.example.com", fixture.Widget(fixture.Size)), fixture.Files{
		"api/v1/gadget.go":                     fixture.Go("v1", fixture.Kind("Gadget", "", fixture.Size, "")),
		"api/applyconfiguration/api/v1/old.go": "// Code generated by applyconfiguration-gen. DO NOT EDIT.\n\npackage v1\n",
		"api/applyconfiguration/api/v1/own.go": "package v1\n",
	})
	do(t, Check, dir, noServer).is(report.VerdictFailed).
		finds("stale", "Makefile", "run scaffold-ssa migrate").finds("stale", "api/v1/gadget.go").finds("stale", "api/v2/doc.go", "missing").
		finds("stale", "old.go", "no longer generated").lacks("stale", "own.go").has("identity", "shop.example.com/v1 Gadget", report.Skipped)

	// The second migration does only what the new things need.
	untouched := fixture.Read(t, dir, "api/v1/groupversion_info.go")
	do(t, Migrate, dir, noServer).is(report.VerdictIncomplete)
	files := fixture.Snapshot(t, dir)
	if files["api/applyconfiguration/api/v1/old.go"] != "" || files["api/applyconfiguration/api/v1/own.go"] == "" || fixture.Read(t, dir, "api/v1/groupversion_info.go") != untouched {
		t.Error("want the stale file gone, the hand-written one kept, and the migrated one as it was")
	}
}
