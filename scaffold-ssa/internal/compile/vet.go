// Package compile checks that a project builds and vets, tests too, no worse
// after a change than before. It does not know what the change is for.
package compile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const checkID = "vet"

// Vet is go vet's opinion of the changed project.
type Vet struct {
	project *project.Project
	units   []*unit
	skipped []report.Check
}

// unit is one run of go vet: a whole module, or the packages behind some build tags.
type unit struct {
	module   *project.Module
	tags     string
	patterns []string
	problems []problem
}

// problem is one complaint. Its text has no line number, so that it is the same before and after.
type problem struct {
	// pattern names the package, and subject what did not build, if that is the complaint.
	pattern, subject string
	text, full       string
}

// After vets every module that the change can affect, and the edited files behind build tags.
func After(ctx context.Context, p *project.Project, changes []change.File) (*Vet, error) {
	v := &Vet{project: p}
	for _, m := range p.Modules {
		uses := slices.ContainsFunc(p.APIModules(), func(api *project.Module) bool { return m == api || m.Sees(api) && m.Version(api.Path) != "" })
		if uses || slices.ContainsFunc(changes, func(f change.File) bool { return path.Ext(f.Path) == ".go" && p.ModuleOf(f.Path) == m }) {
			v.units = append(v.units, &unit{module: m, patterns: []string{"./..."}})
		}
	}
	for _, s := range p.Sources {
		if !s.Builds() && slices.ContainsFunc(changes, func(f change.File) bool { return f.Path == s.Path }) {
			v.addTagged(s)
		}
	}
	for _, u := range v.units {
		var err error
		if u.problems, err = u.vet(ctx, u.patterns); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *Vet) addTagged(s *project.Source) {
	var tags []string
	for line := range strings.Lines(string(s.Data)) {
		if expression, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			tags = positiveTags(expression)
			break
		}
	}
	if !s.Builds(tags...) {
		v.skipped = append(v.skipped, report.Check{ID: checkID, Subject: s.Path, Status: report.Skipped, Reason: "it was edited, but does not build on this platform"})
		return
	}
	joined := strings.Join(tags, ",")
	i := slices.IndexFunc(v.units, func(u *unit) bool { return u.module == s.Module && u.tags == joined })
	if i < 0 {
		i, v.units = len(v.units), append(v.units, &unit{module: s.Module, tags: joined})
	}
	if pattern := "./" + s.Module.Rel(s.Dir()); !slices.Contains(v.units[i].patterns, pattern) {
		v.units[i].patterns = append(v.units[i].patterns, pattern)
	}
}

// notChosen are the tags that a user does not pass: platforms, and the one for files that no build wants.
var notChosen = regexp.MustCompile(`^(ignore|cgo|unix|aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|mips.*|ppc64.*|riscv64|s390x|wasm|go1\..*)$`)

func positiveTags(e constraint.Expr) []string {
	switch e := e.(type) {
	case *constraint.TagExpr:
		if !notChosen.MatchString(e.Tag) {
			return []string{e.Tag}
		}
	case *constraint.AndExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	case *constraint.OrExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	}
	return nil
}

// Clean reports whether vet had nothing to say, so that the project as it was need not be asked.
func (v *Vet) Clean() bool {
	return !slices.ContainsFunc(v.units, func(u *unit) bool { return len(u.problems) > 0 })
}

