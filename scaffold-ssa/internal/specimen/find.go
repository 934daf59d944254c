package specimen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// finder fills in the specimens of one Kind. What the server refuses becomes a
// reason in them; an error is a server that does not answer.
type finder struct {
	*Specimens
	kind    *project.Kind
	samples Samples
	hints   hints
}

func (f *finder) findAll(ctx context.Context) error {
	err := f.findSmallest(ctx)
	if cluster.IsRefusal(err) {
		f.Skip = "no valid object could be made: " + report.Clip(err.Error(), 500) + SupplyOne
		return nil
	}
	if err != nil {
		return err
	}

	done := f.Use(ctx, f.StoredName())
	defer done()
	if err := f.findShallow(ctx); err != nil {
		return err
	}
	if err := f.findFullest(ctx); err != nil {
		return err
	}
	if !f.kind.AppliesStatus() {
		return nil
	}
	return f.findStatus(ctx)
}

// dryRun is the judge that stores nothing.
func (f *finder) dryRun(ctx context.Context) Judge {
	return func(fields jsonobj.Object) error {
		return f.ApplyFields(ctx, f.Name, fields, cluster.How{Manager: First, DryRun: true})
	}
}

// store is the judge that applies to the stored object, and notes what the server accepts.
func (f *finder) store(ctx context.Context, how cluster.How) Judge {
	return func(fields jsonobj.Object) error {
		err := f.ApplyFields(ctx, f.StoredName(), fields, how)
		if err == nil {
			f.Stored = append(f.Stored, Applied{Fields: fields, How: how})
		}
		return err
	}
}

// search starts from the schema alone, and then from each sample.
func (f *finder) search(which part, aim extent, judge Judge) (*Draft, error) {
	draft := newDraft(f.kind, which, f.hints)
	draft.root.turnOn(aim)
	err := draft.repair(judge, aim)
	for _, sample := range f.samples {
		if !cluster.IsRefusal(err) {
			break
		}
		draft = newDraft(f.kind, which, f.hints)
		draft.root.load(sample)
		if draft.root.size() > 1 { // or the sample has nothing of this part
			err = draft.repair(judge, aim)
		}
	}
	return draft, err
}

// findSmallest also finds a name that the rules allow.
func (f *finder) findSmallest(ctx context.Context) (err error) {
	var names []string
	names, f.OneName = candidateNames(f.kind, f.samples)
	for _, name := range names {
		f.Name = name
		release := f.Reserve(name)
		f.Smallest, err = f.search(body, onlyRequired, f.dryRun(ctx))
		release()
		if !cluster.IsRefusal(err) {
			break
		}
	}
	return err
}

func (f *finder) findShallow(ctx context.Context) error {
	f.Shallow = newDraft(f.kind, body, f.hints)
	f.Shallow.root.load(f.Smallest.Object())
	f.Shallow.root.walk(func(n *node) bool {
		for _, child := range n.children {
			child.on = child.on || child.isScalar()
		}
		return true
	})
	err := f.Shallow.repair(f.dryRun(ctx), allAllowed)
	if cluster.IsRefusal(err) {
		f.Shallow = f.Smallest
		return nil
	}
	return err
}

func (f *finder) findFullest(ctx context.Context) (err error) {
	store := f.store(ctx, cluster.How{Manager: First})
	f.Fullest, err = f.search(body, allAllowed, store)
	if cluster.IsRefusal(err) {
		f.Fullest = f.Shallow
		err = store(f.Shallow.Object())
	}
	if err != nil {
		return err
	}
	f.SecondsPart = f.Fullest.findSecondsPart(f.store(ctx, cluster.How{Manager: Second}))
	return nil
}

func (f *finder) findStatus(ctx context.Context) error {
	store := f.store(ctx, cluster.How{Manager: First, Status: true})
	draft, err := f.search(status, allAllowed, store)
	if cluster.IsRefusal(err) {
		draft, err = f.search(status, onlyRequired, store)
	}
	if cluster.IsRefusal(err) {
		f.NoStatus = "no valid status could be made: " + report.Clip(err.Error(), 500) + SupplyOne
		return nil
	}
	if err != nil {
		return err
	}
	f.Status = draft
	// Only the stored object needs a second manager of its status.
	draft.findSecondsPart(f.store(ctx, cluster.How{Manager: Second, Status: true}))
	return nil
}

// candidateNames lists names for a Kind's objects, and says whether a rule
// constrains them. Only rules on the whole object can see a name.
func candidateNames(k *project.Kind, samples Samples) (names []string, constrained bool) {
	names = []string{"proof-" + k.Package.Version}
	for _, rule := range k.Schema().XValidations {
		if !strings.Contains(rule.Rule, "metadata.name") {
			continue
		}
		constrained = true
		for _, literal := range literalsIn(rule.Rule, 4) {
			// The name may have to be the literal, start with it or end with it.
			names = append(names, literal.text, literal.text+"a", "a"+literal.text)
		}
		names = append(names, "a")
		for _, sample := range samples {
			names = append(names, fmt.Sprint(jsonobj.Get(sample, "metadata", "name")))
		}
	}
	isInvalid := func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }
	return slices.DeleteFunc(names, isInvalid), constrained
}
