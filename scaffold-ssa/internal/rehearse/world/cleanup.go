package world

import (
	"context"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// cleanUp deletes every object that the run has created. The first pass is made while the manager still serves its
// webhooks, and the second takes what the manager has created meanwhile.
func (w *World) cleanUp(ctx context.Context) error {
	w.Manager.beginStep(&run.Step{}) // what follows is no part of the run
	for range 2 {
		if err := w.Manager.readLog(); err != nil {
			return err
		}
		if err := w.Cluster.removeAll(ctx); err != nil {
			return err
		}
		w.Manager.stop()
	}
	return w.server.log.empty()
}

func (c *Cluster) removeAll(ctx context.Context) error {
	left := c.sorted(func(o *Object) bool { return o.Last != nil || o.isDirty })
	errs := make([]error, len(left))
	_ = inParallel(left, func(i int, o *Object) error { // a flood leaves a thousand objects
		if o.ref.Resource != namespaces {
			errs[i] = c.remove(ctx, o)
		}
		return nil
	})
	for i, o := range left {
		err := errs[i]
		if o.ref.Resource == namespaces { // not in parallel, since removing one writes to the Server's map
			err = c.remove(ctx, o)
		}
		if IsRefusal(err) {
			// A webhook protects it, or cannot be called.
			err = c.server.uninstall(ctx, isAdmission)
			if err == nil {
				err = retry(ctx, func() error { return c.remove(ctx, o) })
			}
		}
		if err != nil {
			return err
		}
		o.Last = nil
		o.isDirty = false
	}
	return nil
}

// Remove deletes objects in the middle of a run, whatever finalizers they have. One that a webhook protects stays.
func (c *Cluster) Remove(ctx context.Context, objects []*Object) error {
	errs := make([]error, len(objects))
	_ = inParallel(objects, func(i int, o *Object) error { // they are many, and no webhook judges one by the others
		if o.Workload != nil {
			errs[i] = c.remove(ctx, o)
		}
		return nil
	})
	for i, o := range objects {
		if o.Workload == nil {
			errs[i] = c.remove(ctx, o)
		}
		switch err := errs[i]; {
		case err == nil:
			c.rememberDeletion(o)
			o.isGone = o.ref.Resource != namespaces
		case IsRefusal(err):
			o.forget()
		default:
			return err
		}
	}
	return nil
}

// remove deletes an object, whatever finalizers it has.
func (c *Cluster) remove(ctx context.Context, o *Object) error {
	at := c.server.clientFor(o.ref)
	err := at.Delete(ctx, o.ref.Name, atOnce(metav1.DeletePropagationBackground))
	if err == nil && (o.Last == nil || len(o.Last.GetFinalizers()) > 0) {
		noFinalizers := []byte(`{"metadata":{"finalizers":null}}`)
		_, err = at.Patch(ctx, o.ref.Name, types.MergePatchType, noFinalizers, metav1.PatchOptions{})
	}
	if err == nil && o.ref.Resource == namespaces {
		delete(c.server.namespaces, o.ref.Name)
		_, err = at.Update(ctx, named("Namespace", o.ref.Name), metav1.UpdateOptions{}, "finalize")
	}
	if apierrors.IsMethodNotSupported(err) {
		return nil // the server has never stored it
	}
	return client.IgnoreNotFound(err)
}

// keepSetUp spares from cleanUp what the manager has created for no sample, such as its certificates.
// Later runs find those objects as if they had been installed.
func (c *Cluster) keepSetUp() {
	maps.DeleteFunc(c.objects, func(_ resourceRef, o *Object) bool { return o.isChild && o.Sample == "" })
}
