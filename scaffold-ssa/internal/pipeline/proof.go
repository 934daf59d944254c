package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/probe"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// earlyProof proves the builders before the project has been type-checked with them. The proof
// spends a second waiting for the server's clock, and so the other steps get to use that second.
// Until it is known whether the builders compile, it holds its result and its error back.
type earlyProof struct {
	proof  prove.Proof
	kinds  []*project.Kind
	result report.Part
	err    error
}

// compileProof prepares that of the builders which a recipe has made, or would make. atRef may be nil.
// It must not run beside another step that builds: with a cold cache, each would compile the same packages.
func compileProof(
	ctx context.Context, ws *workspace.Workspace, p *project.Project,
	builders project.Builders, recipe *generate.Recipe, done rewrite.Outcome, atRef *prove.Ref,
) *earlyProof {
	e := &earlyProof{kinds: p.Kinds, proof: prove.Proof{
		Builders:     builders,
		Explain:      recipe.Explain,
		AtRef:        atRef,
		WantExtract:  recipe.Options.Extract,
		NoExtract:    recipe.NoExtract,
		WrongSchemas: done.WrongSchemas,
	}}
	if !builders.Failed {
		e.proof.Probes, e.err = probe.Start(ctx, ws, p, builders)
	}
	return e
}

func (e *earlyProof) run(ctx context.Context, pending pendingSpecimens) (err error) {
	e.proof.Specimens, err = pending()
	if err == nil && e.err == nil {
		e.result, e.err = e.proof.Run(ctx, e.kinds)
	}
	return err
}

// resultFor skips every check if the builders do not compile, which is then the one thing to report.
func (e *earlyProof) resultFor(ctx context.Context, loaded *snapshot.Snapshot) (report.Part, error) {
	if loaded.Compiles() {
		return e.result, e.err
	}
	skipped := e.proof
	skipped.Probes = nil
	return skipped.Run(ctx, e.kinds)
}

// close takes a proof that was never made.
func (e *earlyProof) close() {
	if e != nil {
		e.proof.Probes.Close()
	}
}
