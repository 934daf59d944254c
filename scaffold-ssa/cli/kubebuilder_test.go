//go:build kubebuilder

package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
)

// These run the real CLI and the built program, both from bin/: make test-plugin.
func TestRealKubebuilder(t *testing.T) {
	tool := filepath.Join(fixture.Repository(), "bin/scaffold-ssa")
	kubebuilder := filepath.Join(fixture.Repository(), "bin/kubebuilder")
	t.Setenv("EXTERNAL_PLUGINS_PATH", t.TempDir())
	fixture.Run(t, ".", tool, "plugin", "install")
	says := func(t *testing.T, output string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(output, part) {
				t.Errorf("no %q in:\n%s", part, output)
			}
		}
	}

	t.Run("init and create api", func(t *testing.T) {
		dir := fixture.Dir(t)
		fixture.Run(t, dir, kubebuilder, "init", "--plugins=go/v4,scaffold-ssa/v1",
			"--domain=example.com", "--repo=example.com/new")
		create := []string{
			kubebuilder, "create", "api", "--group=shop", "--version=v1", "--resource", "--controller=false",
		}
		fixture.Run(t, dir, append(create, "--kind=Widget")...)
		fixture.Run(t, dir, append(create, "--kind=Gadget", "--namespaced=false")...)
		fixture.Run(t, dir, "make", "generate")
		says(t, fixture.Run(t, dir, tool, "check"), "example.com/new: 2 of 2", "passed: nothing to do")
	})

	t.Run("edit", func(t *testing.T) {
		top := fixture.Dir(t)
		edited := fixture.CopySample(t, filepath.Join(top, "edited"))
		migrated := fixture.CopySample(t, filepath.Join(top, "migrated"))
		help := fixture.Run(t, edited, kubebuilder, "edit", "--plugins=scaffold-ssa/v1", "--help")
		says(t, help, "--no-alias", "--backend", "Server-Side Apply")
		fixture.Run(t, edited, kubebuilder, "edit", "--plugins=scaffold-ssa/v1")
		fixture.Run(t, migrated, tool, "migrate", "--backend=none")
		fixture.Run(t, ".", "diff", "-r", "-x", "PROJECT", edited, migrated) // which Kubebuilder writes anew
		fixture.Run(t, edited, "make", "generate")
		says(t, fixture.Run(t, edited, tool, "check"), "4 of 4", "passed: nothing to do")
	})

	t.Run("a failure writes nothing", func(t *testing.T) {
		dir := fixture.CopySample(t, fixture.Dir(t))
		fixture.Write(t, dir, fixture.Files{"api/web/v1/doc.go": "// +groupName=other.example.com\npackage v1\n"})
		before := fixture.Tree(t, dir)
		cmd := exec.CommandContext(t.Context(), kubebuilder, "edit", "--plugins=scaffold-ssa/v1")
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		says(t, string(out), "two different +groupName values")
		if err == nil {
			t.Error("Kubebuilder reports success")
		}
		fixture.AssertTree(t, dir, before)
	})
}
