package scenario

import (
	"context"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
)

// cleanUp removes all that the run has made. It starts while the manager still serves its webhooks.
func (r *run) cleanUp(ctx context.Context) error {
	r.step = &recording.Step{} // what follows is no part of the recording
	if err := r.removeAll(ctx); err != nil {
		return err
	}
	if r.process != nil {
		r.process.Stop()
	}
	if err := r.removeAll(ctx); err != nil {
		return err
	}
	return r.server.log.Empty()
}

func (r *run) removeAll(ctx context.Context) error {
	if err := r.readLog(); err != nil {
		return err
	}
	left := r.objects.sorted(func(o *object) bool { return o.last != nil || o.isStale })
	errs := make([]error, len(left))
	_ = sideBySide(left, func(i int, o *object) error { // a flood leaves a thousand
		if o.ref.Resource != namespaces {
			errs[i] = r.remove(ctx, o)
		}
		return nil
	})
	for i, o := range left {
		err := errs[i]
		if o.ref.Resource == namespaces { // which takes a turn of its own, as it changes what the server remembers
			err = r.remove(ctx, o)
		}
		if isAnswer(err) {
			// A webhook protects it, or cannot be called.
			err = r.server.uninstall(ctx, isAdmission)
			if err == nil {
				err = retry(ctx, func() error { return r.remove(ctx, o) })
			}
		}
		if err != nil {
			return err
		}
		o.last = nil
		o.isStale = false
	}
	return nil
}

// remove deletes an object whatever holds it.
func (r *run) remove(ctx context.Context, o *object) error {
	at := r.server.at(o.ref)
	err := at.Delete(ctx, o.ref.Name, atOnce(metav1.DeletePropagationBackground))
	if err == nil && (o.last == nil || len(o.last.GetFinalizers()) > 0) {
		noFinalizers := []byte(`{"metadata":{"finalizers":null}}`)
		_, err = at.Patch(ctx, o.ref.Name, types.MergePatchType, noFinalizers, metav1.PatchOptions{})
	}
	if err == nil && o.ref.Resource == namespaces {
		delete(r.server.namespaces, o.ref.Name)
		_, err = at.Update(ctx, named("Namespace", o.ref.Name), metav1.UpdateOptions{}, "finalize")
	}
	if apierrors.IsMethodNotSupported(err) {
		return nil // the server has never stored it
	}
	return client.IgnoreNotFound(err)
}

// leaveSetUp keeps from cleanUp what the manager has made for no sample. Later runs find it, as if it were installed.
func (all *objects) leaveSetUp() {
	maps.DeleteFunc(all.byRef, func(_ audit.Ref, o *object) bool { return o.isChild && o.owner == "" })
}
