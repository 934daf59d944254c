package compat

import (
	"context"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

var (
	goAPIBroken = report.DefineBreaking(20, "go-api-broken",
		"An exported name of an API or builder package is gone or has another type.")
	goAPIRequested = report.Define(report.Rule{
		Name:     "go-api-requested",
		Topic:    report.BreakingChanges,
		Severity: report.Warning,
		Rank:     21,
		Summary: "A Go API break that was asked for: by `--no-alias`, `--convert-scheme-builder` or " +
			"`--complete-builders`, or by migrating again after the types or options changed.",
	})
	builderCorrected = defineOther(report.Note, 1, "builder-corrected",
		"What an earlier Make target got wrong is mended: a field that sent zero values gets its builder.")
	goAPIMinor = defineOther(report.Note, 2, "go-api-minor",
		"A struct can no longer be compared with `==`.")
)

const (
	goAPIID     = "go-api"
	keepOldName = "keep the old name beside the new one; or tell importers, and accept this finding"
)

// Requested says which breaks of the Go API the user has asked for.
type Requested struct {
	// Names are the identifiers that a flag removes or changes, as "import/path.Name".
	Names []string
	// NewBuilders allows every break in a builder package. Builders that are generated again only follow the user's own
	// changes to the types and options.
	NewBuilders bool
	// Corrects is true if the migration replaces an earlier Make target that left some fields as plain structs. Giving
	// such a field a builder is then a fix, and is reported only as a note.
	Corrects bool
}

// GoAPI is the check that importers of the API and builder packages still compile, and still read stored objects.
func GoAPI(requested Requested) check.Check {
	return func(_ context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
		p := after.Project
		claim := report.Claim{ID: goAPIID, Subject: p.Name()}
		if !after.Compiles() {
			return report.PartOf(claim.Skipped(snapshot.NotCompiled)), nil
		}
		findings := compareJSON(before.Project, p)
		compared := 0
		for _, pkg := range snapshot.Building(before.Code.API) {
			if !relpath.HasElement(pkg.PkgPath, "internal") { // which nobody outside can import
				findings = append(findings, comparePackage(pkg, after, requested)...)
				compared++
			}
		}
		if compared == 0 && len(findings) == 0 {
			return report.Part{}, nil
		}
		evidence := "every exported name of " + report.Count(compared, "package") + " is still there, with its type"
		return check.Judge(claim, evidence, findings, p.Config), nil
	}
}

// BrokenAt is the check that reports the packages which [GoAPI] skips because they did not compile at the git ref.
func BrokenAt(ref string) check.Check {
	return func(_ context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
		var part report.Part
		if !after.Compiles() {
			return part, nil // GoAPI is skipped as a whole
		}
		for _, pkg := range snapshot.Broken(before.Code.API) {
			claim := report.Claim{ID: goAPIID, Subject: pkg.PkgPath}
			part.Checks = append(part.Checks, claim.Skipped("it did not compile at "+ref))
		}
		return part, nil
	}
}

func comparePackage(old *typecheck.Package, after *snapshot.Snapshot, requested Requested) []report.Finding {
	rule := goAPIBroken
	if requested.NewBuilders && after.Project.Package(old.PkgPath) == nil {
		rule = goAPIRequested
	}
	loaded := slices.Concat(after.Code.API, snapshot.Building(after.Code.Controllers))
	i := slices.IndexFunc(loaded, func(pkg *typecheck.Package) bool { return pkg.PkgPath == old.PkgPath })
	if i < 0 {
		return []report.Finding{rule.Found(report.Finding{
			Position: report.TopOf(after.Project.Modules[0].GoMod()),
			Field:    old.PkgPath,
			Change:   "removed",
			Message:  "the package " + old.PkgPath + " is gone",
			Fix:      keepOldName,
		})}
	}
	current := loaded[i]

	var findings []report.Finding
	for _, difference := range apidiff.Changes(old.Types, current.Types).Changes {
		if difference.Compatible {
			continue
		}
		name, what := splitMessage(difference.Message)
		qualified := old.PkgPath + "." + name
		at, _ := after.Position(current, nearestDeclaration(current, name))
		f := rule.Found(report.Finding{
			Position: at,
			Field:    name,
			Change:   what,
			Message:  qualified + ": " + what,
			Fix:      keepOldName,
		})
		// A field, its builder's field and its setter change together, so their findings count as one fact.
		f.Fact = report.Digest(goAPIID, strings.NewReplacer("ApplyConfiguration", "", ".With", ".").Replace(name))
		switch {
		case slices.Contains(requested.Names, qualified):
			f = goAPIRequested.Found(f)
			f.Message += ", which breaks importers that use it"
			f.Fix = "tell importers, or leave out the flag that asks for it"
		case requested.Corrects && gainsBuilder(what):
			f = builderCorrected.Found(f)
			f.Fix = "pass a builder where the plain struct was passed"
		case requested.Corrects && what == "removed" && isCopyOfClientGo(qualified):
			f = builderCorrected.Found(f)
			f.Fix = "use client-go's builder of that name, which is the one that a Kind's setters take"
		case strings.Contains(what, "old is comparable, new is not"):
			f = goAPIMinor.Found(f)
			f.Fix = "nothing, unless importers compare it with == or use it as a map key"
		}
		findings = append(findings, f)
	}
	return findings
}

// gainsBuilder reports whether apidiff's "changed from A to B" has more builder types in B than in A. apidiff exports a
// change only as a sentence, without the two types.
func gainsBuilder(what string) bool {
	from, to, _ := strings.Cut(what, " to ")
	return strings.Count(to, "ApplyConfiguration") > strings.Count(from, "ApplyConfiguration")
}

// isCopyOfClientGo reports whether a name is in a generated copy of the builders for package metav1. When the plain
// generator needs one of those, such as GroupKind's, it also copies the ones that client-go already has.
func isCopyOfClientGo(qualified string) bool { return strings.Contains(qualified, "/meta/v1.") }

// splitMessage splits apidiff's "(*Type).Member: what changed" into "Type.Member" and the rest.
func splitMessage(message string) (name, what string) {
	name, what, _ = strings.Cut(message, ": ")
	return strings.NewReplacer("(*", "", ")", "").Replace(name), what
}

// nearestDeclaration returns where "Type.Member" is declared, or else its type, or else the package clause.
func nearestDeclaration(pkg *typecheck.Package, name string) token.Pos {
	top, member, _ := strings.Cut(name, ".")
	object := pkg.Types.Scope().Lookup(top)
	if object == nil && top == "GroupVersion" {
		object = pkg.Types.Scope().Lookup("SchemeGroupVersion")
	}
	if object == nil {
		return pkg.Syntax[0].Package
	}
	inner, _, _ := types.LookupFieldOrMethod(object.Type(), true, pkg.Types, member)
	if inner != nil && inner.Pkg() == pkg.Types {
		return inner.Pos()
	}
	return object.Pos()
}
