package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

const vetID = "vet"

// Vetted holds go vet's complaints about the changed project. Only new complaints fail the
// check, so [Vetted.Compare] then vets the same packages in the project as it was.
type Vetted struct {
	runs    []finishedRun
	skipped []report.Result
}

type finishedRun struct {
	vetRun
	complaints []complaint
	// packages is the number of packages that the run covers.
	packages int
}

// Vet runs go vet on every module that the change can affect, and on the edited files behind build tags.
func Vet(ctx context.Context, ws *workspace.Workspace, after *snapshot.Snapshot, changes change.Set) (Vetted, error) {
	p := after.Project
	if !after.Compiles() {
		claim := report.Claim{ID: vetID, Subject: p.Name()}
		return Vetted{skipped: []report.Result{claim.Skipped(snapshot.NotCompiled)}}, nil
	}
	tagged, skipped := taggedRuns(p.Sources, changes)
	vetted := Vetted{skipped: skipped}
	for _, r := range slices.Concat(moduleRuns(p, changes), tagged) {
		complaints, err := r.vet(ctx, ws)
		if err != nil {
			return Vetted{}, err
		}
		vetted.runs = append(vetted.runs, finishedRun{r, complaints, r.countPackages(p.Sources)})
	}
	return vetted, nil
}

// AllBuilt reports whether vet could look at every package that it was given.
func (v Vetted) AllBuilt() bool {
	return !slices.ContainsFunc(v.runs, func(r finishedRun) bool {
		return slices.ContainsFunc(r.complaints, func(c complaint) bool { return c.broken != "" })
	})
}

// Compare returns the results of the vet check, which fails on a complaint that is new. The workspace
// must hold the project as it was before the change. Only the packages with a complaint are vetted there.
func (v Vetted) Compare(ctx context.Context, unchanged *workspace.Workspace) (report.Part, error) {
	results := slices.Clone(v.skipped)
	for _, r := range v.runs {
		earlier, err := r.withComplaints().vet(ctx, unchanged)
		if err != nil {
			return report.Part{}, err
		}
		results = append(results, r.judge(earlier)...)
	}
	return report.PartOf(results...), nil
}

// withComplaints returns the run, narrowed to the packages that have a complaint.
func (r finishedRun) withComplaints() vetRun {
	narrowed := vetRun{module: r.module, tags: r.tags}
	for _, c := range r.complaints {
		narrowed.add(c.pattern)
	}
	return narrowed
}

func (r finishedRun) judge(earlier []complaint) []report.Result {
	var results []report.Result
	var added []string
	var old, broken int
	for _, c := range r.complaints {
		i := slices.IndexFunc(earlier, c.isSameAs)
		if i < 0 {
			added = append(added, c.message)
			continue
		}
		if c.broken == "" {
			old++
		} else {
			broken++
			claim := report.Claim{ID: vetID, Subject: c.broken}
			results = append(results, claim.Skipped("it did not build before: "+report.Clip(earlier[i].message, 300)))
		}
		// Each earlier complaint matches only once, so that a second, equal complaint counts as new.
		earlier = slices.Delete(earlier, i, i+1)
	}

	claim := report.Claim{ID: vetID, Subject: r.subject()}
	packages := report.Count(r.packages, "package")
	moduleIsBroken := slices.Contains(r.withComplaints().patterns, wholeModule)
	allTaggedAreBroken := r.tags != "" && broken >= len(r.patterns)
	switch {
	case len(added) > 0:
		return append(results, claim.Failed("new after the change: "+report.Clip(report.ListFirst(added, 3), 700)))
	case moduleIsBroken || allTaggedAreBroken:
		return results // nothing was vetted, and the skipped results say why
	case old+broken > 0:
		const evidence = "go vet finds nothing new in %s; it had %s before, and %d did not build"
		return append(results, claim.Passed(fmt.Sprintf(evidence, packages, report.Count(old, "complaint"), broken)))
	}
	return append(results, claim.Passed("go vet passes on "+packages+", tests included"))
}
