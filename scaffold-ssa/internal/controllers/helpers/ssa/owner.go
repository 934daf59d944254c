// Package ssa helps a controller move from Create and Update to Server-Side Apply.
//
// [Owner.Apply], [Owner.CreateOrApply] and [Owner.ApplyStatus] keep one contract. For the fields that
// an [Owner] names, the cluster ends up as it would have under the classic call. What others hold outside
// them is left alone. Where that cannot be done, the error names the field and the way out: nil is never
// returned over a write that did not take effect. There are three differences from the classic calls:
//
//   - What others add to an object stays after Apply, even within a field that is named.
//   - Two list items with the same key, such as two environment variables of one name, are refused.
//   - Every call sends a request. If there is nothing to change, that is one read.
//
// An apply alone cannot keep this contract. It removes a field only if no other manager holds it, and never
// removes a default. So each call reads the object from the server, and works out what the classic call would
// have sent. If an apply gives the same result, that is the write. If not, the result is written with one patch,
// and then applied. Dry runs tell which is the case. They are sent only when something is to change.
//
// [Owner.HandOver] and [ToBuilder] are for code that applies builders by itself.
//
// It needs Go 1.19 and controller-runtime v0.14, or later.
package ssa

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Owner is a field manager, and the fields that it decides on the objects of one Kind.
type Owner struct {
	// Name is the field manager of the applies. An apply removes what the last one of its name has
	// set and it leaves out, so each call of Apply for an object must have all the fields.
	Name string

	// OldNames are the field managers of the earlier releases' Create, Update and Patch
	// calls. Unless those named one, that is the name of the binary.
	OldNames []string

	// Paths are the fields that the classic code assigned, each with all that is below it:
	//
	//	data
	//	status.url
	//	status.conditions[type=Ready]
	//	metadata.labels[app.kubernetes.io/name]
	//	spec.template.spec.containers[name=app].image
	//
	// Within them, a zero in the desired object is meant, and what OldNames have written is this
	// controller's. Most operators' binaries are called manager, so name only what this one sets.
	// If an older API version has a field under another name, give both.
	Paths []string
}

// Apply takes the place of CreateOrUpdate, or of Get, Create and Update together. It makes the stored
// object as desired says, or creates it, and leaves the stored object in desired.
//
// Build desired anew for each call. Its owner references are added to those that are there, and an object that
// another owner controls gives a [controllerutil.AlreadyOwnedError]. A zero that Go cannot leave out replaces
// another manager's value only within Paths. If desired has a UID, an object that was deleted does not come back.
//
// It needs the verbs create and patch. Without get, each call costs more requests.
func (o Owner) Apply(ctx context.Context, c client.Client, desired client.Object) error {
	if desired.GetResourceVersion() != "" {
		return fmt.Errorf("ssa: %s has come from the server, and applying it would claim every field; "+
			"build the desired object anew, or use CreateOrApply", desired.GetName())
	}
	return o.applyDesired(ctx, c, desired, mainPart)
}

// CreateOrApply takes the place of [controllerutil.CreateOrUpdate], with the same arguments and results.
// mutate gets the stored object, as it did there, so it may keep or read what that has. The owner
// applies what mutate changes, and what lies within Paths unless another manager holds it.
//
// It needs the verbs create and patch. Without get, each call costs more requests.
func (o Owner) CreateOrApply(
	ctx context.Context, c client.Client, obj client.Object, mutate controllerutil.MutateFn,
) (controllerutil.OperationResult, error) {
	w, err := o.begin(ctx, c, obj, mainPart)
	if err != nil {
		return controllerutil.OperationResultNone, err
	}
	result := controllerutil.OperationResultCreated
	if w.exists() {
		result = controllerutil.OperationResultUpdated
		overwrite(obj, w.current)
	}
	key := client.ObjectKeyFromObject(obj)
	if err := mutate(); err != nil {
		return controllerutil.OperationResultNone, err
	}
	if key != client.ObjectKeyFromObject(obj) {
		return controllerutil.OperationResultNone, errors.New("ssa: mutate must not change the name or the namespace")
	}
	if w.exists() && equality.Semantic.DeepEqual(obj, w.current) {
		result = controllerutil.OperationResultNone
	}
	if err := w.storeEdited(ctx, obj, result == controllerutil.OperationResultNone); err != nil {
		return controllerutil.OperationResultNone, err
	}
	overwrite(obj, w.current)
	return result, nil
}

// ApplyStatus takes the place of Status().Update. It stores the status that obj has, whoever holds its fields,
// and leaves the stored object in obj. As with Update, it is a conflict if obj is not the latest.
// The owner claims nothing that others hold and obj leaves as it is, such as their conditions.
//
// An obj without a resourceVersion was not read, and so says nothing of others' fields. Its status
// is taken as [Owner.Apply] takes an object.
//
// It needs patch on the status, and writes to nothing else. Without get on the resource, it costs more requests.
func (o Owner) ApplyStatus(ctx context.Context, c client.Client, obj client.Object) error {
	if obj.GetResourceVersion() == "" {
		return o.applyDesired(ctx, c, obj, statusPart)
	}
	w, err := o.begin(ctx, c, obj, statusPart)
	if err != nil {
		return err
	}
	if obj.GetResourceVersion() != w.current.GetResourceVersion() {
		return w.conflict("the object has been modified; read it again")
	}
	if err := w.storeEdited(ctx, obj, false); err != nil {
		return err
	}
	overwrite(obj, w.current)
	return nil
}

// mostAttempts bounds the tries of a write while others keep changing the object.
const mostAttempts = 5

// applyDesired tries again after a conflict, since a desired object does not depend on what was read.
func (o Owner) applyDesired(ctx context.Context, c client.Client, desired client.Object, part string) error {
	for attempt := 1; ; attempt++ {
		w, err := o.begin(ctx, c, desired, part)
		if err != nil {
			return err
		}
		if uid := desired.GetUID(); uid != "" && uid != w.current.GetUID() {
			return w.conflict("the object with the UID " + string(uid) + " has been deleted")
		}
		err = w.storeDesired(ctx, desired)
		if err == nil {
			overwrite(desired, w.current)
		}
		if attempt == mostAttempts || (!apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err)) {
			return err
		}
	}
}

func (o Owner) parsePaths() (paths, error) {
	if o.Name == "" {
		return nil, errors.New("ssa: the Owner has no Name")
	}
	var parsed paths
	for _, text := range o.Paths {
		steps, err := parsePath(text)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, steps)
	}
	return parsed, nil
}
