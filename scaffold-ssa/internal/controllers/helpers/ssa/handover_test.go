package ssa_test

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/ssa"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func owning(paths ...string) ssa.Owner {
	return ssa.Owner{Name: "widget-controller", OldNames: []string{"manager"}, Paths: paths}
}

func TestHandOver(t *testing.T) {
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, server){
		"removes what earlier releases wrote": testRemoval,
		"again":                               testAgain,
		"function":                            testFunction,
		"old names":                           testOldNames,
		"other versions":                      testOtherVersions,
		"stale object":                        testStaleObject,
		"stale cache":                         testStaleCache,
		"stripped cache":                      testStrippedCache,
		"unstructured":                        testUnstructured,
		"bad input":                           testBadInput,
		"status of others":                    testStatusOfOthers,
		"empty status":                        testEmptyStatus,
		"atomic list":                         testAtomicList,
		"deleted":                             testDeleted,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

// Each case also runs with csaupgrade, to show that a naive hand-over does lose the field.
func TestNothingOfOthersIsLost(t *testing.T) {
	s := startServer(t)
	for name, c := range map[string]struct {
		// before is what several programs that are all called manager have written.
		before      func(program)
		owner       ssa.Owner
		subresource string
		theirs      func(*Widget) any
		want        string
	}{
		"the spec that another operator made": {
			before: func(p program) {
				p.create(func(w *Widget) { w.Spec = WidgetSpec{Size: 3, Color: "red"} })
				p.update(withData("own"))
			},
			owner:  owning("data"),
			theirs: func(w *Widget) any { return w.Spec },
			want:   `{"size":3,"color":"red"}`,
		},
		"the condition of another operator": {
			before: func(p program) {
				p.create(nothing)
				p.updateStatus(withCondition("Audited"))
				p.updateStatus(withCondition("Ready"))
			},
			owner:       owning("status.conditions[type=Ready]"),
			subresource: "status",
			theirs:      func(w *Widget) any { return w.Status.Conditions[0] },
			want:        `{"type":"Audited","status":"True"}`,
		},
		"the finalizer of a second controller": {
			before: func(p program) {
				p.create(func(w *Widget) { w.Finalizers = []string{"example.com/own"} })
				p.update(func(w *Widget) { w.Finalizers = append(w.Finalizers, "example.com/dns") })
			},
			owner:  owning("metadata.finalizers[example.com/own]"),
			theirs: func(w *Widget) any { return w.Finalizers },
			want:   `["example.com/dns"]`,
		},
	} {
		apply := func(p program) {
			if c.subresource == "" {
				fixture.Must(p.t, c.owner.Apply(p.t.Context(), p, p.desired(withData("own"))))
			} else {
				fixture.Must(p.t, c.owner.ApplyStatus(p.t.Context(), p, p.desired(withCondition("Ready"))))
			}
		}
		t.Run(name, func(t *testing.T) {
			p := s.program(t, "manager", v1)
			c.before(p)
			apply(p)
			apply(p)
			assertJSON(t, c.theirs(p.get()), c.want)
		})
		t.Run(name+" with csaupgrade", func(t *testing.T) {
			p := s.program(t, "manager", v1)
			c.before(p)
			part := csaupgrade.Subresource(c.subresource)
			patch, err := csaupgrade.UpgradeManagedFieldsPatch(p.get(), sets.New("manager"), c.owner.Name, part)
			fixture.Must(t, err)
			fixture.Must(t, p.Patch(t.Context(), p.named(), client.RawPatch(types.JSONPatchType, patch)))
			apply(p)
			if asJSON(c.theirs(p.get())) == c.want {
				t.Error("nothing is lost this way either")
			}
		})
	}
}

func testRemoval(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(func(w *Widget) {
		withData("kept", "retired")(w)
		w.Labels = map[string]string{"app.kubernetes.io/name": "own", "team": "theirs"}
		w.Spec = WidgetSpec{Size: 3, Color: "red"}
	})
	desired := p.desired(withData("kept"))
	owner := owning("data", "spec.size", "metadata.labels[app.kubernetes.io/name]")
	fixture.Must(t, owner.Apply(t.Context(), p, desired))
	assertJSON(t, []any{desired.Data, desired.Spec, desired.Labels}, `[{"kept":"x"},{"color":"red"},{"team":"theirs"}]`)
	assertJSON(t, desired, asJSON(p.get()))
}

func testAgain(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(withData("own"))
	p.updateStatus(withCondition("Ready"))
	owner := owning("data[own]", "data[retired]", "status.conditions[type=Ready]")
	fixture.Must(t, owner.HandOver(t.Context(), p, p.named()))

	// A write by another program called manager, outside the paths, must not cause another hand-over.
	p.update(withData("theirs"))
	p.updateStatus(withCondition("Audited"))
	stored := p.get()
	sent := p.requests.Load()
	fixture.Must(t, owner.HandOver(t.Context(), p, stored))
	if more := p.requests.Load() - sent; more > 0 {
		t.Errorf("the second hand-over has sent %d requests", more)
	}

	p.update(withData("retired"))
	fixture.Must(t, owner.HandOver(t.Context(), p, p.get()))
	held := p.heldBy(owner.Name)
	if !fixture.HasAll(held, "f:own", "f:retired", "Ready") || strings.Contains(held, "theirs") {
		t.Errorf("after a rollback, the owner holds %s", held)
	}
}

func testFunction(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	run := func(edit func(*Widget)) (controllerutil.OperationResult, error) {
		w := p.named()
		return owning("data").CreateOrApply(t.Context(), p, w, func() error {
			edit(w)
			return nil
		})
	}
	var results []controllerutil.OperationResult
	for _, key := range []string{"a", "a", "b"} {
		result, err := run(withData(key))
		fixture.Must(t, err)
		results = append(results, result)
	}
	assertJSON(t, []any{results, p.get().Data}, `[["created","unchanged","updated"],{"a":"x","b":"x"}]`)

	if _, err := run(func(w *Widget) { w.Name = "other" }); err == nil {
		t.Error("the function has renamed the object")
	}
	// What the function has read is out of date.
	_, err := run(func(w *Widget) {
		p.update(withData("meanwhile"))
		w.Data = nil
	})
	if !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, got %v", err)
	}
}

