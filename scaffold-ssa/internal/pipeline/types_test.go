package pipeline

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// A run costs seconds however small its input, so these tests put many cases
// into one project, each in a package and group of its own.

const part = "\ntype Part struct {\n\tName string «name»\n\tCount int32 «count»\n}\n"

// typeCase is a package api/<name>/v1 with the Kind Widget.
type typeCase struct {
	name, types string
	imports     []string
	// edit changes the package's files.
	edit func(name, text string) string
	// limited names the check that cannot pass, and finding what is said about it.
	limited string
	finding []string
	// builder is text in the generated widgetspec.go.
	builder string
}

func (c typeCase) subject() string { return c.name + ".example.com/v1 Widget" }

func (c typeCase) files() fixture.Files {
	files := fixture.Package("api/"+c.name+"/v1", c.name+".example.com", c.types, c.imports...)
	for name, text := range files {
		if c.edit != nil {
			files[name] = c.edit(name, text)
		}
	}
	return files
}

func replacing(old, replacement string) func(string, string) string {
	return func(_, text string) string { return strings.ReplaceAll(text, old, replacement) }
}

func filesOf(cases []typeCase, more ...fixture.Files) []fixture.Files {
	for _, c := range cases {
		more = append(more, c.files())
	}
	return more
}

var expressible = []typeCase{
	{name: "plain", types: fixture.Widget(fixture.Size), builder: "WithSize(value int32)"},
	{name: "quoted-group", types: fixture.Widget(fixture.Size), edit: replacing("=quoted-group.example.com", `="quoted-group.example.com"`)},
	{name: "tight-markers", types: fixture.Widget(fixture.Size), edit: replacing("// +", "//+")},
	{name: "detached-group", types: fixture.Widget(fixture.Size), edit: replacing("example.com\npackage", "example.com\n\npackage")},
	{name: "same-group-twice", types: fixture.Widget(fixture.Size), edit: replacing("// Package v1", "// +groupName=same-group-twice.example.com\n// Package v1")},
	{name: "windows", types: fixture.Kind("Widget", "// +kubebuilder:resource:scope=Cluster", fixture.Size, ""), edit: func(_, text string) string { return project.BOM + change.ToCRLF(strings.TrimSpace(text)) }},
	{name: "cluster", types: fixture.Kind("Widget", "// +genclient\n// +kubebuilder:resource:scope=Cluster", fixture.Size, "")},
	{name: "far-marker", types: "// +genclient\n\n" + fixture.Kind("Widget", "\n// Widget is described here.", fixture.Size, "")},
	{name: "stray-marker", types: fixture.Widget(fixture.Size), edit: replacing("type WidgetSpec", "// +genclient\n// +genclient:noStatus\ntype WidgetSpec")},
	{name: "unnamed-variable", types: fixture.Widget(fixture.Size), edit: replacing("var GroupVersion", "var Version")},
	{name: "untagged-metadata", types: fixture.Widget(fixture.Size) + "type key struct{ metav1.ObjectMeta }\ntype other struct{ ObjectMeta int }"},
	{name: "core", types: fixture.Widget("Probe *corev1.Probe «probe,omitempty»\nPorts []corev1.ServicePort «ports,omitempty»"), builder: "*corev1.ProbeApplyConfiguration"},
	{name: "embedded-core", types: fixture.Widget("corev1.LocalObjectReference «,inline»"), builder: "WithName(value string)"},
	{name: "embedded-chain", types: fixture.Widget("corev1.ConfigMapKeySelector «,inline»"), builder: "WithKey(value string)"},
	{name: "embedded-with-structs", types: fixture.Widget("corev1.EnvVar «,inline»"), builder: "WithValueFrom(value *"},
	{name: "alias", types: fixture.Widget("One Same «one,omitempty»\nMany []Same «many,omitempty»\nPick Picker «pick,omitempty»") + part + "type Same = Part\ntype Picker = metav1.LabelSelector"},
	{name: "defined", types: fixture.Widget("One Like «one,omitempty»\nPort Port «port,omitempty»") + part + "type Like Part\ntype Port corev1.ContainerPort"},
	{name: "map-of-structs", types: fixture.Widget("Parts map[string]Part «parts,omitempty»") + part, builder: "map[string]PartApplyConfiguration"},
	{name: "recursive", types: fixture.Widget("Tree Node «tree,omitempty»") + "type Node struct {\nName string «name»\n// +kubebuilder:validation:Schemaless\n// +kubebuilder:pruning:PreserveUnknownFields\nBelow []Node «below,omitempty»\n}"},
	{name: "opaque", types: fixture.Widget("Raw runtime.RawExtension «raw,omitempty»\nAny *apiextensionsv1.JSON «any,omitempty»\nPort intstr.IntOrString «port,omitempty»\n" +
		"CPU resource.Quantity «cpu,omitempty»\nWait metav1.Duration «wait,omitempty»\nAt metav1.Time «at,omitempty»\nKey []byte «key,omitempty»\nHosts []net.IP «hosts,omitempty»")},
	{name: "wrapper", types: fixture.Widget("Wait Patience «wait,omitempty»") + "// +kubebuilder:validation:Type=string\ntype Patience struct{ metav1.Duration «,inline» }"},
	{name: "empty-status", types: fixture.Kind("Widget", "// +kubebuilder:subresource:status", fixture.Size, "Status Nothing «status,omitempty»") + "type Nothing struct{}"},
	{name: "no-spec", types: fixture.Widget(fixture.Size), edit: replacing("Spec WidgetSpec `json:\"spec,omitempty\"`", "")},
	{name: "sibling", types: fixture.Widget("Part shared.Part «part,omitempty»"), imports: []string{`"example.com/op/api/shared"`}, builder: "*shared.PartApplyConfiguration"},
	{name: "other-module", types: fixture.Widget("Part library.Part «part,omitempty»\nTarget metav1.GroupKind «target,omitempty»"), imports: []string{`"example.com/library"`}, builder: "GroupKindApplyConfiguration"},
	{name: "hidden-type", types: fixture.Widget("Part secret.Part «part,omitempty»"), imports: []string{`"example.com/op/internal/secret"`}, builder: `applyconfiguration/internaltypes/secret"`},
	{name: "rules", types: fixture.Kind("Widget", "// +kubebuilder:validation:XValidation:rule=\"self.metadata.name == 'only'\"", `// +kubebuilder:validation:Pattern="^[A-Z]{2}-[0-9]{3}$"
	Code string «code»
	// +kubebuilder:validation:Format=ipv4
	Address string «address»
	// +kubebuilder:validation:Enum=Fast;Slow
	// +kubebuilder:validation:XValidation:rule="self == oldSelf"
	Mode string «mode»
	// +kubebuilder:validation:Minimum=40
	// +kubebuilder:validation:MultipleOf=7
	Weight int32 «weight»
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:XValidation:rule="self.startsWith('s3://')"
	Bucket string «bucket»
	// +kubebuilder:validation:XValidation:rule="has(self.a) != has(self.b)"
	// +kubebuilder:validation:XValidation:rule="self.low < self.high"
	Source Source «source»
	// +kubebuilder:validation:XValidation:rule="has(self.cpu) && 'memory' in self"
	Limits map[string]string «limits»
	// +kubebuilder:validation:MinItems=3
	// +listType=set
	Zones []string «zones»`, "") + "type Source struct {\nA string «a,omitempty»\nB string «b,omitempty»\nLow int32 «low»\nHigh int32 «high»\n}"},
}

