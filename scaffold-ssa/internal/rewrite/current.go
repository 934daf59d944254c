package rewrite

import (
	"bytes"
	"path"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var stale = report.Define(report.Rule{
	Name:     "stale",
	Topic:    report.GeneratedBuilders,
	Severity: report.Error,
	Rank:     1,
	Summary:  "The generated code, the markers or the Make target are out of date.",
})

// staleness says what it means for a file that migrating again would do this to it.
var staleness = map[change.Action]string{
	change.Created: "is missing",
	change.Edited:  "is out of date",
	change.Deleted: "is no longer generated",
}

// StaleFiles are the changes which show that a migrated project is out of date.
func (o Outcome) StaleFiles() change.Set {
	if o.Builders.Failed {
		return nil
	}
	// Whether go.mod suffices is the compile check's to say.
	return o.Changes.Without(func(f change.File) bool { return IsDependency(f) || differsOnlyInHeader(f) })
}

// differsOnlyInHeader allows for a licence header that holds this year's number.
func differsOnlyInHeader(f change.File) bool {
	_, before, isSigned := bytes.Cut(f.Old, []byte(gosource.GeneratedBy))
	_, after, _ := bytes.Cut(f.New, []byte(gosource.GeneratedBy))
	return isSigned && bytes.Equal(before, after)
}

// Current judges a migrated project by what migrating it again has changed.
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
	claim := report.Claim{ID: id, Subject: r.project.Name()}
	files := outcome.StaleFiles()
	switch {
	case outcome.Builders.Failed:
		part.Checks = append(part.Checks, claim.Skipped("the generator failed"))
	case len(files) > 0:
		part = report.Join(part, r.outOfDate(claim, files))
	case !r.Recipe.Empty():
		const evidence = "the markers, the Make target and the builders are what a migration would write today"
		part.Checks = append(part.Checks, claim.Passed(evidence))
	}
	return part
}

func (r *Rewrite) outOfDate(claim report.Claim, files change.Set) report.Part {
	// make remakes the builders, and nothing else.
	fix := "run make " + makefile.Target
	for _, f := range files {
		if !r.IsGenerated(f) || path.Ext(f.Path) != ".go" {
			fix = "run scaffold-ssa migrate"
		}
	}
	var part report.Part
	var names []string
	for _, f := range files {
		names = append(names, f.Path)
		part.Findings = append(part.Findings, stale.Found(report.Finding{
			Position: report.Position{File: f.Path, Line: f.FirstLine()},
			Message:  path.Base(f.Path) + " " + staleness[f.Action()],
			Fix:      fix,
		}))
	}
	part.Checks = append(part.Checks, claim.Failed("out of date: "+report.Some(names, 3)+"; "+fix))
	return part
}
