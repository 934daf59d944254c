package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func holds(t *testing.T, dir, name string, parts ...string) {
	t.Helper()
	if text := fixture.Read(t, dir, name); !holdsAll(text, parts) {
		t.Errorf("%s lacks one of %q:\n%s", name, parts, text)
	}
}

func TestGroupsThatLookAlike(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t,
		// What one run cannot express is a limit of the other's Kind too, and no failure.
		fixture.Package("pkg/apis/cloud/disk/v1", "disk.cloud.example.com", fixture.Widget("Claim Claim «claim,omitempty»")+"type Claim struct{ metav1.TypeMeta «,inline» }"),
		fixture.Package("pkg/apis/cloud-beta/disk/v1", "disk.cloud-beta.example.com", fixture.Widget("Spec other.WidgetSpec «spec,omitempty»"), `other "example.com/op/pkg/apis/cloud/disk/v1"`),
		fixture.Package("pkg/apis/ship-yard/v1", "ship-yard.example.com", fixture.Widget(fixture.Size)),
		fixture.Package("pkg/apis/shipyard/v1", "shipyard.example.com", fixture.Widget(fixture.Size)),
		fixture.Package("pkg/apis/net.east/v1", "net.east.example.com", fixture.Widget(fixture.Size)),
		fixture.Package("pkg/apis/net.west/v1", "net.west.example.com", fixture.Widget(fixture.Size)),
		fixture.Package("pkg/apis/internal/v1", "internal.example.com", fixture.Widget(fixture.Size)),
		// One group and version in two packages, and a third without a Kind.
		fixture.Package("pkg/apis/one/v1", "spread.example.com", fixture.Kind("One", "", fixture.Size, "")),
		fixture.Package("pkg/apis/two/v1", "spread.example.com", fixture.Kind("Two", "", fixture.Size, "")),
		fixture.Package("pkg/apis/none/v1", "spread.example.com", "type Plain struct{}"),
		fixture.Package("test/fake/v1", "fake.example.com", fixture.Widget(fixture.Size)),
	)
	do(t, Migrate, dir).is(report.VerdictIncomplete).allProven(9).has("only-set", "disk.cloud-beta.example.com/v1 Widget", report.Limited, "Claim.TypeMeta").
		finds("package-left-alone", "pkg/apis/none/v1", "no CRD").finds("package-left-alone", "test/fake/v1").lacks("package-left-alone", "/one/v1").
		finds("builder-internal", "applyconfiguration/internal/v1").lacks("builder-internal", "disk")
	holds(t, dir, "pkg/apis/applyconfiguration/cloud_beta/disk/v1/widgetspec.go", "applyconfiguration/cloud/disk/v1")
	if runs := strings.Count(fixture.Read(t, dir, "Makefile"), "--output-dir"); runs != 3 {
		t.Errorf("the generator runs %d times, want once and once more for each colliding package", runs)
	}
	settled(t, dir)
}

