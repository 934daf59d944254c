package compile

import (
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

const wholeModule = "./..."

// vetRun is one run of go vet: on a whole module, or on the packages that need some build tags.
type vetRun struct {
	module   *gomod.Module
	tags     string
	patterns []string
}

func (r *vetRun) add(pattern string) {
	if !slices.Contains(r.patterns, pattern) {
		r.patterns = append(r.patterns, pattern)
	}
}

func (r vetRun) countPackages(sources gosource.Files) int {
	if r.tags != "" {
		return len(r.patterns)
	}
	dirs := map[string]bool{}
	for _, f := range sources {
		if f.Module == r.module && !dirs[f.Dir()] && f.Builds() {
			dirs[f.Dir()] = true
		}
	}
	return len(dirs)
}

func (r vetRun) subject() string {
	if r.tags == "" {
		return r.module.Path
	}
	return r.module.Path + " with -tags=" + r.tags
}

// moduleRuns returns a run for each module that holds or uses an API package, or in which a Go file changes.
func moduleRuns(p *project.Project, changes change.Set) []vetRun {
	apiModules := p.APIModules()
	var runs []vetRun
	for _, m := range p.Modules {
		usesAPI := slices.Contains(apiModules, m) || slices.ContainsFunc(apiModules, m.DependsOn)
		isEdited := slices.ContainsFunc(changes, func(f change.File) bool {
			return path.Ext(f.Path) == ".go" && p.Modules.Holding(f.Path) == m
		})
		if usesAPI || isEdited {
			runs = append(runs, vetRun{module: m, patterns: []string{wholeModule}})
		}
	}
	return runs
}

// taggedRuns returns the runs for the edited files that need build tags. An edited file that
// no tag brings into the build, such as one for another platform, gets a skipped result.
func taggedRuns(sources gosource.Files, changes change.Set) (runs []vetRun, skipped []report.Result) {
	for _, f := range sources {
		if !changes.Touches(f.Path) || f.Builds() {
			continue
		}
		tags := buildTags(f)
		if !f.Builds(tags...) {
			claim := report.Claim{ID: vetID, Subject: f.Path}
			skipped = append(skipped, claim.Skipped("it was edited, but does not build on this platform"))
			continue
		}
		joined := strings.Join(tags, ",")
		i := slices.IndexFunc(runs, func(r vetRun) bool { return r.module == f.Module && r.tags == joined })
		if i < 0 {
			i = len(runs)
			runs = append(runs, vetRun{module: f.Module, tags: joined})
		}
		runs[i].add("./" + f.Module.Rel(f.Dir()))
	}
	return runs, skipped
}

// buildTags lists the tags that a user would pass to build a file.
func buildTags(f *gosource.File) []string {
	for line := range strings.Lines(string(f.Data)) {
		if expression, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			return positiveTags(expression)
		}
	}
	return nil
}

// neverPassed matches the tags that nobody passes with -tags: those that the toolchain sets, and "ignore".
var neverPassed = regexp.MustCompile(`^(ignore|cgo|unix|go1\..*|` +
	`aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|` +
	`386|amd64|arm|arm64|loong64|mips.*|ppc64.*|riscv64|s390x|wasm)$`)

func positiveTags(expression constraint.Expr) []string {
	switch e := expression.(type) {
	case *constraint.TagExpr:
		if !neverPassed.MatchString(e.Tag) {
			return []string{e.Tag}
		}
	case *constraint.AndExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	case *constraint.OrExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	}
	return nil
}
