package actor

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
	refused, err := u.Cluster.CreateOthers(ctx, userName, append(slices.Clone(u.Input.Needed), u.nodes()...))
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

	const onEmptyCluster = "on an empty cluster"
	deadline := time.Now().Add(world.StartGrace)
	for _, s := range u.Input.Samples {
		if err := u.createBy(ctx, deadline, s, contentOf(s), onEmptyCluster); err != nil {
			return err
		}
	}
	u.Run.LastStep().Occasion = onEmptyCluster
	for sample, refusal := range u.Run.LastStep().Refusals {
		u.Run.Refused[sample] = refusal.Reason
	}
	return u.Settle(ctx)
}

// createBy retries until the deadline if a webhook cannot be called, since some managers add theirs a moment late.
func (u User) createBy(
	ctx context.Context, deadline time.Time, s run.Sample, content jsonobj.Object, when string,
) error {
	if err := u.Manager.InformWebhooks(ctx); err != nil {
		return err
	}
	err := u.Cluster.CreateSample(ctx, userName, s, content)
	for apierrors.IsInternalError(err) && time.Now().Before(deadline) {
		cluster.SleepUntil(ctx, time.Now().Add(50*time.Millisecond))
		err = u.Cluster.CreateSample(ctx, userName, s, content)
	}
	return u.note(s.Subject(), run.Description{When: when, IsCreation: true}, err)
}

// Create creates a sample that was deleted.
func (u User) Create(ctx context.Context, s *world.Sample, content jsonobj.Object, when string) error {
	return u.createBy(ctx, time.Time{}, s.Given, content, when)
}

// Edit sends the patch that kubectl apply would, unless the sample has that content already.
func (u User) Edit(ctx context.Context, s *world.Sample, content jsonobj.Object, when string) error {
	if s.Object.Last == nil || reflect.DeepEqual(s.Applied(), content) {
		return nil
	}
	return u.note(s.Object.Sample, run.Description{When: when}, u.Cluster.Apply(ctx, userName, s, content))
}

// TryEdit is a dry run of [User.Edit], which returns the server's refusal.
func (u User) TryEdit(ctx context.Context, s *world.Sample, content jsonobj.Object) (refusal, err error) {
	if !slices.Contains(u.Cluster.LiveSamples(), s) {
		return nil, nil
	}
	if err = u.Cluster.Apply(ctx, userName, s, content, metav1.DryRunAll); world.IsRefusal(err) {
		return err, nil
	}
	return nil, err
}

// TryLabel is a dry run of the most harmless edit that there is. The step gets its description, or its refusal.
func (u User) TryLabel(ctx context.Context, s *world.Sample, when string) error {
	refusal, err := u.TryEdit(ctx, s, jsonobj.With(s.Applied(), "true", "metadata", "labels", "example.net/rehearsal"))
	return u.note(s.Object.Sample, run.Description{When: when}, cmp.Or(refusal, err))
}

// note gives the step the description of a write, or else the server's refusal of it.
func (u User) note(sample run.Subject, description run.Description, err error) error {
	switch {
	case err == nil:
		u.Describe(sample, description)
	case world.IsRefusal(err) || meta.IsNoMatchError(err):
		u.NoteRefusal(sample, description.When, err)
	default:
		return fmt.Errorf("writing %s: %w", sample, err)
	}
	return nil
}

// Delete deletes a sample.
func (u User) Delete(ctx context.Context, s *world.Sample, policy metav1.DeletionPropagation, when string) error {
	err := u.Cluster.Delete(ctx, s.Object, policy)
	if err == nil {
		s.Withdraw()
	}
	return u.note(s.Object.Sample, run.Description{When: when}, err)
}

// ClearAway removes samples and their children by force, so that the samples can be created as on an empty cluster.
func (u User) ClearAway(ctx context.Context, samples []*world.Sample) error {
	if err := u.Cluster.Remove(ctx, u.TracesOf(samples)); err != nil {
		return err
	}
	if _, err := u.Cluster.State(ctx); err != nil {
		return err
	}
	for _, s := range samples {
		if s.Object.Last == nil { // or else a webhook protects it
			s.Withdraw()
		}
	}
	return u.Manager.Settle(ctx)
}

// LeftOf lists those of the samples and of their children that exist.
func (u User) LeftOf(samples []*world.Sample) []*world.Object {
	return u.Cluster.Objects(func(o *world.Object) bool { return isOfOne(o, samples) && (o.IsSample || o.IsChild()) })
}

// TracesOf is [User.LeftOf] with the dependents of the children, such as the claims that outlast a StatefulSet.
func (u User) TracesOf(samples []*world.Sample) []*world.Object {
	return append(u.LeftOf(samples), u.Cluster.Dependents(func(o *world.Object) bool { return isOfOne(o, samples) })...)
}

func isOfOne(o *world.Object, samples []*world.Sample) bool {
	return slices.ContainsFunc(samples, func(s *world.Sample) bool { return s.Object.Sample == o.Sample })
}

// CreateTwins creates two more resources with a sample's spec: one under another name, and one in another namespace.
// If the manager does not build a child's name from both, two resources want one child.
func (u User) CreateTwins(ctx context.Context, s *world.Sample) (twins []*world.Object, err error) {
	renamed := &unstructured.Unstructured{
		Object: jsonobj.With(s.Applied(), s.Object.ID.Name+"-"+run.TwinMark, "metadata", "name"),
	}
	moved := &unstructured.Unstructured{Object: jsonobj.With(s.Applied(), run.TwinMark, "metadata", "namespace")}
	for _, content := range []*unstructured.Unstructured{renamed, moved} {
		// The second is the sample itself if its Kind has no namespace, or if the manager watches only one.
		twin, err := u.Cluster.Create(ctx, userName, content, s.Object.Sample)
		switch {
		case err == nil:
			twins = append(twins, twin)
		case !world.IsRefusal(err):
			return nil, err
		}
	}
	return twins, nil
}

// PutBack creates an object again, as it was before its deletion, unless a finalizer has kept it.
// A Node joins as a new one does, without what the manager had written to it.
func (u User) PutBack(ctx context.Context, o *world.Object, last *run.Object) error {
	content := last.DeepCopy()
	content.SetUID("")
	if nodes := u.nodes(); IsLastNode(o.ID) && len(nodes) > 1 {
		content = nodes[len(nodes)-1]
	}
	if _, err := u.Cluster.Create(ctx, userName, content, o.Sample); !world.IsRefusal(err) {
		return err
	}
	return nil
}

// Restore leaves an object as a restore from some backups does: without its managedFields.
func (u User) Restore(ctx context.Context, o *world.Object) error {
	patch := []operation{{Op: "replace", Path: "/metadata/managedFields", Value: jsonobj.List{jsonobj.Object{}}}}
	_, err := u.Cluster.JSONPatch(ctx, userName, o, jsonobj.Encode(patch))
	return err
}
