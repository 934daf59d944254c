package writes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// These shapes invite exponential and cubic time, so a fault shows as a test that does not end. make bench has figures.

// repeated is a reconciler that calls so many functions, in whose texts %[1]d is their number.
func repeated(count int, call, function, last string) string {
	var calls, functions strings.Builder
	for i := range count {
		fmt.Fprintf(&calls, call+"\n", i)
		fmt.Fprintf(&functions, function+"\n", i)
	}
	return "func Reconcile(ctx context.Context, c client.Client) error {\nw := &v1.Widget{}\n" +
		"_ = c.Get(ctx, client.ObjectKey{}, w)\n" + calls.String() + last + "\n}\n" + functions.String()
}

func chainOfCopies(length int) string {
	const step = `func step%[1]d(w *v1.Widget) *v1.Widget {
		if w.Name == "%[1]d" { return w }
		changed := w.DeepCopy()
		changed.Status.Conditions = append(changed.Status.Conditions, metav1.Condition{Type: "Step%[1]d"})
		return changed
	}`
	return repeated(length, "w = step%d(w)", step, "return c.Status().Update(ctx, w)")
}

// manyKinds copies more objects of one Go type than get a copy each, but they are of different Kinds.
func manyKinds() string {
	const object = `func object%[1]d() *unstructured.Unstructured {
		u := &unstructured.Unstructured{Object: map[string]any{"field%[1]d": "x"}}
		u.SetKind("Kind%[1]d")
		return u
	}`
	const update = "for _, u := range all { _ = c.Update(ctx, u.DeepCopy()) }\nreturn nil"
	return repeated(12, "all = append(all, object%d())", object, update) + "var all []*unstructured.Unstructured\n"
}

func TestLargePrograms(t *testing.T) {
	const update = `func step%[1]d(ctx context.Context, c client.Client, w *v1.Widget) error {
		w.Status.Conditions = append(w.Status.Conditions, metav1.Condition{Type: "Step%[1]d"})
		return c.Status().Update(ctx, w)
	}`
	files := fixture.Files{
		"chain/a.go":   chainOfCopies(40),
		"updates/a.go": repeated(300, "if err := step%d(ctx, c, w); err != nil { return err }", update, "return nil"),
		"kinds/a.go":   manyKinds(),
		"toolong/a.go": chainOfCopies(1000),
	}
	ws := workspace.InPlace(fixture.New(t, fixture.Objects(), files.WithImports()))
	tree, err := project.Scan(ws, nil)
	fixture.Must(t, err)
	find := func(ctx context.Context, dir string) *calls.Inventory {
		loaded, err := typecheck.Load(t.Context(), ws, tree.Modules[0], []string{"./" + dir})
		fixture.Must(t, err)
		return calls.Find(ctx, tree, [][]*typecheck.Package{loaded}, (*typecheck.Package).Position)
	}
	production := Production{Names: []string{"manager"}, Has: func(string) bool { return true }}

	for dir, paths := range map[string]int{"chain": 40, "updates": 300} {
		group := Judge(find(t.Context(), dir)).Describe(production).Groups[0]
		isWhole := len(group.Paths) == paths && slices.Contains(group.Paths, "status.conditions[type=Step39]")
		if group.Verdict != report.Convert || !isWhole {
			t.Errorf("%s: got %s with %d paths", dir, group.Verdict, len(group.Paths))
		}
	}

	groups := Judge(find(t.Context(), "kinds")).Describe(production).Groups
	if !slices.Equal(groups[0].Paths, []string{"field0"}) || len(groups) < 12 {
		t.Errorf("of %d Kinds, the first has %v", len(groups), groups[0].Paths)
	}

	inventory := find(t.Context(), "toolong")
	judgement := Judge(inventory)
	resolved := judgement.Checks("op", inventory, production)[0]
	isSaid := resolved.Status == report.Limited && strings.Contains(resolved.Reason, "Reconcile")
	if judgement.Totals().Convert > 0 || !isSaid {
		t.Errorf("over the budget: %+v, %+v", judgement.Totals(), resolved)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if inventory := find(ended, "updates"); inventory.Failure == "" || len(inventory.Requests) > 0 {
		t.Errorf("a cancelled search has found %d requests", len(inventory.Requests))
	}
}
