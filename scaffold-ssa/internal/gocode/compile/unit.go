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

// unit is one run of go vet: a whole module, or the packages behind some build tags.
type unit struct {
	module   *gomod.Module
	tags     string
	patterns []string
}

func (u *unit) add(pattern string) {
	if !slices.Contains(u.patterns, pattern) {
		u.patterns = append(u.patterns, pattern)
	}
}

func (u unit) count(sources gosource.Files) int {
	if u.tags != "" {
		return len(u.patterns)
	}
	dirs := map[string]bool{}
	for _, f := range sources {
		if f.Module == u.module && !dirs[f.Dir()] && f.Builds() {
			dirs[f.Dir()] = true
		}
	}
	return len(dirs)
}

func (u unit) subject() string {
	if u.tags == "" {
		return u.module.Path
	}
	return u.module.Path + " with -tags=" + u.tags
}

// moduleUnits has the modules that hold or use an API package, or have a Go file that changes.
func moduleUnits(p *project.Project, changes change.Set) []unit {
	apiModules := p.APIModules()
	var units []unit
	for _, m := range p.Modules {
		usesAPI := slices.Contains(apiModules, m) || slices.ContainsFunc(apiModules, m.DependsOn)
		isEdited := slices.ContainsFunc(changes, func(f change.File) bool {
			return path.Ext(f.Path) == ".go" && p.Modules.Holding(f.Path) == m
		})
		if usesAPI || isEdited {
			units = append(units, unit{module: m, patterns: []string{wholeModule}})
		}
	}
	return units
}

// taggedUnits covers the edited files that a plain build leaves out. Those that no tag brings in are skipped.
func taggedUnits(sources gosource.Files, changes change.Set) (units []unit, skipped []report.Result) {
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
		i := slices.IndexFunc(units, func(u unit) bool { return u.module == f.Module && u.tags == joined })
		if i < 0 {
			i = len(units)
			units = append(units, unit{module: f.Module, tags: joined})
		}
		units[i].add("./" + f.Module.Rel(f.Dir()))
	}
	return units, skipped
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

// neverPassed are the tags that a user does not pass: platforms, and the one for files that no build wants.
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
