// Package helpers owns the package that migrate --helpers writes into a project: where it
// goes, and its text, which is that of the folder ssa. It must not know the project's Kinds.
package helpers

import (
	"bytes"
	"embed"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

//go:embed ssa/owner.go ssa/handover.go ssa/fields.go ssa/others.go ssa/builder.go
var source embed.FS

const (
	name      = "ssa"
	signature = gosource.GeneratedBy + "scaffold-ssa migrate --helpers. DO NOT EDIT."
)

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
func Plan(modules gomod.Modules, sources gosource.Files, notice string) ([]change.Edit, error) {
	dir := Dir(sources)
	if dir == "" {
		var err error
		if dir, err = chooseDir(modules, sources); err != nil {
			return nil, err
		}
	}
	var edits []change.Edit
	files, _ := source.ReadDir(name) // it is built in
	for _, file := range files {
		data, _ := source.ReadFile(path.Join(name, file.Name()))
		text := signature + "\n\n" + change.ToLF(string(data))
		at := path.Join(dir, file.Name())
		i := slices.IndexFunc(sources, func(f *gosource.File) bool { return f.Path == at })
		if i < 0 {
			edits = append(edits, change.Edit{Path: at, Text: notice + text})
			continue
		}
		current := string(sources[i].Data)
		start := strings.Index(current, signature)
		if start < 0 {
			return nil, inTheWay(sources[i])
		}
		if strings.TrimSpace(change.ToLF(current[start:])) != strings.TrimSpace(text) {
			edits = append(edits, change.Edit{Path: at, Start: start, End: len(current), Text: text})
		}
	}
	return edits, nil
}

// Differences has a note for each edit that [Plan] would make to a package that is there. It is
// no error, since a project must not fail check because a later release has improved the package.
func Differences(edits []change.Edit) []report.Finding {
	var findings []report.Finding
	for _, edit := range edits {
		findings = append(findings, differs.Found(report.Finding{
			Position: report.TopOf(edit.Path),
			Field:    path.Base(edit.Path),
			Message:  path.Base(edit.Path) + " is not as this release writes it",
			Fix:      "run scaffold-ssa migrate; to keep a version of your own, give it --helpers=false",
		}))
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
