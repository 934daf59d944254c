package rewrite

import (
	"context"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Outcome is the result of [Rewrite.Generate].
type Outcome struct {
	snapshot.Rewritten
	// Part has the check "generate" and its findings.
	Part report.Part
	// WrongSchemas has the Kinds whose Extract functions would return wrong fields, with the reason.
	WrongSchemas map[*project.Kind]string
}

// Generate runs the generator and updates the modules, in a stage to which the rewrite's edits have been applied.
func (r *Rewrite) Generate(ctx context.Context, stage *workspace.Stage) (Outcome, error) {
	failure, err := r.Recipe.Run(ctx, stage.Workspace)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	outcome.Builders = r.Recipe.Builders
	claim := report.Claim{ID: "generate", Subject: r.project.Name()}
	switch {
	case failure != nil:
		outcome.Builders.Failed = true
		outcome.Part = report.PartOf(claim.Failed(report.Clip(stage.Relative(failure.Error()), 700)))
		outcome.Part.Findings = r.Recipe.Blame(strings.Split(stage.Relative(failure.Stderr), "\n"))
	case !r.Recipe.Empty():
		kinds := report.Count(len(outcome.Builders.Generated), "Kind version")
		evidence := report.Tool(r.Recipe.Tool).String() + " ran for " + kinds + " without an error"
		outcome.Part = report.PartOf(claim.Passed(evidence))
		outcome.WrongSchemas, err = r.Recipe.WrongSchemas(stage.Workspace)
		if err != nil {
			return Outcome{}, err
		}
		outcome.Part.Findings, err = r.Recipe.UpdateModules(ctx, stage.Workspace)
		if err != nil {
			return Outcome{}, err
		}
	}
	outcome.Changes, err = stage.Changes()
	if err != nil {
		return Outcome{}, err
	}
	return outcome, refuseOverwrite(outcome.Changes)
}

// refuseOverwrite returns an error if the generator has replaced a hand-written file. A bare generator does not check.
func refuseOverwrite(changes change.Set) error {
	for _, f := range changes {
		if f.Action() == change.Edited && generate.IsOutput(f.Path, f.New) && !generate.IsOutput(f.Path, f.Old) {
			return report.InFile(f.Path).Problemf("the generator would overwrite this file, which it did not write").
				Next("rename it, or choose another --output-dir")
		}
	}
	return nil
}
