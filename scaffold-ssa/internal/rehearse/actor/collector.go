package actor

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// GarbageCollector stands in for that of kube-controller-manager, which envtest lacks.
type GarbageCollector struct{ *world.World }

// Collect deletes every object whose owners are all gone or being deleted in the foreground, and then their dependents.
// It returns those that it has tried to delete.
func (g GarbageCollector) Collect(ctx context.Context) (sets.Set[run.ID], error) {
	collected := sets.New[run.ID]()
	for {
		now, err := g.Cluster.State(ctx)
		if err != nil {
			return nil, err
		}
		garbage := g.Cluster.Objects(func(o *world.Object) bool { return !collected.Has(o.ID) && g.isGarbage(o, now) })
		if len(garbage) == 0 {
			return collected, nil
		}
		for _, o := range garbage {
			collected.Insert(o.ID)
			err := g.Cluster.Delete(ctx, o, metav1.DeletePropagationBackground)
			if err != nil && !world.IsRefusal(err) {
				return nil, err
			}
		}
	}
}

// isGarbage takes an owner that the run did not create to exist.
func (g GarbageCollector) isGarbage(o *world.Object, now run.State) bool {
	references := o.Last.GetOwnerReferences()
	return len(references) > 0 && !slices.ContainsFunc(references, func(reference metav1.OwnerReference) bool {
		id, isOfRun := g.Run.UIDs[string(reference.UID)]
		owner := now[id]
		stays := owner != nil && owner.GetUID() == reference.UID &&
			!slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents)
		return stays || !isOfRun
	})
}

// FinishForegroundDeletion removes the finalizer that has kept each sample until its dependents were gone.
func (g GarbageCollector) FinishForegroundDeletion(ctx context.Context) error {
	if _, err := g.Cluster.State(ctx); err != nil { // an update needs the latest revision
		return err
	}
	for _, s := range g.Cluster.Samples {
		if err := g.Cluster.ReleaseDependents(ctx, s.Object); err != nil {
			return err
		}
	}
	return nil
}
