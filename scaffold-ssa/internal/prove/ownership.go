package prove

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

const (
	// maxCandidates is how many fields are tried for one that may change or go.
	maxCandidates = 12
	// creator is the manager that writes as a classic controller does.
	creator = "creator"
)

// contestedLabel stands in where rules pin down every field that is tried.
var contestedLabel = crdschema.Path{"metadata", "labels", "contested"}

func withLabel(fields jsonobj.Object) jsonobj.Object {
	return jsonobj.With(fields, "a", contestedLabel...)
}

// shallowObject is the object for the checks that are about one field.
type shallowObject struct {
	fields  jsonobj.Object
	scalars []specimen.Scalar
}

func (o shallowObject) candidates(suits func(specimen.Scalar) bool) []specimen.Scalar {
	suitable := slices.DeleteFunc(slices.Clone(o.scalars), func(s specimen.Scalar) bool { return !suits(s) })
	return suitable[:min(len(suitable), maxCandidates)]
}

// checkRemoveAndConflict has a manager drop one field, and then two managers fight over another.
func (p *serverProof) checkRemoveAndConflict(ctx context.Context, shallow shallowObject) {
	name, done := p.objectFor(ctx, "contest")
	defer done()
	if _, err := p.send(ctx, name, withLabel(shallow.fields), asFirst); err != nil {
		p.sheet.Record(Remove, "", err)
		p.sheet.Record(Conflict, "", err)
		return
	}
	chosen := p.chooseOmission(ctx, name, shallow)
	gone, err := p.omit(ctx, name, chosen)
	p.sheet.Record(Remove, gone.String()+" went when its manager left it out", err)

	if _, err := p.send(ctx, name, withLabel(chosen.rest), asFirst); err != nil {
		p.sheet.Record(Conflict, "", err)
		return
	}
	contested, err := p.chooseContested(ctx, name, shallow, gone)
	if err == nil {
		err = p.contest(ctx, name, contested)
	}
	p.sheet.Record(Conflict, "another value for "+contested.Path.String()+" was refused, and taken with force", err)
}

// omission is an object without the label, and without one field.
type omission struct {
	field crdschema.Path
	rest  jsonobj.Object
}

// chooseOmission finds a field that the server lets go.
func (p *serverProof) chooseOmission(ctx context.Context, name string, shallow shallowObject) omission {
	for _, scalar := range shallow.candidates(func(s specimen.Scalar) bool { return s.Removable }) {
		rest := jsonobj.Without(shallow.fields, scalar.Path...)
		tried, err := p.send(ctx, name, rest, dryRun(asFirst))
		// A builder with limits may send the field all the same, which only-set has reported.
		isSentAnyway := p.inexact.Load() && jsonobj.Has(tried.sent, scalar.Path...)
		if err == nil && !isSentAnyway {
			return omission{field: scalar.Path, rest: rest}
		}
	}
	return omission{field: contestedLabel, rest: shallow.fields}
}

// omit applies an omission, and sees the field and the label go. It returns the field that has shown it.
func (p *serverProof) omit(ctx context.Context, name string, chosen omission) (gone crdschema.Path, problem error) {
	gone = chosen.field
	before, err := p.specimens.Get(ctx, name)
	if err != nil {
		return gone, err
	}
	after, err := p.send(ctx, name, chosen.rest, asFirst)
	if err != nil {
		return gone, err
	}
	// A builder with limits may never have sent it, which setters has reported.
	if p.inexact.Load() && !jsonobj.Has(before.Object, gone...) {
		gone = contestedLabel
	}
	for _, field := range []crdschema.Path{gone, contestedLabel} {
		if !jsonobj.Has(before.Object, field...) {
			return gone, fmt.Errorf("%s was never stored", field)
		}
		if jsonobj.Has(after.stored.Object, field...) {
			return gone, fmt.Errorf("%s stayed when its only manager left it out", field)
		}
	}
	return gone, nil
}

// chooseContested finds a stored field for which the server takes another value.
func (p *serverProof) chooseContested(
	ctx context.Context, name string, shallow shallowObject, gone crdschema.Path,
) (specimen.Scalar, error) {
	label := specimen.Scalar{Path: contestedLabel, Other: "b"}
	current, err := p.specimens.Get(ctx, name)
	if err != nil {
		return label, err
	}
	canChange := func(s specimen.Scalar) bool { return s.Other != nil && !slices.Equal(s.Path, gone) }
	for _, scalar := range shallow.candidates(canChange) {
		tried, err := p.send(ctx, name, otherValue(scalar), dryRun(forced(asSecond)))
		stored := jsonobj.Get(current.Object, scalar.Path...)
		isSent := jsonobj.Get(tried.sent, scalar.Path...) == scalar.Other
		if err == nil && isSent && stored != nil && stored != scalar.Other {
			return scalar, nil
		}
	}
	return label, nil
}

func otherValue(scalar specimen.Scalar) jsonobj.Object {
	return jsonobj.With(jsonobj.Object{}, scalar.Other, scalar.Path...)
}

// contest has the second manager apply another value, without force and then with it.
func (p *serverProof) contest(ctx context.Context, name string, contested specimen.Scalar) error {
	field := contested.Path
	_, err := p.send(ctx, name, otherValue(contested), asSecond)
	if err == nil {
		return fmt.Errorf("a second manager changed %s without a conflict", field)
	}
	if !apierrors.IsConflict(err) {
		return err
	}
	taken, err := p.send(ctx, name, otherValue(contested), forced(asSecond))
	if err != nil {
		return during("apply with force", err)
	}
	hasValue := jsonobj.Get(taken.stored.Object, field...) == contested.Other
	hasOwner := cluster.Owns(taken.stored, specimen.Second, field) && !cluster.Owns(taken.stored, specimen.First, field)
	if !hasValue || !hasOwner {
		return fmt.Errorf("force did not hand %s to the second manager", field)
	}
	return nil
}

// checkTakeOver makes an object as a classic controller does, hands its fields over,
// and removes one of them with an apply.
func (p *serverProof) checkTakeOver(ctx context.Context, shallow shallowObject) (evidence string, problem error) {
	p.specimens.AwaitPromptCreate(ctx) // before it takes a name that others may wait for
	name, done := p.objectFor(ctx, "created")
	defer done()
	built, err := p.build(name, withLabel(shallow.fields))
	if err != nil {
		return "", err
	}
	created, err := p.specimens.Create(ctx, built.Object, creator)
	if err != nil {
		return "", during("Create", err)
	}
	if err := p.specimens.HandOver(ctx, created, creator, specimen.First); err != nil {
		return "", during("hand the fields over", err)
	}
	gone, err := p.omit(ctx, name, p.chooseOmission(ctx, name, shallow))
	return "after the hand-over, an apply removed " + gone.String() + ", which Create had written", err
}
