package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// scope lists the packages of a module that matter for its writes to a cluster. They are chosen by searching
// their text, so that the other packages need not be type-checked, nor their dependencies compiled.
type scope struct {
	// writers are the packages that may have a call that writes. all has the writers, the packages
	// that import them, and everything in the module that any of those import.
	writers, all []string
}

// The texts that suggest a write to a cluster.
var (
	// likelyWrites count in any package, and possibleWrites only in one that imports Kubernetes. Both lists
	// are generous: a false match only has one more package type-checked, and a miss would lose a write.
	likelyWrites   = []string{".Update(", ".Patch(", ".Apply", "CreateOr"}
	possibleWrites = []string{".Create", ".Update", ".Patch", ".Delete", ".Evict", ".Upsert", ".Ensure",
		".Post(", ".Put(", ".HandOver(", "csaupgrade.", "FieldOwner", ".UserAgent", "UserAgent:"}
	// reportedWrites is narrower, because a file behind a build tag is never type-checked. Nothing
	// would correct a false match, and the user would see it as a skipped check.
	reportedWrites = []string{".Create(", ".Update(", ".UpdateStatus(", ".Patch(", ".CreateOr",
		".Apply(", ".ApplyStatus(", ".Delete(", ".DeleteAllOf("}
)

func scopeIn(sources gosource.Files, m *gomod.Module) scope {
	if !m.Requires(gomod.ControllerRuntime) && !m.Requires(gomod.ClientGo) {
		return scope{}
	}
	isElsewhere := func(f *gosource.File) bool { return f.Module != m }
	packages := slices.DeleteFunc(slices.Clone(sources), isElsewhere).Packages()
	dropTestSupport(packages)
	var s scope
	var importers []string
	names := slices.Sorted(maps.Keys(packages))
	for _, name := range names {
		if mayWrite(packages[name]) {
			s.writers = append(s.writers, name)
		}
	}
	isWriter := func(name string) bool { return slices.Contains(s.writers, name) }
	for _, name := range names {
		if slices.ContainsFunc(packages.WithImports(name), isWriter) {
			importers = append(importers, name)
		}
	}
	// Drop main packages, which only wire the others together and have the most dependencies, and
	// generated packages other than builders. A writer always stays.
	s.all = slices.DeleteFunc(packages.WithImports(importers...), func(name string) bool {
		pkg := packages[name]
		isWorthReading := func(f *gosource.File) bool { return !isGenerated(f) || f.IsBuilder() }
		return !isWriter(name) && (pkg.IsMain || !slices.ContainsFunc(pkg.Files, isWorthReading))
	})
	return s
}

func isGenerated(f *gosource.File) bool { return f.Contains("// Code generated") }

func isInTestFolder(f *gosource.File) bool { return relpath.HasElement(f.Path, "test", "tests", "e2e") }

func mayWrite(pkg *gosource.Package) bool {
	usesKubernetes := slices.ContainsFunc(pkg.Imports, func(imported string) bool {
		return strings.Contains(imported, "k8s.io/")
	})
	return slices.ContainsFunc(pkg.Files, func(f *gosource.File) bool {
		return !isGenerated(f) && (f.Contains(likelyWrites...) || (usesKubernetes && f.Contains(possibleWrites...)))
	})
}

// dropTestSupport removes the packages that only serve tests. No main package imports such a
// package, and it lies in a test folder or imports a test library.
func dropTestSupport(packages gosource.Packages) {
	var mains []string
	for name, pkg := range packages {
		if pkg.IsMain {
			mains = append(mains, name)
		}
	}
	inPrograms := packages.WithImports(mains...)
	isForTests := func(imported string) bool {
		return relpath.WithinAny(imported,
			[]string{"testing", "github.com/onsi", "github.com/stretchr/testify", "sigs.k8s.io/e2e-framework"})
	}
	maps.DeleteFunc(packages, func(name string, pkg *gosource.Package) bool {
		isBelowTests := len(mains) > 0 && isInTestFolder(pkg.Files[0])
		return !slices.Contains(inPrograms, name) && (isBelowTests || slices.ContainsFunc(pkg.Imports, isForTests))
	})
}

// WritersLeftOut lists the files that seem to write to a cluster, but that a build tag kept from being loaded.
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
		isForTests := f.IsTest() || isInTestFolder(f) || f.Contains("//go:build ignore")
		writes := f.Contains(gomod.ControllerRuntime, gomod.ClientGo) && f.Contains(reportedWrites...)
		if writes && !isForTests && !f.Builds() && !isRead[f.Path] {
			names = append(names, f.Path)
		}
	}
	return names
}
