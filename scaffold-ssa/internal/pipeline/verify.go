package pipeline

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// compile type-checks the API packages and the builders, and in the same load
// the packages that the linter reads.
func (r *run) compile(ctx context.Context) error {
	p := r.project
	check := report.Check{ID: "compile", Subject: p.Name(), Status: report.Skipped, Reason: "the generator failed"}
	defer func() { r.report.checked(check) }()
	if !r.generated {
		return nil
	}
	var problems []string
	count := 0
	for _, m := range p.Modules {
		ours := slices.Concat(p.ImportPathsIn(m), builderPatterns(p, m, r.recipe.Dirs))
		if slices.ContainsFunc(p.APIModules(), m.Sees) {
			ours = append(ours, lint.Writers(p, m)...)
		}
		loaded, err := m.LoadPackages(ctx, ours...)
		if err != nil && (len(p.ImportPathsIn(m)) > 0 || ctx.Err() != nil) {
			return err
		} else if err != nil {
			r.report.checked(report.Check{ID: "lint", Subject: m.Path, Status: report.Skipped, Reason: report.Clip(err.Error(), 300)})
		}
		for _, pkg := range loaded {
			switch broken := p.Problems(pkg); {
			case r.isAPI(pkg):
				problems, count = append(problems, broken...), count+1
			case broken != nil:
				r.report.checked(report.Check{ID: "lint", Subject: pkg.PkgPath, Status: report.Skipped, Reason: "it does not build: " + report.Clip(broken[0], 300)})
				continue
			}
			r.loaded = append(r.loaded, pkg)
		}
	}
	check.Status, check.Reason = report.Passed, report.Count(count, "API or builder package")+" compile"
	if r.compiles = problems == nil; !r.compiles {
		slices.Sort(problems)
		check.Status, check.Reason = report.Failed, report.Clip(report.Some(slices.Compact(problems), 3), 700)
		r.report.found(r.recipe.Hazards()...)
	}
	return nil
}

// isAPI reports whether a package is an API package or holds builders.
func (r *run) isAPI(pkg *packages.Package) bool {
	_, dir := r.project.Home(pkg.PkgPath)
	return r.project.Package(pkg.PkgPath) != nil || slices.ContainsFunc(r.recipe.Dirs, func(output string) bool { return project.Within(dir, output) }) ||
		slices.ContainsFunc(r.project.Kinds(), func(k *project.Kind) bool { return k.Builders == pkg.PkgPath })
}

func (r *run) startVet(ctx context.Context) (err error) {
	r.vet, err = compile.After(ctx, r.project, r.changes)
	return err
}

// judgeVet comes last, because it may need the stage as it was before.
func (r *run) judgeVet(ctx context.Context) error {
	judge := func(ctx context.Context) error {
		checks, err := r.vet.Checks(ctx)
		r.report.checked(checks...)
		return err
	}
	switch {
	case r.Command == Check:
		return nil
	case r.vet == nil:
		r.report.checked(report.Check{ID: "vet", Subject: r.project.Name(), Status: report.Skipped, Reason: "the builders were not generated, or do not compile"})
		return nil
	case r.vet.Clean():
		return judge(ctx)
	}
	return r.steps(ctx, step{"", func(context.Context) error { return r.stage.Revert(r.changes) }}, step{"vet the project as it was", judge})
}

// lint also compares the Go API, since both only read what is loaded.
func (r *run) lint(context.Context) error {
	p := r.project
	checks, conversions := lint.Conversions(p)
	r.report.checked(checks...)
	r.report.found(slices.Concat(conversions, lint.Types(p), lint.Project(p, r.ConvertSchemeBuilder), r.unedited(lint.Code(p, r.loaded)))...)
	switch {
	case r.old == nil:
	case !r.compiles:
		r.report.checked(report.Check{ID: "go-api", Subject: p.Name(), Status: report.Skipped, Reason: "the builders were not generated, or do not compile"})
	default:
		findings := r.unedited(compat.GoAPI(p, r.old.packages, r.loaded, r.plan.Breaks))
		for i, f := range findings {
			// Builders follow the types that the user has changed, and options that the user has chosen.
			if r.Command != Check && f.Severity == report.Error && !slices.ContainsFunc(p.Packages, func(pkg *project.Package) bool { return strings.HasPrefix(f.Message, pkg.ImportPath+".") }) {
				findings[i].Rule, findings[i].Severity = report.GoAPIRequested.Name, report.GoAPIRequested.Severity
			}
		}
		r.report.judge(p, "go-api", p.Name(), "every exported name of "+report.Count(len(r.old.packages), "package")+" is still there, with its type", findings)
		for _, importPath := range r.old.broken {
			if r.Command == Check {
				r.report.checked(report.Check{ID: "go-api", Subject: importPath, Status: report.Skipped, Reason: "it did not compile at " + r.Against})
			}
		}
	}
	return nil
}

