package compile

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// complaint is a diagnostic of go vet, or a build error that keeps vet from looking at a package.
type complaint struct {
	// pattern selects the package for the go command, to vet it again.
	pattern string
	// broken names the module, package or tests that do not build. It is empty for a diagnostic.
	broken string
	// identity matches a diagnostic across the change. So it has no line number, and ignores the
	// migration's rename of GroupVersion.
	identity string
	message  string
}

func (c complaint) isSameAs(other complaint) bool {
	if c.broken != "" {
		return c.broken == other.broken // even if the errors differ
	}
	return other.broken == "" && c.identity == other.identity
}

func (r vetRun) vet(ctx context.Context, ws *workspace.Workspace) ([]complaint, error) {
	if len(r.patterns) == 0 {
		return nil, nil
	}
	complaints, err := r.findComplaints(ctx, ws.In(r.module))
	for i := range complaints {
		complaints[i].message = ws.Relative(complaints[i].message)
	}
	return complaints, err
}

func (r vetRun) findComplaints(ctx context.Context, runner gotool.Runner) ([]complaint, error) {
	_, err := runner.Go(ctx, r.args("vet")...)
	failure := gotool.AsFailure(err)
	if failure == nil {
		return nil, err
	}
	// One package that does not load stops vet for all of them, so run it again without such packages.
	good, broken, err := r.splitByBuild(ctx, runner)
	if err != nil || len(good) == 0 {
		return broken, err
	}
	if len(broken) > 0 {
		r.patterns = good
		_, err = runner.Go(ctx, r.args("vet")...)
		failure = gotool.AsFailure(err)
		if failure == nil {
			return broken, err
		}
	}
	return append(broken, r.parse(failure.Stderr)...), nil
}

// args appends the run's build tags and package patterns to the first arguments of a go command.
func (r vetRun) args(first ...string) []string {
	if r.tags != "" {
		first = append(first, "-tags="+r.tags)
	}
	return append(first, r.patterns...)
}

// diagnostic matches a line of go vet's output; a type error has "vet: " in front. go vet -json is no alternative: it
// still prints type errors as text, and after a rename the most important complaint is a test that no longer compiles.
var diagnostic = regexp.MustCompile(`(?m)^(vet: )?(?:\./)?(\S[^:\n]*\.go):\d+(?::\d+)?: (.*)$`)

func (r vetRun) parse(stderr string) []complaint {
	var complaints []complaint
	for _, match := range diagnostic.FindAllStringSubmatch(stderr, -1) {
		line, typeErrorMark, file, text := match[0], match[1], match[2], match[3]
		importPath := path.Join(r.module.Path, path.Dir(file))
		c := complaint{
			pattern:  importPath,
			identity: file + strings.ReplaceAll(text, "SchemeGroupVersion", "GroupVersion"),
			message:  strings.TrimPrefix(line, typeErrorMark),
		}
		if typeErrorMark != "" { // the package itself has compiled, so the error is in its tests
			c.broken = testsOf(importPath)
		}
		complaints = append(complaints, c)
	}
	if len(complaints) == 0 {
		return []complaint{r.moduleComplaint(stderr)}
	}
	return complaints
}

func testsOf(importPath string) string { return importPath + " (tests)" }

func (r vetRun) moduleComplaint(stderr string) complaint {
	return complaint{pattern: wholeModule, broken: r.module.Path, message: stderr}
}

// splitByBuild returns the packages that build with their tests, and a complaint for each of the others.
func (r vetRun) splitByBuild(ctx context.Context, runner gotool.Runner) (good []string, broken []complaint, err error) {
	compiled, err := r.list(ctx, runner, "-export")
	var withTests []gotool.ListedPackage
	if err == nil {
		withTests, err = r.list(ctx, runner, "-export", "-test")
	}
	if failure := gotool.AsFailure(err); failure != nil {
		return nil, []complaint{r.moduleComplaint(failure.Stderr)}, nil //nolint:nilerr // returned as a complaint
	}
	if err != nil {
		return nil, nil, err
	}

	for _, pkg := range compiled {
		why := loadError(pkg)
		if why == "" && pkg.Export == "" && len(pkg.GoFiles)+len(pkg.CgoFiles) > 0 {
			why = importDoesNotCompile
		}
		if why == "" {
			good = append(good, pkg.ImportPath)
		} else {
			broken = append(broken, complaint{pattern: pkg.ImportPath, broken: pkg.ImportPath, message: why})
		}
	}
	for _, pkg := range withTests {
		// go list shows a package's test binary as "path.test", with the errors of everything that goes into it.
		tested, isProgram := strings.CutSuffix(pkg.ImportPath, ".test")
		why := loadError(pkg)
		if why == "" && isProgram && pkg.Export == "" {
			why = whyTestsFail(tested, withTests)
		}
		i := slices.Index(good, tested)
		if why != "" && i >= 0 {
			good = slices.Delete(good, i, i+1)
			broken = append(broken, complaint{pattern: tested, broken: testsOf(tested), message: why})
		}
	}
	return good, broken, nil
}

const importDoesNotCompile = "a package that it imports does not compile"

// whyTestsFail returns the first error among the packages that are compiled for a test binary,
// which go list shows as "path [tested.test]".
func whyTestsFail(tested string, listed []gotool.ListedPackage) string {
	for _, variant := range listed {
		if why := loadError(variant); why != "" && strings.HasSuffix(variant.ImportPath, " ["+tested+".test]") {
			return why
		}
	}
	return importDoesNotCompile
}

// list runs go list on the run's packages. It returns a [gotool.Failure] only if nothing at all could be listed.
func (r vetRun) list(ctx context.Context, runner gotool.Runner, flags ...string) ([]gotool.ListedPackage, error) {
	listed, err := runner.List(ctx, r.args(flags...)...)
	if gotool.AsFailure(err) != nil && len(listed) > 0 {
		return listed, nil
	}
	return listed, err
}

func loadError(pkg gotool.ListedPackage) string {
	switch {
	case pkg.Error != nil:
		return strings.TrimPrefix(pkg.Error.Err, "# "+pkg.ImportPath+"\n")
	case len(pkg.DepsErrors) > 0:
		return pkg.DepsErrors[0].Err
	}
	return ""
}
