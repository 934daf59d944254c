package ssa

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// write is one call's dealings with one part of an object.
type write struct {
	Owner
	named  paths
	client client.Client
	kind   schema.GroupVersionKind
	part   string

	// read is the object as the server had it at first, or nil if there was none, and stored is its content.
	read, stored object
	// current is the latest that is known of the object, in the caller's Go type.
	current client.Object
	// isUnfinished says that the content is written, and managedFields are left for the next call.
	isUnfinished bool
}

// begin reads the object. One that is missing is an error only for a write of its status.
func (o Owner) begin(ctx context.Context, c client.Client, obj client.Object, part string) (*write, error) {
	named, err := o.parsePaths()
	if err != nil {
		return nil, err
	}
	kind, err := apiutil.GVKForObject(obj, c.Scheme())
	if err != nil {
		return nil, err
	}
	w := &write{Owner: o, named: named, client: c, kind: kind, part: part, current: blank(obj)}
	if err := w.get(ctx); err != nil && (part == statusPart || !apierrors.IsNotFound(err)) {
		return nil, err
	}
	return w, nil
}

func (w *write) exists() bool { return w.read != nil }

// sentOf is the content that a classic call sends for an object, without the fields that isUnset picks.
func (w *write) sentOf(obj client.Object, isUnset fieldTest) (object, error) {
	fields, err := fieldsOf(obj, isUnset)
	if err == nil && w.kind.Group == "" && w.kind.Kind == "Secret" {
		putStringData(fields)
	}
	return contentOf(fields, w.part), err
}

func (w *write) root() place { return w.rootOf(entriesOf(w.current), w.part, w.named) }

// probe is [write.root] with an exact shape. managedFields do not show how a value is divided that nobody
// holds, nor tell an atomic struct from one that was applied empty. They do for a dry run that applies it all.
// If that is refused, managedFields must do.
func (w *write) probe(ctx context.Context) place {
	prober := *w
	prober.Name = "ssa-probe"
	answer, err := prober.tryApply(ctx, w.stored)
	if err != nil {
		return w.root()
	}
	var shape fieldSet
	var others []entry
	for _, e := range entriesOf(answer) {
		if prober.owns(e, w.part) {
			shape = e.Fields
		} else {
			others = append(others, e)
		}
	}
	// Where the object has no managedFields, the others are those that its first apply will give it.
	root := w.rootOf(others, w.part, w.named)
	root.shape.add(shape)
	return root
}

// hidesHolders reports whether a field that no entry of managedFields names may
// still be held by one that a test picks: that of another API version may have it under another name.
func (w *write) hidesHolders(isPicked func(*entry) bool) bool {
	entries := entriesOf(w.current)
	for i, e := range entries {
		if e.APIVersion != w.kind.GroupVersion().String() && e.Subresource == w.part && isPicked(&entries[i]) {
			return true
		}
	}
	return len(entries) == 0
}

// isDone reports whether the object is the target already, and the owner has taken its fields over.
func (w *write) isDone(root place, target, body object) bool {
	hasApplied := len(root.applied) > 0 || isEmpty(withoutNulls(body))
	isHandedOver := len(root.old) == 0 || w.part != mainPart
	return hasApplied && isHandedOver && equal(withoutNulls(target), withoutNulls(w.stored))
}

// store makes the object the target, and the owner the manager of the body's fields.
func (w *write) store(ctx context.Context, root place, body, target object) error {
	// A null is refused. An empty list is nobody's, so the server may take the struct around it for dropped.
	isPlain := equal(body, withoutNulls(body)) && !bytes.Contains(asJSON(body), []byte(":[]"))
	if isPlain && root.onlyAdds(w.stored, target) && !root.maySplit(w.stored, body) {
		if err := w.apply(ctx, body); !isDenial(err) && !isUnfit(err) {
			return w.finish(ctx, err)
		}
	}
	wanted, err := w.tryUpdate(ctx, target)
	if err != nil {
		return err
	}
	body = without(storable(body, []any{wanted}))
	preview, err := w.tryApply(ctx, body)
	switch {
	case isUnfit(err):
		return fmt.Errorf("ssa: %s cannot be applied; if a list has two items with the same key, leave one out: %w",
			w.current.GetName(), err)
	case err != nil && !isDenial(err):
		return err
	case err == nil && equal(w.contentOf(preview), wanted):
		return w.finish(ctx, w.apply(ctx, body))
	}
	if err := w.update(ctx, target); err != nil {
		return err
	}
	// The write has taken effect. What follows changes managedFields alone, so its failure is none of the caller's.
	if w.claim(ctx, body) != nil {
		w.isUnfinished = true
	}
	return nil
}

// claim applies what a patch has stored, unless that would change it. The fields then stay with the patch's manager.
func (w *write) claim(ctx context.Context, body object) error {
	written := *w
	written.current = blank(w.current)
	if err := written.get(ctx); err != nil {
		return err
	}
	preview, err := w.tryApply(ctx, body)
	switch {
	case isDenial(err) || (err == nil && !equal(w.contentOf(preview), written.stored)):
		return nil
	case err != nil:
		return err
	}
	return w.finish(ctx, w.apply(ctx, body))
}

// finish follows an apply, by taking the old managers out of what is now the owner's. The fields
// that it does not apply are defaults, and become nobody's. The entries of a status stay, since
// only a patch of the resource itself can change them, and that would pass its admission webhooks.
func (w *write) finish(ctx context.Context, applyErr error) error {
	entries := entriesOf(w.current)
	if applyErr != nil || w.part != mainPart {
		return applyErr
	}
	if root := w.rootOf(entries, w.part, w.named); len(root.old) > 0 {
		w.isUnfinished = w.setEntries(ctx, entries) != nil
	}
	return nil
}

// storable cuts a body down to the fields that the server has kept in some answers. An update
// drops a null or a field that the CRD lacks, where an apply is refused.
func storable(body any, answers []any) any {
	switch body := body.(type) {
	case object:
		kept := object{}
		for name, value := range body {
			var below []any
			for _, answer := range answers {
				if stored := only(answer, name)[name]; stored != nil && (value != null{} || stored == value) {
					below = append(below, stored)
				}
			}
			if len(below) > 0 {
				kept[name] = storable(value, below)
			}
		}
		return kept
	case []any:
		var items []any
		for _, answer := range answers {
			list, _ := answer.([]any)
			items = append(items, list...)
		}
		kept := make([]any, len(body))
		for i, item := range body {
			kept[i] = storable(item, items)
		}
		return kept
	}
	return body
}

func (w *write) contentOf(obj client.Object) object {
	fields, _ := jsonOf(obj) // it has come from the server
	return contentOf(fields, w.part)
}

func (w *write) conflict(cause string) error {
	resource := schema.GroupResource{Group: w.kind.Group, Resource: w.kind.Kind}
	return apierrors.NewConflict(resource, w.current.GetName(), errors.New(cause))
}

func codeOf(err error) int32 {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return 0
	}
	return status.Status().Code
}

// isDenial reports whether validation or admission has refused a request.
func isDenial(err error) bool {
	code := codeOf(err)
	return code == http.StatusBadRequest || code == http.StatusForbidden || code == http.StatusUnprocessableEntity
}

// isUnfit is for an apply that does not fit the schema, to which the server answers as to a fault of its own.
func isUnfit(err error) bool { return codeOf(err) == http.StatusInternalServerError }