// compareManifests holds controller-gen's output to what it was, and passes the CRDs on.
func (r *run) compareManifests(ctx context.Context, crds chan<- []*project.CRD) error {
	p, after := r.project, r.before
	if r.Command != Check {
		made, checks, err := r.manifestsAfter(ctx)
		if err != nil {
			return err
		}
		after = made
		r.report.checked(checks...)
	}
	crds <- after.CRDs
	if r.old != nil && after.CRDs != nil {
		r.report.judge(p, "crd-compatible", p.Name(), "no change to "+report.Count(len(r.old.crds), "CRD")+" breaks a client or alters who owns what", compat.CRDs(r.old.crds, after.CRDs, r.locate))
	}
	return nil
}

func (r *run) manifestsAfter(ctx context.Context) (after *generate.Manifests, checks []report.Check, err error) {
	name := r.project.Name()
	generator, err := generate.LoadControllerGen(ctx, r.project, r.generated)
	if err != nil {
		return nil, nil, err
	}
	crds, err := generator.CRDs()
	if err != nil {
		checks = append(checks, report.Check{ID: "same-crd", Subject: name, Status: report.Failed, Reason: report.Clip("controller-gen fails after the change: "+err.Error(), 700)})
	} else {
		checks = append(checks, compat.Same("same-crd", name, "CRD", compat.CRDFiles(r.before.CRDs), compat.CRDFiles(crds)))
	}
	after = generator.Manifests(crds)
	for _, output := range generate.Outputs {
		check := compat.Same("same-"+output, name, "file", r.before.Files[output], after.Files[output])
		switch was, is := r.before.Problems[output], after.Problems[output]; {
		case check.Status == report.Failed:
		case was != "":
			check.Status, check.Reason = report.Skipped, "controller-gen had a problem before the change too: "+report.Clip(was, 300)
		case is != "":
			check.Status, check.Reason = report.Failed, "controller-gen fails after the change: "+report.Clip(is, 300)
		}
		checks = append(checks, check)
	}
	return after, checks, nil
}

// locate finds the line in today's source that is nearest to a field of an old CRD.
func (r *run) locate(crd *project.CRD, version string, path project.Path) report.Position {
	var nearest *project.Kind
	best := 0
	for _, k := range r.project.Kinds() {
		score := 0
		for weight, same := range map[int]bool{4: k.Name == crd.Spec.Names.Kind, 2: k.Package.Group == crd.Spec.Group, 1: k.Package.Version == version} {
			if same {
				score += weight
			}
		}
		if score > best || nearest == nil {
			nearest, best = k, score
		}
	}
	if best < 4 {
		return nearest.Package.GroupMarkers[0].Position()
	}
	fields, _ := nearest.Trace(path)
	return r.project.Locate(nearest, fields)
}

func (r *run) prove(ctx context.Context, after <-chan []*project.CRD) error {
	proof := prove.Proof{Explain: r.recipe.Explain, WantExtract: r.project.Options.Extract, NoExtract: r.recipe.NoExtract}
	var err error
	if r.compiles {
		if proof.Builders, err = prove.StartBuilders(ctx, r.project); err != nil {
			return err
		}
		defer proof.Builders.Close()
	}
	if proof.Cluster, err = r.server.await(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case crds := <-after:
		if err := r.replay(ctx, proof.Cluster, crds); err != nil {
			return err
		}
	}
	if proof.Cluster != nil {
		if err := proof.Cluster.Prepare(ctx, r.wanted()); err != nil {
			return err
		}
	}
	outcome, err := proof.Run(ctx, r.project.Kinds())
	r.report.proved(outcome)
	return err
}

func (r *run) replay(ctx context.Context, cluster *prove.Cluster, crds []*project.CRD) error {
	if r.old == nil {
		return nil
	}
	const id = "replay"
	var kinds []*project.Kind
	for _, k := range r.old.kinds {
		switch {
		case cluster == nil:
			r.report.checked(report.Check{ID: id, Subject: k.Subject(), Status: report.Skipped, Reason: prove.NoServer})
		case crds == nil:
			r.report.checked(report.Check{ID: id, Subject: k.Subject(), Status: report.Skipped, Reason: "controller-gen made no CRDs after the change"})
		default:
			kinds = append(kinds, k)
		}
	}
	if kinds == nil {
		return nil
	}
	if err := cluster.Prepare(ctx, kinds); err != nil {
		return err
	}
	replays, err := cluster.Replay(ctx, kinds, crds, func(k *project.Kind, path project.Path) report.Position {
		return r.locate(k.CRD, k.Package.Version, path)
	})
	for _, replay := range replays {
		if replay.Skip != "" {
			r.report.checked(report.Check{ID: id, Subject: replay.Kind.Subject(), Status: report.Skipped, Reason: replay.Skip})
		} else {
			r.report.judge(r.project, id, replay.Kind.Subject(), "what two managers stored under the old CRD reads and applies the same under the new one", replay.Findings)
		}
	}
	return err
}
