//go:build kubebuilder

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// These tests run the real Kubebuilder CLI and the built program, both from bin/. Run them with make test-plugin.

// installPrograms puts both programs on the PATH, and the plugin where Kubebuilder looks for it.
func installPrograms(t *testing.T) {
	t.Setenv("PATH", filepath.Join(fixture.Repository(), "bin")+":"+os.Getenv("PATH"))
	t.Setenv("EXTERNAL_PLUGINS_PATH", t.TempDir())
	fixture.Run(t, ".", "scaffold-ssa", "plugin", "install")
}

// asTeammate hides the plugin from Kubebuilder, as for a teammate who has not installed it.
func asTeammate(t *testing.T) { t.Setenv("EXTERNAL_PLUGINS_PATH", t.TempDir()) }

// shell runs lines that must all succeed, and returns what they print on both streams.
func shell(t *testing.T, dir string, lines ...string) string {
	t.Helper()
	return fixture.Run(t, dir, "sh", "-ec", "exec 2>&1\n"+strings.Join(lines, "\n"))
}

// documentedCommands returns the commands that docs/plugin.md gives under a heading.
func documentedCommands(t *testing.T, heading string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)\n#+ " + regexp.QuoteMeta(heading) + "\n.*?```sh\n(.*?)```")
	match := block.FindStringSubmatch(fixture.Read(t, fixture.Repository(), "docs/plugin.md"))
	if match == nil {
		t.Fatalf("the page has no commands under %q", heading)
	}
	return match[1]
}

