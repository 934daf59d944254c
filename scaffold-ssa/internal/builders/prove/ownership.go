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
	// maxCandidates is how many fields of an object are tried, in search of one that may be changed or removed.
	maxCandidates = 12
	// creator is the field manager that writes with Create, as a controller without Server-Side Apply does.
	creator = "creator"
)

// extraLabel is set and removed along with the field under test, since metadata has setters of its own.
var extraLabel = crdschema.Path{"metadata", "labels", "passing"}

func withLabel(fields jsonobj.Object) jsonobj.Object {
	return jsonobj.With(fields, "a", extraLabel...)
}

func isRemovable(unit specimen.Unit) bool  { return unit.Removable }
func isChangeable(unit specimen.Unit) bool { return unit.Other != nil }

// testObject is a valid object, and those of its fields that a manager can set or leave out separately.
type testObject struct {
	fields jsonobj.Object
	units  []specimen.Unit
}

// oneFieldCheck is a check that needs only one field. The Kind's rules may forbid changing or
// removing a field, so it tries the suitable ones in turn, until the server allows one.
type oneFieldCheck struct {
	// nameSuffix ends the name of the check's object.
	id, nameSuffix string
	suits          func(specimen.Unit) bool
	// store puts the object on the server.
	store func(ctx context.Context, name string, fields jsonobj.Object) error
	// try tests one field. It returns the evidence, or an [unsuitable] error to go on with the next field.
	try func(ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit) (string, error)
}

// unsuitable says why a field cannot be used for a check. That is no fault of the builder.
type unsuitable struct{ error }

func (p *serverProof) oneFieldChecks() []oneFieldCheck {
	return []oneFieldCheck{
		{id: Remove, nameSuffix: "remove", suits: isRemovable, store: p.storeByApply, try: p.omit},
		{id: Conflict, nameSuffix: "contest", suits: isChangeable, store: p.storeByApply, try: p.forceConflict},
		{id: TakeOver, nameSuffix: "created", suits: isRemovable, store: p.storeByCreate, try: p.omitCreated},
	}
}

// runOneFieldCheck tries the objects in order, the cheapest first, and records the first result.
func (p *serverProof) runOneFieldCheck(ctx context.Context, c oneFieldCheck, objects []testObject) {
	if c.id == TakeOver {
		p.specimens.WaitUntilCreateIsFast(ctx) // wait before reserving a name that other checks may need
	}
	whyNot := errors.New("no valid object was found that has a field for it" + specimen.SampleAdvice)
	for i, s := range objects {
		// Each object has its own name, so that the previous one need not be deleted.
		suffix := c.nameSuffix
		if i > 0 {
			suffix += strconv.Itoa(i)
		}
		evidence, err := p.tryFields(ctx, c, s, p.specimens.NameFor(suffix))
		if cause, ok := errors.AsType[unsuitable](err); ok {
			whyNot = fmt.Errorf("no field could show it; the last that was tried: %w", cause.error)
		} else if evidence != "" || err != nil {
			p.sheet.Record(c.id, evidence, err)
			return
		}
	}
	p.sheet.Record(c.id, "", check.Undecidable{Cause: whyNot})
}

// tryFields stores an object and tries its fields. It returns "" and nil if no field suits the check.
func (p *serverProof) tryFields(
	ctx context.Context, c oneFieldCheck, s testObject, name string,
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

// storeByCreate stores an object with Create, and then hands its fields over to the first manager.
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

// unsuitableIfInvalid turns a validation error into [unsuitable]: the Kind's own rules do not let the field change.
func unsuitableIfInvalid(field crdschema.Path, err error) error {
	if apierrors.IsInvalid(err) {
		return unsuitable{during(field.String(), err)}
	}
	return err
}

// hasValue reports whether an object has a value at a path. An empty list or map does not count.
func hasValue(object jsonobj.Object, at crdschema.Path) bool {
	v := jsonobj.Get(object, at...)
	return v != nil && !isDeeplyEmpty(v)
}

// omit applies the object without one field and the label, and checks that both are removed.
func (p *serverProof) omit(
	ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit,
) (evidence string, problem error) {
	before, err := p.specimens.Get(ctx, name)
	if err != nil {
		return "", err
	}
	rest := jsonobj.Without(fields, unit.Path...)
	// A limited builder may never send the field, or always send it. setters or only-set has already reported that.
	if p.inexact.Load() {
		built, err := p.build(name, rest)
		if err != nil {
			return "", err
		}
		if !hasValue(before.Object, unit.Path) || jsonobj.Has(built.Object, unit.Path...) {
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
		return "", unsuitableIfInvalid(unit.Path, err)
	}
	for _, field := range []crdschema.Path{unit.Path, extraLabel} {
		if !hasValue(before.Object, field) {
			return "", fmt.Errorf("%s was never stored", field)
		}
		if hasValue(after.stored.Object, field) {
			return "", fmt.Errorf("%s stayed when its only manager left it out", field)
		}
	}
	return evidence, nil
}

// outermostEmptied returns the path of the outermost struct around a field that is left empty without it, or nil.
func outermostEmptied(object jsonobj.Object, field crdschema.Path) crdschema.Path {
	for depth := 1; depth < len(field); depth++ {
		if !hasValue(object, field[:depth]) {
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

// forceConflict has the second manager apply another value for a field. That must conflict, and succeed with force.
func (p *serverProof) forceConflict(
	ctx context.Context, name string, fields jsonobj.Object, unit specimen.Unit,
) (evidence string, problem error) {
	field := unit.Path
	other := jsonobj.With(jsonobj.Object{}, unit.Other, field...)
	tried, err := p.send(ctx, name, other, dryRun(forced(asSecond)))
	if err != nil {
		return "", unsuitableIfInvalid(field, err)
	}
	before, err := p.specimens.Get(ctx, name)
	if err != nil {
		return "", err
	}
	// The field's own type may write two values alike, and a builder with limits may send neither.
	sent := jsonobj.With(jsonobj.Object{}, jsonobj.Get(tried.sent, field...), field...)
	if isSent := hasValue(tried.sent, field); (isSent && len(p.missing(sent, before.Object)) == 0) ||
		(p.inexact.Load() && (!isSent || !hasValue(before.Object, field))) {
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
	// If the first manager now conflicts, the second owns the field. Unlike a path, that test also works inside a list.
	_, err = p.send(ctx, name, withLabel(fields), dryRun(asFirst))
	if _, isConflict := cluster.Conflicts(err); !isConflict || len(p.notStored(sent, taken.stored)) > 0 {
		return "", errors.Join(fmt.Errorf("force did not hand %s to the second manager", field), err)
	}
	return "another value for " + field.String() + " was refused, and taken with force", nil
}
