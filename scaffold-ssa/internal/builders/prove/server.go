package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// These are the options with which the two field managers apply.
var (
	asFirst       = cluster.ApplyOptions{Manager: specimen.First}
	asFirstStatus = cluster.ApplyOptions{Manager: specimen.First, Status: true}
	asSecond      = cluster.ApplyOptions{Manager: specimen.Second}
)

func dryRun(how cluster.ApplyOptions) cluster.ApplyOptions {
	how.DryRun = true
	return how
}

func forced(how cluster.ApplyOptions) cluster.ApplyOptions {
	how.Force = true
	return how
}

// serverProof runs those checks of one Kind that need a server. An error from its methods is a
// problem with the builder, and becomes a check's result.
type serverProof struct {
	*kindProof
	specimens *specimen.Specimens
	inspected inspection
	// inexact is set once the builder is known to send more or fewer fields than were set.
	inexact atomic.Bool
}

// applyResult is what the builder sent in one apply, and what the server answered.
type applyResult struct {
	sent   jsonobj.Object
	stored *unstructured.Unstructured
}

func (p *serverProof) build(name string, fields jsonobj.Object) (BuiltObject, error) {
	return p.Probes.Build(p.kind, ObjectName{Name: name, Namespace: cluster.Namespace}, fields)
}

// send builds an object with these fields through the builder, and applies it.
func (p *serverProof) send(
	ctx context.Context, name string, fields jsonobj.Object, how cluster.ApplyOptions,
) (applyResult, error) {
	built, err := p.build(name, fields)
	if err != nil {
		return applyResult{}, err
	}
	stored, err := p.specimens.Apply(ctx, built.Object, how)
	return applyResult{sent: built.Object, stored: stored}, err
}

// reserveName reserves an object name for one use. In a brief proof, done also deletes the object.
func (p *serverProof) reserveName(ctx context.Context, use string) (name string, done func()) {
	name = p.specimens.NameFor(use)
	if p.Brief {
		return name, p.specimens.Borrow(ctx, name)
	}
	return name, p.specimens.Use(ctx, name)
}

func (p *serverProof) run(ctx context.Context) (stoppedBy string) {
	err := p.adaptDrafts(ctx)
	if err == nil {
		err = p.createSmallest(ctx)
	}
	if err != nil {
		p.sheet.Record(Create, "", err)
		return err.Error()
	}

	// The one-field checks each have their own object, so they run beside those of the fullest object.
	var group sync.WaitGroup
	defer group.Wait()
	if !p.Brief {
		var objects []testObject
		for _, draft := range slices.Compact([]*specimen.Draft{p.specimens.Shallow, p.specimens.Fullest}) {
			objects = append(objects, testObject{fields: draft.Object(), units: draft.Units()})
		}
		for _, c := range p.oneFieldChecks() {
			if p.sheet.Has(c.id) {
				group.Go(func() { p.runOneFieldCheck(ctx, c, objects) })
			}
		}
	}
	return p.checkFullest(ctx)
}

func (p *serverProof) adaptDrafts(ctx context.Context) error {
	s := p.specimens
	release := s.Reserve(s.Name)
	defer release()
	return errors.Join(
		p.adaptDraft(ctx, s.Smallest, s.Name, asFirst),
		p.adaptDraft(ctx, s.Shallow, s.Name, asFirst),
		p.adaptDraft(ctx, s.Fullest, s.Name, asFirst),
	)
}

// adaptDraft changes a draft until the server accepts what the builder makes of it. A builder
// that sends more or less than was set can turn a valid object into an invalid one.
func (p *serverProof) adaptDraft(
	ctx context.Context, draft *specimen.Draft, name string, how cluster.ApplyOptions,
) error {
	built, err := p.build(name, draft.Object())
	if err != nil {
		return err
	}
	if !p.inspected.hasLimits && len(built.obstacles) == 0 {
		return nil
	}
	p.inexact.Store(true)
	p.findParsableValues(draft)
	err = draft.Repair(func(fields jsonobj.Object) error {
		_, err := p.send(ctx, name, fields, dryRun(how))
		return err
	})
	// If known limits explain all of the builder's faults, a refusal skips the checks. Otherwise it fails them.
	if cluster.IsRefusal(err) && !p.hasFailed(OnlySet) && !p.hasFailed(Setters) {
		cause := fmt.Errorf("no valid object could be made through the builder: %w%s", err, specimen.SampleAdvice)
		return check.Undecidable{Cause: cause}
	}
	return err
}

// createSmallest applies the smallest object, on which the server sets the most defaults.
func (p *serverProof) createSmallest(ctx context.Context) error {
	name, done := p.reserveName(ctx, "least")
	defer done()
	// With the label, its manager owns something even if the object is empty.
	fields := jsonobj.With(p.specimens.Smallest.Object(), "a", "metadata", "labels", specimen.First)
	applied, err := p.send(ctx, name, fields, asFirst)
	if err != nil {
		return during("apply the smallest object", err)
	}
	if _, err := p.readBack(ctx, name, applied.sent, ""); err != nil {
		p.sheet.Record(ReadBack, "", during("the smallest object", err))
	}
	return nil
}

// readBack gets an object, and checks that it has what the first manager sent, with nothing added
// but defaults, and that this manager owns nothing else.
func (p *serverProof) readBack(
	ctx context.Context, name string, sent jsonobj.Object, subresource string,
) (*unstructured.Unstructured, error) {
	stored, err := p.specimens.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	if lost := p.notStored(sent, stored); len(lost) > 0 {
		return nil, fmt.Errorf("it came back without %s", jsonobj.Describe(lost))
	}
	content := jsonobj.Content(stored.Object)
	if subresource != "" {
		content = jsonobj.Object{subresource: content[subresource]}
	}
	added := slices.DeleteFunc(jsonobj.Added(sent, content, p.kind.Schema()), jsonobj.Difference.HasDefault)
	if len(added) > 0 {
		return nil, fmt.Errorf("it came back with %s, which is no default", jsonobj.Describe(added))
	}
	owned, found := cluster.OwnershipOf(stored, specimen.First, subresource)
	if !found {
		return nil, errors.New("managedFields has no Apply entry for its manager")
	}
	if unsent := owned.NotIn(sent); len(unsent) > 0 {
		return nil, fmt.Errorf("its manager owns %s, which it did not send", report.ListFirst(unsent, 3))
	}
	return stored, nil
}

// notStored lists what was sent and is not in the object. It ignores nulls, which the server
// drops and only-set reports.
func (p *serverProof) notStored(sent jsonobj.Object, stored *unstructured.Unstructured) []jsonobj.Difference {
	return slices.DeleteFunc(p.missing(sent, stored.Object), jsonobj.Difference.IsNull)
}

// countExercised counts the fields that were set, went through a setter and were sent.
func (p *serverProof) countExercised(asked, sent jsonobj.Object) int {
	wasSet := jsonobj.Leaves(asked, p.kind.Schema())
	count := 0
	for written, at := range jsonobj.Leaves(sent, p.kind.Schema()) {
		if _, ok := wasSet[written]; ok && !slices.ContainsFunc(p.inspected.bypassed, at.HasPrefix) {
			count++
		}
	}
	return count
}
