// Package helpers owns the package that migrate --helpers writes into a project: where it
// goes, and its text, which is that of the folder ssa. It must not know the project's Kinds.
package helpers

import (
	"bytes"
	"embed"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

//go:embed ssa/owner.go ssa/handover.go ssa/builder.go ssa/desired.go ssa/edited.go ssa/merge.go
//go:embed ssa/write.go ssa/requests.go ssa/steady.go ssa/others.go ssa/members.go ssa/fields.go ssa/content.go
var source embed.FS

const (
	name      = "ssa"
	signature = gosource.GeneratedBy + "scaffold-ssa migrate --helpers. DO NOT EDIT."
	// revision follows the signature. The first release's files have none.
	revision = "// Revision 2."
	heading  = signature + "\n" + revision + "\n\n"
)

var unsafe = report.Define(report.Rule{
	Name:     "unsafe-helpers",
	Topic:    report.ControllerCode,
	Severity: report.Warning,
	Rank:     1,
	Summary:  "The package of `--helpers` is that of the first release, which can lose or change data.",
})

var differs = report.Define(report.Rule{
	Name:     "helpers-differ",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Summary:  "The package of `--helpers` is not as this release writes it.",
})

// IsFile reports whether a text is that of one of the package's files, of any release.
func IsFile(data []byte) bool { return bytes.Contains(data, []byte(signature)) }

// Dir is the folder in which a project has the package, or empty. It may be moved.
func Dir(sources gosource.Files) string {
	for _, f := range sources {
		if !f.IsTest() && IsFile(f.Data) {
			return f.Dir()
		}
	}
	return ""
}

// Plan writes the package, or brings it up to date. New files start with the licence notice.
// A package that the user has edited stays as it is, and the findings say what was not updated.
func Plan(modules gomod.Modules, sources gosource.Files, notice string) ([]change.Edit, []report.Finding, error) {
	dir := Dir(sources)
	if dir == "" {
		var err error
		if dir, err = chooseDir(modules, sources); err != nil {
			return nil, nil, err
		}
	}
	found := installedIn(dir, sources)
	// The files of one release do not compile with those of another.
	if len(found.edited) > 0 {
		return nil, Review(sources), nil
	}
	var edits []change.Edit
	for _, f := range found.outdated {
		if f.found == nil {
			edits = append(edits, change.Edit{Path: f.path, Text: notice + f.text})
			continue
		}
		start := bytes.Index(f.found.Data, []byte(signature))
		edits = append(edits, change.Edit{Path: f.path, Start: start, End: len(f.found.Data), Text: f.text})
	}
	return edits, nil, nil
}

// Unsafe warns of the first release's package, if the project has that.
func Unsafe(sources gosource.Files) []report.Finding {
	isOther := func(f *gosource.File) bool { return f.IsTest() || !IsFile(f.Data) }
	own := slices.DeleteFunc(slices.Clone(sources), isOther)
	if len(own) == 0 || slices.ContainsFunc(own, func(f *gosource.File) bool { return f.Contains("\n// Revision ") }) {
		return nil
	}
	return []report.Finding{unsafe.Found(report.Finding{
		Position: report.TopOf(own[0].Path),
		Field:    name,
		Message: "these helpers can delete other owner references, take over a child that another resource controls, " +
			"force zeros over others' values, drop a struct that is zero, and keep fields that the code has removed",
		Fix: installedIn(own[0].Dir(), sources).howToUpdate() + "; your calls need no edit",
	})}
}

// Review says how a package that is there differs from this release's. That is no error,
// since a project must not fail check because a later release has improved the package.
func Review(sources gosource.Files) []report.Finding {
	found := installedIn(Dir(sources), sources)
	findings := Unsafe(sources)
	isUnsafe := len(findings) > 0
	note := func(file, what string) {
		findings = append(findings, differs.Found(report.Finding{
			Position: report.TopOf(file),
			Field:    path.Base(file),
			Message:  path.Base(file) + " " + what,
			Fix:      found.howToUpdate() + "; to keep a version of your own, give migrate --helpers=false",
		}))
	}
	for _, file := range found.edited {
		note(file, "is not as any release has written it, so migrate leaves the whole package as it is")
	}
	if isUnsafe {
		return findings // that warning stands for all outdated files
	}
	for _, f := range found.outdated {
		note(f.path, "is not as this release writes it")
	}
	return findings
}

func inTheWay(f *gosource.File) error {
	return report.InFile(f.Path).Problemf("the helpers need the folder %s, and did not write this file", f.Dir()).
		Next("move it, or give --helpers=false")
}

// chooseDir goes below the controllers, since many Dockerfiles copy that folder and not its parent.
func chooseDir(modules gomod.Modules, sources gosource.Files) (string, error) {
	m := modules.Requiring(gomod.ControllerRuntime)
	if m == nil {
		return "", report.InFile(modules[0].GoMod()).Problemf("the helpers need %s", gomod.ControllerRuntime).
			Next("leave --helpers out")
	}
	parent := path.Join(m.Dir, "internal")
	if f := firstReconciler(sources); f != nil {
		m = f.Module
		parent = controllersDir(f)
	}
	if version := m.Version(gomod.ControllerRuntime); gomod.Minor(version) < gomod.RuntimeForHelpers {
		const cause = "the helpers need controller-runtime v0.%d, and this is %s"
		return "", m.PositionOf(gomod.ControllerRuntime).Problemf(cause, gomod.RuntimeForHelpers, version).
			Next("upgrade it, or leave --helpers out")
	}
	dir := path.Join(parent, name)
	if i := slices.IndexFunc(sources, func(f *gosource.File) bool { return f.Dir() == dir }); i >= 0 {
		return "", inTheWay(sources[i])
	}
	return dir, nil
}

// firstReconciler prefers a folder that is named for controllers to one of examples or tools.
func firstReconciler(sources gosource.Files) *gosource.File {
	var first *gosource.File
	for _, f := range sources {
		isReconciler := f.Contains(") Reconcile(") && f.Module.Requires(gomod.ControllerRuntime) && f.IsCompiled()
		if isReconciler && strings.HasPrefix(path.Base(controllersDir(f)), "controller") {
			return f
		}
		if isReconciler && first == nil {
			first = f
		}
	}
	return first
}

// controllersDir is the outermost folder that is named for controllers, or else the file's own.
func controllersDir(f *gosource.File) string {
	parts := strings.Split(f.Module.Rel(f.Dir()), "/")
	if i := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "controller") }); i >= 0 {
		parts = parts[:i+1]
	}
	return path.Join(f.Module.Dir, path.Join(parts...))
}
