package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	genclient  = "genclient"
	acGenerate = "kubebuilder:ac:generate"
)

var clientsetGrows = report.Define(report.Rule{
	Name:     "clientset-grows",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     7,
	Summary:  "`+genclient` is new on a Kind in a project that generates a clientset.",
})

// markKinds adds the markers that turn each Kind's builder on or off, and deals with markers that
// would break the generator.
func (plan *planner) markKinds(pkg *project.Package) error {
	var errs []error
	for _, decl := range pkg.Files.Types() {
		for _, m := range decl.Markers {
			if !plan.choice.ReadsCopy && plan.isMisplaced(decl, m) {
				plan.removeMarker(m)
			} else {
				errs = append(errs, plan.fixUnknown(m))
			}
		}
	}
	if plan.choice.ACMarkers && len(project.Wanted(pkg.Kinds)) > 0 {
		plan.markPackage(pkg)
	}
	for _, k := range pkg.Kinds {
		if k.Skip == project.NotSkipped {
			errs = append(errs, plan.enableBuilder(k))
		} else {
			errs = append(errs, plan.disableBuilder(k))
		}
	}
	return errors.Join(errs...)
}

// isMisplaced reports whether m is a +genclient marker on a type that is no Kind, and must be removed.
// On a spec or a template, it makes the generator skip a builder that other builders refer to. It
// stays on a list type, where it has no effect, and in a project whose clientset may depend on it.
func (plan *planner) isMisplaced(decl *gosource.TypeDecl, m gosource.Marker) bool {
	if !plan.choice.Genclient || plan.project.HasClientset || !strings.HasPrefix(m.Name, genclient) {
		return false
	}
	return !decl.IsObject() && !strings.HasSuffix(decl.Name(), "List")
}

func (plan *planner) enableBuilder(k *project.Kind) error {
	if blocker, blocked := plan.findBlocker(k); blocked && !plan.choice.ReadsCopy {
		return blocker.Position().Problemf("%s keeps %s from getting a builder", blocker.Text(), k.Name).
			Next("remove it, or leave the Kind out with --skip-kind " + k.Name)
	}
	var wanted []string
	gainsClient := plan.choice.Genclient && !hasMarker(k.Decl, genclient)
	if gainsClient {
		wanted = append(wanted, genclient)
		plan.reportClientset(k)
	}
	if plan.choice.Scope && !k.Namespaced() && (gainsClient || hasMarker(k.Decl, genclient)) {
		wanted = append(wanted, genclient+":nonNamespaced")
	}
	// Only a new client gets noStatus, which would remove UpdateStatus from an existing one.
	if gainsClient && !k.HasStatus() {
		wanted = append(wanted, genclient+":noStatus")
	}
	if plan.choice.ACMarkers {
		wanted = append(wanted, acGenerate+"=true")
	}
	return plan.addMarkers(k, wanted)
}

func (plan *planner) disableBuilder(k *project.Kind) error {
	var wanted []string
	// Taking +genclient away would take the Kind out of an existing clientset.
	_, hasNoApply := findWithoutApply(k.Decl.Markers)
	if k.Decl.Markers.Has(genclient) && !hasNoApply && !plan.choice.ReadsCopy {
		wanted = append(wanted, genclient+":skipVerbs=apply,applyStatus")
	}
	if plan.choice.ACMarkers {
		wanted = append(wanted, acGenerate+"=false")
	}
	return plan.addMarkers(k, wanted)
}

func (plan *planner) reportClientset(k *project.Kind) {
	if !plan.project.HasClientset {
		return
	}
	plan.Findings = append(plan.Findings, clientsetGrows.Found(report.Finding{
		Position: k.Decl.Position(),
		Field:    k.Name,
		Message:  k.Name + " gains +genclient, so client-gen will write a client for it too",
		Fix:      "expect that in its diff, or leave the Kind out with --skip-kind",
	}))
}

// findBlocker finds a marker that keeps a Kind from getting a builder.
func (plan *planner) findBlocker(k *project.Kind) (gosource.Marker, bool) {
	m, found := k.Decl.Markers.Find(acGenerate)
	if found && m.Value == "false" && plan.choice.ACMarkers {
		return m, true
	}
	return findWithoutApply(k.Decl.Markers)
}

// findWithoutApply finds a marker that leaves a client without its apply verbs.
func findWithoutApply(markers gosource.Markers) (gosource.Marker, bool) {
	for _, m := range markers {
		verbs := strings.Split(m.Value, ",")
		namesApply := slices.Contains(verbs, "apply")
		namesApplyStatus := slices.Contains(verbs, "applyStatus")
		switch m.Name {
		case genclient + ":noVerbs", genclient + ":readonly":
			return m, true
		case genclient + ":onlyVerbs":
			return m, !namesApply && !namesApplyStatus
		case genclient + ":skipVerbs":
			return m, namesApply && namesApplyStatus
		}
	}
	return gosource.Marker{}, false
}

// addMarkers adds the wanted markers to a Kind, unless it already has a marker of the same name.
func (plan *planner) addMarkers(k *project.Kind, wanted []string) error {
	decl := k.Decl
	var lines []string
	for _, marker := range wanted {
		name, _, _ := strings.Cut(marker, "=")
		if !hasMarker(decl, name) {
			lines = append(lines, "// +"+marker)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	// Put them beside the other markers, if there are any. Generators read only the two comment
	// blocks nearest to a type, and a new block would push those markers out.
	for _, m := range decl.Markers {
		if !m.InBlock {
			plan.insertAbove(decl.File, m.Start, lines...)
			return nil
		}
	}
	if decl.File.TextBefore(decl.Start) != "" {
		return decl.Position().Problemf("%s needs a marker above it, but does not start its line", k.Name).
			Next("run gofmt")
	}
	plan.insertAbove(decl.File, decl.Start, lines...)
	return nil
}

// markPackage turns on controller-gen's applyconfiguration generator for a package, with a marker beside +groupName.
func (plan *planner) markPackage(pkg *project.Package) {
	if slices.ContainsFunc(pkg.Files.Markers(acGenerate), gosource.Marker.IsAbovePackage) {
		return
	}
	group := pkg.GroupMarkers[0]
	at := group.File.Offset(group.File.AST().Package)
	if group.IsAbovePackage() && !group.InBlock {
		at = group.Start
	}
	plan.insertAbove(group.File, at, "// +"+acGenerate+"=true")
}
