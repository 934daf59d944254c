package specimen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// finder fills in the Specimens of one Kind. A refusal by the server becomes a reason in them, such as Skip. Its
// methods return an error only if the server fails.
type finder struct {
	*Specimens
	goal goal
}

// goal says how far a search goes. Each goal includes those before it.
type goal int

const (
	smallOnly goal = iota // Smallest and Shallow
	forProof              // Fullest, SecondManagerPart and Status
	forReplay             // a second manager of the status, in Stored
)

func (f *finder) run(ctx context.Context) error {
	err := f.findSmallest(ctx)
	if cluster.IsRefusal(err) {
		f.Skip = "no valid object could be made: " + report.Clip(err.Error(), 500) + SampleAdvice
		return nil
	}
	if err != nil {
		return err
	}
	done := f.Use(ctx, f.NameFor("stored"))
	defer done()
	if err := f.findShallow(ctx); err != nil || f.goal == smallOnly {
		return err
	}
	if err := f.findFullest(ctx); err != nil || !f.target.AppliesStatus() {
		return err
	}
	if err := f.findStatus(ctx); err != nil || f.Status == nil || f.goal == forProof {
		return err
	}
	_, err = f.Status.findSecondManagerPart(f.store(ctx, cluster.ApplyOptions{Manager: Second, Status: true}))
	return ignoreRefusal(err)
}

// dryRun returns a Judge that applies without storing anything.
func (f *finder) dryRun(ctx context.Context) Judge {
	return func(fields jsonobj.Object) error {
		return f.ApplyFields(ctx, f.Name, fields, cluster.ApplyOptions{Manager: First, DryRun: true})
	}
}

// store returns a Judge that applies to the object named "stored", and adds each accepted apply to Stored.
func (f *finder) store(ctx context.Context, how cluster.ApplyOptions) Judge {
	return func(fields jsonobj.Object) error {
		err := f.ApplyFields(ctx, f.NameFor("stored"), fields, how)
		if err == nil {
			f.Stored = append(f.Stored, Applied{Fields: fields, How: how})
		}
		return err
	}
}

// search finds a valid draft. It starts from the schema alone, and if that fails, from each sample in turn.
func (f *finder) search(which part, fill fillMode, judge Judge) (*Draft, error) {
	draft := newDraft(f.target, which, f.hints)
	draft.root.turnOn(fill)
	if fill == allAllowed {
		draft.addSecondItems()
	}
	err := draft.repair(judge, fill)
	for _, sample := range f.target.someSamples() {
		if !cluster.IsRefusal(err) {
			break
		}
		draft = newDraft(f.target, which, f.hints)
		draft.root.load(sample)
		if draft.root.size() > 1 { // otherwise the sample has no field of this part
			err = draft.repair(judge, fill)
		}
	}
	return draft, err
}

// findSmallest finds the smallest object, and a name that the rules allow.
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

func (f *finder) findFullest(ctx context.Context) (err error) {
	store := f.store(ctx, cluster.ApplyOptions{Manager: First})
	f.Fullest, err = f.search(body, allAllowed, store)
	if cluster.IsRefusal(err) {
		f.Fullest = f.Shallow
		err = store(f.Shallow.Object())
	}
	if err != nil {
		return err
	}
	if f.goal == forProof && f.Fullest.IsWide() {
		_ = store(f.Fullest.Narrow()) // like the proof; a refusal only makes the next search slower
	}
	f.SecondManagerPart, err = f.Fullest.findSecondManagerPart(f.store(ctx, cluster.ApplyOptions{Manager: Second}))
	if cluster.IsRefusal(err) {
		refusal := report.Clip(err.Error(), 500)
		f.NoSecondManagerPart = "the server refuses all that a second manager has tried: " + refusal
	}
	return ignoreRefusal(err)
}

func (f *finder) findStatus(ctx context.Context) error {
	store := f.store(ctx, cluster.ApplyOptions{Manager: First, Status: true})
	draft, err := f.search(status, allAllowed, store)
	if cluster.IsRefusal(err) {
		draft, err = f.search(status, onlyRequired, store)
	}
	if cluster.IsRefusal(err) {
		f.NoStatus = "no valid status could be made: " + report.Clip(err.Error(), 500) + SampleAdvice
		return nil
	}
	f.Status = draft
	return err
}

// candidateNames lists names to try for a Kind's objects, and reports whether the schema constrains names. Only the CEL
// rules at the top of the schema can see metadata.name.
func (t Target) candidateNames() (names []string, constrained bool) {
	if metadata := crdschema.Property(t.Schema(), "metadata"); metadata != nil {
		if name := crdschema.Property(metadata, "name"); name != nil {
			constrained = len(name.Enum) > 0 || name.Pattern != "" || name.MaxLength != nil
			for _, allowed := range enumValues(name) {
				names = append(names, fmt.Sprint(allowed))
			}
			names = append(names, likelyMatches(name.Pattern, 1)...)
		}
	}
	for _, rule := range t.Schema().XValidations {
		if !strings.Contains(rule.Rule, "metadata.name") {
			continue
		}
		constrained = true
		for _, literal := range literalsIn(rule.Rule, 4) {
			// The name may have to be the literal, start with it or end with it.
			names = append(names, literal.text, literal.text+"a", "a"+literal.text)
		}
	}
	if constrained {
		names = append(names, "a")
		for _, sample := range t.someSamples() {
			names = append(names, fmt.Sprint(jsonobj.Get(sample, "metadata", "name")))
		}
	}
	isInvalid := func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }
	return slices.DeleteFunc(append([]string{"proof-" + t.Version.Name}, names...), isInvalid), constrained
}

// allowsOnlyOneName reports whether the names from [Specimens.NameFor] cannot be used. It tries a name that is as long
// as any of them, with a dash and digits.
func (f *finder) allowsOnlyOneName(ctx context.Context) (bool, error) {
	name := f.Name + "-use-0123"
	err := f.ApplyFields(ctx, name, f.Smallest.Object(), cluster.ApplyOptions{Manager: First, DryRun: true})
	if cluster.IsRefusal(err) {
		return true, nil
	}
	// All versions of a CRD share its objects, so a name without the version could clash with another version's.
	return !strings.HasSuffix(f.Name, f.target.Version.Name), err
}