// Checks judges the problems. Unless the result is Clean, the project's folder
// must by now hold the files as they were before.
func (v *Vet) Checks(ctx context.Context) ([]report.Check, error) {
	checks := v.skipped
	for _, u := range v.units {
		var patterns []string
		for _, p := range u.problems {
			if !slices.Contains(patterns, p.pattern) {
				patterns = append(patterns, p.pattern)
			}
		}
		before, err := u.vet(ctx, patterns)
		if err != nil {
			return nil, err
		}
		subject := u.module.Path
		if u.tags != "" {
			subject += " with -tags=" + u.tags
		}
		var fresh []string
		old, unbuilt := 0, 0
		for _, p := range u.problems {
			i := slices.IndexFunc(before, func(o problem) bool { return o.subject == p.subject && (o.subject != "" || o.text == p.text) })
			switch {
			case i < 0:
				fresh = append(fresh, v.project.Relative(p.full))
				continue
			case p.subject != "":
				unbuilt++
				checks = append(checks, report.Check{ID: checkID, Subject: p.subject, Status: report.Skipped,
					Reason: "it did not build before: " + report.Clip(v.project.Relative(before[i].full), 300)})
			default:
				old++
			}
			before = slices.Delete(before, i, i+1)
		}
		check := report.Check{ID: checkID, Subject: subject, Status: report.Passed, Reason: "go vet " + strings.Join(u.patterns, " ") + " passes, tests included"}
		switch {
		case len(fresh) > 0:
			check.Status, check.Reason = report.Failed, "new after the change: "+report.Clip(report.Some(fresh, 3), 700)
		case slices.Contains(patterns, "./...") || u.tags != "" && unbuilt >= len(u.patterns):
			continue // nothing was vetted, and the skipped check says why
		case old+unbuilt > 0:
			check.Reason = fmt.Sprintf("go vet finds nothing new; it had %s before, and %d did not build", report.Count(old, "complaint"), unbuilt)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// listed is the part of go list's output that says whether a package builds.
type listed struct {
	ImportPath, ForTest string
	Error               *struct{ Err string }
	DepsErrors          []struct{ Err string }
	Export              string
	GoFiles, CgoFiles   []string
}

func (u *unit) run(ctx context.Context, command string, args ...string) ([]byte, *gotool.Failure, error) {
	if u.tags != "" {
		args = append([]string{"-tags=" + u.tags}, args...)
	}
	out, err := u.module.Go(ctx, append([]string{command}, args...)...)
	if failure := gotool.AsFailure(err); failure != nil {
		return out, failure, nil
	}
	return out, nil, err
}

var diagnostic = regexp.MustCompile(`(?m)^(vet: )?(?:\./)?(\S[^:\n]*\.go):\d+(?::\d+)?: (.*)$`)

func (u *unit) vet(ctx context.Context, patterns []string) ([]problem, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	_, failure, err := u.run(ctx, "vet", patterns...)
	if failure == nil {
		return nil, err
	}
	// One package that does not load stops vet for all, so it gets the others alone.
	problems, sound, err := u.sort(ctx, patterns)
	if err != nil || len(sound) == 0 {
		return problems, err
	}
	if len(problems) > 0 {
		if _, failure, err = u.run(ctx, "vet", sound...); failure == nil {
			return problems, err
		}
	}
	matches := diagnostic.FindAllStringSubmatch(failure.Stderr, -1)
	for _, match := range matches {
		importPath := path.Join(u.module.Path, path.Dir(match[2]))
		p := problem{pattern: importPath, full: strings.TrimPrefix(match[0], "vet: "), text: match[2] + strings.ReplaceAll(match[3], "SchemeGroupVersion", "GroupVersion")}
		if match[1] != "" { // the package itself has compiled
			p.subject = importPath + " (tests)"
		}
		problems = append(problems, p)
	}
	if len(matches) == 0 {
		problems = append(problems, problem{pattern: "./...", subject: u.module.Path, full: failure.Stderr})
	}
	return problems, nil
}

// sort tells the packages that vet can take from those that do not build, or whose tests do not load.
func (u *unit) sort(ctx context.Context, patterns []string) (problems []problem, sound []string, err error) {
	for _, flag := range []string{"-export", "-test"} {
		out, failure, err := u.run(ctx, "list", append([]string{"-e", flag, "-json=ImportPath,ForTest,Error,DepsErrors,Export,GoFiles,CgoFiles"}, patterns...)...)
		if err != nil {
			return nil, nil, err
		}
		if failure != nil && len(out) == 0 {
			return []problem{{pattern: "./...", subject: u.module.Path, full: failure.Stderr}}, nil, nil
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var pkg listed
			if err := decoder.Decode(&pkg); err != nil {
				return nil, nil, err
			}
			why := pkg.problem(flag == "-export")
			switch tested := strings.TrimSuffix(pkg.ImportPath, ".test"); {
			case flag == "-export" && why == "":
				sound = append(sound, pkg.ImportPath)
			case flag == "-export":
				problems = append(problems, problem{pattern: pkg.ImportPath, subject: pkg.ImportPath, full: why})
			case why != "" && slices.Contains(sound, tested):
				sound = slices.DeleteFunc(sound, func(name string) bool { return name == tested })
				problems = append(problems, problem{pattern: tested, subject: tested + " (tests)", full: why})
			}
		}
	}
	return problems, sound, nil
}

func (pkg listed) problem(compiled bool) string {
	switch {
	case pkg.Error != nil:
		return strings.TrimPrefix(pkg.Error.Err, "# "+pkg.ImportPath+"\n")
	case len(pkg.DepsErrors) > 0:
		return pkg.DepsErrors[0].Err
	case compiled && pkg.Export == "" && len(pkg.GoFiles)+len(pkg.CgoFiles) > 0:
		return "a package that it imports does not compile"
	}
	return ""
}
