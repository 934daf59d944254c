package ssa

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrNoManagedFields means that an object has managedFields on the server, and none in the cache.
var ErrNoManagedFields = errors.New("its managedFields are missing, and the hand-over needs them; " +
	"do not strip them from the cache, as cache.TransformStripManagedFields does")

// HandOver moves Paths from OldNames to Name in an object's managedFields, so that an apply can remove them.
// Call it before each apply of a builder; the other methods do not need it. It sends no request unless an old
// manager holds something within Paths, as after an upgrade or a rollback. An object that does not exist is no error.
//
// obj is the object as it was read, or one with only a name, for which it is read here. If it was
// the latest, it gets the new resourceVersion. A stale one keeps its own, and still conflicts.
//
// It patches the resource itself, for the status too. If an admission webhook of the resource would deny a
// hand-over of the status, or change the spec in it, that is an error. [Owner.ApplyStatus] passes no such webhook.
func (o Owner) HandOver(ctx context.Context, c client.Client, obj client.Object) error {
	named, err := o.parsePaths()
	if err != nil || len(named) == 0 {
		return err
	}
	if err := o.handOver(ctx, c, obj, named); err != nil {
		return fmt.Errorf("ssa: handing the fields of %s over to %q: %w", obj.GetName(), o.Name, err)
	}
	return nil
}

// cachePatience is how long a read may wait for the cache, which never fills for a Kind that the role may not list.
const cachePatience = 200 * time.Millisecond

func (o Owner) handOver(ctx context.Context, c client.Client, obj client.Object, named paths) error {
	cached := obj
	if obj.GetResourceVersion() == "" {
		cached = blank(obj)
		limited, cancel := context.WithTimeout(ctx, cachePatience)
		defer cancel()
		_ = c.Get(limited, client.ObjectKeyFromObject(obj), cached) // without an answer, the server is asked
	}
	if entries := entriesOf(cached); len(entries) > 0 && len(o.takeAllOld(entries, named)) == 0 {
		return nil
	}

	w, err := o.begin(ctx, c, obj, mainPart)
	if err != nil || !w.exists() {
		return err
	}
	entries, before := entriesOf(w.current), w.current.GetResourceVersion()
	if len(entries) == 0 {
		entries = w.firstEntries(ctx)
	} else if cached.GetResourceVersion() != "" && len(cached.GetManagedFields()) == 0 {
		return ErrNoManagedFields
	}
	taken := o.takeAllOld(entries, named)
	if len(taken) == 0 {
		return nil
	}
	isStatusOnly := true
	for _, old := range taken {
		entries = w.give(entries, old)
		isStatusOnly = isStatusOnly && old.Subresource == statusPart
	}
	// The apply that follows any other hand-over passes the same webhooks anyway.
	if isStatusOnly {
		if err := w.refuseAdmission(ctx, entries); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	if err := w.setEntries(ctx, entries); err != nil {
		return client.IgnoreNotFound(err)
	}
	if obj.GetResourceVersion() == before {
		obj.SetResourceVersion(w.current.GetResourceVersion())
		obj.SetManagedFields(w.current.GetManagedFields())
	}
	return nil
}

// takeAllOld is [Owner.takeOld] for both parts. It returns what it has taken, under the entries that had it.
func (o Owner) takeAllOld(entries []entry, named paths) (taken []entry) {
	for i := range entries {
		for _, part := range []string{mainPart, statusPart} {
			if fields := o.takeOld(&entries[i], part, named); len(fields) > 0 {
				taken = append(taken, entry{entries[i].ManagedFieldsEntry, fields})
			}
		}
	}
	return taken
}

// give adds fields to the owner's entry for their part.
func (w *write) give(entries []entry, old entry) []entry {
	// The server translates an entry from the API version that it names. An applier has
	// only one, so where that is not clear, the paths count as those of today's version.
	today := w.kind.GroupVersion().String()
	for i, own := range entries {
		if w.owns(own, old.Subresource) {
			own.Fields.add(old.Fields)
			if own.APIVersion != old.APIVersion {
				entries[i].APIVersion = today
			}
			return entries
		}
	}
	old.Manager, old.Operation = w.Name, metav1.ManagedFieldsOperationApply
	version := schema.FromAPIVersionAndKind(old.APIVersion, w.kind.Kind).Version
	if _, err := w.client.RESTMapper().RESTMapping(w.kind.GroupKind(), version); err != nil {
		old.APIVersion = today
	}
	return append(entries, old)
}

// firstEntries are those that an apply would give an object that has no managedFields.
func (w *write) firstEntries(ctx context.Context) (entries []entry) {
	for _, part := range []string{mainPart, statusPart} {
		trial := *w
		trial.part = part
		// The Kind may have no status, or the role no right to it.
		if answer, err := trial.tryApply(ctx, nil); err == nil {
			entries = append(entries, entriesOf(answer)...)
		}
	}
	return entries
}

// refuseAdmission is an error if writing managedFields would be denied, or would change more than metadata.
func (w *write) refuseAdmission(ctx context.Context, entries []entry) error {
	const wayOut = "write the status with ApplyStatus, which needs no hand-over"
	answer := w.unstructured(w.stored)
	if err := w.patch(ctx, answer, w.entriesPatch(entries), dryRun(w.patcher())); isDenial(err) {
		return fmt.Errorf("%w; "+wayOut, err)
	} else if err != nil {
		return err
	}
	before, after := without(w.stored, "metadata"), without(w.contentOf(answer), "metadata")
	if changed := append(changedParts(before, after), changedParts(after, before)...); len(changed) > 0 {
		return fmt.Errorf("an admission webhook would change %s; "+wayOut, strings.Join(changed[0], "."))
	}
	return nil
}
