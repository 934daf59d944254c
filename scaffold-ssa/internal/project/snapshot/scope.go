package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// scope is the packages of a module that bear on its writes to a cluster. They are found
// by their text, so that no others need type-checking, or their dependencies compiling.
type scope struct {
	// writers may have a call that writes. all adds those that call them, and what any of these import.
	writers, all []string
}

func scopeIn(sources gosource.Files, m *gomod.Module) scope {
	if !m.Requires(gomod.ControllerRuntime) && !m.Requires(gomod.ClientGo) {
		return scope{}
	}
	isElsewhere := func(f *gosource.File) bool { return f.Module != m }
	packages := slices.DeleteFunc(slices.Clone(sources), isElsewhere).Packages()
	dropTestSupport(packages)
	var s scope
	var users []string
	names := slices.Sorted(maps.Keys(packages))
	for _, name := range names {
		if mayWrite(packages[name]) {
			s.writers = append(s.writers, name)
		}
	}
	isWriter := func(name string) bool { return slices.Contains(s.writers, name) }
	for _, name := range names {
		if slices.ContainsFunc(packages.WithImports(name), isWriter) {
			users = append(users, name)
		}
	}
	// A main package only joins the others, and has the most dependencies.
	s.all = slices.DeleteFunc(packages.WithImports(users...), func(name string) bool {
		pkg := packages[name]
		isWorthReading := func(f *gosource.File) bool { return !isGenerated(f) || f.IsBuilder() }
		return !isWriter(name) && (pkg.IsMain || !slices.ContainsFunc(pkg.Files, isWorthReading))
	})
	return s
}

func isGenerated(f *gosource.File) bool { return f.Contains("// Code generated") }

func mayWrite(pkg *gosource.Package) bool {
	usesKubernetes := slices.ContainsFunc(pkg.Imports, func(imported string) bool {
		return strings.Contains(imported, "k8s.io/")
	})
	return slices.ContainsFunc(pkg.Files, func(f *gosource.File) bool {
		surely := f.Contains(".Update(", ".Patch(", ".Apply", "CreateOr")
		perhaps := f.Contains(".Create", ".Update", ".Patch", ".Delete", ".Evict", ".Upsert", ".Ensure",
			".Post(", ".Put(", ".HandOver(", "csaupgrade.", "FieldOwner", ".UserAgent", "UserAgent:")
		return !isGenerated(f) && (surely || (perhaps && usesKubernetes))
	})
}

// dropTestSupport leaves out the packages that help tests, and that no program imports.
func dropTestSupport(packages gosource.Packages) {
	var mains []string
	for name, pkg := range packages {
		if pkg.IsMain {
			mains = append(mains, name)
		}
	}
	shipped := packages.WithImports(mains...)
	isForTests := func(imported string) bool {
		return relpath.WithinAny(imported,
			[]string{"testing", "github.com/onsi", "github.com/stretchr/testify", "sigs.k8s.io/e2e-framework"})
	}
	maps.DeleteFunc(packages, func(name string, pkg *gosource.Package) bool {
		isBelowTests := len(mains) > 0 && relpath.HasPart(pkg.Files[0].Path, "test", "tests", "e2e")
		return !slices.Contains(shipped, name) && (isBelowTests || slices.ContainsFunc(pkg.Imports, isForTests))
	})
}

// WritersLeftOut lists the files that may write to a cluster, and that a build tag keeps out of this build.
func (s *Snapshot) WritersLeftOut() []string {
	isRead := map[string]bool{}
	for _, pkg := range slices.Concat(s.Code.API, s.Code.Controllers) {
		for _, file := range pkg.Syntax {
			at, _ := s.Position(pkg, file.Package)
			isRead[at.File] = true
		}
	}
	var names []string
	for _, f := range s.Project.Sources {
		isForTests := f.IsTest() || relpath.HasPart(f.Path, "test", "tests", "e2e") || f.Contains("//go:build ignore")
		mayWrite := f.Contains(gomod.ControllerRuntime, gomod.ClientGo) &&
			f.Contains(".Create(", ".Update(", ".UpdateStatus(", ".Patch(", ".CreateOr")
		if mayWrite && !isForTests && !f.Builds() && !isRead[f.Path] {
			names = append(names, f.Path)
		}
	}
	return names
}