func testOldNames(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(withData("first"))
	s.program(t, "Go-http-client", v1).update(withData("second"))
	s.program(t, "kubectl", v1).update(withData("user"))
	fixture.Must(t, ssa.Owner{Name: "manager"}.Apply(t.Context(), p, p.desired(withData("applier"))))

	owner := ssa.Owner{Name: "own", OldNames: []string{"manager", "Go-http-client"}, Paths: []string{"data"}}
	fixture.Must(t, owner.Apply(t.Context(), p, p.desired(withData("new"))))
	assertJSON(t, p.get().Data, `{"applier":"x","new":"x","user":"x"}`)
}

func testOtherVersions(t *testing.T, s server) {
	for name, c := range map[string]struct {
		alsoInV1 bool
		// want is the version of the entry, which tells the server how to read it.
		want string
	}{
		"only":  {false, v1beta1.String()},
		"mixed": {true, v1.String()},
	} {
		t.Run(name, func(t *testing.T) {
			p := s.program(t, "manager", v1)
			s.program(t, "manager", v1beta1).create(withData("beta"))
			if c.alsoInV1 {
				p.update(withData("stable"))
			}
			stored := p.get()
			fixture.Must(t, owning("data").HandOver(t.Context(), p, stored))
			for _, entry := range stored.ManagedFields {
				if entry.Operation == metav1.ManagedFieldsOperationApply && entry.APIVersion != c.want {
					t.Errorf("the entry is of %s, want %s", entry.APIVersion, c.want)
				}
			}
			fixture.Must(t, owning("data").Apply(t.Context(), p, p.desired(withData("new"))))
			assertJSON(t, p.get().Data, `{"new":"x"}`)
		})
	}
}

func testStaleObject(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(nothing)
	p.updateStatus(withCondition("Ready"))
	stale := p.get()
	p.updateStatus(func(w *Widget) { w.Status.URL = "old" })
	s.program(t, "auditor", v1).updateStatus(withCondition("Audited"))

	owner := owning("status.url", "status.conditions[type=Ready]")
	fixture.Must(t, owner.HandOver(t.Context(), p, stale))
	if err := owner.ApplyStatus(t.Context(), p, stale); !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, got %v", err)
	}
	if !strings.Contains(p.heldBy("auditor"), "Audited") || !strings.Contains(p.heldBy(owner.Name), "f:url") {
		t.Errorf("the hand-over has gone by the stale object: %s", asJSON(p.get().ManagedFields))
	}
}

func testStaleCache(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	cached := p.withStoppedCache(cache.Options{})
	p.create(withData("retired"))
	if err := cached.Get(t.Context(), client.ObjectKeyFromObject(p.named()), &Widget{}); !apierrors.IsNotFound(err) {
		t.Fatalf("the cache is not stale: %v", err)
	}
	fixture.Must(t, owning("data").Apply(t.Context(), cached, p.desired(withData("new"))))
	assertJSON(t, p.get().Data, `{"new":"x"}`)
}