var limitedByTheGenerator = []typeCase{
	{name: "named-list", types: fixture.Widget("Parts Parts «parts,omitempty»") + part + "type Parts []Part", limited: "only-set", finding: []string{"WidgetSpec.Parts", "spec.parts[*].count: 0", "[]v1.Part"}},
	{name: "named-map", types: fixture.Widget("Parts Parts «parts,omitempty»") + part + "type Parts map[string]Part", limited: "only-set", finding: []string{"WidgetSpec.Parts", "count: 0"}},
	{name: "named-conditions", types: fixture.Widget("Seen Seen «seen,omitempty»") + "type Seen []metav1.Condition", limited: "only-set", finding: []string{"WidgetSpec.Seen", "lastTransitionTime: null"}},
	{name: "pointer-list", types: fixture.Widget("Parts []*Part «parts,omitempty»") + part, limited: "only-set", finding: []string{"WidgetSpec.Parts", "count: 0"}},
	{name: "core-pointer-list", types: fixture.Widget("Env []*corev1.EnvVar «env,omitempty»"), limited: "only-set", finding: []string{"WidgetSpec.Env", `name: ""`}},
	{name: "pointer-map", types: fixture.Widget("Parts map[string]*Part «parts,omitempty»") + part, limited: "only-set", finding: []string{"WidgetSpec.Parts"}},
	{name: "grid", types: fixture.Widget("Grid [][]Part «grid,omitempty»\nGroups map[string][]Part «groups,omitempty»") + part, limited: "only-set", finding: []string{"WidgetSpec.Grid", "spec.grid[*][*].count: 0"}},
	{name: "nested-type-meta", types: fixture.Widget("Claim Claim «claim,omitempty»") + "type Claim struct {\nmetav1.TypeMeta «,inline»\n" + fixture.Size + "\n}", limited: "only-set", finding: []string{`kind: "Claim"`, "&ClaimApplyConfiguration{}"}},
	{name: "embedded-pointer", types: fixture.Widget("*Part «,inline»") + part, limited: "setters", finding: []string{"WidgetSpec.Part", "no setter for spec.count", "by value"}},
	{name: "shadowed", types: fixture.Widget("Part «part,omitempty»\nName string «name»") + part, limited: "setters", finding: []string{"WidgetSpec.Name", "no setter for spec.name"}},
	{name: "shadowed-inline", types: fixture.Widget("Part «,inline»\nName string «name»") + part, limited: "setters", finding: []string{"WidgetSpec.Name"}},
	{name: "shadowed-at-top", types: fixture.Kind("Widget", "", fixture.Size, "Labels map[string]string «labels,omitempty»"), limited: "setters", finding: []string{"Widget.Labels", "no setter for labels"}},
	{name: "omitzero", types: fixture.Widget("Tags []string «tags,omitzero»"), limited: "setters", finding: []string{"WidgetSpec.Tags", "spec.tags: []"}},
	{name: "string-option", types: fixture.Widget("// +kubebuilder:validation:Type=string\nCount int64 «count,omitempty,string»"), limited: "setters", finding: []string{"WidgetSpec.Count", "option string"}},
	{name: "own-json", types: fixture.Widget("Image Image «image,omitempty»") + "// +kubebuilder:validation:Type=string\ntype Image struct{ Tag string «tag» }\n" +
		"func (i Image) MarshalJSON() ([]byte, error) { return json.Marshal(i.Tag) }", limited: "setters", finding: []string{"WidgetSpec.Image", `json:"-"`}},
}

