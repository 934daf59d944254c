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

// complaint is one thing that go vet objects to, or that keeps it from a package.
type complaint struct {
	// pattern names the package, for vetting it again.
	pattern string
	// unbuilt names what does not build, if that is the complaint.
	unbuilt string
	// identity is the same before and after the change, so it has no line number.
	identity string
	message  string
}

func (c complaint) isSameAs(other complaint) bool {
	if c.unbuilt != "" {
		return c.unbuilt == other.unbuilt // for whatever reason
	}
	return other.unbuilt == "" && c.identity == other.identity
}

func (u unit) vet(ctx context.Context, ws *workspace.Workspace) ([]complaint, error) {
	if len(u.patterns) == 0 {
		return nil, nil
	}
	complaints, err := u.findComplaints(ctx, ws.In(u.module))
	for i := range complaints {
		complaints[i].message = ws.Relative(complaints[i].message)
	}
	return complaints, err
}

func (u unit) findComplaints(ctx context.Context, runner gotool.Runner) ([]complaint, error) {
	_, err := runner.Go(ctx, u.withTags("vet", u.patterns)...)
	failure := gotool.AsFailure(err)
	if failure == nil {
		return nil, err
	}
	// One package that does not load stops vet for all, so it gets the others alone.
	sound, unbuilt, err := u.splitByBuild(ctx, runner)
	if err != nil || len(sound) == 0 {
		return unbuilt, err
	}
	if len(unbuilt) > 0 {
		_, err = runner.Go(ctx, u.withTags("vet", sound)...)
		failure = gotool.AsFailure(err)
		if failure == nil {
			return unbuilt, err
		}
	}
	return append(unbuilt, u.parse(failure.Stderr)...), nil
}

// withTags is the arguments of a go command: first, the unit's tags, and the rest.
func (u unit) withTags(first string, rest []string) []string {
	if u.tags == "" {
		return append([]string{first}, rest...)
	}
	return append([]string{first, "-tags=" + u.tags}, rest...)
}

// diagnostic matches a line of go vet, which puts "vet: " before a type error.
// go vet -json would not spare this: it still writes type errors as text, and a
// test that no longer compiles is the complaint that matters most after a rename.
var diagnostic = regexp.MustCompile(`(?m)^(vet: )?(?:\./)?(\S[^:\n]*\.go):\d+(?::\d+)?: (.*)$`)

func (u unit) parse(stderr string) []complaint {
	var complaints []complaint
	for _, match := range diagnostic.FindAllStringSubmatch(stderr, -1) {
		line, typeErrorMark, file, text := match[0], match[1], match[2], match[3]
		importPath := path.Join(u.module.Path, path.Dir(file))
		c := complaint{
			pattern:  importPath,
			identity: file + strings.ReplaceAll(text, "SchemeGroupVersion", "GroupVersion"),
			message:  strings.TrimPrefix(line, typeErrorMark),
		}
		if typeErrorMark != "" { // the package itself has compiled
			c.unbuilt = testsOf(importPath)
		}
		complaints = append(complaints, c)
	}
	if len(complaints) == 0 {
		return []complaint{u.moduleComplaint(stderr)}
	}
	return complaints
}

func testsOf(importPath string) string { return importPath + " (tests)" }

func (u unit) moduleComplaint(stderr string) complaint {
	return complaint{pattern: wholeModule, unbuilt: u.module.Path, message: stderr}
}

// splitByBuild tells the packages that vet can take from those that do not build, or whose tests do not.
func (u unit) splitByBuild(ctx context.Context, runner gotool.Runner) (sound []string, unbuilt []complaint, err error) {
	compiled, err := u.list(ctx, runner, "-export")
	var withTests []gotool.Listed
	if err == nil {
		withTests, err = u.list(ctx, runner, "-export", "-test")
	}
	if failure := gotool.AsFailure(err); failure != nil {
		return nil, []complaint{u.moduleComplaint(failure.Stderr)}, nil //nolint:nilerr // it is the complaint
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
			sound = append(sound, pkg.ImportPath)
		} else {
			unbuilt = append(unbuilt, complaint{pattern: pkg.ImportPath, unbuilt: pkg.ImportPath, message: why})
		}
	}
	for _, pkg := range withTests {
		// The program of a package's tests has the errors of all that those are made of.
		tested, isProgram := strings.CutSuffix(pkg.ImportPath, ".test")
		why := loadError(pkg)
		if why == "" && isProgram && pkg.Export == "" {
			why = whyTestsFail(tested, withTests)
		}
		i := slices.Index(sound, tested)
		if why != "" && i >= 0 {
			sound = slices.Delete(sound, i, i+1)
			unbuilt = append(unbuilt, complaint{pattern: tested, unbuilt: testsOf(tested), message: why})
		}
	}
	return sound, unbuilt, nil
}

const importDoesNotCompile = "a package that it imports does not compile"

// whyTestsFail looks at the variants of a package that are built for its tests.
func whyTestsFail(tested string, listed []gotool.Listed) string {
	for _, variant := range listed {
		if why := loadError(variant); why != "" && strings.HasSuffix(variant.ImportPath, " ["+tested+".test]") {
			return why
		}
	}
	return importDoesNotCompile
}

// list gives a [gotool.Failure] only if the go command could list nothing at all.
func (u unit) list(ctx context.Context, runner gotool.Runner, flags ...string) ([]gotool.Listed, error) {
	listed, err := runner.List(ctx, u.withTags(flags[0], slices.Concat(flags[1:], u.patterns))...)
	if gotool.AsFailure(err) != nil && len(listed) > 0 {
		return listed, nil
	}
	return listed, err
}

func loadError(pkg gotool.Listed) string {
	switch {
	case pkg.Error != nil:
		return strings.TrimPrefix(pkg.Error.Err, "# "+pkg.ImportPath+"\n")
	case len(pkg.DepsErrors) > 0:
		return pkg.DepsErrors[0].Err
	}
	return ""
}
