//go:build e2e

package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/ssa"
)

const (
	oldName = "manager"
	newName = "contract-controller"
)

// controller describes a controller that makes one child, and what other managers may do to that child.
type controller struct {
	// paths cover every field that assign sets.
	paths []string
	new   func() client.Object
	// change puts a new desired state into the model. assign copies it to an object, as a mutate function does.
	change      func(d dice, model client.Object)
	assign      func(model, obj client.Object)
	outsideEdit func(d dice, model client.Object) edit
	// applied returns what another manager applies.
	applied      func(dice) object
	isAutoscaled bool
	// status is nil for Kubernetes' own Kinds.
	status *statusController
}

type statusController struct {
	// paths cover only some of the fields that edit changes.
	paths   []string
	edit    func(dice) func(client.Object)
	applied func(dice) object
}

// edit is a change by another manager.
type edit struct {
	what      string
	isInPaths bool
	// isDrift marks a change to a field that the controller sets. Any other edit adds something that contains word.
	isDrift bool
	do      func(obj client.Object, word string)
}

// side is one of the two objects of a history.
type side int

const (
	classic side = iota
	converted
)

// pair is the state of a history that is being played: its two objects and their controller.
type pair struct {
	*player
	controller
	ctx       context.Context
	namespace string
	names     [2]string
	model     client.Object

	owner, statusOwner ssa.Owner
	// takesFunction picks CreateOrApply over Apply, and isController makes the owner reference a controller reference.
	takesFunction, isController bool
	// isUpgraded is false while the converted side runs the classic call too.
	isUpgraded bool
	// isRepaired is true if the last reconcile has stored the model. parent is the owner that it ran for.
	isRepaired bool
	parent     string
	// hasLostManagers is true once managedFields were wiped, after which nothing shows who added what.
	hasLostManagers bool

	objects [2]*unstructured.Unstructured
	log     []string
}

var played atomic.Int64

func (p *player) newPair(ctx context.Context, seed uint64) *pair {
	d := newDice(seed)
	w := &pair{player: p, ctx: ctx, namespace: pick(d, metav1.NamespaceDefault, metav1.NamespaceDefault, withWebhooks)}
	w.controller = pick(d, p.kind.controller, p.kind.controller, pick(d, builtInControllers...))(d)
	n := played.Add(1)
	w.names = [2]string{fmt.Sprint("classic-", n), fmt.Sprint("converted-", n)}
	w.model = w.new()
	w.change(d, w.model)
	w.parent, w.takesFunction, w.isController, w.isUpgraded = "first", d.oneIn(4), d.oneIn(2), d.oneIn(2)

	w.owner = ssa.Owner{Name: newName, OldNames: []string{oldName}, Paths: append(w.paths, "metadata.labels[own]")}
	// A controller that has always applied needs no Paths. The exception is a defaulted field with nothing set beside
	// it, which only Paths can claim for the controller.
	if w.isUpgraded && d.oneIn(4) && !isWithin("spec.derived", w.paths) {
		w.owner = ssa.Owner{Name: newName}
	}
	if w.status != nil {
		ownerWithPaths := ssa.Owner{Name: newName, OldNames: []string{oldName}, Paths: w.status.paths}
		w.statusOwner = pick(d, ssa.Owner{Name: newName}, ownerWithPaths)
	}
	w.note("%T %s, %+v, %+v; takes a function: %t; starts upgraded: %t",
		w.model, p.kind.name, w.owner, w.statusOwner, w.takesFunction, w.isUpgraded)
	return w
}

func (w *pair) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

var (
	// errSkipped is returned by an action that makes no sense at this point of the history.
	errSkipped = errors.New("left out")
	// errDiverged ends a history in which another manager's write has made the two sides differ for good.
	errDiverged = errors.New("parted")
)

// play plays a history. It returns the first difference between the sides, with a log of the steps that led to it.
func (p *player) play(ctx context.Context, h history) error {
	w := p.newPair(ctx, h.seed)
	defer w.cleanUp()
	for _, s := range h.steps {
		if w.objects[classic] == nil && !s.action.creates {
			continue
		}
		w.note("- %s", s.action.name)
		switch err := s.action.do(w, newDice(s.seed)); {
		case errors.Is(err, errSkipped):
			w.log = w.log[:len(w.log)-1]
		case errors.Is(err, errDiverged):
			p.counts.count("(ended early)")
			return nil
		case err != nil:
			return fmt.Errorf("%s\n%w", strings.Join(w.log, "\n"), err)
		default:
			p.counts.count(s.action.name)
		}
	}
	return nil
}

func (w *pair) named(s side) client.Object {
	obj := w.new()
	obj.SetNamespace(w.namespace)
	obj.SetName(w.names[s])
	return obj
}

func (w *pair) fetch(s side) (client.Object, error) {
	obj := w.named(s)
	return obj, w.client.Get(w.ctx, client.ObjectKeyFromObject(obj), obj)
}

// cleanUp deletes both objects, since the server has few cluster IPs for Services.
func (w *pair) cleanUp() {
	for _, s := range []side{classic, converted} {
		w.admitted.Delete(w.names[s])
		_ = w.client.Delete(w.ctx, w.named(s))
	}
}

// compare reads both objects, which must be equal except for what other managers have added.
func (w *pair) compare() error {
	before := w.objects
	for _, s := range []side{classic, converted} {
		var err error
		if w.objects[s], err = stored(w.ctx, w.client, w.named(s)); err != nil {
			return err
		}
	}
	want, got := contentOf(w.objects[classic]), contentOf(w.objects[converted])
	// managedFields do not show who has applied an empty list, so only Paths can make it the controller's to remove.
	if len(w.owner.Paths) == 0 {
		dropEmptyLists(want["spec"])
		dropEmptyLists(got["spec"])
	}
	// An Update sends a null for each nil list, also in a part that is another's. The helpers leave that alone.
	for _, content := range []object{want, got} {
		spec, _ := content["spec"].(object)
		for name, part := range spec {
			isNamed := func(path string) bool { return strings.HasPrefix(path, "spec."+name) || path == "spec" }
			if !slices.ContainsFunc(w.paths, isNamed) {
				dropEmptyLists(part)
			}
		}
	}
	// If the helper has kept an addition to spec.source, the webhook's spec.derived differs from now on.
	inSpec := func(content object, name string) string {
		text, _, _ := unstructured.NestedString(content, "spec", name)
		return text
	}
	hasStayed := strings.Contains(inSpec(got, "source"), theirs) && inSpec(got, "source") != inSpec(want, "source")
	if hasStayed && !w.takesFunction && inSpec(got, "derived") != inSpec(want, "derived") {
		return errDiverged
	}
	rest := any(got)
	if !w.takesFunction && got != nil {
		rest = withoutAdditions(got, want)
	}
	if difference := cmp.Diff(any(want), rest); difference != "" {
		const form = "the objects differ (-classic +converted):\n%s\nthe converted one was: %s"
		return fmt.Errorf(form, difference, asJSON(before[converted]))
	}
	areSame := func(both [2]*unstructured.Unstructured) bool {
		return both[classic] != nil && cmp.Equal(contentOf(both[classic]), contentOf(both[converted]))
	}
	if !areSame(before) || !areSame(w.objects) {
		return nil
	}
	// Each new generation of a workload is a rollout.
	raised := func(s side) int64 { return w.objects[s].GetGeneration() - before[s].GetGeneration() }
	if raised(classic) != raised(converted) {
		return fmt.Errorf("the generation is raised by %d, and by the classic call by %d",
			raised(converted), raised(classic))
	}
	return nil
}
