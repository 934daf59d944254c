package project

import (
	"errors"
	"go/ast"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxKinds bounds the Kind versions of one project.
const maxKinds = 2000

// ErrNoAPI is in the error for a project that has no API package.
var ErrNoAPI = errors.New("no API package")

// Scan reads a project's files and finds its API packages, without building
// anything. override changes the options that an earlier migration recorded.
func Scan(runner gotool.Runner, override func(*Options)) (*Project, error) {
	p := &Project{Runner: runner}
	for _, step := range []func() error{p.listFiles, p.readModules, p.readSources, p.readMakefile, p.readConfig} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if override != nil {
		override(&p.Options)
	}
	return p, p.findPackages()
}

func (p *Project) listFiles() error {
	return filepath.WalkDir(p.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := filepath.Rel(p.Dir, name)
		if entry.IsDir() {
			if entry.Name() == "vendor" {
				return filepath.SkipDir
			}
		} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			p.Files = append(p.Files, filepath.ToSlash(rel))
		}
		return nil
	})
}

func (p *Project) readSources() error {
	for _, name := range p.Files {
		m := p.ModuleOf(name)
		if path.Ext(name) != ".go" || hiddenFromGo(name) || m == nil || m.Path == "" {
			continue
		}
		data, err := p.ReadFile(name)
		if err != nil {
			return err
		}
		p.Sources = append(p.Sources, &Source{Path: name, Data: data, Module: m})
	}
	return nil
}

func (p *Project) findPackages() error {
	var dirs []string
	for _, s := range p.Sources {
		if !s.IsTest() && len(s.Markers("groupName")) > 0 && s.Builds() && !slices.Contains(dirs, s.Dir()) {
			dirs = append(dirs, s.Dir())
		}
	}
	slices.Sort(dirs)
	var errs []error
	kinds := 0
	for _, dir := range dirs {
		pkg := p.newPackage(dir)
		objects := slices.DeleteFunc(pkg.Types(), func(d *TypeDecl) bool { return !d.IsObject() })
		switch err := pkg.syntaxError(); {
		case slices.ContainsFunc(p.Options.SkipPackages, func(skip string) bool { return Within(dir, path.Clean(skip)) }):
			pkg.LeftAlone, pkg.Skipped = "--skip-package names it", true
		case isFixture(dir):
			pkg.LeftAlone = "it lies in a test folder, outside any api or apis folder"
		case err != nil:
			errs = append(errs, err)
		case len(objects) == 0 || pkg.Group == "":
			pkg.LeftAlone = "it has no CRD"
		default:
			errs = append(errs, pkg.checkGroup())
			for _, d := range objects {
				pkg.Kinds = append(pkg.Kinds, &Kind{Name: d.Spec.Name.Name, Package: pkg, Decl: d})
			}
			kinds += len(objects)
			p.Packages = append(p.Packages, pkg)
			continue
		}
		p.Others = append(p.Others, pkg)
	}
	if kinds > maxKinds {
		errs = append(errs, report.Position{File: p.Packages[0].Root()}.Errorf(
			"leave some out with --skip-package", "%d Kind versions are more than the limit of %d", kinds, maxKinds))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return p.needPackages()
}

func (p *Project) needPackages() error {
	if len(p.Packages) > 0 {
		return nil
	}
	return noAPIError{report.Position{File: p.Modules[0].GoMod()}.Errorf(
		"an API package has a // +groupName=… marker and a type that embeds TypeMeta and ObjectMeta; kubebuilder create api makes one",
		"%v in %s", ErrNoAPI, p.Name())}
}

type noAPIError struct{ error }

func (noAPIError) Is(target error) bool { return target == ErrNoAPI }

func (p *Project) newPackage(dir string) *Package {
	pkg := &Package{Dir: dir, Module: p.ModuleOf(dir)}
	pkg.ImportPath = pkg.Module.ImportPath(dir)
	for _, s := range p.Sources {
		if s.Dir() == dir && !s.IsTest() && s.Builds() {
			pkg.Sources = append(pkg.Sources, s)
		}
	}
	pkg.GroupMarkers = pkg.Markers("groupName")
	pkg.Name, pkg.Group = pkg.GroupMarkers[0].Source.AST().Name.Name, pkg.GroupMarkers[0].Value
	pkg.Version = pkg.Name
	if names := pkg.Markers("versionName"); len(names) > 0 {
		pkg.Version = names[0].Value
	}
	return pkg
}

func (pkg *Package) syntaxError() error {
	for _, s := range pkg.Sources {
		if _, _, err := s.Syntax(); err != nil {
			return notCompiling(pkg, err.Error())
		}
	}
	return nil
}

func (pkg *Package) checkGroup() error {
	first := pkg.GroupMarkers[0]
	for _, m := range pkg.GroupMarkers {
		if m.Value != first.Value {
			return m.Position().Errorf("keep the one that agrees with the package's GroupVersion, and delete the other",
				"two different +groupName values in one package: %q here and %q at %s", m.Value, first.Value, first.Position())
		}
	}
	if problems := validation.IsDNS1123Subdomain(pkg.Group); len(problems) > 0 {
		return first.Position().Errorf("write a DNS name, such as shop.example.com, and nothing after it", "%q is not an API group", pkg.Group)
	}
	return nil
}

// isFixture reports whether a folder holds types that only tests use.
func isFixture(dir string) bool {
	parts := strings.Split(dir, "/")
	return !slices.ContainsFunc(parts, isAPIDir) &&
		slices.ContainsFunc(parts, func(part string) bool { return part == "test" || part == "tests" || part == "testing" || part == "e2e" })
}

// Var finds a variable that the package declares, and the index of its name in the spec.
func (pkg *Package) Var(name string) (*Source, *ast.GenDecl, *ast.ValueSpec, int) {
	for _, s := range pkg.Sources {
		for _, decl := range s.AST().Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range group.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					if i := slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Name == name }); i >= 0 {
						return s, group, spec, i
					}
				}
			}
		}
	}
	return nil, nil, nil, 0
}
