package pipeline

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// apiChange is a Kind before and after. A side is the markers of the field spec.x and its type.
type apiChange struct {
	kind          string
	before, after side
	// rules must each fire with field in the message.
	rules []string
	field string
}

type side struct {
	// markers are the field's and top the Kind's, with "|" between them and "v:" for "kubebuilder:validation:".
	markers, top string
	// goType is string if empty, and "-" for no such field.
	goType, more string
	required     bool
}

func (s side) source(kind string) string {
	comment := func(markers string) (lines string) {
		for marker := range strings.SplitSeq(markers, "|") {
			if marker != "" {
				lines += "// +" + strings.NewReplacer("v:", "kubebuilder:validation:", "k:", "kubebuilder:", " OR ", " || ").Replace(marker) + "\n"
			}
		}
		return lines
	}
	field := comment(s.markers) + "X " + cmp.Or(s.goType, "string") + " «x,omitempty»\n"
	if s.required {
		field = strings.Replace(field, ",omitempty", "", 1)
	} else if s.goType == "-" {
		field = ""
	}
	return fixture.Kind(kind, strings.TrimSpace(comment(s.top)), field+s.more+"\nKept string «kept,omitempty»", "Status Part «status,omitempty»")
}

const keyed = "listType=map|listMapKey=name"

var breaking = []apiChange{
	{"FieldRemoved", side{}, side{goType: "-"}, []string{"field-removed", "replay-lost-field", "go-api-broken"}, ""},
	{"FieldRenamed", side{}, side{goType: "-", more: "X string «y,omitempty»"}, []string{"field-removed"}, ""},
	{"NestedRemoved", side{goType: "Part"}, side{goType: "Lean"}, []string{"field-removed"}, "spec.x.count"},
	{"TypeChanged", side{}, side{goType: "int32"}, []string{"type-changed", "replay-invalid"}, ""},
	{"ItemTypeChanged", side{goType: "[]string"}, side{goType: "[]int32"}, []string{"type-changed"}, "spec.x[*]"},
	{"ListFromScalar", side{}, side{goType: "[]string"}, []string{"type-changed"}, ""},
	{"MapToStruct", side{goType: "map[string]string"}, side{goType: "Lean"}, []string{"type-changed"}, ""},
	{"NowRequired", side{}, side{required: true}, []string{"field-required", "replay-invalid"}, ""},
	{"NewRequired", side{goType: "-"}, side{required: true}, []string{"field-required"}, ""},
	{"NewEnum", side{}, side{markers: "v:Enum=x;y"}, []string{"validation-tightened", "replay-invalid"}, ""},
	{"EnumShrunk", side{markers: "v:Enum=x;y"}, side{markers: "v:Enum=x"}, []string{"validation-tightened"}, ""},
	{"MinimumRaised", side{goType: "int32", markers: "v:Minimum=1"}, side{goType: "int32", markers: "v:Minimum=2"}, []string{"validation-tightened"}, ""},
	{"MaximumLowered", side{goType: "int32", markers: "v:Maximum=9"}, side{goType: "int32", markers: "v:Maximum=8"}, []string{"validation-tightened"}, ""},
	{"BoundExcluded", side{goType: "int32", markers: "v:Minimum=1"}, side{goType: "int32", markers: "v:Minimum=1|v:ExclusiveMinimum=true"}, []string{"validation-tightened"}, ""},
	{"NewMaxLength", side{}, side{markers: "v:MaxLength=5"}, []string{"validation-tightened"}, ""},
	{"NewMinLength", side{}, side{markers: "v:MinLength=5"}, []string{"validation-tightened"}, ""},
	{"NewMaxItems", side{goType: "[]string"}, side{goType: "[]string", markers: "v:MaxItems=5"}, []string{"validation-tightened"}, ""},
	{"NewPattern", side{}, side{markers: "v:Pattern=^z"}, []string{"validation-tightened"}, ""},
	{"NewFormat", side{}, side{markers: "v:Format=ipv4"}, []string{"validation-tightened"}, ""},
	{"NewMultiple", side{goType: "int32"}, side{goType: "int32", markers: "v:MultipleOf=2"}, []string{"validation-tightened"}, ""},
	{"NarrowerInteger", side{goType: "int64"}, side{goType: "int32"}, []string{"validation-tightened"}, ""},
	{"NotNullable", side{markers: "nullable"}, side{}, []string{"validation-tightened"}, ""},
	{"NowImmutable", side{}, side{markers: `v:XValidation:rule="self == oldSelf"`}, []string{"validation-tightened"}, ""},
	{"RuleNeedsNewField", side{goType: "Lean"}, side{goType: "Roomy", markers: `v:XValidation:rule="has(self.room)"`}, []string{"validation-tightened"}, ""},
	{"DefaultChanged", side{markers: "k:default=a"}, side{markers: "k:default=b"}, []string{"default-changed"}, ""},
	{"DefaultAdded", side{}, side{markers: "k:default=b"}, []string{"default-changed"}, ""},
	{"DefaultRemoved", side{markers: "k:default=a"}, side{}, []string{"default-changed"}, ""},
	{"ListTurnsAtomic", side{goType: "[]Part", markers: keyed}, side{goType: "[]Part"}, []string{"topology-changed", "replay-conflict"}, ""},
	{"ListGetsKeys", side{goType: "[]Part"}, side{goType: "[]Part", markers: keyed}, []string{"topology-changed"}, ""},
	{"KeyChanged", side{goType: "[]Part", markers: keyed}, side{goType: "[]Part", markers: "listType=map|listMapKey=count"}, []string{"topology-changed"}, ""},
	{"SetTurnsAtomic", side{goType: "[]string", markers: "listType=set"}, side{goType: "[]string"}, []string{"topology-changed", "replay-conflict"}, ""},
	{"MapTurnsAtomic", side{goType: "map[string]string"}, side{goType: "map[string]string", markers: "mapType=atomic"}, []string{"topology-changed", "replay-conflict"}, ""},
	{"StructTurnsAtomic", side{goType: "Part"}, side{goType: "Part", markers: "structType=atomic"}, []string{"topology-changed", "replay-conflict"}, ""},
	{"UnknownPruned", side{goType: "Lean", markers: "k:pruning:PreserveUnknownFields"}, side{goType: "Lean"}, []string{"field-removed"}, ""},
	{"StatusLost", side{top: "k:subresource:status"}, side{}, []string{"subresource-changed"}, "StatusLost.status"},
	{"StatusGained", side{}, side{top: "k:subresource:status"}, []string{"subresource-changed"}, "StatusGained.status"},
	{"ScopeChanged", side{}, side{top: "k:resource:scope=Cluster"}, []string{"scope-changed", "replay-crd-refused"}, "ScopeChanged"},
	{"PluralChanged", side{}, side{top: "k:resource:path=others"}, []string{"crd-removed"}, "PluralChanged"},
	{"ShortNameLost", side{top: "k:resource:shortName=snl"}, side{}, []string{"name-removed"}, "ShortNameLost"},
	{"Unserved", side{top: "k:storageversion"}, side{top: "k:storageversion|k:unservedversion"}, []string{"version-removed"}, "Unserved"},
}

