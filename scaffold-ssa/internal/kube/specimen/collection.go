package specimen

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Collection holds the specimens of a project's Kinds, on one cluster.
type Collection struct {
	Cluster *cluster.Cluster

	byKind map[*project.Kind]*Specimens
}

// Of returns the specimens of a Kind that has been collected.
func (c *Collection) Of(k *project.Kind) *Specimens { return c.byKind[k] }

// targetOf returns the target for a Kind of the project, with its Go types and its samples.
func targetOf(k *project.Kind, samples Samples) Target {
	return Target{KindVersion: k.KindVersion, Trace: k.Trace, Samples: samples.Of(k.KindVersion)}
}

// Collect installs the Kinds' CRDs, and finds their specimens. It needs no builders, so it can run while they are
// being generated.
func Collect(
	ctx context.Context, server *cluster.Cluster, samples Samples, kinds []*project.Kind,
) (*Collection, error) {
	var targets []Target
	for _, k := range kinds {
		targets = append(targets, targetOf(k, samples))
	}
	found, err := collect(ctx, server, targets, forProof)
	if err != nil {
		return nil, err
	}
	c := &Collection{Cluster: server, byKind: map[*project.Kind]*Specimens{}}
	for i, k := range kinds {
		c.byKind[k] = found[i]
	}
	return c, nil
}

// CollectSmall installs the Kinds' CRDs, and finds only the smallest and the shallow object of each Kind.
func CollectSmall(ctx context.Context, server *cluster.Cluster, kinds []crdschema.KindVersion) ([]*Specimens, error) {
	var targets []Target
	for _, k := range kinds {
		targets = append(targets, Target{KindVersion: k})
	}
	return collect(ctx, server, targets, smallOnly)
}

// collect returns the specimens of each target. Different CRDs run in parallel, and the versions of one in order.
func collect(ctx context.Context, server *cluster.Cluster, targets []Target, goal goal) ([]*Specimens, error) {
	found := make([]*Specimens, len(targets))
	group, ctx := errgroup.WithContext(ctx)
	// The server takes up new CRDs one at a time, so more goroutines would only poll it.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, t := range targets {
		if !slices.ContainsFunc(targets[:i], func(earlier Target) bool { return earlier.CRD == t.CRD }) {
			group.Go(func() error { return collectCRD(ctx, server, t.CRD, targets, goal, found) })
		}
	}
	return found, group.Wait()
}

// collectCRD installs a CRD, and sets found[i] for each targets[i] that is a version of it.
func collectCRD(
	ctx context.Context, server *cluster.Cluster, crd *crdschema.CRD, targets []Target, goal goal, found []*Specimens,
) error {
	installed := *crd
	// Each version's builders are proven against its own schema, so the storage version must not prune its fields.
	if goal == forProof && crdschema.VersionsDiffer(crd) {
		installed.Spec.Conversion = crdschema.ByWebhook()
	}
	refusal := server.Install(ctx, &installed)
	if refusal != nil && !cluster.IsRefusal(refusal) {
		return fmt.Errorf("install %s: %w", crd.Name, refusal)
	}
	for i, t := range targets {
		var err error
		switch {
		case t.CRD != crd:
		case refusal != nil:
			found[i] = &Specimens{Skip: "the server refuses the CRD: " + report.Clip(refusal.Error(), 500)}
		case !t.Version.Served:
			found[i] = &Specimens{Skip: "the version is not served"}
		default:
			found[i], err = find(ctx, server, t, goal)
		}
		if err != nil && goal == forProof {
			return fmt.Errorf("%s: %w", t.Subject(), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
