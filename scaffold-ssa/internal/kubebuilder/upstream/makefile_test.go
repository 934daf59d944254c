package upstream

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestMakeTarget(t *testing.T) {
	t.Parallel()
	cli := standIn(t).patchAndBuild()
	project := newFolder(t)
	project.run(cli)
	project.write("go.mod", "module example.com/op\n")
	// The stand-in's Makefile installs every tool by copying this file.
	project.write("tool.sh", fixture.Read(t, "testdata", "generator.sh"))

	const out = "api/applyconfiguration"
	generate := func() text {
		t.Helper()
		return textOf(t, project.run("make", "generate"))
	}
	generateFails := func() text {
		t.Helper()
		log, err := project.try("make", "generate")
		if err == nil {
			t.Errorf("make succeeded:\n%s", log)
		}
		return textOf(t, log)
	}

	t.Log("no API yet")
	generate().has("k8s.io/code-generator/cmd/applyconfiguration-gen@v0.34.13", "deepcopy").lacks("called")
	project.wantAbsent("api")

	t.Log("the inputs are the packages with a Kind, on the second run too")
	project.run(cli, "-kind=Ship")
	project.run(cli, "-kind=Port")
	project.run(cli, "-kind=Ship", "-version=v2")
	project.write("api/shared/shared.go", "// Package shared has no +genclient\npackage shared\n")
	for range 2 {
		generate().has(
			"--go-header-file hack/header.txt",
			"--output-pkg example.com/op/"+out+" ./api/v1 ./api/v2.\ndeepcopy")
	}

	t.Log("a failed run changes nothing")
	project.remove("api/v1/port_types.go")
	project.remove("api/v2")
	project.run(cli, "-kind=Dock")
	project.write("fail", "")
	generateFails().has("called")
	project.file(out + "/api/v1/port_types.go").has("generated")
	project.wantAbsent(out + "/api/v1/dock_types.go")
	project.remove("fail")

	t.Log("stale files go, the user's stay")
	project.write(out+"/mine.go", "package applyconfiguration\n")
	generate()
	project.wantAbsent(out + "/api/v1/port_types.go")
	project.wantAbsent(out + "/api/v2")
	project.file(out + "/api/v1/dock_types.go").has("generated")
	project.file(out + "/mine.go").has("package")

	t.Log("a package that would get a wrong apiVersion is refused")
	project.remove("api/v1/doc.go")
	generateFails().has("./api/v1: move the +groupName marker to doc.go").lacks("called")

	t.Log("the last API is removed")
	project.remove("api/v1")
	project.remove(out + "/mine.go")
	generate()
	project.wantAbsent(out)
}

func TestGeneratorMatchesClientGo(t *testing.T) {
	for controllerRuntime, want := range map[string]string{
		"v0.23.1":        "v0.35.12",
		"v0.25.0-beta.1": "v0.37.2",
		"v0.30.2":        "v0.42.0",
	} {
		got, err := generatorFor(controllerRuntime)
		if got != want || err != nil {
			t.Errorf("generatorFor(%s) = %q, %v; want %q", controllerRuntime, got, err, want)
		}
	}

	got, err := generatorFor("v1.0.0")
	if got != "" || err == nil {
		t.Errorf("generatorFor(v1.0.0) = %q, %v; want only an error", got, err)
	}
}
