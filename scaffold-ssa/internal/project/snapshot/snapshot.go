// Package snapshot records what a workspace holds at one moment: the project's model, controller-gen's
// output and the type-checked packages. It must not know what changed the workspace, or what is checked.
package snapshot

import (
	"cmp"
	"context"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Snapshot is what a workspace held at one moment. Neither it nor anything that
// it points to is changed once it is made, so steps share it without locks.
type Snapshot struct {
	Project   *project.Project
	Builders  project.Builders
	Manifests manifests.Set
	Code      Code
	// Shipped are the kustomizations and files from which users install the project's CRDs.
	Shipped []*shipped.Source

	// undo reverses the changes made to the workspace, which maps its line numbers back to the user's.
	undo   change.Set
	parsed manifests.Parsed
}

// Parts selects the optional, slower parts of a snapshot.
type Parts struct {
	// Manifests asks for controller-gen's deepcopy, RBAC and webhook output. [Take] always makes the CRDs.
	Manifests bool
	Code      bool
	Shipped   bool
}

// Empty returns the snapshot of a project that has no API yet.
func Empty() *Snapshot { return &Snapshot{Project: &project.Project{}} }

// Take makes the first snapshot of a scanned workspace. It fails unless the API packages
// compile and controller-gen can make CRDs of them.
func Take(ctx context.Context, ws *workspace.Workspace, tree *project.Tree, wanted Parts) (*Snapshot, error) {
	var generator *manifests.Generator
	var listing errgroup.Group
	listing.Go(func() (err error) {
		generator, err = manifests.Load(ctx, ws, tree, nil, manifests.Parsed{})
		return err
	})
	loaded, typeErr := project.TypeCheck(ctx, ws, tree)
	// If both fail, return the type checker's error, which names the cause.
	if err := cmp.Or(typeErr, listing.Wait()); err != nil {
		return nil, err
	}
	crds, err := generator.CRDs()
	if err != nil {
		return nil, err
	}
	p, err := project.New(tree, loaded, crds)
	if err != nil {
		return nil, err
	}

	s := &Snapshot{
		Project:   p,
		Builders:  project.Builders{Dirs: p.Makefile.OutputDirs()},
		Manifests: manifests.Set{CRDs: crds},
	}
	if wanted.Manifests {
		s.Manifests.Others = generator.Others()
		s.parsed = generator.Parsed()
	}
	if wanted.Shipped {
		s.Shipped = shipped.Find(ws.FS(), tree.Files())
	}
	if wanted.Code {
		s.Code, err = loadBuilders(ctx, ws, p, s.Builders)
	}
	return s, err
}

// Rewritten describes what a migration has done to a workspace since its first snapshot.
type Rewritten struct {
	Builders project.Builders
	Changes  change.Set
}

// Retake makes a second snapshot after a rewrite. It shares the model of s, because a rewrite adds and removes no
// Kind, and findings must name lines of the user's files. It also shares the manifests, unless wanted asks for them.
func (s *Snapshot) Retake(
	ctx context.Context, ws *workspace.Workspace, now Rewritten, wanted Parts,
) (*Snapshot, error) {
	next := &Snapshot{
		Project:   s.Project,
		Builders:  now.Builders,
		Manifests: s.Manifests,
		Shipped:   s.Shipped,
		undo:      now.Changes.Reversed(),
		parsed:    s.parsed,
	}
	if wanted.Code && !now.Builders.Failed {
		if err := next.loadCode(ctx, ws, false); err != nil {
			return nil, err
		}
	}
	if wanted.Manifests {
		return next.WithManifests(ctx, ws)
	}
	return next, nil
}

// WithManifests returns a copy of s with controller-gen run again. It is separate from
// [Snapshot.Retake] so that assess can run it during the proof. If controller-gen now fails to make
// CRDs, the rewrite has caused that, so the failure goes into Manifests.CRDError for a check to report.
func (s *Snapshot) WithManifests(ctx context.Context, ws *workspace.Workspace) (*Snapshot, error) {
	var generated []string
	if !s.Builders.Failed {
		generated = slices.Collect(maps.Values(s.Builders.Generated))
	}
	generator, err := manifests.Load(ctx, ws, &s.Project.Tree, generated, s.parsed)
	if err != nil {
		return nil, err
	}
	next := *s
	next.Manifests.CRDs, next.Manifests.CRDError = generator.CRDs()
	next.Manifests.Others = generator.Others()
	return &next, nil
}

// NotCompiled is the reason to give for a check that is skipped because [Snapshot.Compiles] is false.
const NotCompiled = "the builders were not generated, or do not compile"

// Compiles reports whether the API packages and their builders were loaded, and build.
func (s *Snapshot) Compiles() bool { return len(s.Code.API) > 0 && len(Broken(s.Code.API)) == 0 }

// Position returns the line in the user's files, before any rewrite, of a position in a loaded package.
func (s *Snapshot) Position(pkg *typecheck.Package, pos token.Pos) (report.Position, bool) {
	at, ok := pkg.Position(pos)
	at.Line = s.undo.LineAfter(at.File, at.Line)
	return at, ok
}
