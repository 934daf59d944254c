// Package migrate plans the edits to a project's Go files that a generator needs: markers, doc.go and the variable
// SchemeGroupVersion. Edits are byte ranges, so the rest of each file stays as it is, and a migrated project gets
// none. It reads only the model, and must not touch files, run programs or know how builders are generated.
package migrate

import (
	"errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Choice says which edits to make. The study turns them off one at a time.
type Choice struct {
	// DocGo moves +groupName to doc.go.
	DocGo bool
	// Rename declares SchemeGroupVersion, and Alias keeps GroupVersion beside it.
	Rename, Alias bool
	// Genclient adds +genclient to each Kind, and Scope adds +genclient:nonNamespaced to a cluster-scoped one.
	Genclient, Scope bool
	// ACMarkers adds the +kubebuilder:ac markers of controller-gen's generator.
	ACMarkers bool
	// SchemeBuilder converts controller-runtime's scheme.Builder.
	SchemeBuilder bool
	// ReadsCopy says that the generator reads a copy of the types. The edits that only keep it
	// from failing on the real source are then left out.
	ReadsCopy bool
	// MovedImports maps the old import paths of builders that move to their new ones.
	MovedImports map[string]string
}

// Default returns the edits that a generator needs. controller-gen needs fewer, since it reads
// the group from any file and the scope from the CRD's marker.
func Default(generator string) Choice {
	if generator == config.ControllerGen {
		return Choice{Rename: true, Alias: true, ACMarkers: true}
	}
	return Choice{DocGo: true, Rename: true, Alias: true, Genclient: true, Scope: true, ReadsCopy: true}
}

// Plan is the edits to a project, and the findings about them.
type Plan struct {
	Edits    []change.Edit
	Findings []report.Finding
	// Breaks lists the exported names, as "import/path.Name", that the plan
	// removes or changes because the user asked for it.
	Breaks []string
}

// planner builds up the plan for one project.
type planner struct {
	Plan
	project *project.Project
	choice  Choice
}

// Sources plans the edits to the Go files. It reports the errors of all packages at once.
func Sources(p *project.Project, choice Choice) (Plan, error) {
	plan := &planner{project: p, choice: choice}
	var errs []error
	var renamed []*project.PackageSource
	for _, pkg := range p.Packages {
		if choice.SchemeBuilder {
			errs = append(errs, plan.convertSchemeBuilder(pkg))
		}
		if pkg.Adopted {
			continue
		}
		if choice.Rename {
			mustRenameUses, err := plan.declareSchemeGroupVersion(pkg)
			errs = append(errs, err)
			if mustRenameUses {
				renamed = append(renamed, pkg.PackageSource)
			}
		}
		if choice.DocGo {
			errs = append(errs, plan.moveGroup(pkg.PackageSource))
		} else if !choice.ReadsCopy {
			plan.normalizeGroup(pkg.GroupMarkers[0])
		}
		errs = append(errs, plan.markKinds(pkg))
		if !choice.ReadsCopy {
			errs = append(errs, plan.tagObjectMeta(pkg))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return Plan{}, err
	}
	plan.renameUses(renamed)
	plan.moveImports()
	return plan.Plan, nil
}
