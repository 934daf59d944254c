//go:build e2e

package contract

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/google/go-cmp/cmp"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// action is something that happens to both objects of a pair, after which they are compared.
type action struct {
	name string
	do   func(*pair, dice) error
	// creates marks the actions that can run before the object exists.
	creates bool
}

var (
	reconcile    = action{"reconcile", func(w *pair, _ dice) error { return w.reconcile() }, true}
	changeState  = action{"change the desired state", (*pair).changeState, true}
	writeStatus  = action{"write the status", (*pair).writeStatus, false}
	switchBuild  = action{"upgrade or roll back", (*pair).switchBuild, true}
	editAsOthers = action{"another manager edits", (*pair).editAsOthers, false}

	// An action that is listed more often is picked more often.
	actions = []*action{
		&reconcile, &changeState, &changeState, &changeState, &changeState, &writeStatus, &writeStatus, &writeStatus,
		&switchBuild, &switchBuild, &editAsOthers, &editAsOthers, &editAsOthers,
		{"reconcile again", (*pair).reconcileAgain, false},
		{"reconcile for the other parent", (*pair).switchParent, true},
		{"another manager edits the status", (*pair).editStatusAsOthers, false},
		{"another manager applies", (*pair).applyAsOthers, false},
		{"another manager adds metadata", (*pair).addMetadata, false},
		{"an autoscaler scales", (*pair).scale, false},
		{"the managedFields are lost", (*pair).loseManagedFields, false},
		{"the webhooks start", (*pair).startWebhooks, false},
		{"the object is deleted", (*pair).delete, false},
	}
)

// mutate is the function of the classic CreateOrUpdate.
func (w *pair) mutate(obj client.Object) error {
	w.assign(w.model, obj)
	labels := with(obj.GetLabels(), "own", w.model.GetLabels()["own"])
	if labels["own"] == "" {
		delete(labels, "own")
	}
	obj.SetLabels(labels)
	parent := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace}}
	// A parent that was deleted and made again has the same name and another UID.
	parent.Name, _, _ = strings.Cut(w.parent, "-")
	parent.UID = types.UID(w.parent)
	if w.isController {
		return controllerutil.SetControllerReference(parent, obj, w.client.Scheme())
	}
	return controllerutil.SetOwnerReference(parent, obj, w.client.Scheme())
}

func (w *pair) write(s side) (obj client.Object, result controllerutil.OperationResult, err error) {
	obj = w.named(s)
	mutate := func() error { return w.mutate(obj) }
	switch {
	case s == classic || !w.isUpgraded:
		var before string
		result, err = controllerutil.CreateOrUpdate(w.ctx, w.client, obj, func() error {
			before = asJSON(obj)
			return mutate()
		})
		// CreateOrUpdate treats an empty list as equal to none. Apply also replaces a plain Update, which does not.
		if err == nil && result == controllerutil.OperationResultNone && !w.takesFunction && asJSON(obj) != before {
			err = w.client.Update(w.ctx, obj)
		}
	case w.takesFunction:
		result, err = w.owner.CreateOrApply(w.ctx, w.client, obj, mutate)
	default:
		err = errors.Join(mutate(), w.owner.Apply(w.ctx, w.client, obj))
	}
	return obj, result, err
}

func isDenial(err error) bool { return err != nil && strings.Contains(err.Error(), "it has the text") }

func (w *pair) reconcile() error {
	before := w.objects[converted]
	_, wantResult, wantErr := w.write(classic)
	answer, result, err := w.write(converted)
	w.isRepaired = err == nil && wantErr == nil
	_, isAdmitted := w.admitted.Load(w.names[classic])
	switch {
	case (err == nil) == (wantErr == nil):
	// Either side may send a request that changes nothing, and be denied for a value that was already stored.
	case isAdmitted && isDenial(errors.Join(err, wantErr)) && strings.Contains(asJSON(before), `"`+denied+`"`):
	default:
		return fmt.Errorf("the helper's error is %v, and the classic call's is %v", err, wantErr)
	}
	if w.isRepaired && w.takesFunction && result != wantResult {
		return fmt.Errorf("the result is %q, and the classic call's is %q", result, wantResult)
	}
	if err := w.compare(); err != nil || !w.isRepaired {
		return err
	}
	if got, want := answer.GetResourceVersion(), w.objects[converted].GetResourceVersion(); got != want {
		return fmt.Errorf("the caller's object has the resourceVersion %s, and the stored one %s", got, want)
	}
	return nil
}

func (w *pair) changeState(d dice) error {
	w.change(d, w.model)
	w.model.SetLabels(map[string]string{"own": pick(d, "", "", "a", "b")})
	desired := w.new()
	w.assign(w.model, desired)
	w.note("  %s", asJSON(desired))
	return w.reconcile()
}

