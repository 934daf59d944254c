package upstream

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatchedScaffolder(t *testing.T) {
	t.Parallel()
	for name, shape := range map[string][]alteration{"classic": nil, "with --ssa": {withSSA}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kb := standIn(t, shape...)
			unpatched := kb.build()
			patched := kb.patchAndBuild()
			kb.run("go", "vet", "./...") // compiles the added and the edited tests too
			kb.file("test/e2e/golang/" + e2eTestName).has("package golang\n")
			kb.file(docTemplateFile).has("// The stand-in's licence header.\n\npackage api\n")
			kb.file(deployImageTypesFile).has(genclientMarkers + "// +kubebuilder:object:root=true\n")

			t.Run("new project", func(t *testing.T) { testNewProject(t, patched) })
			t.Run("project of the unpatched CLI", func(t *testing.T) { testOlderProject(t, unpatched, patched) })
			t.Run("the user's own doc.go", func(t *testing.T) { testOwnDocFile(t, patched) })
		})
	}
}

func testNewProject(t *testing.T, cli string) {
	project := newFolder(t)
	project.run(cli, "-kind=Ship")
	project.run(cli, "-kind=Port", "-namespaced=false")
	project.run(cli, "-kind=Fish", "-group=sea", "-multigroup")

	project.file("api/v1/doc.go").has("// Package v1 is an API.\n// +groupName=crew.example.org\npackage v1\n")
	project.file("api/sea/v1/doc.go").has("// +groupName=sea.example.org\n")
	project.file("api/v1/groupversion_info.go").
		has("// +kubebuilder:object:generate=true\npackage v1").
		has("\tSchemeGroupVersion = schema.GroupVersion{", "\tGroupVersion = SchemeGroupVersion\n").
		lacks("+groupName", "// Package")
	project.file("api/v1/ship_types.go").
		has("// +genclient\n// +kubebuilder:object:root=true\n\n// Ship is").
		lacks("nonNamespaced")
	project.file("api/v1/port_types.go").
		has("// +genclient\n// +genclient:nonNamespaced\n// +kubebuilder:object:root=true\n// +kubebuilder:resource")
}

func testOlderProject(t *testing.T, unpatched, patched string) {
	project := newFolder(t)
	project.run(unpatched, "-kind=Ship")
	project.run(patched, "-kind=Port")
	project.run(patched, "-kind=Port", "-version=v2")

	project.wantAbsent("api/v1/doc.go")
	project.file("api/v1/groupversion_info.go").has("+groupName")
	project.file("api/v2/doc.go").has("+groupName")
}

func testOwnDocFile(t *testing.T, cli string) {
	project := newFolder(t)
	project.unpack("own-doc.txtar")
	project.run(cli, "-kind=Ship")
	project.run(cli, "-kind=Ship", "-version=v2")

	project.file("api/v1/doc.go").has("// Package v1 is mine.\n// +groupName=crew.example.org\npackage v1\n")
	project.file("api/v2/doc.go").has("mine.example.org").lacks("crew")
}

func TestSSAFlagKeepsItsOptOutAndItsTestsFollow(t *testing.T) {
	t.Parallel()
	kb := standIn(t, withSSA)
	cli := kb.patchAndBuild()
	project := newFolder(t)
	project.run(cli, "-kind=OptedOut")
	project.run(cli, "-kind=OptedOut", "-version=v2", "-ssa")

	project.file("api/v1/optedout_types.go").has("// +genclient\n// +kubebuilder:ac:generate=false\n")
	project.file("api/v2/optedout_types.go").has("// +genclient\n").lacks("+genclient\n// +genclient\n", "ac:generate")
	kb.file(scaffoldsDir+"/ssa_test.go").has(
		`run("manifests")`+"\n\t"+`Expect("").To(ContainSubstring("+genclient"))`,
		`NotTo(ContainSubstring("+other"))`,
		`run("manifests", "generate")`+"\n\t"+`Expect("").To(ContainSubstring("generate-applyconfiguration"))`,
		`Join("dir", "api", "applyconfiguration", "utils.go")`)
}

func TestDescriptionsFollowTheCheckout(t *testing.T) {
	t.Parallel()
	t.Run("classic, and git has no identity", func(t *testing.T) {
		kb := standIn(t)
		commit := strings.TrimSpace(kb.git("rev-parse", "HEAD"))
		out := kb.patches()
		out.file("0001-scaffold.md").has("Rename `GroupVersion`", commit, groupFile, "--reset-author").lacks("--ssa")
		out.file("0002-generate.md").has("v0.34.13").lacks("--ssa", groupFile)
	})
	t.Run("with --ssa and an identity, without deploy-image", func(t *testing.T) {
		kb := standIn(t, withSSA, without(deployImageTypesFile))
		kb.git("config", "user.name", "Zoë O'Neil, Jr")
		kb.git("config", "user.email", "zoe@example.com")
		out := kb.patches()
		out.file("0001-scaffold.md").has("--ssa").lacks("Rename", "deploy-image", "--reset-author")
		out.file("0001-scaffold.patch").lacks("+\tSchemeGroupVersion")
		out.file("0002-generate.md").has("v0.36.8", "--ssa")

		kb.apply(out, "0001-scaffold")
		log := kb.git("log", "-1", "--format=%an <%ae> %s")
		textOf(t, log).has("Zoë O'Neil, Jr <zoe@example.com> (go/v4): Prepare")
	})
}

func TestOnlyWhatIsLackingIsPatched(t *testing.T) {
	t.Parallel()
	kb := standIn(t)
	kb.apply(kb.patches(), "0001-scaffold")
	out := kb.patches()
	out.wantAbsent("0001-scaffold.patch")
	out.wantAbsent("0001-scaffold.md")
	kb.apply(out, "0002-generate")
	wantError(t, kb.dir, "both patches already")
}

func TestTheCheckoutIsOnlyRead(t *testing.T) {
	kb := standIn(t)
	temp := newFolder(t)
	clean := kb.patches().read("0001-scaffold.patch")
	kb.write(groupFile, "not committed, and not Go")
	t.Setenv("TMPDIR", temp.dir)
	t.Setenv("GIT_DIR", filepath.Join(temp.dir, "another-repository"))

	checkoutBefore := kb.snapshot()
	tempBefore := temp.snapshot()
	files, err := Patches(t.Context(), kb.dir)
	kb.must(err)
	if !maps.Equal(checkoutBefore, kb.snapshot()) || !maps.Equal(tempBefore, temp.snapshot()) {
		t.Error("the checkout or the temporary folder changed")
	}
	if string(files[0].Data) != clean {
		t.Error("the same commit gave a different patch")
	}
}