func testStrippedCache(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(withData("retired"))
	before := asJSON(p.get())
	stripped := p.withStoppedCache(cache.Options{DefaultTransform: cache.TransformStripManagedFields()})
	err := owning("data").HandOver(t.Context(), stripped, p.named())
	if !errors.Is(err, ssa.ErrNoManagedFields) || !fixture.HasAll(err.Error(), p.named().Name, "TransformStrip") {
		t.Errorf("got %v", err)
	}
	assertJSON(t, p.get(), before)

	// The other methods do not read the cache.
	w := stripped.edited(func(w *Widget) { w.Status.URL = "new" })
	fixture.Must(t, owning("status.url").ApplyStatus(t.Context(), stripped, w))
	fixture.Must(t, owning("data").Apply(t.Context(), stripped, p.desired(withData("new"))))
	assertJSON(t, []any{p.get().Data, p.get().Status.URL}, `[{"new":"x"},"new"]`)
}

func testUnstructured(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(withData("retired"))
	desired := &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"new": "x"}}}
	desired.SetGroupVersionKind(v1.WithKind("Widget"))
	desired.SetName(p.named().Name)
	desired.SetNamespace(p.named().Namespace)
	fixture.Must(t, owning("data").Apply(t.Context(), p, desired))
	assertJSON(t, desired.Object["data"], `{"new":"x"}`)
}

func testBadInput(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(withData("kept"))
	before := asJSON(p.get())
	for want, err := range map[string]error{
		"has no Name":              ssa.Owner{}.Apply(t.Context(), p, p.named()),
		`"" is no path`:            owning("").Apply(t.Context(), p, p.named()),
		`".data" is no path`:       owning(".data").HandOver(t.Context(), p, p.named()),
		`"status.x[y" is no path`:  owning("status.x[y").ApplyStatus(t.Context(), p, p.get()),
		"has come from the server": owning("data").Apply(t.Context(), p, p.get()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	assertJSON(t, p.get(), before)
}

func testStatusOfOthers(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(nothing)
	p.updateStatus(func(w *Widget) {
		w.Status = WidgetStatus{URL: "old", Phase: "theirs", Conditions: []Condition{{"Audited", "True"}}}
	})
	owner := owning("status.url", "status.conditions[type=Ready]")
	w := p.edited(withCondition("Ready"))
	w.Status.URL = ""
	fixture.Must(t, owner.ApplyStatus(t.Context(), p, w))
	// w now holds the server's answer, so it can be sent again. A field that no manager owns needs no path.
	withCondition("New")(w)
	fixture.Must(t, owner.ApplyStatus(t.Context(), p, w))
	assertJSON(t, w.Status, `{"phase":"theirs","conditions":[{"type":"Audited","status":"True"},`+
		`{"type":"Ready","status":"True"},{"type":"New","status":"True"}]}`)
	if held := p.heldBy(owner.Name); strings.Contains(held, "Audited") || strings.Contains(held, "phase") {
		t.Errorf("the owner has claimed what is another's: %s", held)
	}

	w.Status.Phase = "outside the paths"
	fixture.Must(t, owner.ApplyStatus(t.Context(), p, w))
	assertJSON(t, p.get().Status.Phase, `"outside the paths"`)
}

func testEmptyStatus(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(nothing)
	p.updateStatus(withCondition("Ready"))
	w := p.edited(func(w *Widget) { w.Status = WidgetStatus{} })
	fixture.Must(t, owning("status.conditions[type=Ready]").ApplyStatus(t.Context(), p, w))
	assertJSON(t, p.get().Status, `{"conditions":null}`)
}

// The server takes such a list only as a whole, so the items of others must be sent along.
func testAtomicList(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(nothing)
	p.updateStatus(func(w *Widget) { w.Status.Atomic = []Condition{{"Audited", "True"}, {"Ready", "False"}} })
	w := p.edited(func(w *Widget) { w.Status.Atomic[1].Status = "True" })
	fixture.Must(t, owning("status.atomic[type=Ready]").ApplyStatus(t.Context(), p, w))
	assertJSON(t, p.get().Status.Atomic, `[{"type":"Audited","status":"True"},{"type":"Ready","status":"True"}]`)
}

func testDeleted(t *testing.T, s server) {
	p := s.program(t, "manager", v1)
	p.create(nothing)
	last := p.edited(withCondition("Ready"))
	fixture.Must(t, p.Delete(t.Context(), p.named()))
	if err := owning("status.conditions").ApplyStatus(t.Context(), p, last); !apierrors.IsNotFound(err) {
		t.Errorf("want not found, got %v", err)
	}
	withUID := p.desired(func(w *Widget) { w.UID = last.UID })
	if err := owning("data").Apply(t.Context(), p, withUID); !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, got %v", err)
	}
	fixture.Must(t, owning("data").Apply(t.Context(), p, p.desired(withData("new"))))
	assertJSON(t, p.get().Data, `{"new":"x"}`)
}