func TestRenameAcrossTheProject(t *testing.T) {
	t.Parallel()
	const api = `"example.com/op/api/v1"`
	dir := fixture.New(t, fixture.Shop(),
		fixture.Package("api/reverse/v1", "reverse.example.com", fixture.Widget(fixture.Size)+"\nvar SchemeGroupVersion = GroupVersion\n"),
		fixture.Package("api/current/v1", "current.example.com", fixture.Widget(fixture.Size)),
		fixture.GoMod(t, "tools", "example.com/tools"),
		fixture.Files{
			"api/current/v1/groupversion_info.go": "// +groupName=current.example.com\n" + fixture.Go("v1", "var (\n\tSchemeGroupVersion = schema.GroupVersion{Group: \"current.example.com\", Version: \"v1\"}\n\n\t// GroupVersion is the old name.\n\tGroupVersion = SchemeGroupVersion\n)\n\nvar Used = GroupVersion"),
			"api/v1/types_test.go":                fixture.Go("v1", "var _ = GroupVersion.Group"),
			"use/renamed.go":                      fixture.Go("use", "var _ = schema.GroupVersion(shop.GroupVersion)", "shop "+api),
			"use/dot_test.go":                     fixture.Go("use", "var _ = GroupVersion", ". "+api),
			"use/tagged.go":                       "//go:build e2e && !short\n\n" + fixture.Go("use", "var _ = v1.GroupVersion", api),
			"use/other_plan9.go":                  fixture.Go("use", "var _ = v1.GroupVersion", api),
			"broken/broken.go":                    fixture.Go("broken", "var _ int = v1.GroupVersion", api),
			"untested/ok.go":                      fixture.Go("untested", ""),
			"untested/ok_test.go":                 fixture.Go("untested", "", `_ "example.com/not/required"`),
			"sloppy/sloppy.go":                    fixture.Go("sloppy", `var _ = fmt.Sprintf("%d", v1.GroupVersion.Group)`, `"fmt"`, api),
			"tools/tool.go":                       fixture.Go("tools", "var _ = v1.GroupVersion", api),
			"published/go.mod":                    "module example.com/published\n\ngo 1.26\n\nrequire example.com/op v1.0.0\n",
			"published/use.go":                    fixture.Go("published", "var _ = v1.GroupVersion", api),
		})
	fixture.Write(t, dir, fixture.Files{"tools/go.mod": fixture.Read(t, dir, "tools/go.mod") + "\nrequire example.com/op v0.0.0\n\nreplace example.com/op => ../\n"})

	result := do(t, Migrate, dir, noServer, func(o *Options) { o.NoAlias = true }).is(report.VerdictIncomplete).
		has("go-api", "", report.Limited).finds("go-api-requested", "api/v1.GroupVersion", "breaks importers").lacks("go-api-broken").
		has("vet", "", report.Passed, "1 complaint").has("vet", "example.com/op with -tags=e2e", report.Passed).has("vet", "example.com/tools", report.Passed).
		has("vet", "use/other_plan9.go", report.Skipped).has("vet", "example.com/op/broken", report.Skipped, "did not build before").
		has("vet", "example.com/op/untested (tests)", report.Skipped, "example.com/not/required")
	if !result.Breaking || !result.Written || result.OK(true) {
		t.Errorf("want the break written and reported:\n%s", result)
	}
	for _, name := range []string{"api/v1/types_test.go", "use/dot_test.go", "use/tagged.go", "use/other_plan9.go", "tools/tool.go"} {
		holds(t, dir, name, "SchemeGroupVersion")
	}
	holds(t, dir, "use/renamed.go", "schema.GroupVersion(shop.SchemeGroupVersion)")
	holds(t, dir, "published/use.go", "v1.GroupVersion")
	holds(t, dir, "api/reverse/v1/groupversion_info.go", "var SchemeGroupVersion = schema.GroupVersion{")
	holds(t, dir, "api/current/v1/groupversion_info.go", "\"v1\"}\n)\n\nvar Used = SchemeGroupVersion")
}

func TestVetFailsOnNewErrors(t *testing.T) {
	t.Parallel()
	// The local variable would capture the new name, so this use keeps the old one.
	dir := fixture.New(t, fixture.Shop(), fixture.Files{"api/v1/types_test.go": fixture.Go("v1", "func f(SchemeGroupVersion int) string { return GroupVersion.Group }")})
	before := fixture.Snapshot(t, dir)
	do(t, Migrate, dir, noServer, func(o *Options) { o.NoAlias = true }).is(report.VerdictFailed).has("vet", "", report.Failed, "types_test.go", "undefined: GroupVersion")
	fixture.Same(t, dir, before)
}

// apiModule is a module in api/ that requires apimachinery and not client-go.
func apiModule(t *testing.T, dir string) {
	t.Helper()
	fixture.Write(t, dir, fixture.GoMod(t, "api", fixture.Module+"/api"))
	fixture.Run(t, filepath.Join(dir, "api"), "env", "GOWORK=off", "go", "mod", "edit", "-droprequire=k8s.io/client-go", "-droprequire=sigs.k8s.io/controller-runtime",
		"-droprequire=k8s.io/apiserver", "-droprequire=k8s.io/apiextensions-apiserver", "-droprequire=k8s.io/component-base")
}

