package rewrite

import (
	"errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

// EditChoices says which edits to make to the Go files. The study turns them off one at a time.
type EditChoices struct {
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
}

// defaultEdits returns the edits that a generator needs. controller-gen needs fewer, since it reads
// the group from any file and the scope from the CRD's marker.
func defaultEdits(generator string) EditChoices {
	if generator == config.ControllerGen {
		return EditChoices{Rename: true, Alias: true, ACMarkers: true}
	}
	return EditChoices{DocGo: true, Rename: true, Alias: true, Genclient: true, Scope: true, ReadsCopy: true}
}

// planner adds the edits to the Go files to a rewrite: markers, doc.go and the variable SchemeGroupVersion.
// Edits are byte ranges, so the rest of each file stays as it is, and a migrated project gets none. The planner
// reads only the model, and must not touch files, run programs or know how builders are generated.
type planner struct {
	*Rewrite
	choice EditChoices
}

// editSources plans the chosen edits, and updates the imports of builders that move. It reports
// the errors of all packages at once.
func (r *Rewrite) editSources(choice EditChoices, movedImports map[string]string) error {
	plan := &planner{Rewrite: r, choice: choice}
	var errs []error
	var renamed []*project.PackageSource
	for _, pkg := range r.project.Packages {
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
		return err
	}
	plan.renameUses(renamed)
	plan.moveImports(movedImports)
	return nil
}
