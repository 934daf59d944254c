package actor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Neighbour is other controllers, which add to the samples and their children what such controllers do add: see
// additions.go. Each addition has a mark in its name, which [run.NeighbourMark] matches.
//
// One of them is the [Stranger]. The other is a namesake, whose field manager is one that many operators have.
// And someone runs kubectl rollout restart.
type Neighbour struct{ *world.World }

// Stranger is a field manager that no build has.
const Stranger = "neighbour"

// restartedAt is the annotation that kubectl rollout restart puts on a Pod template.
var restartedAt = []string{"spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"}

// Add returns the additions that the server has accepted. The number of the visit goes into their marks.
func (n Neighbour) Add(ctx context.Context, objects []*world.Object, visit int) ([]run.Action, error) {
	names := []string{Stranger, n.namesake()}
	additions := make([][]run.Action, len(objects))
	err := world.WriteEach(ctx, n.World, objects, func(i int, o *world.Object) error {
		note := func(name string, paths ...run.Path) {
			for _, path := range paths {
				at := run.Location{Object: o.ID, Path: path}
				additions[i] = append(additions[i], run.Action{Actor: name, Sample: o.Sample, Location: at})
			}
		}
		for number, name := range names {
			if !o.IsSample { // a child gets other marks than its sample, whose labels the operator may copy to it
				number += len(names)
			}
			mark := fmt.Sprintf("neighbour%d%d", visit, number)
			if err := n.addAs(ctx, name, o, mark); err != nil {
				return err
			}
			note(name, markedPaths(o.Last, mark)...)
		}
		if o.ID.Group != "apps" {
			return nil
		}
		const name = "kubectl-rollout"
		err := n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) {
			u.Object = jsonobj.With(u.Object, fmt.Sprintf("2020-01-0%dT00:00:00Z", visit), restartedAt...)
		})
		if at := run.PathOf(restartedAt...); o.Last.Has(at) {
			note(name, at)
		}
		return err
	})
	return slices.Concat(additions...), err
}

// Leave takes back all additions.
func (n Neighbour) Leave(ctx context.Context, objects []*world.Object) error {
	return world.WriteEach(ctx, n.World, objects, func(_ int, o *world.Object) error {
		return errors.Join(
			n.Cluster.Update(ctx, Stranger, o, removeMarked),
			n.Cluster.Update(ctx, Stranger, o, removeMarked, "status"),
		)
	})
}

// Occupy creates an object of a neighbour's own under the name that a child had. Its content is the child's,
// with other values. It returns nil if the server refuses that.
func (n Neighbour) Occupy(
	ctx context.Context, o *world.Object, child *run.Object, isControlled bool,
) (*world.Object, error) {
	var edits []operation
	for _, edit := range Content.editsOf(&world.Object{ID: o.ID, Last: child}, Stranger) {
		edits = append(edits, edit.do)
	}
	for _, content := range []jsonobj.Object{patched(child.Object, edits...), child.Object} {
		foreign := &unstructured.Unstructured{Object: jsonobj.Without(jsonobj.Content(content), "status")}
		foreign.SetGroupVersionKind(child.GroupVersionKind())
		foreign.SetNamespace(child.GetNamespace())
		foreign.SetName(child.GetName())
		if isControlled {
			owner := ownerNamed("neighbour00")
			owner.Controller = new(true)
			foreign.SetOwnerReferences([]metav1.OwnerReference{owner})
		}
		if created, err := n.Cluster.Create(ctx, Stranger, foreign, o.Sample); !world.IsRefusal(err) {
			return created, err
		}
	}
	return nil, nil
}

// usualNames are the field managers that operators get from the usual names of their binaries.
var usualNames = []string{"manager", "operator", "controller", "main", "Go-http-client"}

// IsNamesake reports whether a neighbour's field manager is the namesake's.
func IsNamesake(fieldManager string) bool { return slices.Contains(usualNames, fieldManager) }

// namesake returns the first build's field manager, if other operators have it too, or else Kubebuilder's.
func (n Neighbour) namesake() string {
	for _, request := range n.Run.Steps[0].Requests {
		if request.HasEffect && slices.Contains(usualNames, request.Manager) {
			return request.Manager
		}
	}
	return usualNames[0]
}

// addAs sends three requests, since the server may refuse one addition and accept another.
func (n Neighbour) addAs(ctx context.Context, name string, o *world.Object, mark string) error {
	schema, status := n.Cluster.Schema(o)
	return errors.Join(
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addMetadata(u, mark, !o.IsSample) }),
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addItems(u, schema, mark) }),
		n.Cluster.Update(ctx, name, o, func(u *unstructured.Unstructured) { addCondition(u, schema, mark) }, status...),
	)
}

// markedPaths lists the entries and items that have a mark in their names.
func markedPaths(o *run.Object, mark string) []run.Path {
	var paths []run.Path
	run.Walk(o.Object, func(at run.Node) bool {
		isMarked := strings.Contains(at.Path.Last(), mark) || (at.Value == mark)
		if isMarked {
			paths = append(paths, at.Path)
		}
		return !isMarked && at.Path != run.ManagedFields
	})
	return paths
}

func removeMarked(content *unstructured.Unstructured) {
	var removals []operation
	run.Walk(content.Object, func(at run.Node) bool {
		item, _ := at.Value.(jsonobj.Object)
		isMarked := run.NeighbourMark.MatchString(at.Path.Last()) || at.Path == run.PathOf(restartedAt...)
		for _, value := range item {
			text, _ := value.(string)
			isMarked = isMarked || (text != "" && run.NeighbourMark.FindString(text) == text)
		}
		if isMarked {
			removals = append(removals, remove(at))
		}
		return !isMarked && at.Path != run.ManagedFields
	})
	slices.Reverse(removals) // so that no index moves
	content.Object = patched(content.Object, removals...)
	conditions, ok := jsonobj.Get(content.Object, "status", "conditions").(jsonobj.List)
	if ok && len(conditions) == 0 {
		content.Object = jsonobj.Without(content.Object, "status", "conditions")
	}
}
