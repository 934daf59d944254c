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

// Vetted is what go vet says of the changed project. Whether that is worse than
// before is for [Vetted.Compare] to find out.
type Vetted struct {
	units   []vettedUnit
	skipped []report.Result
}

type vettedUnit struct {
	unit
	complaints []complaint
	// packages counts those that its patterns cover.
	packages int
}

// Vet runs go vet on every module that the change can affect, and on the edited files behind build tags.
func Vet(ctx context.Context, ws *workspace.Workspace, after *snapshot.Snapshot, changes change.Set) (Vetted, error) {
	p := after.Project
	if !after.Compiles() {
		claim := report.Claim{ID: vetID, Subject: p.Name()}
		return Vetted{skipped: []report.Result{claim.Skipped(snapshot.NotCompiled)}}, nil
	}
	tagged, skipped := taggedUnits(p.Sources, changes)
	vetted := Vetted{skipped: skipped}
	for _, u := range slices.Concat(moduleUnits(p, changes), tagged) {
		complaints, err := u.vet(ctx, ws)
		if err != nil {
			return Vetted{}, err
		}
		vetted.units = append(vetted.units, vettedUnit{unit: u, complaints: complaints, packages: u.count(p.Sources)})
	}
	return vetted, nil
}

// AllBuilt reports whether vet could look at every package that it was given.
func (v Vetted) AllBuilt() bool {
	return !slices.ContainsFunc(v.units, func(u vettedUnit) bool {
		return slices.ContainsFunc(u.complaints, func(c complaint) bool { return c.unbuilt != "" })
	})
}

// Compare finds out which complaints are new. The workspace must hold the project
// as it was before the change. Only packages with a complaint are vetted there.
func (v Vetted) Compare(ctx context.Context, unchanged *workspace.Workspace) (report.Part, error) {
	results := slices.Clone(v.skipped)
	for _, u := range v.units {
		earlier, err := u.withComplaints().vet(ctx, unchanged)
		if err != nil {
			return report.Part{}, err
		}
		results = append(results, u.judge(earlier)...)
	}
	return report.PartOf(results...), nil
}

// withComplaints narrows the unit to the packages that have one.
func (u vettedUnit) withComplaints() unit {
	narrowed := unit{module: u.module, tags: u.tags}
	for _, c := range u.complaints {
		narrowed.add(c.pattern)
	}
	return narrowed
}

func (u vettedUnit) judge(earlier []complaint) []report.Result {
	var results []report.Result
	var fresh []string
	var old, unbuilt int
	for _, c := range u.complaints {
		i := slices.IndexFunc(earlier, c.isSameAs)
		if i < 0 {
			fresh = append(fresh, c.message)
			continue
		}
		if c.unbuilt == "" {
			old++
		} else {
			unbuilt++
			claim := report.Claim{ID: vetID, Subject: c.unbuilt}
			results = append(results, claim.Skipped("it did not build before: "+report.Clip(earlier[i].message, 300)))
		}
		// Each earlier complaint excuses one, so that a second of its kind is new.
		earlier = slices.Delete(earlier, i, i+1)
	}

	claim := report.Claim{ID: vetID, Subject: u.subject()}
	packages := report.Count(u.packages, "package")
	moduleIsUnbuilt := slices.Contains(u.withComplaints().patterns, wholeModule)
	allTaggedAreUnbuilt := u.tags != "" && unbuilt >= len(u.patterns)
	switch {
	case len(fresh) > 0:
		return append(results, claim.Failed("new after the change: "+report.Clip(report.Some(fresh, 3), 700)))
	case moduleIsUnbuilt || allTaggedAreUnbuilt:
		return results // nothing was vetted, and the skipped results say why
	case old+unbuilt > 0:
		const evidence = "go vet finds nothing new in %s; it had %s before, and %d did not build"
		return append(results, claim.Passed(fmt.Sprintf(evidence, packages, report.Count(old, "complaint"), unbuilt)))
	}
	return append(results, claim.Passed("go vet passes on "+packages+", tests included"))
}
