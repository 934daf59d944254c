package actor

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Autoscaler sets the replicas of a child, as the controller behind a HorizontalPodAutoscaler does.
type Autoscaler struct{ *world.World }

// Scale adds one to the replicas of each object that has any, and returns the edits that the server has stored.
func (a Autoscaler) Scale(ctx context.Context, objects []*world.Object) ([]Edit, error) {
	isReplicas := func(_ run.ID, at run.Node) bool { return at.Path == run.Replicas }
	return Editor{World: a.World, name: world.ControllerManager}.Edit(ctx, objects, Target{"replicas", isReplicas, 1})
}
