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

// How the two managers apply.
var (
	asFirst       = cluster.How{Manager: specimen.First}
	asFirstStatus = cluster.How{Manager: specimen.First, Status: true}
	asSecond      = cluster.How{Manager: specimen.Second}
)

func dryRun(how cluster.How) cluster.How {
	how.DryRun = true
	return how
}

func forced(how cluster.How) cluster.How {
	how.Force = true
	return how
}

// serverProof holds the checks of one Kind that need a server. What their methods
// return as an error is a problem with the builder, and becomes a result.
type serverProof struct {
	*kindProof
	specimens *specimen.Specimens
	inspected inspection
	// inexact is whether the builder sends other fields than it is given.
	inexact atomic.Bool
}

// exchange is one apply: what the builder sent, and what the server answered.
type exchange struct {
	sent   jsonobj.Object
	stored *unstructured.Unstructured
}

func (p *serverProof) build(name string, fields jsonobj.Object) (Built, error) {
	return p.Probes.Build(p.kind, Name{Name: name, Namespace: cluster.Namespace}, fields)
}

// send has the builder make an object of these fields, and applies that.
func (p *serverProof) send(ctx context.Context, name string, fields jsonobj.Object, how cluster.How) (exchange, error) {
	built, err := p.build(name, fields)
	if err != nil {
		return exchange{}, err
	}
	stored, err := p.specimens.Apply(ctx, built.Object, how)
	return exchange{sent: built.Object, stored: stored}, err
}

// objectFor reserves the name of the object for one use.
func (p *serverProof) objectFor(ctx context.Context, use string) (name string, done func()) {
	name = p.specimens.NameFor(use)
	if p.Brief {
		return name, p.specimens.Borrow(ctx, name)
	}
	return name, p.specimens.Use(ctx, name)
}

func (p *serverProof) run(ctx context.Context) progress {
	err := p.fitBodies(ctx)
	if err == nil {
		err = p.createSmallest(ctx)
	}
	if err != nil {
		p.sheet.Record(Create, "", err)
		return progress{stoppedBy: err.Error()}
	}

	// Each of these has an object of its own.
	var group sync.WaitGroup
	defer group.Wait()
	if !p.Brief {
		var subjects []subject
		for _, draft := range slices.Compact([]*specimen.Draft{p.specimens.Shallow, p.specimens.Fullest}) {
			subjects = append(subjects, subject{fields: draft.Object(), units: draft.Units()})
		}
		for _, c := range p.oneFieldChecks() {
			if p.sheet.Has(c.id) {
				group.Go(func() { p.decide(ctx, c, subjects) })
			}
		}
	}
	return p.followFullest(ctx)
}

func (p *serverProof) fitBodies(ctx context.Context) error {
	s := p.specimens
	release := s.Reserve(s.Name)
	defer release()
	return errors.Join(
		p.fit(ctx, s.Smallest, s.Name, asFirst),
		p.fit(ctx, s.Shallow, s.Name, asFirst),
		p.fit(ctx, s.Fullest, s.Name, asFirst),
	)
}

// fit repairs a draft for a builder that is known to send more or less than was
// set, since that may make a valid object invalid.
func (p *serverProof) fit(ctx context.Context, draft *specimen.Draft, name string, how cluster.How) error {
	built, err := p.build(name, draft.Object())
	if err != nil {
		return err
	}
	if !p.inspected.hasLimits() && len(built.Obstacles) == 0 {
		return nil
	}
	p.inexact.Store(true)
	p.findParsableValues(draft)
	err = draft.Repair(func(fields jsonobj.Object) error {
		_, err := p.send(ctx, name, fields, dryRun(how))
		return err
	})
	// Known limits excuse a refusal, and faults that nothing explains do not.
	if cluster.IsRefusal(err) && !p.hasFailed(OnlySet) && !p.hasFailed(Setters) {
		cause := fmt.Errorf("no valid object could be made through the builder: %w%s", err, specimen.SupplyOne)
		return check.Undecidable{Cause: cause}
	}
	return err
}

// createSmallest applies the smallest object, on which the server sets the most defaults.
func (p *serverProof) createSmallest(ctx context.Context) error {
	name, done := p.objectFor(ctx, "least")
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

// readBack holds a stored object to what the first manager sent to it, or to a subresource.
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
		return nil, fmt.Errorf("its manager owns %s, which it did not send", report.Some(unsent, 3))
	}
	return stored, nil
}

// notStored lists what was sent and is not in the object. The server drops a null, which only-set has reported.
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
