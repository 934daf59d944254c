// Package helpers installs and updates the helper package that migrate --helpers copies into a project. The text of
// that package is the folder ssa. This package must not know the project's Kinds.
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
	// revision is the line after the signature. The first release's files lack it.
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

// IsFile reports whether data is one of the helpers' files, as any release writes them.
func IsFile(data []byte) bool { return bytes.Contains(data, []byte(signature)) }

// Dir returns the folder in which a project has the helpers, wherever the user has moved them, or "" if it has none.
func Dir(sources gosource.Files) string {
	for _, f := range sources {
		if !f.IsTest() && IsFile(f.Data) {
			return f.Dir()
		}
	}
	return ""
}

// Plan returns the edits that install the helpers or bring them up to date. New files start with the licence notice. If
// the user has edited the package, there are no edits, and the findings say what was not updated.
func Plan(modules gomod.Modules, sources gosource.Files, notice string) ([]change.Edit, []report.Finding, error) {
	dir := Dir(sources)
	if dir == "" {
		var err error
		if dir, err = chooseDir(modules, sources); err != nil {
			return nil, nil, err
		}
	}
	found := installedIn(dir, sources)
	// Update all files or none, since those of different releases do not compile together.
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

// Unsafe returns a warning if the project has the first release's helpers, which can lose data.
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

// Review reports how the installed helpers differ from this release's. No finding is an error, since a project must not
// start to fail check because a later release has improved the helpers.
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
		return findings // that warning covers the outdated files
	}
	for _, f := range found.outdated {
		note(f.path, "is not as this release writes it")
	}
	return findings
}

// chooseDir picks the folder for new helpers. It is below the controllers' folder, since many Dockerfiles copy that and
// not its parent.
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
		const cause = "the helpers need the folder %s, and did not write this file"
		return "", report.InFile(sources[i].Path).Problemf(cause, dir).Next("move it, or give --helpers=false")
	}
	return dir, nil
}

// firstReconciler returns a file with a Reconcile method, or nil. It prefers one below a folder named controller…,
// since others may be examples or tools.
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

// controllersDir returns the outermost folder above a file that is named controller…, or else the file's own folder.
func controllersDir(f *gosource.File) string {
	parts := strings.Split(f.Module.Rel(f.Dir()), "/")
	if i := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "controller") }); i >= 0 {
		parts = parts[:i+1]
	}
	return path.Join(f.Module.Dir, path.Join(parts...))
}
