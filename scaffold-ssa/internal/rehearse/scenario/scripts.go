package scenario

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// Script is what is done to all samples at once, from an empty cluster.
type Script struct {
	Name string
	acts []act
}

// act plays one step, or several.
type act func(*run, context.Context) error

// Whatever makes the new build write a field also makes it that field's owner, and would hide a missing
// hand-over from then on. So each script starts from the old build's objects, and deletes children last.
var (
	// Edits is what a user does to a sample.
	Edits = Script{"edits", []act{
		(*run).install, (*run).restart, (*run).vary, (*run).dropAll, (*run).deleteInBackground,
	}}
	// Others is what others do to a sample and its children.
	Others = Script{"others", []act{
		(*run).install, (*run).hostNeighbours, (*run).editChildren, (*run).editStatuses, (*run).deleteChildren,
		(*run).deleteInForeground,
	}}
	// Restart is the start of Edits. With the new build first, it shows that build's own result and the way back.
	Restart = Script{"restart", []act{(*run).install, (*run).restart}}
	// Small shows what a sample without its optional fields should come to.
	Small = Script{"small", []act{(*run).installSmall}}
)

// user is the field manager of the samples.
const user = "kubectl-client-side-apply"

// sample is one that the server has taken.
type sample struct {
	recording.Sample
	*object
	subject recording.Subject
	// ownRef is in the sample's own version, and applied is what its user has last applied there.
	ownRef  audit.Ref
	applied jsonobj.Object
}

func (r *run) install(ctx context.Context) error {
	r.begin(recording.StepInstall, recording.SameResult)
	err := r.createAll(ctx, func(s recording.Sample) jsonobj.Object { return s.Object.Object })
	if err == nil {
		err = r.rest(ctx)
	}
	if err != nil {
		return err
	}
	return r.end(ctx)
}

func (r *run) installSmall(ctx context.Context) error {
	r.begin(recording.StepInstallSmall, recording.Removal)
	r.step.TrialsOnly = true
	if err := r.createAll(ctx, withoutOptional); err != nil {
		return err
	}
	return r.end(ctx)
}

// createAll starts the first build, gives it the samples, and settles.
func (r *run) createAll(ctx context.Context, contentOf func(recording.Sample) jsonobj.Object) error {
	if err := r.server.install(ctx, r.first, true); err != nil {
		return err
	}
	// Those that a webhook must see can only come once the manager runs.
	unmade, err := r.createOthers(ctx, r.input.Needed)
	if err == nil {
		err = r.start(ctx, r.first)
	}
	if err == nil {
		err = r.settle(ctx) // what it does for no sample, such as making certificates, comes first
	}
	if err == nil {
		unmade, err = r.createOthers(ctx, append(unmade, r.input.Others...))
	}
	if err != nil {
		return err
	}
	for _, object := range unmade {
		r.server.unmade[object.GetKind()+" "+object.GetName()] = true
	}
	// Some managers add their webhooks a moment after their start.
	deadline := time.Now().Add(startGrace)
	for _, s := range r.input.Samples {
		if err := r.informWebhooks(ctx); err != nil {
			return err
		}
		content := contentOf(s)
		made, ref, err := r.create(ctx, &unstructured.Unstructured{Object: content}, s.Subject())
		for apierrors.IsInternalError(err) && time.Now().Before(deadline) {
			cluster.SleepUntil(ctx, time.Now().Add(50*time.Millisecond))
			made, ref, err = r.create(ctx, &unstructured.Unstructured{Object: content}, s.Subject())
		}
		if isAnswer(err) || meta.IsNoMatchError(err) {
			r.result.Refused[s.Subject()] = err.Error()
			continue
		}
		if err != nil {
			return fmt.Errorf("creating %s: %w", s.Subject(), err)
		}
		made.isSample = true
		r.result.Samples[s.Subject()] = made.id
		taken := &sample{Sample: s, object: made, subject: s.Subject(), ownRef: ref, applied: content}
		r.samples = append(r.samples, taken)
	}
	r.didToAll("on an empty cluster")
	return r.settle(ctx)
}

// createOthers returns those that the server has not taken.
func (r *run) createOthers(
	ctx context.Context, objects []*unstructured.Unstructured,
) ([]*unstructured.Unstructured, error) {
	var unmade []*unstructured.Unstructured
	for _, object := range objects {
		var err error
		if object.GetKind() == "Namespace" {
			err = r.server.ensureNamespace(ctx, object.GetName())
		} else {
			_, _, err = r.create(ctx, object, "")
		}
		switch {
		case apierrors.IsAlreadyExists(err):
		case isAnswer(err) || meta.IsNoMatchError(err):
			unmade = append(unmade, object)
		case err != nil:
			return nil, err
		}
	}
	return unmade, nil
}

func (r *run) create(
	ctx context.Context, content *unstructured.Unstructured, owner recording.Subject,
) (*object, audit.Ref, error) {
	content = content.DeepCopy()
	content.SetNamespace(r.server.namespaceFor(content))
	ref, err := r.server.locate(content, "")
	if err == nil && ref.Namespace != "" {
		err = r.server.ensureNamespace(ctx, ref.Namespace)
	}
	if err != nil {
		return nil, ref, err
	}
	content.SetNamespace(ref.Namespace)
	made, err := r.server.at(ref).Create(ctx, content, metav1.CreateOptions{FieldManager: user})
	if err != nil {
		return nil, ref, err
	}
	o := r.objects.add(ref, made, owner)
	r.objects.saw(o, made)
	return o, ref, nil
}

// takeOver puts the second build in the place of the first.
func (r *run) takeOver(ctx context.Context, name string, check recording.Check) error {
	r.cast = r.result.Cast
	r.begin(name, check)
	r.didToAll(map[recording.Cast]string{
		recording.OldThenNew: "after the upgrade",
		recording.NewThenOld: "after the rollback",
		recording.Old:        "after a restart",
		recording.New:        "after a restart",
	}[r.cast])
	r.process.Stop()
	err := r.server.install(ctx, r.second, false)
	if isAnswer(err) {
		return &NotStarted{Build: r.second, How: "cannot take over: " + err.Error()}
	}
	if err == nil {
		err = r.start(ctx, r.second)
	}
	if err != nil {
		return err
	}
	return r.settle(ctx)
}

func (r *run) restart(ctx context.Context) error {
	check := recording.Upgrade
	if r.result.Cast == recording.NewThenOld {
		check = recording.Rollback
	}
	err := r.takeOver(ctx, recording.StepRestart, check)
	if err == nil {
		err = r.rest(ctx)
	}
	if err != nil {
		return err
	}
	r.findRollouts()
	return r.end(ctx)
}

// findRollouts goes by the requests, since a template that was changed and changed back has rolled out too.
func (r *run) findRollouts() {
	seen := map[state.ID]bool{}
	for _, request := range r.step.Requests {
		isWorkload := request.Object.Group == "apps" && r.step.Before[request.Object] != nil
		for _, path := range request.Changed {
			if !isWorkload || !path.Within(recording.PodTemplate) || seen[request.Object] {
				continue
			}
			seen[request.Object] = true
			r.step.Trials = append(r.step.Trials, recording.Trial{
				Question: recording.RollsOut,
				Sample:   r.result.Owners[request.Object],
				Spot:     state.Spot{Object: request.Object, Path: path},
				Grade:    recording.Wrong,
			})
		}
	}
}
