package main

import (
	"go/format"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

const source = `package p

import "fmt"

func f() error {
	child := Child{
		Size: 3,
	}
	child.OwnerReferences = owners
	if child.IsOld {
		child.Name = "a"
	}
	if err := r.Update(ctx, child); err != nil {
		return fmt.Errorf("no: %w", err)
	}
	return b.For(x).
		Owns(y).
		Complete(r)
}
`

func TestFaultsInTiming(t *testing.T) {
	const source = `package p

func f() error {
	if err := r.Create(ctx, a); err != nil {
		return err
	}
	if err := r.Get(ctx, key, b); err != nil {
		return err
	}
	if err := r.ensure(ctx, b.Status.ReadyReplicas); err != nil {
		return err
	}
	return b.Owns(&appsv1.Deployment{}).Complete(r)
}
`
	mutants, err := mutantsOf("p.go", source)
	fixture.Must(t, err)
	mutants = slices.DeleteFunc(mutants, func(m mutant) bool { return !m.Operator.isAboutTiming() })
	want := []string{"}; if err := r.Create(ctx, a)", "b.Status.Replicas", "&appsv1.Deployment{}, mutantBuilder."}
	if len(mutants) != len(want) {
		t.Fatalf("got %+v", mutants)
	}
	for i, m := range mutants {
		mutated := m.applyTo(source)
		if _, err := format.Source([]byte(mutated)); err != nil || !strings.Contains(mutated, want[i]) ||
			strings.Count(mutated, "\n") != strings.Count(source, "\n") {
			t.Errorf("%v:\n%s", err, mutated)
		}
	}
}

func TestMutants(t *testing.T) {
	mutants, err := mutantsOf("p.go", source)
	fixture.Must(t, err)
	var got []string
	for _, m := range mutants {
		mutated := m.applyTo(source)
		if _, err := format.Source([]byte(mutated)); err != nil ||
			strings.Count(mutated, "\n") != strings.Count(source, "\n") {
			t.Errorf("%+v gives %v, or moves a line", m, err)
		}
		got = append(got, string(m.Operator)+": "+strings.TrimSpace(strings.Split(mutated, "\n")[m.Line-1]))
	}
	want := []string{
		"drop an owner reference: _ = owners",
		"drop an assignment: ",
		"change a constant: Size: 4,",
		"negate a condition: if !(child.IsOld) {",
		`drop an assignment: _ = "a"`,
		`change a constant: child.Name = "ax"`,
		"drop a write: if err := func(...any) error { return nil }(ctx, child); err != nil {",
		"drop a watch: ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}

	first, again, other := shuffled(slices.Clone(mutants), 1), shuffled(slices.Clone(mutants), 1), shuffled(mutants, 2)
	operators := map[operator]bool{}
	for _, m := range first[:6] {
		operators[m.Operator] = true
	}
	if !slices.Equal(first, again) || slices.Equal(first, other) || len(operators) != 6 {
		t.Errorf("a seed must decide the order, and the first six must be one of each: %v", first)
	}
}
