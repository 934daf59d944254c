package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

const (
	// maxCandidates is how many fields of an object are tried for one that may change or go.
	maxCandidates = 12
	// creator is the manager that writes as a classic controller does.
	creator = "creator"
)

// passingLabel comes and goes beside the field that a check is about, since metadata has setters of its own.
var passingLabel = crdschema.Path{"metadata", "labels", "passing"}

func withLabel(fields jsonobj.Object) jsonobj.Object {
	return jsonobj.With(fields, "a", passingLabel...)
}

func isRemovable(unit specimen.Unit) bool  { return unit.Removable }
func isChangeable(unit specimen.Unit) bool { return unit.Other != nil }

// subject is an object for the checks that are about one field.
type subject struct {
	fields jsonobj.Object
	units  []specimen.Unit
}

// oneFieldCheck tries the fields that suit it in a stored object, until the server lets it show its claim on one.
type oneFieldCheck struct {
	id, use string
	suits   func(specimen.Unit) bool
	// store makes the object.
	store func(ctx context.Context, name string, fields jsonobj.Object) error
	// try returns the evidence, or an [unsuitable] to go on with the next field.
	try func(ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit) (string, error)
}

// unsuitable says why a field cannot show a claim, which is no fault of the builder.
type unsuitable struct{ error }

func (p *serverProof) oneFieldChecks() []oneFieldCheck {
	return []oneFieldCheck{
		{id: Remove, use: "remove", suits: isRemovable, store: p.storeByApply, try: p.omit},
		{id: Conflict, use: "contest", suits: isChangeable, store: p.storeByApply, try: p.contest},
		{id: TakeOver, use: "created", suits: isRemovable, store: p.storeByCreate, try: p.omitCreated},
	}
}

// decide takes the objects in order of their cost.
func (p *serverProof) decide(ctx context.Context, c oneFieldCheck, subjects []subject) {
	if c.id == TakeOver {
		p.specimens.AwaitPromptCreate(ctx) // before it takes a name that others may wait for
	}
	obstacle := errors.New("no valid object was found that has a field for it" + specimen.SupplyOne)
	for i, s := range subjects {
		// A name for each object spares the server a deletion.
		use := c.use
		if i > 0 {
			use += strconv.Itoa(i)
		}
		evidence, err := p.tryFields(ctx, c, s, p.specimens.NameFor(use))
		if cause, ok := errors.AsType[unsuitable](err); ok {
			obstacle = fmt.Errorf("no field could show it; the last that was tried: %w", cause.error)
		} else if evidence != "" || err != nil {
			p.sheet.Record(c.id, evidence, err)
			return
		}
	}
	p.sheet.Record(c.id, "", check.Undecidable{Cause: obstacle})
}

// tryFields returns nothing at all if no field of the object suits the check.
func (p *serverProof) tryFields(
	ctx context.Context, c oneFieldCheck, s subject, name string,
) (evidence string, problem error) {
	units := slices.DeleteFunc(slices.Clone(s.units), func(unit specimen.Unit) bool { return !c.suits(unit) })
	if len(units) == 0 {
		return "", nil
	}
	defer p.specimens.Use(ctx, name)()
	if err := c.store(ctx, name, withLabel(s.fields)); err != nil {
		return "", err
	}
	for _, unit := range units[:min(len(units), maxCandidates)] {
		evidence, problem = c.try(ctx, name, s.fields, unit)
		if _, goOn := errors.AsType[unsuitable](problem); !goOn {
			break
		}
	}
	return evidence, problem
}

func (p *serverProof) storeByApply(ctx context.Context, name string, fields jsonobj.Object) error {
	_, err := p.send(ctx, name, fields, asFirst)
	return err
}

// storeByCreate makes an object as a classic controller does, and hands its fields over.
func (p *serverProof) storeByCreate(ctx context.Context, name string, fields jsonobj.Object) error {
	built, err := p.build(name, fields)
	if err != nil {
		return err
	}
	created, err := p.specimens.Create(ctx, built.Object, creator)
	if err != nil {
		return during("Create", err)
	}
	return during("hand the fields over", p.specimens.HandOver(ctx, created, creator, specimen.First))
}

// unlessRefused makes a field unsuitable if the Kind's own rules do not let it change.
func unlessRefused(field crdschema.Path, err error) error {
	if apierrors.IsInvalid(err) {
		return unsuitable{during(field.String(), err)}
	}
	return err
}

