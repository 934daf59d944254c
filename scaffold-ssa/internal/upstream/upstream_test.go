package upstream

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatchedScaffolder(t *testing.T) {
	for name, shape := range map[string][]func(folder){"classic": nil, "with --ssa": {withSSA}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kb := standIn(t, shape...)
			before, after := kb.build(), kb.patched()
			kb.run("go", "vet", "./...")
			kb.want("test/e2e/golang/"+e2eTestName, "package golang\n")
			kb.want(docTemplateFile, "// The stand-in's licence header.\n\npackage api\n")
			kb.want(deployImageTypesFile, genclientMarkers+"// +kubebuilder:object:root=true\n")

			t.Run("new project", func(t *testing.T) {
				p := newFolder(t)
				p.run(after, "-kind=Ship")
				p.run(after, "-kind=Port", "-namespaced=false")
				p.run(after, "-kind=Fish", "-group=sea", "-multigroup")
				p.want("api/v1/doc.go", "// Package v1 is an API.\n// +groupName=crew.example.org\npackage v1\n")
				p.want("api/sea/v1/doc.go", "// +groupName=sea.example.org\n")
				p.want("api/v1/groupversion_info.go", "!+groupName", "!// Package", "// +kubebuilder:object:generate=true\npackage v1",
					"\tSchemeGroupVersion = schema.GroupVersion{", "\tGroupVersion = SchemeGroupVersion\n")
				p.want("api/v1/ship_types.go", "// +genclient\n// +kubebuilder:object:root=true\n\n// Ship is", "!nonNamespaced")
				p.want("api/v1/port_types.go", "// +genclient\n// +genclient:nonNamespaced\n// +kubebuilder:object:root=true\n// +kubebuilder:resource")
			})
			t.Run("project of the unpatched CLI", func(t *testing.T) {
				p := newFolder(t)
				p.run(before, "-kind=Ship")
				p.run(after, "-kind=Port")
				p.run(after, "-kind=Port", "-version=v2")
				p.wantAbsent("api/v1/doc.go")
				p.want("api/v1/groupversion_info.go", "+groupName")
				p.want("api/v2/doc.go", "+groupName")
			})
			t.Run("the user's own doc.go", func(t *testing.T) {
				p := newFolder(t)
				p.write("api/v1/doc.go", "// Package v1 is mine.\npackage v1\n")
				p.write("api/v2/doc.go", "// +groupName=mine.example.org\npackage v2\n")
				p.run(after, "-kind=Ship")
				p.run(after, "-kind=Ship", "-version=v2")
				p.want("api/v1/doc.go", "// Package v1 is mine.\n// +groupName=crew.example.org\npackage v1\n")
				p.want("api/v2/doc.go", "mine.example.org", "!crew")
			})
		})
	}
}

func TestSSAFlagKeepsItsOptOutAndItsTestsFollow(t *testing.T) {
	t.Parallel()
	kb := standIn(t, withSSA)
	cli, p := kb.patched(), newFolder(t)
	p.run(cli, "-kind=OptedOut")
	p.run(cli, "-kind=OptedOut", "-version=v2", "-ssa")
	p.want("api/v1/optedout_types.go", "// +genclient\n// +kubebuilder:ac:generate=false\n")
	p.want("api/v2/optedout_types.go", "// +genclient\n", "!+genclient\n// +genclient\n", "!ac:generate")
	kb.want(ssaTestFile,
		"run(\"manifests\")\n\tExpect(\"\").To(ContainSubstring(\"+genclient\"))", `NotTo(ContainSubstring("+other"))`,
		"run(\"manifests\", \"generate\")\n\tExpect(\"\").To(ContainSubstring(\"generate-applyconfiguration\"))",
		`Join("dir", "api", "applyconfiguration", "utils.go")`)
}

func TestDescriptionsFollowTheCheckout(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	out := kb.patches()
	out.want("0001-scaffold.md", "Rename `GroupVersion`", strings.TrimSpace(kb.git("rev-parse", "HEAD")), groupFile, "!--ssa", "--reset-author")
	out.want("0002-generate.md", "v0.34.13", "!--ssa", "!"+groupFile)

	kb = standIn(t, withSSA, func(f folder) { f.remove(deployImageTypesFile) })
	kb.git("config", "user.name", "Zoë O'Neil, Jr")
	kb.git("config", "user.email", "zoe@example.com")
	out = kb.patches()
	out.want("0001-scaffold.md", "!Rename", "--ssa", "!deploy-image", "!--reset-author")
	out.want("0001-scaffold.patch", "!+\tSchemeGroupVersion")
	out.want("0002-generate.md", "v0.36.8", "--ssa")
	kb.am(out, "0001-scaffold")
	wantText(t, kb.git("log", "-1", "--format=%an <%ae> %s"), "Zoë O'Neil, Jr <zoe@example.com> (go/v4): Prepare")
}

func TestOnlyWhatIsLackingIsPatched(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	kb.am(kb.patches(), "0001-scaffold")
	out := kb.patches()
	out.wantAbsent("0001-scaffold.patch")
	out.wantAbsent("0001-scaffold.md")
	kb.am(out, "0002-generate")
	wantError(t, kb.dir, "both patches already")
}

