package specimen

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// finder fills in the specimens of one Kind. What the server refuses becomes a
// reason in them; an error is a server that does not answer.
type finder struct {
	*Specimens
	hints hints
}

// findSmall ends with the shallow object.
func (f *finder) findSmall(ctx context.Context) error {
	err := f.findSmallest(ctx)
	if cluster.IsRefusal(err) {
		f.Skip = "no valid object could be made: " + report.Clip(err.Error(), 500) + SupplyOne
		return nil
	}
	if err != nil {
		return err
	}
	done := f.Use(ctx, f.NameFor("stored"))
	defer done()
	return f.findShallow(ctx)
}

// findShared goes on to a second manager of the status, which only the stored object needs.
func (f *finder) findShared(ctx context.Context) error { return f.findFull(ctx, true) }

// findForBuilders ends with the status, and makes no object for others to store again.
func (f *finder) findForBuilders(ctx context.Context) error { return f.findFull(ctx, false) }

func (f *finder) findFull(ctx context.Context, isReplayed bool) error {
	if err := f.findSmall(ctx); err != nil || f.Skip != "" {
		return err
	}
	done := f.Use(ctx, f.NameFor("stored"))
	defer done()
	if err := f.findFullest(ctx, isReplayed); err != nil {
		return err
	}
	if !f.target.AppliesStatus() {
		return nil
	}
	if err := f.findStatus(ctx); err != nil || f.Status == nil || !isReplayed {
		return err
	}
	_, err := f.Status.findSecondsPart(f.store(ctx, cluster.How{Manager: Second, Status: true}))
	return unlessRefusal(err)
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
		err := f.ApplyFields(ctx, f.NameFor("stored"), fields, how)
		if err == nil {
			f.Stored = append(f.Stored, Applied{Fields: fields, How: how})
		}
		return err
	}
}

// search starts from the schema alone, and then from each sample.
func (f *finder) search(which part, aim extent, judge Judge) (*Draft, error) {
	draft := newDraft(f.target, which, f.hints)
	draft.root.turnOn(aim)
	if aim == allAllowed {
		draft.addSecondItems()
	}
	err := draft.repair(judge, aim)
	for _, sample := range f.target.someSamples() {
		if !cluster.IsRefusal(err) {
			break
		}
		draft = newDraft(f.target, which, f.hints)
		draft.root.load(sample)
		if draft.root.size() > 1 { // or the sample has nothing of this part
			err = draft.repair(judge, aim)
		}
	}
	return draft, err
}

// findSmallest also finds a name that the rules allow.
func (f *finder) findSmallest(ctx context.Context) (err error) {
	names, constrained := f.target.candidateNames()
	for _, name := range names {
		f.Name = name
		release := f.Reserve(name)
		f.Smallest, err = f.search(body, onlyRequired, f.dryRun(ctx))
		release()
		if !cluster.IsRefusal(err) {
			break
		}
	}
	if err == nil && constrained {
		f.OneName, err = f.allowsOnlyOneName(ctx)
	}
	return err
}

func (f *finder) findShallow(ctx context.Context) error {
	f.Shallow = newDraft(f.target, body, f.hints)
	f.Shallow.root.load(f.Smallest.Object())
	f.Shallow.root.walk(func(n *node) bool {
		added := 0
		for _, child := range n.children {
			if !child.on && child.isScalar() && added < maxScalars {
				child.on = true
				added++
			}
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

func (f *finder) findFullest(ctx context.Context, isReplayed bool) (err error) {
	store := f.store(ctx, cluster.How{Manager: First})
	f.Fullest, err = f.search(body, allAllowed, store)
	if cluster.IsRefusal(err) {
		f.Fullest = f.Shallow
		err = store(f.Shallow.Object())
	}
	if err != nil {
		return err
	}
	if !isReplayed && f.Fullest.IsWide() {
		_ = store(f.Fullest.Narrow()) // as the proof does; if the Kind's rules refuse it, the search takes longer
	}
	f.SecondsPart, err = f.Fullest.findSecondsPart(f.store(ctx, cluster.How{Manager: Second}))
	if cluster.IsRefusal(err) {
		f.NoSecondsPart = "the server refuses all that a second manager has tried: " + report.Clip(err.Error(), 500)
	}
	return unlessRefusal(err)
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
	return nil
}