var harmless = []apiChange{
	{kind: "Untouched", before: side{goType: "[]Part", markers: keyed}, after: side{goType: "[]Part", markers: keyed}},
	{kind: "FieldAdded", before: side{goType: "-"}},
	{kind: "ListAdded", before: side{goType: "-"}, after: side{goType: "[]Part", markers: keyed}},
	{kind: "DefaultedAdded", before: side{goType: "-"}, after: side{required: true, markers: "k:default=a"}},
	{kind: "RequiredInNewStruct", before: side{goType: "-"}, after: side{goType: "*Part"}},
	{kind: "Described", after: side{more: "// Kept now says what it is for."}},
	{kind: "NowOptional", before: side{required: true}},
	{kind: "EnumGrown", before: side{markers: "v:Enum=x"}, after: side{markers: "v:Enum=x;y"}},
	{kind: "EnumDropped", before: side{markers: "v:Enum=x"}},
	{kind: "MinimumLowered", before: side{goType: "int32", markers: "v:Minimum=2"}, after: side{goType: "int32", markers: "v:Minimum=1"}},
	{kind: "MaxLengthRaised", before: side{markers: "v:MaxLength=5"}, after: side{markers: "v:MaxLength=6"}},
	{kind: "ZeroMinLength", after: side{markers: "v:MinLength=0"}},
	{kind: "PatternDropped", before: side{markers: "v:Pattern=^z"}},
	{kind: "NowNullable", after: side{markers: "nullable"}},
	{kind: "RuleDropped", before: side{markers: `v:XValidation:rule="self == oldSelf"`}},
	{kind: "RuleReworded", before: side{markers: `v:XValidation:rule="self == oldSelf"`}, after: side{markers: `v:XValidation:rule="self==oldSelf",message="fixed"`}},
	{kind: "RuleGuardsNewField", after: side{more: "Room string «room,omitempty»", top: `v:XValidation:rule="!has(self.spec) OR !has(self.spec.room) OR has(self.spec.kept)"`}},
	{kind: "AtomicSpelledOut", before: side{goType: "[]Part"}, after: side{goType: "[]Part", markers: "listType=atomic"}},
	{kind: "GranularSpelledOut", before: side{goType: "map[string]string"}, after: side{goType: "map[string]string", markers: "mapType=granular"}},
	{kind: "ShortNameAdded", after: side{top: "k:resource:shortName=sna"}},
	{kind: "ColumnAdded", after: side{top: `k:printcolumn:name=X,type=string,JSONPath=".spec.x"`}},
	{kind: "Deprecated", after: side{top: "k:deprecatedversion"}},
}

