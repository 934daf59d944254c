package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// open stages the project and reads it, after finishing what a killed run left.
func (r *run) open(ctx context.Context) (err error) {
	if r.stage, err = change.Open(ctx, r.Dir); err != nil {
		return err
	}
	if stage := r.stage; stage.Interrupted() {
		if !r.Write {
			return report.Position{File: r.Dir}.Errorf("run scaffold-ssa migrate, which finishes it", "an earlier run was killed while it wrote")
		}
		r.stage, err = nil, stage.Resume()
		if stage.Close(); err != nil {
			return err
		}
		return r.open(ctx)
	}
	if r.project, err = project.Scan(r.stage.Runner, r.Override); err != nil {
		return err
	}
	if _, err := generate.ToolFor(r.project); err != nil {
		return err
	}
	samples, err := prove.ReadSamples(r.project, r.Samples)
	if err == nil {
		r.server = r.startServer(ctx, samples)
	}
	return err
}

func (r *run) load(ctx context.Context) error {
	generator, crds, err := loadAPI(ctx, r.project)
	if err != nil {
		return err
	}
	if r.Against == "" {
		r.server.kinds <- r.wanted()
	}
	if r.before = (&generate.Manifests{CRDs: crds}); r.Command != Check {
		r.before = generator.Manifests(crds)
	}
	return nil
}

// loadAPI gives a scanned project its types and CRDs.
func loadAPI(ctx context.Context, p *project.Project) (generator *generate.ControllerGen, crds []*project.CRD, err error) {
	var listing errgroup.Group
	listing.Go(func() (err error) {
		generator, err = generate.LoadControllerGen(ctx, p, false)
		return err
	})
	// The type checker's errors come first, since they name the cause.
	if err, listErr := p.Load(ctx), listing.Wait(); err != nil {
		return nil, nil, err
	} else if listErr != nil {
		return nil, nil, listErr
	}
	if crds, err = generator.CRDs(); err != nil {
		return nil, nil, err
	}
	return generator, crds, p.Bind(crds)
}

// baseline is what the result is compared with.
type baseline struct {
	kinds    []*project.Kind
	crds     []*project.CRD
	packages []*packages.Package
	// broken names the builder packages that did not compile, and so have no API to compare.
	broken []string
}

// chooseBaseline takes the project as it is, or as it was at a ref. A check without a ref has none.
func (r *run) chooseBaseline(ctx context.Context) (err error) {
	switch {
	case r.Against != "":
		return r.steps(ctx, step{"load the project at " + r.Against, r.loadRef})
	case r.Command != Check:
		r.old, err = newBaseline(ctx, r.project, r.before.CRDs)
	}
	return err
}

func (r *run) loadRef(ctx context.Context) error {
	dir, err := r.stage.Export(ctx, r.Against)
	if err != nil {
		return err
	}
	p, err := project.Scan(gotool.Runner{Dir: dir, Env: r.stage.Env}, func(o *project.Options) {
		o.SkipKinds, o.SkipPackages = nil, r.project.Options.SkipPackages
	})
	var crds []*project.CRD
	if err == nil {
		_, crds, err = loadAPI(ctx, p)
	}
	switch {
	case errors.Is(err, project.ErrNoAPI):
		r.old, err = &baseline{}, nil
	case err == nil:
		r.old, err = newBaseline(ctx, p, crds)
	}
	if err != nil {
		return fmt.Errorf("at %s: %w", r.Against, err)
	}
	r.server.kinds <- r.old.kinds
	return nil
}

func newBaseline(ctx context.Context, p *project.Project, crds []*project.CRD) (*baseline, error) {
	b := &baseline{crds: crds, kinds: slices.DeleteFunc(p.Kinds(), func(k *project.Kind) bool { return k.Skip == project.SkippedByUser })}
	for _, pkg := range p.Packages {
		b.packages = append(b.packages, pkg.Loaded)
	}
	for _, m := range p.Modules {
		loaded, err := m.LoadPackages(ctx, builderPatterns(p, m, p.Makefile.OutputDirs())...)
		if err != nil {
			return nil, err
		}
		for _, pkg := range loaded {
			if p.Problems(pkg) == nil {
				b.packages = append(b.packages, pkg)
			} else {
				b.broken = append(b.broken, pkg.PkgPath)
			}
		}
	}
	return b, nil
}

// builderPatterns names a module's builder packages: those in dirs, and those that the project generates itself.
func builderPatterns(p *project.Project, m *project.Module, dirs []string) (patterns []string) {
	for _, dir := range dirs {
		if p.ModuleOf(dir) == m && p.HasGoFiles(dir) {
			patterns = append(patterns, "./"+path.Join(m.Rel(dir), "..."))
		}
	}
	for _, k := range p.Kinds() {
		if home, _ := p.Home(k.Builders); k.Package.Adopted && home == m && !slices.Contains(patterns, k.Builders) {
			patterns = append(patterns, k.Builders)
		}
	}
	return patterns
}
