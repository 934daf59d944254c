package ssa

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// This file writes an object that the caller has built anew.

// desire is such an object as JSON. Chosen lacks the zeros that Go sends whether or not the code has set them.
type desire struct{ All, Chosen object }

func (w *write) storeDesired(ctx context.Context, obj client.Object) error {
	all, err := w.sentOf(obj, nil)
	if err != nil {
		return err
	}
	chosen, err := w.sentOf(obj, isZero)
	if err != nil {
		return err
	}
	d := desire{All: all, Chosen: chosen}
	return w.unlessSteady(d, chosen, func() error {
		if !w.exists() {
			return w.store(ctx, place{}, all, all)
		}
		return w.change(ctx, obj, d)
	})
}

// change makes an object that exists as desired.
func (w *write) change(ctx context.Context, obj client.Object, d desire) error {
	root := w.root()
	d, replaced, err := w.withStoredOwners(root, obj, d)
	if err != nil {
		return err
	}
	first := merge(root.overriding(replaced), w.stored, d)
	if len(first.revised) == 0 && w.isDone(root, first.target, first.body) {
		return nil
	}

	root = w.probe(ctx).overriding(replaced)
	least := merge(root, w.stored, d)
	changed := append(changedParts(w.stored, least.target), least.revised...)
	most := merge(root.resetting(w.named).resetting(w.unnamed(changed)), w.stored, d)

	// A default may follow from any field, so a change renews the defaults, as the classic call did.
	// Without a change they stay, or each start of the manager could renew what a webhook has generated.
	isOld := func(e *entry) bool { return len(w.takeOld(e, w.part, w.named)) > 0 }
	if len(least.revised) == 0 && !w.hidesHolders(isOld) && !equal(least.target, most.target) {
		if answer, err := w.tryUpdate(ctx, least.target); err == nil && equal(answer, w.stored) {
			if w.isDone(root, answer, least.body) {
				return nil
			}
			return w.store(ctx, root, least.body, least.target)
		}
	}
	refusal := w.store(ctx, root, most.body, most.target)
	if !isDenial(refusal) {
		return refusal
	}

	// What others have added may not fit the new value, as a valueFrom does not fit a value.
	// The classic call has removed that.
	whole := merge(root.overriding(w.named).resetting(w.unnamed(changed)), w.stored, d)
	if !equal(whole.target, most.target) {
		if err := w.store(ctx, root, whole.body, whole.target); !isDenial(err) {
			return err
		}
	}
	if !apierrors.IsInvalid(refusal) {
		return refusal
	}
	// What the server has filled in may be immutable, as the labels in a Job's template are.
	if some := merge(root.resetting(least.revised), w.stored, d); !equal(some.target, most.target) {
		if err := w.store(ctx, root, some.body, some.target); !isDenial(err) {
			return err
		}
	}
	return fmt.Errorf("%w; if a field that the desired object lacks is in the way, add it to the Paths of %q",
		refusal, w.Name)
}

// partOf cuts a path down to a field of the spec or the status, or to one beside them.
func partOf(path []string) []string {
	if len(path) > 1 && (path[0] == "spec" || path[0] == statusPart || path[0] == "metadata") {
		return path[:2]
	}
	return path[:1]
}

func changedParts(stored, target object) (changed paths) {
	for name, value := range target {
		if len(partOf([]string{name, ""})) == 1 {
			if !equal(withoutNulls(value), withoutNulls(stored[name])) {
				changed = append(changed, []string{name})
			}
			continue
		}
		for _, inner := range changedParts(without(stored[name]), without(value)) {
			changed = append(changed, []string{name, inner[0]})
		}
	}
	return changed
}

// unnamed picks the parts of which Paths say nothing. If the owner changes one, it is taken to set all of it.
func (w *write) unnamed(parts paths) (picked paths) {
	if w.hidesHolders(func(*entry) bool { return true }) {
		return nil
	}
	for _, part := range parts {
		s := scope{deeper: w.named}
		for _, step := range part {
			s = s.below("f:" + step)
		}
		if len(s.deeper) == 0 && part[0] != "metadata" {
			picked = append(picked, part)
		}
	}
	return picked
}

// withStoredOwners does to the stored owner references what SetOwnerReference and SetControllerReference do.
// Several objects may share a child and one field manager, so a reference that it has applied is sent again.
// replaced are the references to owners that have been deleted and made again.
func (w *write) withStoredOwners(root place, obj client.Object, d desire) (with desire, replaced paths, err error) {
	metadata := root.below("f:metadata")
	list := metadata.below("f:ownerReferences")
	// Paths that name the list itself stand for code that assigned it.
	if (list.named.covers && !metadata.named.covers) || w.part != mainPart {
		return d, nil, nil
	}
	controller, missing := metav1.GetControllerOf(obj), append([]metav1.OwnerReference{}, obj.GetOwnerReferences()...)
	var references []metav1.OwnerReference
	for _, stored := range w.current.GetOwnerReferences() {
		if controller != nil && stored.Controller != nil && *stored.Controller && !isSameOwner(stored, *controller) {
			return d, nil, &controllerutil.AlreadyOwnedError{Object: w.current, Owner: stored}
		}
		i := 0
		for i < len(missing) && !isSameOwner(missing[i], stored) {
			i++
		}
		switch {
		case i < len(missing):
			if missing[i].UID != stored.UID {
				replaced = append(replaced, []string{"metadata", "ownerReferences", "uid=" + string(stored.UID)})
			}
			references = append(references, missing[i])
			missing = append(missing[:i], missing[i+1:]...)
		case list.below("k:" + string(asJSON(object{"uid": stored.UID}))).isOurs():
			references = append(references, stored)
		}
	}
	added, err := jsonOf(metav1.ObjectMeta{OwnerReferences: append(references, missing...)})
	put := func(content object) object {
		content, metadata := without(content), without(content["metadata"])
		content["metadata"] = metadata
		if references := added["ownerReferences"]; references != nil {
			metadata["ownerReferences"] = references
		}
		return content
	}
	return desire{All: put(d.All), Chosen: put(d.Chosen)}, replaced, err
}

func isSameOwner(a, b metav1.OwnerReference) bool {
	kindOf := func(r metav1.OwnerReference) schema.GroupKind {
		return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind()
	}
	return a.UID == b.UID || (a.Name == b.Name && kindOf(a) == kindOf(b))
}