func TestHardTypes(t *testing.T) {
	t.Parallel()
	cases := append(append([]typeCase{}, expressible...), limitedByTheGenerator...)
	dir := fixture.New(t, filesOf(cases, fixture.Files{
		"api/shared/types.go": fixture.Go("shared", part), "internal/secret/types.go": fixture.Go("secret", part),
		"library/types.go": fixture.Go("library", part), "library/go.mod": "module example.com/library\n\ngo 1.26\n",
	})...)
	fixture.Write(t, dir, fixture.Files{"go.mod": fixture.Read(t, dir, "go.mod") + "\nrequire example.com/library v0.0.0\n\nreplace example.com/library => ./library\n"})
	result := do(t, Migrate, dir).is(report.VerdictIncomplete).allProven(len(cases))

	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, check := range result.Checks {
				if check.Subject == c.subject() && check.Status != report.Passed && (c.limited == "" || check.Status != report.Limited) {
					t.Errorf("%s is %s: %s", check.ID, check.Status, check.Reason)
				}
			}
			if c.limited != "" {
				rule := map[string]string{"only-set": "sends-unset", "setters": "no-setter"}[c.limited]
				result.in(t).has(c.limited, c.subject(), report.Limited).finds(rule, append(c.finding, "api/"+c.name+"/v1/types.go:")...)
			}
			if c.builder != "" && !strings.Contains(fixture.Read(t, dir, "api/applyconfiguration/"+c.name+"/v1/widgetspec.go"), c.builder) {
				t.Errorf("the builder lacks %q", c.builder)
			}
			if text := fixture.Read(t, dir, "api/"+c.name+"/v1/doc.go") + fixture.Read(t, dir, "api/"+c.name+"/v1/groupversion_info.go"); strings.Count(text, "+groupName") != 1 {
				t.Errorf("want one +groupName:\n%s", text)
			}
		})
	}
	for _, name := range []string{"doc.go", "groupversion_info.go", "types.go"} {
		if text := fixture.Read(t, dir, "api/windows/v1/"+name); change.ToCRLF(text) != text {
			t.Errorf("%s has lost its CRLF line ends", name)
		}
	}
	if text := fixture.Read(t, dir, "api/untagged-metadata/v1/types.go"); !strings.Contains(text, "metav1.ObjectMeta `json:\",inline\"`") || !strings.Contains(text, "int `json:\"ObjectMeta\"`") {
		t.Errorf("an ObjectMeta without a tag makes the generator skip the package at random:\n%s", text)
	}
	fixture.Write(t, dir, fixture.Files{"internal/controller/use.go": "package controller\n\nimport _ \"example.com/op/api/applyconfiguration/internaltypes/secret\"\n"})
	fixture.Run(t, dir, "go", "list", "-deps", "./internal/controller")
	settled(t, dir)
}

func TestOutputThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	cases := []typeCase{
		{name: "scalar-pointers", types: fixture.Widget("Hosts []*string «hosts,omitempty»"), finding: []string{"WidgetSpec.Hosts", "[]string"}},
		{name: "pointer-lists", types: fixture.Widget("A *[]Part «a,omitempty»\nB *[]Part «b,omitempty»") + part, finding: []string{"WidgetSpec.B", "second pointer"}},
		{name: "unexported", types: fixture.Widget("Cap limit «cap,omitempty»") + "type limit struct{ Max int32 «max» }", finding: []string{"WidgetSpec.Cap", "unexported type limit"}},
		{name: "unexported-embedded", types: fixture.Widget("limit «,inline»") + "type limit struct{ Max int32 «max» }", finding: []string{"unexported type limit"}},
	}
	dir := fixture.New(t, filesOf(cases, fixture.Package("api/sound/v1", "sound.example.com", fixture.Kind("Gadget", "", fixture.Size, "")))...)
	fixture.Replace(t, dir, "api/unexported/v1/types.go", "// +kubebuilder:object", "// +genclient\n// +kubebuilder:object")
	before := fixture.Snapshot(t, dir)
	result := do(t, Migrate, dir).is(report.VerdictFailed).has("compile", "", report.Failed).has("vet", "", report.Skipped)
	for _, c := range cases {
		result.finds("builder-does-not-compile", append(c.finding, "api/"+c.name+"/v1/types.go:", "--skip-kind Widget")...).has("create", c.subject(), report.Skipped)
	}
	result.lacks("builder-does-not-compile", "api/sound")
	fixture.Same(t, dir, before)

	do(t, Migrate, dir, recording(func(o *project.Options) { o.SkipKinds = []string{"Widget"} })).is(report.VerdictIncomplete).
		has("create", "sound.example.com/v1 Gadget", report.Passed).has("create", cases[0].subject(), report.Skipped, "--skip-kind")
	do(t, Check, dir, noServer).has("current", "", report.Passed) // the Makefile has recorded the choice
}

func TestFolderThatIsNotTheVersion(t *testing.T) {
	t.Parallel()
	files := fixture.Package("api/stable", "shop.example.com", fixture.Widget(fixture.Size))
	files["api/stable/groupversion_info.go"] = strings.NewReplacer(`"stable"`, `"v1"`, "// +groupName", "// +versionName=v1\n// +groupName").Replace(files["api/stable/groupversion_info.go"])
	do(t, Assess, fixture.New(t, files), noServer).is(report.VerdictFailed).
		has("identity", "shop.example.com/v1 Widget", report.Failed, `"shop.example.com/stable"`).finds("builder-identity", "rename api/stable")
}

