package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// maxCandidates is how many fields are tried for one that may change or go.
// Where rules pin them all down, a label stands in.
const maxCandidates = 12

var label = project.Path{"metadata", "labels", "contested"}

// contest has two managers fight over a field, and then has one drop a field.
func (p *serverProof) contest(ctx context.Context) {
	name, fields := p.examples.nameFor("contest"), withField(p.slim, "a", label...)
	defer p.use(ctx, name)()
	if _, _, err := p.send(ctx, name, fields, applying{manager: first}); err != nil {
		p.record(checkConflict, "", err)
		p.record(checkRemove, "", err)
		return
	}
	rest, dropped, err := p.omit(ctx, name)
	p.record(checkRemove, dropped.String()+" went when its manager left it out", err)
	if _, _, err = p.send(ctx, name, withField(rest, "a", label...), applying{manager: first}); err != nil {
		p.record(checkConflict, "", err)
		return
	}
	contested, err := p.conflict(ctx, name, dropped)
	p.record(checkConflict, "another value for "+contested.String()+" was refused, and taken with force", err)
}

func (p *serverProof) candidates(fit func(*node) bool) []*node {
	leaves := slices.DeleteFunc(p.examples.slim.plainLeaves(), func(n *node) bool { return !fit(n) })
	return leaves[:min(len(leaves), maxCandidates)]
}

// omit applies the object without the label and without one field, and sees both go.
func (p *serverProof) omit(ctx context.Context, name string) (rest object, dropped project.Path, err error) {
	rest, dropped = p.slim, label
	for _, n := range p.candidates(func(n *node) bool { return !n.required && n.schema.Default == nil }) {
		without := withoutField(p.slim, n.path...)
		sent, _, err := p.send(ctx, name, without, applying{manager: first, dryRun: true})
		// A builder with limits may send the field all the same, which only-set has reported.
		if _, stillSent := fieldOf(sent, n.path...); err == nil && (!stillSent || !p.adjusted.Load()) {
			rest, dropped = without, n.path
			break
		}
	}
	before, err := p.examples.get(ctx, name)
	if err != nil {
		return rest, dropped, err
	}
	_, after, err := p.send(ctx, name, rest, applying{manager: first})
	if err != nil {
		return rest, dropped, err
	}
	if _, there := fieldOf(before.Object, dropped...); !there && p.adjusted.Load() {
		dropped = label
	}
	for _, path := range []project.Path{dropped, label} {
		if _, there := fieldOf(before.Object, path...); !there {
			return rest, dropped, fmt.Errorf("%s was never stored", path)
		}
		if _, there := fieldOf(after.Object, path...); there {
			return rest, dropped, fmt.Errorf("%s stayed when its only manager left it out", path)
		}
	}
	return rest, dropped, nil
}

func (p *serverProof) conflict(ctx context.Context, name string, dropped project.Path) (project.Path, error) {
	path, other := label, value("b")
	current, err := p.examples.get(ctx, name)
	if err != nil {
		return path, err
	}
	for _, n := range p.candidates(func(n *node) bool { return len(n.options()) > 1 && !slices.Equal(n.path, dropped) }) {
		next := n.options()[(n.choice+1)%len(n.options())]
		sent, _, err := p.send(ctx, name, withField(object{}, next, n.path...), applying{manager: second, force: true, dryRun: true})
		was, _ := fieldOf(current.Object, n.path...)
		if v, _ := fieldOf(sent, n.path...); err == nil && v == next && was != nil && was != next {
			path, other = n.path, next
			break
		}
	}
	fields := withField(object{}, other, path...)
	if _, _, err := p.send(ctx, name, fields, applying{manager: second}); err == nil {
		return path, fmt.Errorf("a second manager changed %s without a conflict", path)
	} else if !apierrors.IsConflict(err) {
		return path, err
	}
	_, stored, err := p.send(ctx, name, fields, applying{manager: second, force: true})
	if err != nil {
		return path, doing("apply with force", err)
	}
	if v, _ := fieldOf(stored.Object, path...); v != other || !owns(stored, second, path) || owns(stored, first, path) {
		return path, fmt.Errorf("force did not hand %s to the second manager", path)
	}
	return path, nil
}

// takeOver makes an object as a classic controller does, hands its fields over,
// and removes one of them with an apply.
func (p *serverProof) takeOver(ctx context.Context) (evidence string, err error) {
	e := p.examples
	// In a CRD's first two seconds, the server holds every Create back for two more.
	sleepUntil(ctx, e.cluster.installation(p.kind.CRD.Name).created.Add(100*time.Millisecond).Truncate(time.Second).Add(2*time.Second))
	name := e.nameFor("created")
	defer p.use(ctx, name)()
	made, err := p.Builders.build(p.kind, name, withField(p.slim, "a", label...))
	if err != nil {
		return "", err
	}
	created := &unstructured.Unstructured{Object: made.object}
	if err := e.client.Create(ctx, created, client.FieldOwner(creator)); err != nil {
		return "", doing("Create", err)
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(created, sets.New(creator), first)
	if err == nil && patch == nil {
		err = errors.New("the creator owns nothing")
	}
	if err == nil {
		err = e.client.Patch(ctx, created, client.RawPatch(types.JSONPatchType, patch))
	}
	if err != nil {
		return "", doing("hand the fields over", err)
	}
	_, dropped, err := p.omit(ctx, name)
	return "after the hand-over, an apply removed " + dropped.String() + ", which Create had written", err
}