// reconcileAgain checks the steady state, in which a helper sends one request and stores nothing.
func (w *pair) reconcileAgain(dice) error {
	if err := w.reconcile(); err != nil || !w.isRepaired || !w.isUpgraded {
		return err
	}
	// The mutate function now sees the defaults and the UID, which the object lacked when it was created.
	if w.takesFunction {
		if err := w.reconcile(); err != nil {
			return err
		}
	}
	return w.assertSteady(func() error {
		_, _, err := w.write(converted)
		return err
	})
}

func (w *pair) assertSteady(write func() error) error {
	before, sent := w.objects[converted], w.requests.Load()
	if err := write(); err != nil {
		return err
	}
	sent = w.requests.Load() - sent
	if err := w.compare(); err != nil {
		return err
	}
	if difference := cmp.Diff(before, w.objects[converted]); sent > 1 || difference != "" {
		return fmt.Errorf("the same write again has sent %d requests, and changed: %s", sent, difference)
	}
	return nil
}

func (w *pair) switchBuild(d dice) error {
	if len(w.owner.Paths) == 0 {
		return errSkipped
	}
	w.isUpgraded = !w.isUpgraded
	if d.oneIn(2) {
		return w.changeState(d)
	}
	return w.reconcile()
}

func (w *pair) switchParent(d dice) error {
	w.parent = pick(d, "first", "second", "second", "first-again")
	w.note("  %s", w.parent)
	return w.reconcile()
}

func (w *pair) writeStatus(d dice) error {
	if w.status == nil {
		return errSkipped
	}
	edit := w.status.edit(d)
	var errs [2]error
	var answer client.Object
	for _, s := range []side{classic, converted} {
		obj, err := w.fetch(s)
		if err != nil {
			return err
		}
		edit(obj)
		if s == classic || !w.isUpgraded {
			errs[s] = w.client.Status().Update(w.ctx, obj)
			continue
		}
		w.note("  %s", asJSON(statusOf(obj).Interface()))
		wanted := deepCopy(statusOf(obj))
		if errs[s] = w.statusOwner.ApplyStatus(w.ctx, w.client, obj); errs[s] == nil {
			answer = obj
			statusOf(answer).Set(wanted)
		}
	}
	if (errs[classic] == nil) != (errs[converted] == nil) {
		return fmt.Errorf("the helper's error is %v, and the classic call's is %v", errs[converted], errs[classic])
	}
	if err := w.compare(); err != nil || answer == nil {
		return err
	}
	return w.assertSteady(func() error { return w.statusOwner.ApplyStatus(w.ctx, w.client, answer) })
}

// asOthers lets another manager write to each object.
func (w *pair) asOthers(write func(side) error) error {
	wantErr := write(classic)
	if wantErr != nil {
		w.note("  refused: %v", wantErr)
		return w.compare()
	}
	if write(converted) != nil {
		return errDiverged
	}
	return w.compare()
}

// updateAs edits each object as a program does, or as kubectl does.
func (w *pair) updateAs(d dice, manager string, edit func(client.Object)) error {
	isPatch, hasChanged := d.oneIn(2), false
	return w.asOthers(func(s side) error {
		obj, err := w.fetch(s)
		if err != nil {
			return err
		}
		before := obj.DeepCopyObject().(client.Object)
		edit(obj)
		// The converted object may have kept a struct or map around an addition, which the classic one lacks.
		if hasChanged = hasChanged || (s == classic && asJSON(obj) != asJSON(before)); !hasChanged {
			return nil
		}
		// The server drops the nulls from a list in a merge patch, which would be an edit of its own.
		if isPatch && !strings.Contains(asJSON(w.objects[classic].Object["spec"]), ":null") {
			return w.client.Patch(w.ctx, obj, client.MergeFrom(before), client.FieldOwner(manager))
		}
		return w.client.Update(w.ctx, obj, client.FieldOwner(manager))
	})
}

