package rewrite

import (
	"bytes"
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

var stale = report.Define(report.Rule{
	Name:     "stale",
	Topic:    report.GeneratedBuilders,
	Severity: report.Error,
	Rank:     1,
	MustFix:  true,
	Summary:  "The generated code, the markers or the Make target are out of date.",
})

var olderTarget = report.Define(report.Rule{
	Name:     "older-target",
	Topic:    report.GeneratedBuilders,
	Severity: report.Note,
	Rank:     7,
	Summary:  "The Make target is of the first format, which `migrate` replaces with a safer one.",
})

var programDiffers = report.Define(report.Rule{
	Name:     "program-differs",
	Topic:    report.GeneratedBuilders,
	Severity: report.Note,
	Summary:  "The Make target's program is not as this release writes it.",
})

// staleness describes a file by what migrating again would do to it.
var staleness = map[change.Action]string{
	change.Created: "is missing",
	change.Edited:  "is out of date",
	change.Deleted: "is no longer generated",
}

// StaleFiles returns the changes of a repeated migration that show the project to be out of date.
func (r *Rewrite) StaleFiles(outcome Outcome) change.Set {
	if outcome.Builders.Failed {
		return nil
	}
	// Dependencies do not count, since the compile check tells whether go.mod is sufficient.
	return outcome.Changes.Without(func(f change.File) bool {
		return IsDependency(f) || r.differsOnlyInLicence(f) || r.mayDifferByEmbeddedMeta(f)
	})
}

// differsOnlyInLicence reports whether a builder has changed only in its licence header, as it does each new year.
func (r *Rewrite) differsOnlyInLicence(f change.File) bool {
	oldHeader, before, isSigned := bytes.Cut(f.Old, []byte(gosource.GeneratedBy))
	newHeader, after, _ := bytes.Cut(f.New, []byte(gosource.GeneratedBy))
	isBuilder := path.Ext(f.Path) == ".go" && r.Recipe.Wrote(f)
	return isBuilder && isSigned && bytes.Equal(before, after) &&
		slices.Equal(significantTokens(oldHeader), significantTokens(newHeader))
}

// significantTokens returns the tokens of a Go file's header, without its comments but with build constraints.
func significantTokens(header []byte) []string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(header)), header, nil, scanner.ScanComments)
	var texts []string
	for {
		_, kind, text := s.Scan()
		switch {
		case kind == token.EOF:
			return texts
		case kind != token.COMMENT || constraint.IsGoBuild(text):
			texts = append(texts, kind.String()+text)
		}
	}
}

// mayDifferByEmbeddedMeta reports whether a changed file holds the schema for Extract functions, in a project
// where the Makefile's text and the options that controller-gen really gets disagree on
// generateEmbeddedObjectMeta. The committed schema may follow either, so a difference does not make it stale.
func (r *Rewrite) mayDifferByEmbeddedMeta(f change.File) bool {
	options := r.project.CRDOptions
	holdsSchema := r.Recipe.Schemas[f.Path] != nil || strings.HasSuffix(f.Path, "/internal/internal.go")
	return options.EmbedsObjectMeta != options.SeemsToEmbed && len(r.Recipe.Schemas) > 0 &&
		holdsSchema && f.Action() == change.Edited
}

// Current is the check "current": a migrated project is up to date if migrating it again changes nothing.
func (r *Rewrite) Current(outcome Outcome) report.Part {
	const id = "current"
	var part report.Part
	for _, pkg := range r.project.Packages {
		if pkg.Adopted {
			const reason = "the project runs its own generator; " +
				"the setters check still finds a field that the builders lack"
			part.Checks = append(part.Checks, report.Claim{ID: id, Subject: pkg.ImportPath}.Skipped(reason))
		}
	}
	if r.Recipe.Bare {
		part.Findings = append(part.Findings, olderTarget.Found(report.Finding{
			Position: report.TopOf(r.project.Makefile.Path),
			Field:    makefile.Target,
			Message: "this Make target deletes the builders before it generates them, " +
				"and gets new Kinds and new fields of other packages' types wrong",
			Fix: "run scaffold-ssa migrate, which replaces the target and keeps the builders' types and import paths",
		}))
	}
	writer := "it"
	if r.hasOtherProgram {
		writer = "this release"
		part.Findings = append(part.Findings, programDiffers.Found(report.Finding{
			Position: report.TopOf(makefile.Program),
			Field:    makefile.Target,
			Message:  "this program is not as this release writes it; it compiles, and was not run",
			Fix:      "run scaffold-ssa migrate to get this release's",
		}))
	}
	claim := report.Claim{ID: id, Subject: r.project.Name()}
	files := r.StaleFiles(outcome)
	switch {
	case outcome.Builders.Failed:
		part.Checks = append(part.Checks, claim.Skipped("the generator failed"))
	case len(files) > 0:
		part = report.Join(part, r.outOfDate(claim, files))
	case slices.ContainsFunc(outcome.Changes, r.mayDifferByEmbeddedMeta):
		const reason = "holds but for openapi.json, which may rest on a generateEmbeddedObjectMeta " +
			"that controller-gen does not get, or lack one that it does; run scaffold-ssa migrate"
		part.Checks = append(part.Checks, claim.Limited(reason))
	case !r.Recipe.Empty():
		evidence := "the Make target is whole, and the builders of " +
			report.Count(len(r.Recipe.Builders.Generated), "Kind version") + " are what " + writer + " writes today"
		part.Checks = append(part.Checks, claim.Passed(evidence))
	}
	return part
}

func (r *Rewrite) outOfDate(claim report.Claim, files change.Set) report.Part {
	// make regenerates only the builders, and another release's program may write them differently.
	needsMigrate := func(f change.File) bool {
		return !r.Recipe.Wrote(f) || f.Path == makefile.Program || r.Recipe.Schemas[f.Path] != nil
	}
	fix := "run make " + makefile.Target
	if r.hasOtherProgram || slices.ContainsFunc(files, needsMigrate) {
		fix = "run scaffold-ssa migrate"
	}
	var findings []report.Finding
	var names []string
	for _, f := range files {
		names = append(names, f.Path)
		findings = append(findings, stale.Found(report.Finding{
			Position: report.Position{File: f.Path, Line: f.FirstLine()},
			Field:    path.Base(f.Path),
			Message:  path.Base(f.Path) + " " + staleness[f.Action()],
			Fix:      fix,
		}))
	}
	part := check.Judge(claim, "", findings, r.project.Config)
	if part.Checks[0].Status == report.Failed {
		part.Checks[0].Reason = "out of date: " + report.ListFirst(names, 3) + "; " + fix
	}
	return part
}