func assertHas(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

// runWithoutWarning runs Kubebuilder, and fails if the plugin prints a warning.
func runWithoutWarning(t *testing.T, dir string, args ...string) {
	t.Helper()
	for _, line := range args {
		if out := shell(t, dir, "kubebuilder "+line); strings.Contains(out, "scaffold-ssa: warning") {
			t.Errorf("kubebuilder %s:\n%s", line, out)
		}
	}
}

const (
	initWithChain = "init --plugins=go/v4,scaffold-ssa/v1 --domain=example.com --repo=example.com/new"
	createAPI     = "create api --group=shop --resource --controller=false "
)

// editInEveryWay uses each flag of Kubebuilder's own edit, in which the plugin must take no part.
func editInEveryWay(t *testing.T, dir string) {
	t.Helper()
	header := filepath.Join(t.TempDir(), "header.txt")
	fixture.Write(t, filepath.Dir(header), fixture.Files{"header.txt": "/*\nOurs.\n*/\n"})
	for _, flags := range []string{
		"", "--multigroup=true", "--multigroup=false", "--namespaced", "--namespaced=false --force",
		"--license none", "--license-file " + header, "--license apache2 --owner Us",
		"--plugins=go/v4,scaffold-ssa/v1 --multigroup", "--plugins=grafana/v1-alpha",
	} {
		if out := shell(t, dir, "kubebuilder edit "+flags); strings.Contains(out, "stage the project") {
			t.Errorf("edit %s has run the plugin:\n%s", flags, out)
		}
	}
}

func TestRealKubebuilderWithThePluginInTheChain(t *testing.T) {
	installPrograms(t)
	dir := fixture.Dir(t)
	runWithoutWarning(t, dir, initWithChain)
	for command, want := range map[string]string{
		"":               "Available Commands",
		"init":           "Initialize a new project",
		"edit":           "kubebuilder edit --multigroup",
		"create api":     "Scaffold a Kubernetes API",
		"create webhook": "kubebuilder create webhook --group",
	} {
		assertHas(t, shell(t, dir, "kubebuilder "+command+" --help"), want)
	}
	runWithoutWarning(t, dir, "version", "completion bash")
	editInEveryWay(t, dir)

	runWithoutWarning(t, dir,
		"create api --group=apps --version=v1 --kind=Deployment --resource=false --controller",
		createAPI+"--version=v1 --kind=Widget",
		createAPI+"--version=v1 --kind=Widget --force",
		createAPI+"--version=v1 --kind=Gadget --namespaced=false --make=false",
		createAPI+"--version=v1 --kind=Gizmo --ssa",
		"create api --group=apiextensions --version=v1 --kind=CustomResourceDefinition --resource=false --controller "+
			"--external-api-domain=k8s.io --external-api-path=k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1",
		"create webhook --group=shop --version=v1 --kind=Gadget --defaulting --programmatic-validation",
	)
	// No version is the storage version yet.
	assertHas(t, shell(t, dir, "kubebuilder "+createAPI+"--version=v2 --kind=Widget"), "warning", "no storage version")
	runWithoutWarning(t, dir, "create webhook --group=shop --version=v1 --kind=Widget --conversion --spoke=v2")
	editInEveryWay(t, dir)
	const check = "make manifests generate; go build ./...; scaffold-ssa check"
	assertHas(t, shell(t, dir, check), "example.com/new: 4 of 4 Kind versions proven")

	withoutLint(t)
	shell(t, dir, "kubebuilder alpha generate")
	assertHas(t, shell(t, dir, check), "example.com/new: 4 of 4 Kind versions proven")
}

// withoutLint makes make skip lint-fix, the last step of alpha generate, which would clone and build a linter.
func withoutLint(t *testing.T) {
	program, err := exec.LookPath("make")
	fixture.Must(t, err)
	dir := t.TempDir()
	script := "#!/bin/sh\n[ \"$1\" = lint-fix ] || exec '" + program + "' \"$@\"\n"
	fixture.Must(t, os.WriteFile(filepath.Join(dir, "make"), []byte(script), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestRealKubebuilderFollowsTheManual(t *testing.T) {
	installPrograms(t)
	teammateCreatesAPI := func(t *testing.T, dir string) {
		asTeammate(t)
		shell(t, dir, "kubebuilder "+createAPI+"--version=v1 --kind=Gadget", "go build ./...")
		assertHas(t, fixture.Read(t, dir, "PROJECT"), "kind: Widget", "kind: Gadget")
		assertHas(t, fixture.Read(t, dir, "api/applyconfiguration/v1/gadget.go"), "func Gadget(")
	}

	t.Run("without the chain", func(t *testing.T) {
		dir := fixture.Dir(t)
		assertHas(t, shell(t, dir, documentedCommands(t, "A new project")), "1 of 1")
		teammateCreatesAPI(t, dir)
	})

	t.Run("into the chain and out of it", func(t *testing.T) {
		dir := fixture.Dir(t)
		assertHas(t, shell(t, dir, documentedCommands(t, "The plugin in the chain")), "1 of 1")
		// Kubebuilder sends the same request for both.
		assertHas(t, shell(t, dir, "kubebuilder edit --plugins=scaffold-ssa/v1"), "1 of 1")
		if out := shell(t, dir, "kubebuilder edit"); strings.Contains(out, "1 of 1") {
			t.Errorf("a bare edit has migrated:\n%s", out)
		}
		asTeammate(t)
		assertHas(t, shell(t, dir, "! kubebuilder "+createAPI+"--version=v1 --kind=Gadget"), "scaffold-ssa/v1")
		shell(t, dir, documentedCommands(t, "Taking it out"))
		teammateCreatesAPI(t, dir)
	})
}

func TestRealKubebuilderEdit(t *testing.T) {
	installPrograms(t)
	const tool, kubebuilder = "scaffold-ssa", "kubebuilder"

	t.Run("it migrates", func(t *testing.T) {
		top := fixture.Dir(t)
		edited := fixture.CopySample(t, filepath.Join(top, "edited"))
		migrated := fixture.CopySample(t, filepath.Join(top, "migrated"))
		help := fixture.Run(t, edited, kubebuilder, "edit", "--plugins=scaffold-ssa/v1", "--help")
		assertHas(t, help, "--no-alias", "--backend", "Server-Side Apply")
		fixture.Run(t, edited, kubebuilder, "edit", "--plugins=scaffold-ssa/v1")
		fixture.Run(t, migrated, tool, "migrate", "--backend=none")
		fixture.Run(t, ".", "diff", "-r", "-x", "PROJECT", edited, migrated) // which Kubebuilder writes anew
		fixture.Run(t, edited, "make", "generate")
		assertHas(t, fixture.Run(t, edited, tool, "check"), "4 of 4", "1 skipped", "skipped: conversion")
	})

	t.Run("a failure writes nothing", func(t *testing.T) {
		dir := fixture.CopySample(t, fixture.Dir(t))
		fixture.Write(t, dir, fixture.Files{"api/web/v1/doc.go": "// +groupName=other.example.com\npackage v1\n"})
		before := fixture.Tree(t, dir)
		cmd := exec.CommandContext(t.Context(), kubebuilder, "edit", "--plugins=scaffold-ssa/v1")
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		assertHas(t, string(out), "two different +groupName values")
		if err == nil {
			t.Error("Kubebuilder reports success")
		}
		fixture.AssertTree(t, dir, before)
	})
}
