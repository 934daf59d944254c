// Package generate owns the generators of builders: which to use, their inputs and
// flags, the Make rules that run them, and what they cannot express. It must not
// edit the project's own source, or know how builders are proven.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Pins maps the N of client-go v0.N to the release of applyconfiguration-gen
// that is used with it. Generated code calls client-go, so the two must match.
// A client-go that is newer than all of these gets its own version.
var Pins = map[int]string{
	32: "v0.32.9", 33: "v0.33.13", 34: "v0.34.13", 35: "v0.35.12", 36: "v0.36.8", 37: "v0.37.2",
}

// The releases of controller-gen for client-go up to v0.36, and from v0.37.
const (
	ControllerGen36 = "v0.21.0"
	ControllerGen37 = "v0.23.0"
)

// These are each the N of client-go v0.N.
const (
	// oldestPin is the first generator that Go 1.25 and later can build. Its
	// builders suit older client-go too, and its utils.go back to oldestForUtils.
	oldestPin      = 32
	oldestForUtils = 31
	oldestClientGo = 26
	// controller-gen takes external builders from v0.21, whose output needs this client-go.
	oldestForControllerGen = 34
)

// Tool is a generator at one version.
type Tool report.Tool

func (t Tool) isControllerGen() bool { return t.Name == config.ControllerGen }

// CanMapTypes reports whether the tool can be told of builders for the types of other packages.
func (t Tool) CanMapTypes() bool {
	return !t.isControllerGen() || semver.Compare(t.Version, ControllerGen36) >= 0
}

// mainPackage is what go install takes.
func (t Tool) mainPackage() string {
	if t.isControllerGen() {
		return "sigs.k8s.io/controller-tools/cmd/controller-gen"
	}
	return "k8s.io/code-generator/cmd/applyconfiguration-gen"
}

// signature starts a line in every file that the tool writes.
func (t Tool) signature() string { return gosource.GeneratedBy + t.Name }

// Install builds the tool with a project's toolchain, unless an earlier run has, and returns its path.
func (t Tool) Install(ctx context.Context, ws *workspace.Workspace) (string, error) {
	return ws.Runner().Install(ctx, t.mainPackage(), t.Name, t.Version)
}

// ToolFor chooses the version of a generator for a project. One that the Makefile
// pins stays for as long as it matches client-go. An empty name is the default generator.
func ToolFor(tree *project.Tree, name string) (Tool, error) {
	// Newer libraries take older output, but not the reverse.
	oldest := slices.MinFunc(tree.APIModules(), func(a, b *gomod.Module) int {
		return gomod.Minor(a.Kubernetes()) - gomod.Minor(b.Kubernetes())
	})
	minor := gomod.Minor(oldest.Kubernetes())

	tool := Tool{Name: cmp.Or(name, config.CodeGenerator)}
	var needed int
	switch tool.Name {
	case config.CodeGenerator:
		needed = oldestClientGo
		tool.Version = cmp.Or(Pins[max(minor, oldestPin)], oldest.Kubernetes())
	case config.ControllerGen:
		needed = oldestForControllerGen
		tool.Version = ControllerGen37
		if minor <= 36 {
			tool.Version = ControllerGen36
		}
	default:
		return Tool{}, fmt.Errorf("unknown generator %q\n  use %s or %s",
			name, config.CodeGenerator, config.ControllerGen)
	}
	if minor < needed {
		return Tool{}, tooOld(oldest, tool, needed)
	}
	pinned := tree.Makefile.GeneratorVersion()
	if semver.IsValid(pinned) && semver.MajorMinor(pinned) == semver.MajorMinor(tool.Version) {
		tool.Version = pinned
	}
	return tool, nil
}

func tooOld(m *gomod.Module, tool Tool, needed int) error {
	library := gomod.ClientGo
	if !m.Requires(library) {
		library = gomod.APIMachinery
	}
	version := cmp.Or(m.Kubernetes(), "no version")
	return m.PositionOf(library).
		Problemf("the Kubernetes libraries are at %s, which is too old for %s", version, tool.Name).
		Next(fmt.Sprintf("upgrade k8s.io/client-go and its siblings to v0.%d or later first", needed))
}
