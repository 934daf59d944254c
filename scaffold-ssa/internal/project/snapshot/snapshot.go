// Package snapshot owns what a workspace held at one moment: the model,
// controller-gen's output and the loaded packages. It must not know what changed
// the workspace, or what is checked.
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
	// Shipped are the places from which the project ships CRDs.
	Shipped []*shipped.Source

	// undo leads from the workspace's files back to the user's.
	undo   change.Set
	parsed manifests.Parsed
}

// Parts says which of the slower parts of a snapshot are wanted.
type Parts struct {
	// Manifests is controller-gen's output besides the CRDs.
	Manifests bool
	Code      bool
	Shipped   bool
}

// Empty is the snapshot of a project that has no API yet.
func Empty() *Snapshot { return &Snapshot{Project: &project.Project{}} }

// Take reads a scanned workspace. Its API packages must compile and give CRDs.
func Take(ctx context.Context, ws *workspace.Workspace, tree *project.Tree, wanted Parts) (*Snapshot, error) {
	var generator *manifests.Generator
	var listing errgroup.Group
	listing.Go(func() (err error) {
		generator, err = manifests.Load(ctx, ws, tree, nil, manifests.Parsed{})
		return err
	})
	loaded, typeErr := project.TypeCheck(ctx, ws, tree)
	// The type checker's error comes first, since it names the cause.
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
		s.Code, err = addBuilders(ctx, ws, p, s.Builders)
	}
	return s, err
}

// Rewritten is what has become of a workspace since its first snapshot.
type Rewritten struct {
	Builders project.Builders
	Changes  change.Set
}

// Retake reads the workspace again. The new snapshot shares the model of s: a
// rewrite adds and removes no Kind, and findings name the lines of the user's
// files. Unless they are wanted anew, it shares the manifests too.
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

// WithManifests is s with controller-gen's output made anew. It is for a caller whose other work need not wait.
func (s *Snapshot) WithManifests(ctx context.Context, ws *workspace.Workspace) (*Snapshot, error) {
	next := *s
	var err error
	next.Manifests, err = s.remakeManifests(ctx, ws)
	return &next, err
}

// remakeManifests records a failure to make CRDs, which is now the rewrite's doing.
func (s *Snapshot) remakeManifests(ctx context.Context, ws *workspace.Workspace) (manifests.Set, error) {
	var generated []string
	if !s.Builders.Failed {
		generated = slices.Collect(maps.Values(s.Builders.Generated))
	}
	generator, err := manifests.Load(ctx, ws, &s.Project.Tree, generated, s.parsed)
	if err != nil {
		return manifests.Set{}, err
	}
	var set manifests.Set
	set.CRDs, set.CRDError = generator.CRDs()
	set.Others = generator.Others()
	return set, nil
}

// NotCompiled is why a check is skipped when [Snapshot.Compiles] is false.
const NotCompiled = "the builders were not generated, or do not compile"

// Compiles reports whether the API packages and their builders were loaded, and build.
func (s *Snapshot) Compiles() bool { return len(s.Code.API) > 0 && len(Broken(s.Code.API)) == 0 }

// Position is the line in the user's files of a position in one of the loaded packages.
func (s *Snapshot) Position(pkg *typecheck.Package, pos token.Pos) (report.Position, bool) {
	at, ok := pkg.Position(pos)
	at.Line = s.undo.LineAfter(at.File, at.Line)
	return at, ok
}