func TestAPIAsItsOwnModule(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"replace", "go.work"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			dir := fixture.New(t, fixture.Shop(), fixture.Files{"use.go": fixture.Go("op", "var _ = v1.GroupVersion", `"example.com/op/api/v1"`), "hack/boilerplate.go.txt": "/* Copyright. */"})
			if apiModule(t, dir); way == "replace" {
				fixture.Write(t, dir, fixture.Files{"go.mod": fixture.Read(t, dir, "go.mod") + "\nrequire example.com/op/api v0.0.0\n\nreplace example.com/op/api => ./api\n"})
			} else {
				fixture.Write(t, dir, fixture.Files{"go.work": "go 1.26.0\n\nuse (\n\t.\n\t./api\n)\n"})
			}
			do(t, Migrate, dir).is(report.VerdictPassed).allProven(1).finds("new-dependency", "api/go.mod", "k8s.io/client-go").
				has("vet", fixture.Module+"/api", report.Passed).has("vet", fixture.Module, report.Passed)
			holds(t, dir, "api/go.mod", "k8s.io/client-go v0.37.2")
			holds(t, dir, "use.go", "SchemeGroupVersion")
			before := fixture.Snapshot(t, dir)
			makeGenerate(t, dir)
			_ = os.Remove(filepath.Join(dir, "go.work.sum"))
			fixture.Same(t, dir, before)
		})
	}
}

func TestOddPlaces(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	dir, link := filepath.Join(top, "my $HOME project"), filepath.Join(top, "link")
	fixture.Write(t, top, fixture.Files{"library/go.mod": "module example.com/library\n\ngo 1.26\n", "library/types.go": fixture.Go("library", "type Name string")})
	fixture.Write(t, dir, fixture.GoMod(t, ".", fixture.Module), fixture.Package("apis/v1", "shop.example.com", fixture.Widget("Name library.Name «name,omitempty»"), `"example.com/library"`), fixture.Files{
		"GNUmakefile":    "all:\r\n\t@echo all\r\n\r\ngenerate::\r\n\t@echo ünïcode",
		"apis/v1/doc.go": "/*\nCopyright © The Authors.\n*/\n\npackage v1\n",
	})
	fixture.Write(t, dir, fixture.Files{"go.mod": fixture.Read(t, dir, "go.mod") + "\nrequire example.com/library v0.0.0\n\nreplace example.com/library => ../library\n"})
	fixture.Run(t, top, "ln", "-s", dir, link)
	fixture.Run(t, dir, "chmod", "750", "apis/v1/types.go")

	// Two runs at once take turns, and the second finds nothing left to do.
	var both sync.WaitGroup
	written := make(chan bool, 2)
	for _, name := range []string{dir, link} {
		both.Go(func() {
			result, err := Run(t.Context(), options(Migrate, name, noServer, recording(func(o *project.Options) { o.OutputDir = "apis/builders" })))
			if err != nil {
				t.Error(err)
			}
			written <- err == nil && result.Report.Written
		})
	}
	both.Wait()
	if first, second := <-written, <-written; first == second {
		t.Fatal("want exactly one of the two runs to write")
	}
	holds(t, dir, "apis/v1/doc.go", "*/\n\n// +groupName=shop.example.com\n\npackage v1")
	holds(t, dir, "GNUmakefile", "ünïcode\r\n\r\n# BEGIN", "generate:: generate-applyconfiguration\r\n", "--output-dir=apis/builders")
	before := fixture.Snapshot(t, dir)
	if !strings.HasPrefix(before["apis/v1/types.go"], "-rwxr-x---") {
		t.Error("a file's mode has changed")
	}
	// No link to the tool's generator here: a teammate's make installs its own.
	if out := fixture.Run(t, dir, "make", "generate"); !strings.Contains(out, "ünïcode") || fixture.Run(t, dir, "make") != "all\n" {
		t.Errorf("the Makefile's own rules have changed:\n%s", out)
	}
	fixture.Same(t, dir, before)
}

func TestVendor(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("vendored libraries miss the build cache")
	}
	// At the same path each time, they miss it only once.
	cache, err := gotool.CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(cache, "test-vendor")
	fixture.Run(t, cache, "rm", "-rf", dir)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	fixture.Write(t, dir, fixture.GoMod(t, ".", fixture.Module), fixture.Shop())
	fixture.Run(t, dir, "go", "mod", "vendor")
	const patched = "vendor/k8s.io/apimachinery/pkg/runtime/schema/interfaces.go"
	fixture.Write(t, dir, fixture.Files{patched: fixture.Read(t, dir, patched) + "\n// patched\n"})
	do(t, Migrate, dir).is(report.VerdictPassed).allProven(1)
	holds(t, dir, patched, "// patched")
	holds(t, dir, "vendor/modules.txt", "k8s.io/client-go/applyconfigurations/meta/v1")
}

