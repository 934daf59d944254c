package calls

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// A naive analysis takes exponential or cubic time on these programs, so a regression shows as a test that never ends.

// repeated returns a reconciler that calls count functions. In call and function, %[1]d is the function's number.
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

// manyKinds copies so many objects of one Go type that they would share a clone, if their Kinds did not differ.
func manyKinds() string {
	const shared = "var all []*unstructured.Unstructured\n" +
		"func empty() *unstructured.Unstructured { return &unstructured.Unstructured{} }\n"
	const object = `func object%[1]d() *unstructured.Unstructured {
		u := empty()
		u.Object = map[string]any{"field%[1]d": "x"}
		u.SetKind("Kind%[1]d")
		return u
	}`
	const update = "for _, u := range all { _ = c.Update(ctx, u.DeepCopy()) }\nreturn nil"
	return repeated(12, "all = append(all, object%d())", object, update) + shared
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
		"toolong/a.go": strings.Replace(chainOfCopies(1000), "w = step0", "_ = c.Update(ctx, w); w = step0", 1),
	}
	p := load(t, files)

	for dir, want := range map[string]int{"chain": 40, "updates": 300} {
		inventory := p.find(t.Context(), dir)
		paths := map[OwnedPath]bool{}
		for _, r := range inventory.Requests {
			for _, f := range r.Fields {
				owned, _ := f.AssignedPath()
				paths[owned] = true
			}
		}
		delete(paths, OwnedPath{})
		hasStep := paths[OwnedPath{Path: "status.conditions[type=Step39]"}]
		if inventory.OverBudget != "" || len(paths) != want || !hasStep {
			t.Errorf("%s: got %d paths, %q", dir, len(paths), inventory.OverBudget)
		}
	}

	requests := p.find(t.Context(), "kinds").Requests
	for i := range 12 {
		want := fmt.Sprintf("update Kind%d: field%[1]d", i)
		if !slices.ContainsFunc(requests, func(r *Request) bool { return describe(r) == want }) {
			t.Errorf("none of %d requests is %s", len(requests), want)
		}
	}

	// The budget runs out between the two writes. Neither may look completely known.
	inventory := p.find(t.Context(), "toolong")
	first, last := describe(inventory.Requests[0]), describe(inventory.Requests[1])
	if !strings.HasSuffix(first, ": ?") || last != "unknown ?" || !strings.Contains(inventory.OverBudget, "Reconcile") {
		t.Errorf("over the budget: %s; %s; %q", first, last, inventory.OverBudget)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if inventory := p.find(ended, "updates"); inventory.Failure == "" || len(inventory.Requests) > 0 {
		t.Errorf("a cancelled search has found %d requests", len(inventory.Requests))
	}
}
