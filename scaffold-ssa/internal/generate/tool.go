// Package generate runs the generators. It chooses their inputs and flags, writes
// those down as a Make target, and knows what they cannot express. It does not
// edit the project's own source.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Pins maps the N of client-go v0.N to the release of applyconfiguration-gen
// that is used with it. Generated code calls client-go, so the two must match.
// A client-go that is newer than all of these gets its own version.
var Pins = map[int]string{
	32: "v0.32.9", 33: "v0.33.13", 34: "v0.34.13", 35: "v0.35.12", 36: "v0.36.8", 37: "v0.37.2",
}

const (
	// oldestPin is the first generator that Go 1.25 and later can build. Its
	// builders suit older client-go too, and its utils.go back to oldestForUtils.
	oldestPin      = 32
	oldestForUtils = 31
	oldestClientGo = 26

	// controller-gen takes external builders from v0.21, whose output needs client-go v0.34.
	ControllerGen36, ControllerGen37 = "v0.21.0", "v0.23.0"
	oldestForControllerGen           = 34
)

// Tool is a generator at one version.
type Tool struct{ Name, Version string }

// Package is what go install takes.
func (t Tool) Package() string {
	if t.Name == project.ControllerGen {
		return "sigs.k8s.io/controller-tools/cmd/controller-gen"
	}
	return "k8s.io/code-generator/cmd/applyconfiguration-gen"
}

// Install builds the tool, unless an earlier run has, and returns its path.
func (t Tool) Install(ctx context.Context) (string, error) {
	return gotool.Install(ctx, t.Package(), t.Name, t.Version)
}

// ToolFor chooses the generator for a project. A version that the Makefile pins
// stays for as long as it matches client-go.
func ToolFor(p *project.Project) (Tool, error) {
	m := p.APIModules()[0]
	for _, other := range p.APIModules() { // newer libraries take older output, but not the reverse
		if project.Minor(other.Kubernetes()) < project.Minor(m.Kubernetes()) {
			m = other
		}
	}
	version, minor := m.Kubernetes(), project.Minor(m.Kubernetes())
	tool, oldest := Tool{Name: cmp.Or(p.Options.Generator, project.CodeGenerator)}, oldestClientGo
	switch {
	case tool.Name == project.CodeGenerator:
		tool.Version = cmp.Or(Pins[max(minor, oldestPin)], version)
	case tool.Name != project.ControllerGen:
		return tool, fmt.Errorf("unknown generator %q\n  use %s or %s", tool.Name, project.CodeGenerator, project.ControllerGen)
	case minor <= 36:
		tool.Version, oldest = ControllerGen36, oldestForControllerGen
	default:
		tool.Version = ControllerGen37
	}
	if minor < oldest {
		at := m.Where(project.ClientGo)
		if m.Version(project.ClientGo) == "" {
			at = m.Where(project.APIMachinery)
		}
		return tool, at.Errorf(fmt.Sprintf("upgrade k8s.io/client-go and its siblings to v0.%d or later first", oldest),
			"the Kubernetes libraries are at %s, which is too old for %s", cmp.Or(version, "no version"), tool.Name)
	}
	if pinned := p.Makefile.BlockValue(project.VersionVar); semver.IsValid(pinned) && semver.MajorMinor(pinned) == semver.MajorMinor(tool.Version) {
		tool.Version = pinned
	}
	return tool, nil
}

// Linked names a module that is built into this program.
func Linked(name, module string) report.Tool {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range append(info.Deps, &info.Main) {
			if dep.Path == module {
				return report.Tool{Name: name, Version: dep.Version}
			}
		}
	}
	return report.Tool{Name: name, Version: "unknown"}
}

// Self is this program.
func Self() report.Tool { return Linked("scaffold-ssa", "github.com/scaffold-ssa/scaffold-ssa") }

// ControllerTools is the library that makes the CRDs. A test holds its version to go.mod.
func ControllerTools() report.Tool {
	return report.Tool{Name: "controller-tools", Version: ControllerGen37}
}