func TestBuildersThatExist(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t, fixture.Package("api/v1", "shop.example.com", fixture.Widget("Ports []corev1.ServicePort «ports,omitempty»")))
	do(t, Migrate, dir, noServer, recording(func(o *project.Options) { o.OutputDir = "pkg/generated/applyconfig" }))
	// The project's own script, which maps no type, takes over from the tool's block.
	makefile := fixture.Read(t, dir, "Makefile")
	fixture.Replace(t, dir, "Makefile", makefile[strings.Index(makefile, "\t\t--external"):strings.Index(makefile, "\t\t./api/v1")], "")
	makeGenerate(t, dir)
	fixture.Write(t, dir, fixture.Package("api/other/v1", "other.example.com", fixture.Widget(fixture.Size)), fixture.Files{
		"Makefile": "builders:\n\thack/update-codegen.sh\n", "api/v1/gadget.go": fixture.Go("v1", fixture.Kind("Gadget", "", fixture.Size, "")),
		"pkg/generated/clientset/doc.go": "// Code generated by client-gen. DO NOT EDIT.\n\npackage clientset\n",
	})

	const adopted = "shop.example.com/v1 Widget"
	fixture.Replace(t, dir, "api/other/v1/types.go", "type WidgetSpec", "func (w *Widget) DeepCopyObject() runtime.Object { return w }\n\ntype WidgetSpec")
	fixture.Replace(t, dir, "api/other/v1/types.go", "import ", "import \"k8s.io/apimachinery/pkg/runtime\"\nimport ")
	result := do(t, Migrate, dir, recording(func(o *project.Options) { o.Extract = true })).is(report.VerdictIncomplete).
		has("extract", adopted, report.Skipped, "own generator").has("create", adopted, report.Passed).has("only-set", adopted, report.Limited).finds("sends-unset", "WidgetSpec.Ports", "port: 0").
		has("create", "shop.example.com/v1 Gadget", report.Skipped, "own generator").has("create", "other.example.com/v1 Widget", report.Passed).
		finds("clientset-grows", "api/other/v1").lacks("clientset-grows", "api/v1/")
	for _, c := range result.Changes {
		if strings.HasPrefix(c.Path, "api/v1/") || strings.HasPrefix(c.Path, "pkg/") || strings.Contains(c.Path, "applyconfiguration/api/") {
			t.Errorf("%s changes, though its package has builders already", c.Path)
		}
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	shop := func(types string) fixture.Files { return fixture.Package("api/v1", "shop.example.com", types) }
	var deep, wide string
	var many strings.Builder
	for i := range 2001 {
		many.WriteString(fixture.Kind(fmt.Sprint("K", i), "", fixture.Size, ""))
	}
	for i := range 60 {
		deep += fmt.Sprintf("type T%d struct{ Next T%d «next» }\n", i, i+1)
	}
	for i := range 30 {
		wide += fmt.Sprintf("type T%d struct {\nA *T%d «a»\nB *T%[2]d «b»\n}\n", i, i+1)
	}
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"no API package":       {fixture.Files{"api/v1/groupversion_info.go": "package v1\n"}, []string{"go.mod", "no API package"}},
		"syntax error":         {shop(fixture.Widget(fixture.Size) + "func ("), []string{"api/v1/types.go:", "does not compile to begin with"}},
		"type error":           {shop(fixture.Widget("Size Missing «size»")), []string{"api/v1/types.go:", "undefined: Missing"}},
		"missing module":       {fixture.Files{"api/v1/more.go": fixture.Go("v1", "", `_ "example.com/not/required"`)}, []string{"example.com/not/required"}},
		"two groups":           {fixture.Files{"api/v1/doc.go": "// +groupName=old.example.com\npackage v1\n"}, []string{"groupversion_info.go:2", "old.example.com", "api/v1/doc.go:1"}},
		"group is no name":     {fixture.Files{"api/v1/groupversion_info.go": "// +groupName=$(shell id)\npackage v1\n"}, []string{"groupversion_info.go:1", "not an API group"}},
		"name of another type": {shop(fixture.Widget(fixture.Size) + "const SchemeGroupVersion = 1"), []string{"api/v1/types.go:", "unrelated SchemeGroupVersion"}},
		"name of other group":  {shop(fixture.Widget(fixture.Size) + `var SchemeGroupVersion = schema.GroupVersion{Group: "b", Version: "v2"}`), []string{"unrelated SchemeGroupVersion", "b/v2"}},
		"embedded without tag": {shop(fixture.Widget("Part") + part), []string{"api/v1/types.go:", "WidgetSpec.Part", `json:",inline"`}},
		"field without tag":    {shop(fixture.Widget("Plain string\nNameless string «,omitempty»")), []string{"WidgetSpec.Plain", "WidgetSpec.Nameless"}},
		"generic type":         {shop(fixture.Widget("Span Span[int32] «span»") + "type Span[T any] struct{ From T «from» }"), []string{"WidgetSpec.Span", "generic"}},
		"unknown marker":       {shop(fixture.Kind("Widget", "// +genclient:foo", fixture.Size, "")), []string{"api/v1/types.go:", "+genclient:foo"}},
		"no apply verb":        {shop(fixture.Kind("Widget", "// +genclient\n// +genclient:readonly", fixture.Size, "")), []string{"+genclient:readonly", "--skip-kind Widget"}},
		"bad CRD marker":       {shop(fixture.Widget("// +kubebuilder:validation:Minimum=x\n" + fixture.Size)), []string{"api/v1/types.go:", "controller-gen"}},
		"too many Kinds":       {shop(many.String()), []string{"2001 Kind versions", "limit"}},
		"too deep":             {shop(fixture.Widget("Top T0 «top»") + deep + "type T60 string"), []string{"Widget is past the limit"}},
		"too many fields":      {shop(fixture.Widget("Top T0 «top»") + wide + "type T30 string"), []string{"Widget is past the limit"}},
		"own target":           {fixture.Files{"Makefile": "all:\ngenerate-applyconfiguration: tools\n"}, []string{"Makefile:2", "its own"}},
		"half a block":         {fixture.Files{"Makefile": "\n# BEGIN scaffold-ssa\n"}, []string{"Makefile:2"}},
		"config typo":          {fixture.Files{".scaffold-ssa.yaml": "acept: []"}, []string{".scaffold-ssa.yaml", "acept"}},
		"accept needs reason":  {fixture.Files{".scaffold-ssa.yaml": "accept: [{rule: atomic-list}]"}, []string{"has no reason"}},
		"command in a name": {
			fixture.Files{"api/v1/types.go": fixture.Go("v1", fixture.Widget("Port corev1.ServicePort «port»")), ".scaffold-ssa.yaml": "external: {k8s.io/api/core/v1.ServicePort: '$(shell id)'}"},
			[]string{"$(shell id)", "safely"},
		},
		"old libraries": {fixture.Files{"go.mod": "module example.com/op\n\ngo 1.26\n\nrequire k8s.io/client-go v0.20.0\n"}, []string{"go.mod:5", "v0.20.0", "v0.26"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			refused(t, fixture.New(t, fixture.Shop(), c.files), c.want)
		})
	}
	t.Run("no module", func(t *testing.T) { refused(t, t.TempDir(), []string{"go.mod", "no Go module"}) })
	t.Run("link out of the project", func(t *testing.T) {
		dir, outside := fixture.New(t, fixture.Shop()), t.TempDir()
		fixture.Run(t, dir, "ln", "-s", outside, "api/applyconfiguration")
		refused(t, dir, []string{"api/applyconfiguration", "link"})
		fixture.Same(t, outside, fixture.Files{".": fixture.Snapshot(t, outside)["."]})
	})
	t.Run("file in the way", func(t *testing.T) {
		refused(t, fixture.New(t, fixture.Shop(), fixture.Files{"api/applyconfiguration/utils.go": "package applyconfiguration\n"}), []string{"utils.go", "overwrite"})
	})
	t.Run("unknown Kind to skip", func(t *testing.T) {
		refused(t, fixture.New(t, fixture.Shop()), []string{"--skip-kind Wodget"}, recording(func(o *project.Options) { o.SkipKinds = []string{"Wodget"} }))
	})
}
