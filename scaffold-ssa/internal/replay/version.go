package replay

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

// replay is that of one version of a CRD. What the server refuses becomes a
// finding; an error is a server that does not answer.
type replay struct {
	// kind is the old one, and today the project in whose source findings are placed.
	kind      *project.Kind
	today     *project.Project
	specimens *specimen.Specimens
	findings  []report.Finding
}

// whyImpossible returns "" if the replay can run beside these others.
func (r *replay) whyImpossible(newCRD *crdschema.CRD, others []*replay) string {
	if r.specimens.Skip != "" {
		return r.specimens.Skip
	}
	var version *crdschema.Version
	if newCRD != nil {
		version = crdschema.VersionOf(newCRD, r.kind.Package.Version)
	}
	if version == nil || !version.Served {
		return "the version is no longer served"
	}
	for _, other := range others {
		if other.specimens.StoredName() == r.specimens.StoredName() {
			return "the Kind's rules allow one name, which another version's object has"
		}
	}
	return ""
}

func (r *replay) apply(ctx context.Context, applied specimen.Applied) error {
	return r.specimens.ApplyFields(ctx, r.specimens.StoredName(), applied.Fields, applied.How)
}

// restore makes the stored object again, under the old CRD.
func (r *replay) restore(ctx context.Context) error {
	for _, applied := range r.specimens.Stored {
		if err := r.apply(ctx, applied); err != nil {
			return err
		}
	}
	return nil
}

// run reads and applies under the new CRD.
func (r *replay) run(ctx context.Context, crdChanged bool) error {
	err := r.findLost(ctx, "when it is read")
	if cluster.IsRefusal(err) {
		r.reportUnreadable(err)
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.applyAgain(ctx, r.specimens.Stored); err != nil {
		return err
	}
	if err := r.findLost(ctx, "when its managers apply again"); err != nil {
		return err
	}
	if !crdChanged {
		return nil
	}
	// The server lets an unchanged value pass a tighter rule, so only a new object shows one.
	r.specimens.Delete(ctx, r.specimens.StoredName())
	dryRun := cluster.How{Manager: specimen.First, DryRun: true}
	return r.applyAgain(ctx, []specimen.Applied{
		{Fields: r.specimens.Smallest.Object(), How: dryRun},
		{Fields: r.specimens.Fullest.Object(), How: dryRun},
	})
}

func (r *replay) findLost(ctx context.Context, when string) error {
	stored, err := r.specimens.Get(ctx, r.specimens.StoredName())
	if err != nil {
		return err
	}
	for _, applied := range r.specimens.Stored {
		for _, lost := range jsonobj.Missing(applied.Fields, stored.Object, r.kind.Schema()) {
			r.reportLost(applied, lost.Path, when)
		}
	}
	return nil
}

func (r *replay) applyAgain(ctx context.Context, applies []specimen.Applied) error {
	for _, applied := range applies {
		err := r.apply(ctx, applied)
		conflicts, isConflict := cluster.Conflicts(err)
		switch {
		case isConflict:
			r.reportConflicts(applied, conflicts)
		case cluster.IsRefusal(err):
			r.reportInvalid(applied, err)
		case err != nil:
			return err
		}
	}
	return nil
}
