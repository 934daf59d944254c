// Package project says what is there: modules, source files, API packages, Kinds
// and tool versions. The model comes from the Go source and its markers. It
// changes nothing, and does not know what a migration needs.
package project

import (
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Project is a tree of Go modules. All paths in it are relative and use slashes.
type Project struct {
	gotool.Runner
	Files   []string
	Modules []*Module
	Sources []*Source
	// Packages are the API packages: those with a group and at least one Kind.
	Packages []*Package
	// Others have a group, but are left alone.
	Others   []*Package
	Makefile Makefile
	Config   Config
	Options  Options
}

// Package is a Go package with a +groupName marker.
type Package struct {
	Dir, ImportPath, Name string
	Group, Version        string
	Module                *Module
	// Sources are the files that build here, without tests.
	Sources      []*Source
	GroupMarkers []Marker
	Kinds        []*Kind
	// Loaded has the package's types, after Load.
	Loaded *packages.Package
	// Adopted means that the project generates this package's builders itself.
	Adopted bool
	// LeftAlone says why the package is not migrated, and Skipped that the user asked for that.
	LeftAlone string
	Skipped   bool
}

// Kind is one version of a CRD, and the Go type behind it.
type Kind struct {
	Name    string
	Package *Package
	Decl    *TypeDecl
	Type    *types.Named
	CRD     *apiextensionsv1.CustomResourceDefinition
	Version *apiextensionsv1.CustomResourceDefinitionVersion
	// Builders is the import path of the package that has, or will have, its builder.
	Builders string
	// Skip says why the Kind has no builder to prove.
	Skip string
}

// Report is the Kind as a report lists it, before any proof.
func (k *Kind) Report() report.Kind {
	return report.Kind{Group: k.Package.Group, Version: k.Package.Version, Kind: k.Name, Scope: string(k.CRD.Spec.Scope), Builders: k.Builders}
}

// Subject is how checks name the Kind.
func (k *Kind) Subject() string { return k.Report().Subject() }

// APIVersion is the Kind's group and version, as its objects carry them.
func (k *Kind) APIVersion() string { return k.Package.Group + "/" + k.Package.Version }

// Namespaced reports the CRD's scope.
func (k *Kind) Namespaced() bool { return k.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped }

// HasStatus reports whether this version has the status subresource.
func (k *Kind) HasStatus() bool {
	return k.Version.Subresources != nil && k.Version.Subresources.Status != nil
}

// Schema is this version's schema.
func (k *Kind) Schema() *apiextensionsv1.JSONSchemaProps { return k.Version.Schema.OpenAPIV3Schema }

// Kinds lists the Kinds of all API packages.
func (p *Project) Kinds() (kinds []*Kind) {
	for _, pkg := range p.Packages {
		kinds = append(kinds, pkg.Kinds...)
	}
	return kinds
}

// Package finds an API package by its import path.
func (p *Project) Package(importPath string) *Package {
	if i := slices.IndexFunc(p.Packages, func(pkg *Package) bool { return pkg.ImportPath == importPath }); i >= 0 {
		return p.Packages[i]
	}
	return nil
}

// Name is the path of the outermost module.
func (p *Project) Name() string { return p.Modules[0].Path }

// Has reports whether the project has this file.
func (p *Project) Has(name string) bool {
	_, err := os.Stat(filepath.Join(p.Dir, name))
	return err == nil
}

// HasGoFiles reports whether there is a Go file in or below a folder right now.
func (p *Project) HasGoFiles(dir string) (found bool) {
	_ = filepath.WalkDir(filepath.Join(p.Dir, dir), func(name string, _ fs.DirEntry, err error) error {
		if found = filepath.Ext(name) == ".go"; found {
			return filepath.SkipAll
		}
		return err
	})
	return found
}

// ReadFile reads a file of the project.
func (p *Project) ReadFile(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(p.Dir, name))
}

// Relative removes the project's folder from the paths in a tool's message.
func (p *Project) Relative(message string) string {
	return strings.ReplaceAll(message, p.Dir+string(filepath.Separator), "")
}

// Root is the folder that holds this package and its fellow API packages: the
// nearest one named api or apis, or else the package's parent in its module.
func (pkg *Package) Root() string {
	for dir := path.Dir(pkg.Dir); dir != "." && Within(dir, pkg.Module.Dir); dir = path.Dir(dir) {
		if isAPIDir(path.Base(dir)) {
			return dir
		}
	}
	if pkg.Dir == pkg.Module.Dir || isAPIDir(path.Base(pkg.Dir)) {
		return pkg.Dir
	}
	return path.Dir(pkg.Dir)
}

func isAPIDir(name string) bool { return name == "api" || name == "apis" }

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
