package ssa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// ErrNoManagedFields means that an object has managedFields on the server, and none in the cache.
var ErrNoManagedFields = errors.New("its managedFields are missing, and the hand-over needs them; " +
	"do not strip them from the cache, as cache.TransformStripManagedFields does")

// HandOver moves Paths from OldNames to Name in an object's managedFields. Call it before
// each apply of a builder; [Owner.Apply] and [Owner.ApplyStatus] call it themselves. It needs
// the patch verb on the resource, for the status too. An object that does not exist is no error.
//
// It happens once. As long as Name holds a field of the object, or of its status, it takes no
// more of that part and sends no request, so what others write later stays theirs.
//
// obj is the object as it was read, or one with only a name, for which it is read here. If it was
// the latest, it gets the new resourceVersion. A stale one keeps its own, and still conflicts.
func (o Owner) HandOver(ctx context.Context, c client.Client, obj client.Object) error {
	named, err := o.parsePaths()
	if err != nil {
		return err
	}
	if err := o.handOver(ctx, c, obj, named); err != nil {
		return fmt.Errorf("ssa: handing the fields of %s over to %q: %w", obj.GetName(), o.Name, err)
	}
	return nil
}

func (o Owner) handOver(ctx context.Context, c client.Client, obj client.Object, named paths) error {
	cached := obj
	if obj.GetResourceVersion() == "" {
		cached = blank(obj)
		if err := c.Get(ctx, client.ObjectKeyFromObject(obj), cached); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if o.isDone(cached, named) {
		return nil
	}

	// There is no second chance, so the cache must not decide that nothing is to move.
	// The dry run of an empty patch reads from the server, whatever the client caches.
	live := blank(obj)
	err := c.Patch(ctx, live, client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return err
	case cached.GetResourceVersion() != "" && len(cached.GetManagedFields()) == 0 && len(live.GetManagedFields()) > 0:
		return ErrNoManagedFields
	}

	entries, hasMoved, err := o.move(c, live, named)
	if err != nil || !hasMoved {
		return err
	}
	// With the resourceVersion, a write in between gives a conflict and not a lost entry.
	metadata := map[string]any{"resourceVersion": live.GetResourceVersion(), "managedFields": entries}
	patch, err := json.Marshal(map[string]any{"metadata": metadata})
	if err != nil {
		return err
	}
	answer := blank(obj)
	if err := c.Patch(ctx, answer, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return client.IgnoreNotFound(err)
	}
	if obj.GetResourceVersion() == live.GetResourceVersion() {
		obj.SetResourceVersion(answer.GetResourceVersion())
		obj.SetManagedFields(answer.GetManagedFields())
	}
	return nil
}

// The parts of an object that have entries of their own, by the name of the subresource.
const (
	mainPart   = ""
	statusPart = "status"
)

func (o Owner) isDone(obj client.Object, named paths) bool {
	for _, steps := range named {
		part := mainPart
		if steps[0] == statusPart {
			part = statusPart
		}
		if !o.hasApplied(obj, part) {
			return false
		}
	}
	return true
}

func (o Owner) hasApplied(obj client.Object, part string) bool {
	for _, e := range obj.GetManagedFields() {
		if o.owns(e) && e.Subresource == part {
			return true
		}
	}
	return false
}

func (o Owner) owns(e metav1.ManagedFieldsEntry) bool {
	return e.Manager == o.Name && e.Operation == metav1.ManagedFieldsOperationApply
}

// isOld is false for an applier of an old name: that is never an earlier release's Update.
func (o Owner) isOld(e metav1.ManagedFieldsEntry) bool {
	for _, name := range o.OldNames {
		if e.Manager == name && e.Operation == metav1.ManagedFieldsOperationUpdate {
			return true
		}
	}
	return false
}

// move returns the object's entries as they are to be.
func (o Owner) move(c client.Client, live client.Object, named paths) (all []entry, hasMoved bool, err error) {
	kind, err := apiutil.GVKForObject(live, c.Scheme())
	if err != nil {
		return nil, false, err
	}
	entries, err := entriesOf(live)
	if err != nil {
		return nil, false, err
	}
	for _, part := range []string{mainPart, statusPart} {
		if o.hasApplied(live, part) {
			continue
		}
		own := entry{Fields: fieldSet{}}
		for _, old := range entries {
			if !o.isOld(old.ManagedFieldsEntry) || old.Subresource != part {
				continue
			}
			taken := old.Fields.take(named)
			if len(taken) == 0 {
				continue
			}
			// The server translates an entry from the API version that it names. An applier has
			// only one, so where that is not clear, the paths count as those of today's version.
			isMixed := len(own.Fields) > 0 && own.APIVersion != old.APIVersion
			own.ManagedFieldsEntry = old.ManagedFieldsEntry
			if isMixed || !isServed(c, old.APIVersion, kind.Kind) {
				own.APIVersion = kind.GroupVersion().String()
			}
			own.Fields.add(taken)
		}
		own.Manager = o.Name
		own.Operation = metav1.ManagedFieldsOperationApply
		hasMoved = hasMoved || len(own.Fields) > 0
		entries = append(entries, own)
	}
	for _, e := range entries {
		if len(e.Fields) > 0 {
			all = append(all, e)
		}
	}
	return all, hasMoved, nil
}

func isServed(c client.Client, apiVersion, kind string) bool {
	named := schema.FromAPIVersionAndKind(apiVersion, kind)
	_, err := c.RESTMapper().RESTMapping(named.GroupKind(), named.Version)
	return err == nil
}