// history commits the changes' old side, and leaves the new side migrated in the work tree.
func history(t *testing.T, changes []apiChange, oldFiles, newFiles fixture.Files) string {
	t.Helper()
	api := func(pick func(apiChange) side) fixture.Files {
		types := part + "type Lean struct{ Name string «name» }\ntype Roomy struct {\nName string «name»\nRoom string «room,omitempty»\n}\n"
		for _, c := range changes {
			types += pick(c).source(c.kind)
		}
		return fixture.Package("api/v1", "shop.example.com", types)
	}
	dir := fixture.New(t, api(func(c apiChange) side { return c.before }), oldFiles)
	fixture.Commit(t, dir)
	for name := range oldFiles {
		fixture.Run(t, dir, "rm", name)
	}
	fixture.Write(t, dir, api(func(c apiChange) side { return c.after }), newFiles)
	do(t, Migrate, dir, noServer).is(report.VerdictIncomplete)
	return dir
}

func against(o *Options) { o.Against = "HEAD" }

func TestBreakingChanges(t *testing.T) {
	t.Parallel()
	old := fixture.Package("api/gone/v1", "gone.example.com", fixture.Kind("Gone", "", fixture.Size, ""))
	dir := history(t, breaking, old, fixture.Package("api/v2", "shop.example.com", fixture.Kind("Unserved", "", fixture.Size, "")))
	before, index := fixture.Snapshot(t, dir), fixture.Read(t, dir, ".git/index")
	result := do(t, Check, dir, against).is(report.VerdictFailed).
		has("crd-compatible", "", report.Failed).has("go-api", "", report.Failed).has("replay", "shop.example.com/v1 ListTurnsAtomic", report.Failed).
		finds("crd-removed", "Gone is gone").finds("go-api-broken", "example.com/op/api/gone/v1 is gone")
	if fixture.Same(t, dir, before); fixture.Read(t, dir, ".git/index") != index || result.OK(false) || !result.Breaking {
		t.Error("want the index untouched, exit status 1, and the change called breaking")
	}
	for _, c := range breaking {
		t.Run(c.kind, func(t *testing.T) {
			for _, rule := range c.rules {
				field := cmp.Or(c.field, "spec.x")
				if rule == "go-api-broken" {
					field = "Spec.X"
				}
				found := result.matching(rule, c.kind, field, "api/v1/types.go:")
				if len(found) == 0 || found[0].Severity != report.Error {
					t.Errorf("no %s error that names %s: %+v", rule, field, result.matching(rule, c.kind))
				} else if strings.HasPrefix(rule, "replay-") && rule != "replay-crd-refused" && len(found[0].Applies) != 2 {
					t.Errorf("%s does not show its two applies", rule)
				}
			}
		})
	}
	conflict := result.matching("replay-conflict", "ListTurnsAtomic")
	if len(conflict) == 0 || conflict[0].Applies[0].Manager == conflict[0].Applies[1].Manager || strings.Contains(string(conflict[0].Applies[0].Object), "kept") {
		t.Errorf("want two managers, and only the field in question: %+v", conflict)
	}
}

func TestHarmlessChanges(t *testing.T) {
	t.Parallel()
	dir := history(t, harmless, nil, fixture.Package("api/new/v1", "new.example.com", fixture.Widget(fixture.Size)))
	result := do(t, Check, dir, against).is(report.VerdictPassed).finds("go-api-minor", "ListAddedSpec")
	if i := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.Severity != report.Note }); i >= 0 || result.Breaking {
		t.Errorf("a harmless change is reported:\n%s", result)
	}
}

func TestAcceptedBreak(t *testing.T) {
	t.Parallel()
	changes := []apiChange{{kind: "Widget", after: side{markers: "v:MaxLength=5"}}}
	dir := history(t, changes, nil, fixture.Files{".scaffold-ssa.yaml": `accept:
- {rule: validation-tightened, field: Widget.spec.x, reason: no stored value is longer}
- {rule: validation-tightened, field: Widget.spec.other, reason: long gone}
`})
	result := do(t, Check, dir, against, noServer).is(report.VerdictIncomplete).has("crd-compatible", "", report.Limited).
		finds("unused-accept", "entry 2").lacks("unused-accept", "entry 1")
	if found := result.matching("validation-tightened"); len(found) != 1 || found[0].Accepted == "" || !result.Breaking || !result.OK(false) || result.OK(true) {
		t.Errorf("want the finding counted but not failing:\n%s", result)
	}
}
