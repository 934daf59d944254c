package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

func init() {
	register(report.Rule{
		Name:     "project-file",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     3,
		Summary:  "The `PROJECT` file disagrees with the source.",
	}, compareProjectFile)
}

// projectFile is the part of Kubebuilder's PROJECT file that can be compared with the source.
type projectFile struct {
	Domain    string
	Resources []projectResource
}

type projectResource struct {
	// API is nil for a Kind that the project only uses.
	API                          *struct{ Namespaced bool }
	Domain, Group, Version, Kind string
}

func compareProjectFile(p *pass) {
	data := p.project.ProjectFile
	if data == nil {
		return
	}
	disagrees := func(at report.Position, kind, message string) {
		const fix = "correct PROJECT, from which kubebuilder alpha generate and alpha update rebuild the project"
		p.report(at, kind, message, fix)
	}
	var file projectFile
	if err := yaml.Unmarshal(data, &file); err != nil {
		disagrees(report.TopOf(project.ProjectFileName), noField, fmt.Sprintf("PROJECT cannot be read: %v", err))
		return
	}

	listed := map[*project.Kind]bool{}
	for _, resource := range file.Resources {
		listed[file.kindOf(resource, p.project)] = true
	}
	offset := 0
	for _, resource := range file.Resources {
		offset = nextKindLine(data, offset, resource.Kind)
		at := report.Position{File: project.ProjectFileName, Line: change.LineAt(data, offset)}
		k := file.kindOf(resource, p.project)
		sameName := slices.IndexFunc(p.project.Kinds, func(k *project.Kind) bool {
			return k.Name == resource.Kind && k.Package.Version == resource.Version && !listed[k]
		})
		switch {
		case resource.API == nil:
			continue
		case k == nil && sameName >= 0:
			k = p.project.Kinds[sameName]
			listed[k] = true
			disagrees(at, k.Name, fmt.Sprintf("PROJECT puts %s in the group %s, and the source in %s",
				k.Name, file.groupOf(resource), k.Package.Group))
		case k != nil && resource.API.Namespaced != k.Namespaced():
			message := fmt.Sprintf("PROJECT has the wrong scope for %s, which is %s", k.Subject(), k.CRD.Spec.Scope)
			disagrees(at, k.Name, message)
		case k == nil && len(p.project.Options.SkipPackages) == 0: // otherwise it may be in a skipped package
			disagrees(at, resource.Kind, fmt.Sprintf("PROJECT lists %s/%s %s, which the source does not have",
				file.groupOf(resource), resource.Version, resource.Kind))
		}
	}
	for _, k := range p.project.Kinds {
		if !listed[k] {
			disagrees(k.Decl.Position(), k.Name, "PROJECT does not list "+k.Subject())
		}
	}
}

// nextKindLine returns an offset in the next line that has "kind: " and this Kind. The YAML decoder gives no positions.
func nextKindLine(data []byte, from int, kind string) int {
	distance := max(0, bytes.Index(data[from:], []byte("kind: "+kind)))
	return min(from+distance+1, len(data))
}

// kindOf returns the project's Kind for a resource, or nil.
func (file projectFile) kindOf(resource projectResource, p *project.Project) *project.Kind {
	// Kubebuilder expects the group without its domain, but some projects write the whole group.
	for _, group := range []string{file.groupOf(resource), resource.Group} {
		for _, k := range p.Kinds {
			if k.Name == resource.Kind && k.Package.Version == resource.Version && k.Package.Group == group {
				return k
			}
		}
	}
	return nil
}

func (file projectFile) groupOf(resource projectResource) string {
	return strings.Trim(resource.Group+"."+cmp.Or(resource.Domain, file.Domain), ".")
}