func (w *pair) editAsOthers(d dice) error {
	e := w.outsideEdit(d, w.model)
	manager, word := "kubectl-edit", fmt.Sprint(theirs, d.Uint32())
	// Inside Paths, a write by another program with the old name looks like one by a rolled-back release.
	if d.oneIn(3) {
		manager, word = oldName, fmt.Sprint("namesake", d.Uint32())
	}
	// Without Paths, the helper only knows the controller's fields from the desired object.
	needsPaths := e.isInPaths && (e.isDrift || manager == oldName)
	if (e.isInPaths && !w.isRepaired) || (needsPaths && len(w.owner.Paths) == 0) {
		return errSkipped
	}
	w.note("  %s as %s", e.what, manager)
	if err := w.updateAs(d, manager, func(obj client.Object) { e.do(obj, word) }); err != nil {
		return err
	}
	// The controller watches its child, so it repairs that before the desired state changes again.
	additions := countAdditions(contentOf(w.objects[converted]))
	if err := w.reconcile(); err != nil {
		return err
	}
	mustStay := w.isUpgraded && !w.takesFunction && !w.hasLostManagers && !e.isDrift
	if mustStay && countAdditions(contentOf(w.objects[converted])) < additions {
		return fmt.Errorf("what others have added is gone: %s", asJSON(w.objects[converted]))
	}
	return nil
}

func (w *pair) editStatusAsOthers(d dice) error {
	if w.status == nil {
		return errSkipped
	}
	edit, manager := w.status.edit(d), pick(d, "kubectl-edit", oldName)
	return w.asOthers(func(s side) error {
		obj, err := w.fetch(s)
		if err != nil {
			return err
		}
		edit(obj)
		return w.client.Status().Update(w.ctx, obj, client.FieldOwner(manager))
	})
}

// applyAsOthers applies as another manager. That must be able to remove its own fields, which it cannot if a helper has
// claimed them.
func (w *pair) applyAsOthers(d dice) error {
	body, isStatus := maps.Clone(w.applied(d)), w.status != nil && d.oneIn(2)
	if isStatus {
		body = w.status.applied(d)
	}
	// Without managedFields, the first apply would restart field tracking for the classic object alone.
	if w.hasLostManagers {
		return errSkipped
	}
	w.note("  %s", asJSON(body))
	body = with(body, "apiVersion", any(w.objects[classic].GetAPIVersion()))
	body["kind"] = w.objects[classic].GetKind()
	patch := client.RawPatch(types.ApplyPatchType, []byte(asJSON(body)))
	return w.asOthers(func(s side) error {
		if isStatus {
			owner := client.FieldOwner("applier")
			return w.client.Status().Patch(w.ctx, w.named(s), patch, owner, client.ForceOwnership)
		}
		return w.client.Patch(w.ctx, w.named(s), patch, client.FieldOwner("applier"), client.ForceOwnership)
	})
}

func (w *pair) addMetadata(d dice) error {
	manager := pick(d, "kubectl-label", oldName)
	return w.updateAs(d, manager, func(obj client.Object) {
		obj.SetLabels(with(obj.GetLabels(), manager, "a"))
		obj.SetAnnotations(with(obj.GetAnnotations(), manager, "a"))
		name := metav1.ObjectMeta{Namespace: w.namespace, Name: manager, UID: types.UID(manager)}
		backup := &corev1.Secret{ObjectMeta: name}
		_ = controllerutil.SetOwnerReference(backup, obj, w.client.Scheme())
	})
}

func (w *pair) scale(d dice) error {
	if !w.isAutoscaled {
		return errSkipped
	}
	replicas := d.Int32N(9)
	return w.asOthers(func(s side) error {
		scale := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
		return w.client.SubResource("scale").Update(w.ctx, w.named(s),
			client.WithSubResourceBody(scale), client.FieldOwner("autoscaler"))
	})
}

// loseManagedFields wipes managedFields, as a restore from a backup does.
func (w *pair) loseManagedFields(d dice) error {
	if len(w.owner.Paths) == 0 {
		return errSkipped
	}
	w.hasLostManagers = true
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"managedFields":[{}]}}`))
	if err := w.asOthers(func(s side) error { return w.client.Patch(w.ctx, w.named(s), patch) }); err != nil {
		return err
	}
	return w.changeState(d)
}

// startWebhooks turns the webhook on late, so that a status write meets an object that it would deny or change.
func (w *pair) startWebhooks(d dice) error {
	if w.namespace != withWebhooks {
		return errSkipped
	}
	w.isRepaired = false
	for _, name := range w.names {
		w.admitted.Store(name, true)
	}
	if err := w.writeStatus(d); err != nil && !errors.Is(err, errSkipped) {
		return err
	}
	// The two sides send no-op requests at different times, so give both objects the webhook's default now.
	touch := client.RawPatch(types.MergePatchType, []byte("{}"))
	return w.asOthers(func(s side) error { return w.client.Patch(w.ctx, w.named(s), touch) })
}

func (w *pair) delete(dice) error {
	w.hasLostManagers = false
	if err := w.asOthers(func(s side) error { return w.client.Delete(w.ctx, w.named(s)) }); err != nil {
		return err
	}
	return w.reconcile()
}