func TestTheCheckoutIsOnlyRead(t *testing.T) {
	kb, temp := standIn(t), newFolder(t)
	clean := kb.patches().read("0001-scaffold.patch")
	kb.write(groupFile, "not committed, and not Go")
	t.Setenv("TMPDIR", temp.dir)
	t.Setenv("GIT_DIR", filepath.Join(temp.dir, "another-repository"))

	checkoutBefore, tempBefore := kb.snapshot(), temp.snapshot()
	files, err := Patches(t.Context(), kb.dir)
	kb.must(err)
	if !maps.Equal(checkoutBefore, kb.snapshot()) || !maps.Equal(tempBefore, temp.snapshot()) {
		t.Error("the checkout or the temporary folder changed")
	}
	if string(files[0].Data) != clean {
		t.Error("the same commit gave a different patch")
	}
}

func wantError(t *testing.T, dir string, parts ...string) {
	t.Helper()
	files, err := Patches(t.Context(), dir)
	if err == nil || files != nil {
		t.Fatalf("got %d files and error %v, want only an error", len(files), err)
	}
	// The next step is on an indented line of its own.
	wantText(t, err.Error(), append(parts, dir, "\n  ")...)
}

func TestUnrecognisedLayouts(t *testing.T) {
	for name, tc := range map[string]struct{ file, from, to, want string }{
		"no group template":       {groupFile, "", "", "this file"},
		"not Go":                  {typesFile, "package api", "pakage api", "valid Go"},
		"broken template":         {typesFile, "{{- end }}", "", "valid template"},
		"computed template":       {groupFile, "= registration", "= load()", "named constant"},
		"no group marker":         {groupFile, "+groupName", "+other", "+groupName marker in the template, found 0"},
		"conditional marker":      {groupFile, "// +groupName=", "{{ if .X }}\n// +groupName=x\n{{ end }}//", "outside any template condition"},
		"other API folder":        {groupFile, `"api", "%[version]"`, `"apis", "%[version]"`, "filepath.Join"},
		"no version variable":     {groupFile, "\tGroupVersion =", "\tGV =", "declaration of GroupVersion"},
		"group is not scaffolded": {apiScaffolderFile, "&api.Group{}, ", "", "api.Group"},
		"scaffolder lacks fs":     {apiScaffolderFile, "fs  ", "disk", "field fs"},
		"markers too far up":      {typesFile, "is a Kind.\n", "is a Kind.\n\n// More.\n", "two comment blocks"},
		"no scope marker":         {deployImageTypesFile, "// +kube", "// +genclient\n// +kube", "+genclient:nonNamespaced"},
		"no generate rule":        {makefileFile, "generate:", "gen:", "generate rule"},
		"another generator":       {makefileFile, "@echo deepcopy\n", "cg applyconfiguration\n", "in another way"},
		"target is never run":     {makefileFile, "LOCALBIN ?=", makeTarget + ":\nLOCALBIN ?=", "generate rule that needs"},
		"other installer":         {makefileFile, "$(2)@$(3)", "$(2)", "go-install-tool"},
		"unreadable version":      {initScaffolderFile, `"v0.22.4"`, "latest()", "ControllerRuntimeVersion"},
		"too old":                 {initScaffolderFile, "v0.22.4", "v0.21.0", "lacks Client.Apply"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kb := standIn(t, func(f folder) {
				if tc.from == "" {
					f.remove(tc.file)
				} else {
					f.replace(tc.file, tc.from, tc.to)
				}
			})
			wantError(t, kb.dir, tc.file, tc.want)
		})
	}
	for want, alter := range map[string]func(folder){
		`"plugin go/v4"`:       func(f folder) { f.remove("test/e2e/golang") },
		"method Destroy":       func(f folder) { f.replace("test/e2e/utils/utils.go", "Destroy", "Close") },
		"no file of this name": func(f folder) { f.write(docTemplateFile, "package api\n") },
		"not Kubebuilder's":    func(f folder) { f.remove("pkg/plugins") },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantError(t, standIn(t, alter).dir, want)
		})
	}
}

func TestADocTemplateThatNothingUsesDoesNotCount(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	kb.am(kb.patches(), "0001-scaffold")
	kb.git("rm", "-q", docScaffolderFile)
	kb.git("commit", "-qm", "Stop writing doc.go")
	wantError(t, kb.dir, groupFile, "+groupName")
}

func TestNotACheckout(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	wantError(t, "", "no checkout")
	wantError(t, filepath.Join(kb.dir, "missing"), "no git commit")
	wantError(t, filepath.Join(kb.dir, "pkg"), "top folder")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Patches(ctx, kb.dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
}

func TestGeneratorMatchesClientGo(t *testing.T) {
	for runtime, want := range map[string]string{"v0.23.1": "v0.35.12", "v0.25.0-beta.1": "v0.37.2", "v0.30.2": "v0.42.0", "v1.0.0": ""} {
		if got, err := generatorFor(runtime); got != want || (err != nil) != (want == "") {
			t.Errorf("generatorFor(%s) = %q, %v; want %q", runtime, got, err, want)
		}
	}
}
