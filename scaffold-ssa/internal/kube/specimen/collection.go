package specimen

import (
	"context"
	"fmt"
	"maps"
	"runtime"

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

// TargetOf is a Kind with its Go types.
func TargetOf(k *project.Kind, samples Samples) Target {
	return Target{KindVersion: k.KindVersion, Trace: k.Trace, Samples: samples.Of(k.KindVersion)}
}

// Collect installs the Kinds' CRDs, and finds their specimens. It needs no builders,
// so it can run while the generator does.
func Collect(
	ctx context.Context, server *cluster.Cluster, samples Samples, kinds []*project.Kind,
) (*Collection, error) {
	perCRD := project.GroupByCRD(kinds)
	found := make([]map[*project.Kind]*Specimens, len(perCRD))
	group, ctx := errgroup.WithContext(ctx)
	// The server takes up new CRDs one at a time, so more would only poll it.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, versions := range perCRD {
		group.Go(func() (err error) {
			found[i], err = findForCRD(ctx, server, samples, versions)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c := &Collection{Cluster: server, byKind: map[*project.Kind]*Specimens{}}
	for _, specimens := range found {
		maps.Copy(c.byKind, specimens)
	}
	return c, nil
}

func findForCRD(
	ctx context.Context, server *cluster.Cluster, samples Samples, versions []*project.Kind,
) (map[*project.Kind]*Specimens, error) {
	crd := *versions[0].CRD
	// Each version's builders are proven by its own schema, whatever a conversion would make of them.
	if crdschema.VersionsDiffer(&crd) {
		crd.Spec.Conversion = crdschema.ByWebhook()
	}
	skip, err := install(ctx, server, &crd)
	if err != nil {
		return nil, err
	}

	found := map[*project.Kind]*Specimens{}
	for _, k := range versions {
		switch {
		case skip != "":
			found[k] = &Specimens{Skip: skip}
		case !k.Version.Served:
			found[k] = &Specimens{Skip: "the version is not served"}
		default:
			specimens, err := find(ctx, server, TargetOf(k, samples), (*finder).findForBuilders)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", k.Subject(), err)
			}
			found[k] = specimens
		}
	}
	return found, nil
}

// install returns the reason to skip a CRD's Kinds, if the server refuses it.
func install(ctx context.Context, server *cluster.Cluster, crd *crdschema.CRD) (skip string, err error) {
	err = server.Install(ctx, crd)
	switch {
	case cluster.IsRefusal(err):
		return "the server refuses the CRD: " + report.Clip(err.Error(), 500), nil
	case err != nil:
		return "", fmt.Errorf("install %s: %w", crd.Name, err)
	}
	return "", nil
}

// CollectSmall installs the CRDs of some Kinds, and finds the smallest and the shallow object of each.
func CollectSmall(ctx context.Context, server *cluster.Cluster, kinds []crdschema.KindVersion) ([]*Specimens, error) {
	skips := map[*crdschema.CRD]string{}
	for _, k := range kinds {
		if _, isInstalled := skips[k.CRD]; isInstalled {
			continue
		}
		skip, err := install(ctx, server, k.CRD)
		if err != nil {
			return nil, err
		}
		skips[k.CRD] = skip
	}
	found := make([]*Specimens, len(kinds))
	group, ctx := errgroup.WithContext(ctx)
	for i, k := range kinds {
		if skip := skips[k.CRD]; skip != "" {
			found[i] = &Specimens{Skip: skip}
			continue
		}
		group.Go(func() (err error) {
			found[i], err = find(ctx, server, Target{KindVersion: k}, (*finder).findSmall)
			return err
		})
	}
	return found, group.Wait()
}
