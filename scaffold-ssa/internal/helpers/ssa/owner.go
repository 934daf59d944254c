// Package ssa helps a controller move from Create and Update to Server-Side Apply.
//
// The server records which field manager wrote each field, and an apply removes a
// field that it leaves out only if no other manager holds it. So what earlier releases
// wrote must be handed over to the manager that now applies it: see [Owner].
// [ToBuilder] turns a typed value into an apply configuration.
//
// It needs Go 1.19 and controller-runtime v0.14, or later.
package ssa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Owner is a field manager, and what it takes over from earlier releases on the objects of one Kind.
type Owner struct {
	// Name is the field manager of the applies. An apply removes what the last one of its name has
	// set and it leaves out, so each must have all the fields. ApplyStatus always does.
	Name string

	// OldNames are the field managers of the earlier releases' Create, Update and Patch
	// calls. Unless those named one, that is the name of the binary.
	OldNames []string

	// Paths are the fields to take from them, each with all that is below it:
	//
	//	data
	//	status.url
	//	status.conditions[type=Ready]
	//	metadata.labels[app.kubernetes.io/name]
	//	spec.template.spec.containers[name=app].image
	//
	// Most operators' binaries are called manager, so an old name does not tell who wrote
	// a field. Name only what this controller applies: the next apply deletes the rest.
	// If an older API version has a field under another name, give both.
	Paths []string
}

// Apply hands the object's fields over if need be, and then applies desired with force,
// which creates it if it is missing. Like Create, it leaves the server's answer in desired.
//
// Build desired anew for each call. It is sent as [ToBuilder] describes. If it has a UID,
// that is sent too, and keeps an object that has been deleted from coming back.
func (o Owner) Apply(ctx context.Context, c client.Client, desired client.Object) error {
	if desired.GetResourceVersion() != "" {
		return fmt.Errorf("ssa: %s has come from the server, and applying it would claim every field; "+
			"build the desired object anew", desired.GetName())
	}
	body, err := fieldsOfObject(desired)
	if err != nil {
		return err
	}
	if uid := desired.GetUID(); uid != "" {
		mapIn(body, "metadata")["uid"] = uid
	}
	if err := o.HandOver(ctx, c, desired); err != nil {
		return err
	}
	patch, err := applyPatch(c, desired, body)
	if err != nil {
		return err
	}
	answer := blank(desired)
	if err := c.Patch(ctx, answer, patch, o.forced()); err != nil {
		return err
	}
	overwrite(desired, answer)
	return nil
}

// ApplyStatus takes the place of Status().Update. It hands the object's fields over if need
// be, applies its status with force, and leaves the server's answer in obj. As with Update,
// it is a conflict if obj is not the latest.
//
// It leaves out what other managers hold outside of Paths, such as their conditions, so it
// neither claims nor removes that. Having changed such a field is an error.
func (o Owner) ApplyStatus(ctx context.Context, c client.Client, obj client.Object) error {
	if err := o.HandOver(ctx, c, obj); err != nil {
		return err
	}
	others, err := o.othersOf(obj)
	if err != nil {
		return err
	}
	status, leftOut, err := others.cutFromStatus(obj)
	if err != nil {
		return err
	}
	metadata := map[string]any{"name": obj.GetName(), "namespace": obj.GetNamespace()}
	if obj.GetResourceVersion() != "" {
		metadata["resourceVersion"] = obj.GetResourceVersion()
	}
	body := map[string]any{"metadata": metadata}
	// The server refuses an empty status from the manager that held its fields.
	if len(status) > 0 {
		body["status"] = status
	}
	patch, err := applyPatch(c, obj, body)
	if err != nil {
		return err
	}
	answer := blank(obj)
	options := &client.SubResourcePatchOptions{PatchOptions: *o.forced()}
	if err := c.Status().Patch(ctx, answer, patch, options); err != nil {
		return err
	}
	overwrite(obj, answer)

	_, stored, err := others.cutFromStatus(answer)
	if err != nil {
		return err
	}
	for name, value := range leftOut {
		if !reflect.DeepEqual(value, stored[name]) {
			return fmt.Errorf("ssa: %s of %s was changed but not written, since another field manager holds it; "+
				"if it is this controller's, add it to the Paths of %q", name, obj.GetName(), o.Name)
		}
	}
	return nil
}

func (o Owner) forced() *client.PatchOptions {
	force := true
	return &client.PatchOptions{FieldManager: o.Name, Force: &force}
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

// applyPatch is raw, as that is the one way to apply which every controller-runtime has.
func applyPatch(c client.Client, obj client.Object, body map[string]any) (client.Patch, error) {
	kind, err := apiutil.GVKForObject(obj, c.Scheme())
	if err != nil {
		return nil, err
	}
	body["apiVersion"], body["kind"] = kind.ToAPIVersionAndKind()
	data, err := json.Marshal(body)
	return client.RawPatch(types.ApplyPatchType, data), err
}

// blank is an object of the same type that has nothing but its name.
func blank(obj client.Object) client.Object {
	empty := reflect.New(reflect.TypeOf(obj).Elem()).Interface().(client.Object)
	empty.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	empty.SetName(obj.GetName())
	empty.SetNamespace(obj.GetNamespace())
	return empty
}

func overwrite(obj, with metav1.Object) {
	reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(with).Elem())
}
