// Package project builds the model of a Kubebuilder project: its API packages, Kinds and CRDs. The
// model comes from the Go source and its markers, because the PROJECT file is often missing or
// wrong. [Scan] reads the files, [TypeCheck] loads the API types, and [New] joins both with the
// CRDs; nothing changes the model afterwards. The package must not know what a migration needs.
package project

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Project is a [Tree] together with the Go types and the CRDs of its API.
type Project struct {
	// Here Tree.API has only the packages that turned out to have a CRD. The others have moved to LeftAlone.
	Tree
	Packages []*Package
	// Kinds are the Kinds of all Packages, in one list.
	Kinds []*Kind
}

// Package is a type-checked API package. It has a group and at least one Kind.
type Package struct {
	*PackageSource
	Loaded *typecheck.Package
	Kinds  []*Kind
	// Adopted is true if the project generates this package's builders itself. The tool then only proves them.
	Adopted bool

	fields *gotypes.Index
}

// New builds the model from a scanned tree, its types, and the CRDs that controller-gen made of them.
func New(tree *Tree, loaded Types, crds []*crdschema.CRD) (*Project, error) {
	p := &Project{Tree: *tree}
	p.API = nil
	p.LeftAlone = slices.Clone(tree.LeftAlone)
	for _, source := range tree.API {
		pkg := newPackage(source, loaded[source.ImportPath], crds)
		if len(pkg.Kinds) == 0 {
			p.LeftAlone = append(p.LeftAlone, LeftAlone{source, HasNoCRD})
			continue
		}
		p.API = append(p.API, source)
		p.Packages = append(p.Packages, pkg)
		p.Kinds = append(p.Kinds, pkg.Kinds...)
	}
	if err := refuseDuplicates(p.Kinds); err != nil {
		return nil, err
	}
	for _, pkg := range p.Packages {
		p.adopt(pkg)
	}
	if err := errors.Join(p.requireAPI(), p.skipKinds()); err != nil {
		return nil, err
	}
	return p, nil
}

// newPackage makes a Kind of each of the package's types for which there is a CRD.
func newPackage(source *PackageSource, loaded *typecheck.Package, crds []*crdschema.CRD) *Package {
	pkg := &Package{PackageSource: source, Loaded: loaded, fields: new(gotypes.Index)}
	for decl, goType := range source.objectTypes(loaded) {
		for _, crd := range crds {
			version := crdschema.VersionOf(crd, source.Version)
			if crd.Spec.Group != source.Group || crd.Spec.Names.Kind != decl.Name() || version == nil {
				continue
			}
			pkg.Kinds = append(pkg.Kinds, &Kind{
				Name:        decl.Name(),
				Package:     pkg,
				Decl:        decl,
				Type:        goType,
				KindVersion: crdschema.KindVersion{CRD: crd, Version: version},
			})
		}
	}
	return pkg
}

// refuseDuplicates returns an error if two Go types declare the same version of the same Kind.
func refuseDuplicates(kinds []*Kind) error {
	seen := map[string]*Kind{}
	for _, k := range kinds {
		if other := seen[k.Subject()]; other != nil {
			return k.Decl.Position().Problemf("%s is declared at %s too", k.Subject(), other.Decl.Position()).
				Next("leave one out with --skip-package")
		}
		seen[k.Subject()] = k
	}
	return nil
}

func (p *Project) skipKinds() error {
	for _, name := range p.Options.SkipKinds {
		found := false
		for _, k := range p.Kinds {
			if k.hasName(name) {
				k.Skip = SkippedByUser
				k.OwnBuilders = ""
				found = true
			}
		}
		if !found {
			const next = "write Kind, Kind.group or Kind.version.group; --skip-kind= forgets the recorded ones"
			return fmt.Errorf("--skip-kind %s: the project has no such Kind\n  %s", name, next)
		}
	}
	return nil
}

// Package finds an API package by its import path, or returns nil.
func (p *Project) Package(importPath string) *Package {
	for _, pkg := range p.Packages {
		if pkg.ImportPath == importPath {
			return pkg
		}
	}
	return nil
}

// Locate returns the line of Go source that is nearest to a field of a CRD. The CRD may come from
// an older revision, so the source may no longer have the field, the version or even the Kind.
func (p *Project) Locate(crd *crdschema.CRD, version string, at crdschema.Path) report.Position {
	// A matching name outweighs a matching group and version together.
	similarity := func(k *Kind) int {
		score := 0
		if k.Name == crd.Spec.Names.Kind {
			score += 4
		}
		if k.Package.Group == crd.Spec.Group {
			score += 2
		}
		if k.Package.Version == version {
			score++
		}
		return score
	}
	nearest := slices.MaxFunc(p.Kinds, func(a, b *Kind) int { return similarity(a) - similarity(b) })
	if nearest.Name != crd.Spec.Names.Kind {
		return nearest.Package.Position()
	}
	fields, _ := nearest.Trace(at)
	return nearest.Locate(fields)
}

// SchemeBuilder is the name of the variable that registers a package's Kinds.
const SchemeBuilder = "SchemeBuilder"

// ClassicSchemeBuilder returns the declaration of the package's SchemeBuilder variable if its
// type is controller-runtime's scheme.Builder, and otherwise nil.
func (pkg *Package) ClassicSchemeBuilder() *gosource.VarDecl {
	object := pkg.Loaded.Types.Scope().Lookup(SchemeBuilder)
	if object == nil || gotypes.Qualified(object.Type()) != gomod.ControllerRuntime+"/pkg/scheme.Builder" {
		return nil
	}
	return pkg.Files.Var(SchemeBuilder)
}