// holds reports whether an object has a value at a path. A list or map that has lost all of its items has none.
func holds(object jsonobj.Object, at crdschema.Path) bool {
	v := jsonobj.Get(object, at...)
	return v != nil && !isHollow(v)
}

// omit leaves a field and the label out, and sees them go.
func (p *serverProof) omit(
	ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit,
) (evidence string, problem error) {
	before, err := p.specimens.Get(ctx, name)
	if err != nil {
		return "", err
	}
	rest := jsonobj.Without(fields, unit.Path...)
	// A builder with limits may never send the field, or always, which setters and only-set have reported.
	if p.inexact.Load() {
		built, err := p.build(name, rest)
		if err != nil {
			return "", err
		}
		if !holds(before.Object, unit.Path) || jsonobj.Has(built.Object, unit.Path...) {
			return "", unsuitable{fmt.Errorf("the builder cannot both send %s and leave it out", unit.Path)}
		}
	}
	evidence = unit.Path.String() + " went when its manager left it out"
	after, err := p.send(ctx, name, rest, asFirst)
	// The server makes null of a struct that has lost its last field, so that has to be left out too.
	if emptied := outermostEmptied(rest, unit.Path); apierrors.IsInvalid(err) && emptied != nil {
		evidence += fmt.Sprintf(", with %s; an empty %s was refused: %v", emptied, emptied, err)
		after, err = p.send(ctx, name, jsonobj.Without(rest, emptied...), asFirst)
	}
	if err != nil {
		return "", unlessRefused(unit.Path, err)
	}
	for _, field := range []crdschema.Path{unit.Path, passingLabel} {
		if !holds(before.Object, field) {
			return "", fmt.Errorf("%s was never stored", field)
		}
		if holds(after.stored.Object, field) {
			return "", fmt.Errorf("%s stayed when its only manager left it out", field)
		}
	}
	return evidence, nil
}

// outermostEmptied is the path of the struct around a field that has nothing else left in it, or nil.
func outermostEmptied(object jsonobj.Object, field crdschema.Path) crdschema.Path {
	for depth := 1; depth < len(field); depth++ {
		if !holds(object, field[:depth]) {
			return field[:depth]
		}
	}
	return nil
}

func (p *serverProof) omitCreated(
	ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit,
) (evidence string, problem error) {
	evidence, problem = p.omit(ctx, name, fields, unit)
	return "after Create and a hand-over, " + evidence, problem
}

// contest has the second manager apply another value, without force and then with it.
func (p *serverProof) contest(
	ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit,
) (evidence string, problem error) {
	field := unit.Path
	other := jsonobj.With(jsonobj.Object{}, unit.Other, field...)
	tried, err := p.send(ctx, name, other, dryRun(forced(asSecond)))
	if err != nil {
		return "", unlessRefused(field, err)
	}
	before, err := p.specimens.Get(ctx, name)
	if err != nil {
		return "", err
	}
	// The field's own type may write two values alike, and a builder with limits may send neither.
	sent := jsonobj.With(jsonobj.Object{}, jsonobj.Get(tried.sent, field...), field...)
	if isSent := holds(tried.sent, field); (isSent && len(p.missing(sent, before.Object)) == 0) ||
		(p.inexact.Load() && (!isSent || !holds(before.Object, field))) {
		return "", unsuitable{fmt.Errorf("the builder cannot send another value for %s", field)}
	}

	_, err = p.send(ctx, name, other, asSecond)
	if err == nil {
		return "", fmt.Errorf("a second manager applied another value for %s without a conflict", field)
	}
	if !apierrors.IsConflict(err) {
		return "", err
	}
	taken, err := p.send(ctx, name, other, forced(asSecond))
	if err != nil {
		return "", during("apply with force", err)
	}
	// That the first manager now conflicts shows who owns it, even inside a list.
	_, err = p.send(ctx, name, withLabel(fields), dryRun(asFirst))
	if _, isConflict := cluster.Conflicts(err); !isConflict || len(p.notStored(sent, taken.stored)) > 0 {
		return "", errors.Join(fmt.Errorf("force did not hand %s to the second manager", field), err)
	}
	return "another value for " + field.String() + " was refused, and taken with force", nil
}
