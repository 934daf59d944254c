package ssa

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file sends the requests. Each that writes has the resourceVersion that it was worked out for.
//
// Reads and dry runs are unstructured, so that they show fields which the Go type lacks. Real writes
// have the caller's type, since a client that reads its own writes does so for each type apart.

// get reads from the server. The cache may be stale, may lack managedFields, and never fills without the verb list.
func (w *write) get(ctx context.Context) error {
	answer := w.unstructured(nil)
	// The reader of a subresource is never cached, and the one without a name is the object itself.
	err := w.client.SubResource(mainPart).Get(ctx, answer, answer)
	switch {
	case apierrors.IsForbidden(err):
		// Who may patch an object may see the result. This passes the admission webhooks, so it comes second.
		err = w.patch(ctx, answer, client.RawPatch(types.MergePatchType, []byte("{}")), dryRun(w.patcher()))
	case err != nil && codeOf(err) == 0:
		err = w.client.Get(ctx, client.ObjectKeyFromObject(answer), answer) // the fake client has no such reader
	}
	if err != nil {
		return err
	}
	if w.read, err = jsonOf(answer); err != nil {
		return err
	}
	w.stored = contentOf(w.read, w.part)
	kind := w.current.GetObjectKind().GroupVersionKind()
	err = convert(w.read, w.current)
	w.current.GetObjectKind().SetGroupVersionKind(kind)
	return err
}

func (w *write) apply(ctx context.Context, body object) error {
	return w.send(ctx, w.applyPatch(body), forced(&client.PatchOptions{FieldManager: w.Name}))
}

func (w *write) tryApply(ctx context.Context, body object) (client.Object, error) {
	answer := w.unstructured(body)
	return answer, w.patch(ctx, answer, w.applyPatch(body), forced(dryRun(w.Name)))
}

// applyPatch is raw, as that is the one way to apply which every controller-runtime has.
func (w *write) applyPatch(body object) client.Patch {
	obj := w.unstructured(body)
	// The UID keeps a deleted object from coming back.
	obj.SetUID(w.current.GetUID())
	obj.SetResourceVersion(w.current.GetResourceVersion())
	if obj.GetResourceVersion() == "" {
		// The server ignores this when it creates the object. If another has done so meanwhile, it is a conflict.
		obj.SetResourceVersion("1")
	}
	return client.RawPatch(types.ApplyPatchType, asYAML(obj.Object))
}

// update is the classic call. It is sent as a patch, for which the role of an applier has the verb.
func (w *write) update(ctx context.Context, target object) error {
	if w.exists() {
		return w.send(ctx, w.replacement(target), &client.PatchOptions{FieldManager: w.patcher()})
	}
	answer := blank(w.current)
	if err := convert(w.unstructured(target).Object, answer); err != nil {
		return err
	}
	if err := w.client.Create(ctx, answer, client.FieldOwner(w.patcher())); err != nil {
		return err
	}
	w.current = answer
	return nil
}

// tryUpdate returns the content that the classic call would store.
func (w *write) tryUpdate(ctx context.Context, target object) (content object, err error) {
	answer := w.unstructured(target)
	if w.exists() {
		err = w.patch(ctx, answer, w.replacement(target), dryRun(w.patcher()))
	} else {
		options := unwatched(&client.CreateOptions{DryRun: dryRunAll, FieldManager: w.patcher()})
		err = w.client.Create(ctx, answer, options)
	}
	return w.contentOf(answer), err
}

// replacement is a patch that puts the target in the place of the content that was read.
func (w *write) replacement(target object) client.Patch {
	whole, metadata := without(w.read), without(w.read["metadata"], "managedFields")
	replace(whole, w.stored, target)
	replace(metadata, without(w.stored["metadata"]), without(target["metadata"]))
	whole["metadata"] = metadata
	return client.RawPatch(types.JSONPatchType, asJSON([]object{{"op": "replace", "path": "", "value": whole}}))
}

func replace(in, old, with object) {
	for name := range old {
		delete(in, name)
	}
	for name, value := range with {
		in[name] = value
	}
}

// setEntries writes managedFields, which only a patch of the resource itself can.
func (w *write) setEntries(ctx context.Context, entries []entry) error {
	return w.send(ctx, w.entriesPatch(entries), &client.PatchOptions{FieldManager: w.patcher()})
}

func (w *write) entriesPatch(entries []entry) client.Patch {
	var kept []entry
	for _, e := range entries {
		if len(e.Fields) > 0 {
			kept = append(kept, e)
		}
	}
	metadata := object{"resourceVersion": w.current.GetResourceVersion(), "managedFields": kept}
	return client.RawPatch(types.MergePatchType, asJSON(object{"metadata": metadata}))
}

func (w *write) send(ctx context.Context, patch client.Patch, options *client.PatchOptions) error {
	answer := blank(w.current)
	if err := w.patch(ctx, answer, patch, options); err != nil {
		return err
	}
	w.current = answer
	return nil
}

func (w *write) patch(ctx context.Context, answer client.Object, patch client.Patch, o *client.PatchOptions) error {
	if w.part == statusPart {
		return w.client.Status().Patch(ctx, answer, patch, &client.SubResourcePatchOptions{PatchOptions: *o})
	}
	return w.client.Patch(ctx, answer, patch, o)
}

// unstructured is the object with some content.
func (w *write) unstructured(content object) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	_ = convert(without(content), &obj.Object) // it has come from JSON
	obj.SetGroupVersionKind(w.kind)
	obj.SetName(w.current.GetName())
	obj.SetNamespace(w.current.GetNamespace())
	return obj
}

var dryRunAll = []string{metav1.DryRunAll}

func dryRun(manager string) *client.PatchOptions {
	return unwatched(&client.PatchOptions{DryRun: dryRunAll, FieldManager: manager})
}

func forced(options *client.PatchOptions) *client.PatchOptions {
	force := true
	options.Force = &force
	return options
}

// unwatched keeps a client that reads its own writes from starting a second informer for a dry run.
// The option is set by its name, since controller-runtime has it only from v0.25.
func unwatched[Options any](options *Options) *Options {
	if option := reflect.ValueOf(options).Elem().FieldByName("DisableReadYourWritesConsistency"); option.IsValid() {
		option.SetBool(true)
	}
	return options
}
