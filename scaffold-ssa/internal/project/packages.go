package project

import (
	"errors"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// maxKinds is the most Kind versions that a project may have.
const maxKinds = 2000

// PackageSource is a Go package with a +groupName marker, before it is type-checked.
type PackageSource struct {
	Dir, ImportPath, Name string
	Group, Version        string
	Module                *gomod.Module
	// Files are the files that a plain go build compiles.
	Files        gosource.Files
	GroupMarkers gosource.Markers

	// objects are the types that embed TypeMeta and ObjectMeta, and so may be Kinds.
	objects []*gosource.TypeDecl
}

// LeftAlone is a package that has a group, but is not migrated.
type LeftAlone struct {
	*PackageSource
	Why WhyLeftAlone
}

type WhyLeftAlone int

const (
	NamedByUser WhyLeftAlone = iota
	IsTestFixture
	HasNoCRD
)

func (why WhyLeftAlone) String() string {
	switch why {
	case NamedByUser:
		return "--skip-package names it"
	case IsTestFixture:
		return "it lies in a test folder, outside any api or apis folder"
	}
	return "it has no CRD"
}

func (pkg *PackageSource) APIVersion() string { return pkg.Group + "/" + pkg.Version }

// HasObjects reports whether the package has a type that looks like a Kind.
func (pkg *PackageSource) HasObjects() bool { return len(pkg.objects) > 0 }

// Position is the line of the package's +groupName marker.
func (pkg *PackageSource) Position() report.Position { return pkg.GroupMarkers[0].Position() }

// apiDirNames are the names of the folders in which projects keep their API packages.
var apiDirNames = []string{"api", "apis"}

// Root returns the folder that holds this package and the API packages beside it. That is the
// nearest folder named api or apis, or else the package's parent within its module.
func (pkg *PackageSource) Root() string {
	isAPIDir := func(dir string) bool { return slices.Contains(apiDirNames, path.Base(dir)) }
	for dir := path.Dir(pkg.Dir); dir != "." && relpath.Within(dir, pkg.Module.Dir); dir = path.Dir(dir) {
		if isAPIDir(dir) {
			return dir
		}
	}
	if pkg.Dir == pkg.Module.Dir || isAPIDir(pkg.Dir) {
		return pkg.Dir
	}
	return path.Dir(pkg.Dir)
}

// findPackages splits the packages that have a +groupName marker into API packages and the
// rest. It joins the errors of all packages, so that one run shows them all.
func findPackages(sources gosource.Files, skipDirs []string) (api []*PackageSource, rest []LeftAlone, err error) {
	dirs := sets.New[string]()
	for _, marker := range sources.Markers("groupName") {
		if marker.File.IsCompiled() {
			dirs.Insert(marker.File.Dir())
		}
	}
	var errs []error
	kinds := 0
	for _, dir := range sets.List(dirs) {
		pkg := newPackageSource(dir, sources)
		syntaxErr := pkg.syntaxError()
		switch {
		case slices.ContainsFunc(skipDirs, func(skip string) bool { return relpath.Within(dir, path.Clean(skip)) }):
			rest = append(rest, LeftAlone{pkg, NamedByUser})
		case relpath.HasElement(dir, "test", "tests", "testing", "e2e") && !relpath.HasElement(dir, apiDirNames...):
			rest = append(rest, LeftAlone{pkg, IsTestFixture})
		case syntaxErr != nil:
			errs = append(errs, syntaxErr)
		case len(pkg.objects) == 0 || pkg.Group == "":
			rest = append(rest, LeftAlone{pkg, HasNoCRD})
		default:
			errs = append(errs, pkg.validateGroup())
			api = append(api, pkg)
			kinds += len(pkg.objects)
		}
	}
	if kinds > maxKinds {
		tooMany := report.InFile(api[0].Root()).
			Problemf("%d Kind versions are more than the limit of %d", kinds, maxKinds).
			Next("leave some out with --skip-package")
		errs = append(errs, tooMany)
	}
	return api, rest, errors.Join(errs...)
}

func newPackageSource(dir string, sources gosource.Files) *PackageSource {
	var files gosource.Files
	for _, f := range sources {
		if f.Dir() == dir && f.IsCompiled() {
			files = append(files, f)
		}
	}
	markers := files.Markers("groupName")
	marked := markers[0].File
	pkg := &PackageSource{
		Dir:          dir,
		ImportPath:   marked.ImportPath(),
		Name:         marked.PackageName(),
		Group:        markers[0].Value,
		Version:      marked.PackageName(),
		Module:       marked.Module,
		Files:        files,
		GroupMarkers: markers,
		objects:      slices.DeleteFunc(files.Types(), func(d *gosource.TypeDecl) bool { return !d.IsObject() }),
	}
	if versions := files.Markers("versionName"); len(versions) > 0 {
		pkg.Version = versions[0].Value
	}
	return pkg
}

func (pkg *PackageSource) syntaxError() error {
	for _, f := range pkg.Files {
		if err := f.SyntaxError(); err != nil {
			return pkg.doesNotCompile(err.Error())
		}
	}
	return nil
}

func (pkg *PackageSource) doesNotCompile(problems ...string) error {
	shown := strings.Join(problems[:min(len(problems), 5)], "\n    ")
	return report.InFile(pkg.Dir).Problemf("this API package does not compile to begin with:\n    %s", shown).
		Next("mend it (make generate adds missing DeepCopy methods, go mod download missing modules), " +
			"or leave it out with --skip-package")
}

func (pkg *PackageSource) validateGroup() error {
	for _, m := range pkg.GroupMarkers {
		if m.Value != pkg.Group {
			const cause = "two different +groupName values in one package: %q here and %q at %s"
			return m.Position().Problemf(cause, m.Value, pkg.Group, pkg.Position()).
				Next("keep the one that agrees with the package's GroupVersion, and delete the other")
		}
	}
	if len(validation.IsDNS1123Subdomain(pkg.Group)) > 0 {
		return pkg.Position().Problemf("%q is not an API group", pkg.Group).
			Next("write a DNS name, such as shop.example.com, and nothing after it")
	}
	return nil
}

var unusedSkip = report.Define(report.Rule{
	Name:     "unused-skip",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     11,
	Summary:  "The Makefile's block records a `--skip-package` for a folder that has no API package.",
})

// UnusedSkips looks for each --skip-package that matches no package. One from the command line is an error.
// One that the Makefile records is only a finding, because its folder may have been deleted since.
func (t *Tree) UnusedSkips() ([]report.Finding, error) {
	recorded, err := t.Makefile.Options()
	if err != nil {
		return nil, err
	}
	var findings []report.Finding
	for _, dir := range t.Options.SkipPackages {
		isUsed := slices.ContainsFunc(t.LeftAlone, func(pkg LeftAlone) bool {
			return relpath.Within(pkg.Dir, path.Clean(dir))
		})
		cause := "--skip-package " + dir + ": no package in or below that folder has a +groupName"
		switch {
		case isUsed:
		case !slices.Contains(recorded.SkipPackages, dir):
			return nil, errors.New(cause + "\n  name a folder as it is from the project's top, such as " + t.API[0].Dir)
		default:
			findings = append(findings, unusedSkip.Found(report.Finding{
				Position: report.TopOf(t.Makefile.Path),
				Field:    dir,
				Message:  cause,
				Fix:      "run scaffold-ssa migrate with the --skip-package flags that still hold, or an empty one",
			}))
		}
	}
	return findings, nil
}
