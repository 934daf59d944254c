package scenario

import (
	"context"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
)

// mostVariations bounds the time that a very large sample takes.
const mostVariations = 150

// vary tries one variation of each sample in a step. The next step also takes it back.
func (r *run) vary(ctx context.Context) error {
	lists := map[*sample][]variation{}
	steps := 0
	for _, s := range r.samples {
		lists[s] = variationsOf(s.Sample)
		steps = max(steps, len(lists[s]))
	}
	for i := range min(steps, mostVariations) {
		r.begin(fmt.Sprint("variation ", i), recording.Removal)
		err := writeEach(ctx, r, r.samples, func(_ int, s *sample) error {
			if i >= len(lists[s]) {
				return nil
			}
			v := lists[s][i]
			if left := len(lists[s]) - mostVariations; left > 0 {
				v.deed.Gap = fmt.Sprintf("%d of its %d variations were left untried", left, len(lists[s]))
			}
			return r.reapply(ctx, s, patched(s.Object.Object, v.edit), v.deed)
		})
		if err != nil {
			return err
		}
		if err := r.settleAndEnd(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) dropAll(ctx context.Context) error {
	r.begin(recording.StepDropAll, recording.Removal)
	err := writeEach(ctx, r, r.samples, func(_ int, s *sample) error {
		deed := recording.Deed{When: "after all optional fields are dropped", Values: jsonobj.List{s.Object.Object}}
		return r.reapply(ctx, s, withoutOptional(s.Sample), deed)
	})
	if err != nil {
		return err
	}
	return r.settleAndEnd(ctx)
}

func (r *run) settleAndEnd(ctx context.Context) error {
	if len(r.step.Did) > 0 {
		if err := r.settle(ctx); err != nil {
			return err
		}
	}
	return r.end(ctx)
}

// reapply sends what kubectl apply would. The server may refuse it, and then the step has no deed for the sample.
func (r *run) reapply(ctx context.Context, s *sample, next jsonobj.Object, deed recording.Deed) error {
	// The second is for a last variation that cannot be taken back.
	for _, from := range []jsonobj.Object{s.applied, s.Object.Object} {
		patch, err := jsonpatch.CreateMergePatch(jsonobj.Encode(from), jsonobj.Encode(next))
		if err != nil || string(patch) == "{}" {
			return err
		}
		options := metav1.PatchOptions{FieldManager: user}
		revision, err := r.server.at(s.ownRef).Patch(ctx, s.ownRef.Name, types.MergePatchType, patch, options)
		if err == nil {
			r.objects.saw(s.object, revision)
			s.applied = next
			r.did(s.subject, deed)
		}
		if !isAnswer(err) {
			return err
		}
	}
	return nil
}
