package actor

import (
	"context"
	"fmt"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// User installs the operator, and creates, edits and deletes the samples with kubectl.
type User struct{ *world.World }

const userName = "kubectl-client-side-apply"

// Install starts the first build on an empty cluster, creates the samples with the given content, and settles.
func (u User) Install(ctx context.Context, contentOf func(run.Sample) jsonobj.Object) error {
	if err := u.InstallFirst(ctx); err != nil {
		return err
	}
	// An object that a webhook must see is refused for now, and is tried again once the manager runs.
	refused, err := u.Cluster.CreateOthers(ctx, userName, u.Input.Needed)
	if err == nil {
		err = u.Manager.Start(ctx, u.First)
	}
	if err == nil {
		err = u.Manager.Settle(ctx) // what the manager does for no sample, such as making certificates, comes first
	}
	if err == nil {
		refused, err = u.Cluster.CreateOthers(ctx, userName, append(refused, u.Input.Others...))
	}
	if err != nil {
		return err
	}
	u.Cluster.DoWithout(refused)

	deadline := time.Now().Add(world.StartGrace)
	for _, s := range u.Input.Samples {
		if err := u.create(ctx, s, contentOf(s), deadline); err != nil {
			return err
		}
	}
	u.DescribeAll("on an empty cluster")
	return u.Manager.Settle(ctx)
}

// create retries until the deadline if a webhook cannot be called, since some managers add theirs a moment late.
func (u User) create(ctx context.Context, s run.Sample, content jsonobj.Object, deadline time.Time) error {
	if err := u.Manager.InformWebhooks(ctx); err != nil {
		return err
	}
	err := u.Cluster.CreateSample(ctx, userName, s, content)
	for apierrors.IsInternalError(err) && time.Now().Before(deadline) {
		cluster.SleepUntil(ctx, time.Now().Add(50*time.Millisecond))
		err = u.Cluster.CreateSample(ctx, userName, s, content)
	}
	switch {
	case world.IsRefusal(err) || meta.IsNoMatchError(err):
		u.Run.Refused[s.Subject()] = err.Error()
	case err != nil:
		return fmt.Errorf("creating %s: %w", s.Subject(), err)
	}
	return nil
}

// Apply sends the patch that kubectl apply would. Only if the server accepts it does the step get the description.
func (u User) Apply(ctx context.Context, s *world.Sample, v Variation) error {
	// A patch from the last variation also takes that one back. If the server refuses that, as it does for a field
	// that cannot be changed back, a patch from the sample as given leaves it in place.
	for _, from := range []jsonobj.Object{s.Applied, s.Given.Object.Object} {
		patch, err := jsonpatch.CreateMergePatch(jsonobj.Encode(from), jsonobj.Encode(v.Content))
		if err != nil || string(patch) == "{}" {
			return err
		}
		isAccepted, err := u.Cluster.MergePatch(ctx, userName, s, patch)
		if isAccepted {
			s.Applied = v.Content
			u.Describe(s.Object.Sample, v.Description)
		}
		if isAccepted || err != nil {
			return err
		}
	}
	return nil
}

// Delete deletes a sample. Only if the server accepts that does the step get the description.
func (u User) Delete(ctx context.Context, s *world.Sample, policy metav1.DeletionPropagation, when string) error {
	isAccepted, err := u.Cluster.Delete(ctx, s.Object, policy)
	if isAccepted {
		u.Describe(s.Object.Sample, run.Description{When: when})
	}
	return err
}