func TestGeneratorThatFails(t *testing.T) {
	t.Parallel()
	files := fixture.Files{}
	for name, text := range fixture.Shop() {
		files[strings.Replace(name, "v1/", "v1-next/", 1)] = text
	}
	dir := fixture.New(t, files)
	before := fixture.Snapshot(t, dir)
	do(t, Migrate, dir, noServer).is(report.VerdictFailed).has("generate", "", report.Failed).has("compile", "", report.Skipped).
		finds("builder-does-not-compile", "v1-next", "rename the folder")
	fixture.Same(t, dir, before)
}

func TestNoValidObject(t *testing.T) {
	t.Parallel()
	riddle := "// +kubebuilder:validation:MaxLength=20\n// +kubebuilder:validation:XValidation:rule=\"size(self) == 9 && self.startsWith('q') && self.endsWith('x')\",message=\"a riddle\"\nWord string «word»"
	dir := fixture.New(t, fixture.Package("api/v1", "shop.example.com", fixture.Widget(riddle)+fixture.Kind("Gadget", "", riddle, "")), fixture.Files{
		"config/samples/gadget.yaml": project.BOM + "apiVersion: shop.example.com/v1\r\nkind: Gadget\r\nspec:\r\n  word: qrsQtuvwx",
	})
	do(t, Assess, dir).is(report.VerdictIncomplete).
		has("create", "shop.example.com/v1 Widget", report.Skipped, "a riddle", "--sample").has("create", "shop.example.com/v1 Gadget", report.Passed)
}

func TestExtract(t *testing.T) {
	t.Parallel()
	spec := "// +listType=map\n// +listMapKey=name\nParts []shared.Part «parts,omitempty»\nPort intstr.IntOrString «port,omitempty»\nRaw *runtime.RawExtension «raw,omitempty»\n// +kubebuilder:default=\"a`b\"\nNote string «note,omitempty»"
	types := fixture.Kind("Widget", "// +kubebuilder:subresource:status", spec, "Status WidgetSpec «status,omitempty»") + "func (w *Widget) DeepCopyObject() runtime.Object { return w }"
	dir := fixture.New(t, fixture.Files{"api/shared/types.go": fixture.Go("shared", part)},
		fixture.Package("api/v1", "shop.example.com", types, `"example.com/op/api/shared"`), fixture.Package("apis/v1", "words.example.com", fixture.Kind("Package", "", fixture.Size, "")))
	const subject = "shop.example.com/v1 Widget"
	do(t, Migrate, dir, recording(func(o *project.Options) { o.Extract = true })).is(report.VerdictIncomplete).allProven(2).
		has("extract", subject, report.Passed).has("extract", "words.example.com/v1 Package", report.Skipped, "reserved word")
	if !strings.Contains(fixture.Read(t, dir, "api/applyconfiguration/utils.go"), "func NewTypeConverter") {
		t.Error("there is no type converter")
	}

	// A schema under another name compiles, and silently gives other managers' items.
	fixture.Replace(t, dir, "api/applyconfiguration/openapi.json", "com.example.op.api.v1.Widget", "Widget")
	makeGenerate(t, dir)
	do(t, Check, dir).is(report.VerdictFailed).has("extract", subject, report.Failed, "did not send").has("current", "", report.Failed, "scaffold-ssa migrate")
}

func TestControllerGenAsGenerator(t *testing.T) {
	t.Parallel()
	types := fixture.Kind("Widget", "// +kubebuilder:resource:scope=Cluster", "Ports []corev1.ServicePort «ports,omitempty»", "") + "func (w *Widget) DeepCopyObject() runtime.Object { return w }"
	dir := fixture.New(t, fixture.Package("api/v1", "shop.example.com", types))
	do(t, Migrate, dir, recording(func(o *project.Options) { o.Generator = project.ControllerGen })).is(report.VerdictPassed).allProven(1).
		has("extract", "shop.example.com/v1 Widget", report.Passed)
	if text := fixture.Read(t, dir, "api/v1/applyconfiguration/api/v1/widget.go"); !strings.Contains(text, "Code generated by controller-gen") {
		t.Errorf("controller-gen did not write the builder:\n%.200s", text)
	}
	settled(t, dir)
}
