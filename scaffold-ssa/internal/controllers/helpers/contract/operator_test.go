//go:build e2e

package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/ssa"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// This file has what the hand-written cases share.

// Gadget is the Kind of testdata/gadget.yaml.
type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              GadgetSpec   `json:"spec,omitempty"`
	Status            GadgetStatus `json:"status,omitempty"`
}

type GadgetSpec struct {
	Size       int    `json:"size,omitempty"`
	Paused     bool   `json:"paused"`
	Replicas   int32  `json:"replicas"`
	Source     string `json:"source,omitempty"`
	Derived    string `json:"derived,omitempty"`
	Undeclared string `json:"undeclared,omitempty"`
	Backup     struct {
		Prune bool `json:"prune"`
	} `json:"backup,omitempty"`
	Retry struct {
		Limit int    `json:"limit,omitempty"`
		Codes *[]int `json:"codes,omitempty"`
	} `json:"retry,omitempty"`
	Target map[string]string `json:"target,omitempty"`
}

type GadgetStatus struct {
	Ready      bool              `json:"ready"`
	URL        string            `json:"url,omitempty"`
	Failure    string            `json:"failure,omitempty"`
	Progress   *Progress         `json:"progress,omitempty"`
	Conditions []Condition       `json:"conditions,omitempty"`
	Atomic     []Condition       `json:"atomic,omitempty"`
	Zones      map[string]string `json:"zones,omitempty"`
}

type Progress struct {
	Step string `json:"step,omitempty"`
}

type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

func (g *Gadget) DeepCopyObject() runtime.Object {
	copied := &Gadget{}
	_ = json.Unmarshal([]byte(asJSON(g)), copied)
	return copied
}

func startWithGadgets(t *testing.T) *server {
	var schema apiextensionsv1.JSONSchemaProps
	fixture.Must(t, yaml.UnmarshalStrict([]byte(fixture.Read(t, "testdata", "gadget.yaml")), &schema))
	return startServer(t, crdOf("Gadget", schema))
}

// way is how an operator writes: with the classic call, or with one of the helpers.
type way string

const (
	classicCall   way = "classic"
	apply         way = "Apply"
	createOrApply way = "CreateOrApply"
)

// operator writes one object, in one way.
type operator struct {
	client.Client
	*server
	t        *testing.T
	way      way
	owner    ssa.Owner
	key      client.ObjectKey
	requests *atomic.Int64
}

func (s *server) operator(t *testing.T, way way) *operator {
	o := &operator{server: s, t: t, way: way, requests: &atomic.Int64{}}
	o.Client = s.connect(t, schemeWith(t, map[string]runtime.Object{"Gadget": &Gadget{}}), o.requests)
	o.key = client.ObjectKey{Namespace: withWebhooks, Name: fmt.Sprint("case-", played.Add(1))}
	return o
}

// withPaths returns the operator with the Owner that the guide recommends for some paths.
func (o *operator) withPaths(paths ...string) *operator {
	named := *o
	named.owner = ssa.Owner{Name: newName, OldNames: []string{oldName}, Paths: paths}
	return &named
}

// released returns the operator as it was before the conversion.
func (o *operator) released() *operator {
	old := *o
	old.way = classicCall
	return &old
}

// pointer is a pointer to a Kind's Go type.
type pointer[O any] interface {
	*O
	client.Object
}

func named[O any, P pointer[O]](o *operator) P {
	obj := P(new(O))
	obj.SetNamespace(o.key.Namespace)
	obj.SetName(o.key.Name)
	return obj
}

func tryWrite[O any, P pointer[O]](o *operator, mutate func(P) error) (err error) {
	obj := named[O, P](o)
	switch o.way {
	case classicCall:
		_, err = controllerutil.CreateOrUpdate(o.t.Context(), o, obj, func() error { return mutate(obj) })
	case createOrApply:
		_, err = o.owner.CreateOrApply(o.t.Context(), o, obj, func() error { return mutate(obj) })
	case apply:
		err = errors.Join(mutate(obj), o.owner.Apply(o.t.Context(), o, obj))
	}
	return err
}

func write[O any, P pointer[O]](o *operator, mutate func(P)) {
	o.t.Helper()
	fixture.Must(o.t, tryWrite(o, func(obj P) error {
		mutate(obj)
		return nil
	}))
}

func get[O any, P pointer[O]](o *operator) P {
	o.t.Helper()
	obj := named[O, P](o)
	fixture.Must(o.t, o.Get(o.t.Context(), o.key, obj))
	return obj
}

// editAs is an update by another manager.
func editAs[O any, P pointer[O]](o *operator, manager string, edit func(P)) {
	o.t.Helper()
	obj := get[O, P](o)
	edit(obj)
	fixture.Must(o.t, o.Update(o.t.Context(), obj, client.FieldOwner(manager)))
}

func (o *operator) writeStatus(edit func(*GadgetStatus)) {
	o.t.Helper()
	gadget := get[Gadget](o)
	edit(&gadget.Status)
	if o.way == classicCall {
		fixture.Must(o.t, o.Status().Update(o.t.Context(), gadget))
	} else {
		fixture.Must(o.t, o.owner.ApplyStatus(o.t.Context(), o, gadget))
	}
}

// applyStatusAs is an apply by another manager.
func (o *operator) applyStatusAs(manager string, status object) {
	o.t.Helper()
	body := object{"apiVersion": groupVersion.String(), "kind": "Gadget"}
	if status != nil {
		body["status"] = status
	}
	patch := client.RawPatch(types.ApplyPatchType, []byte(asJSON(body)))
	err := o.Status().Patch(o.t.Context(), named[Gadget](o), patch, client.FieldOwner(manager), client.ForceOwnership)
	fixture.Must(o.t, err)
}

func (o *operator) loseManagedFields(obj client.Object) {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"managedFields":[{}]}}`))
	fixture.Must(o.t, o.Patch(o.t.Context(), obj, patch))
	if len(obj.GetManagedFields()) > 0 {
		o.t.Fatal("the object still has managedFields")
	}
}

// assertStored compares a field of the stored object with some JSON.
func assertStored[O any, P pointer[O]](o *operator, path, want string) {
	o.t.Helper()
	obj, err := stored(o.t.Context(), o, named[O, P](o))
	fixture.Must(o.t, err)
	got, _, _ := unstructured.NestedFieldNoCopy(obj.Object, strings.Split(path, ".")...)
	assertJSON(o.t, got, want)
}

func assertJSON(t *testing.T, got any, want string) {
	t.Helper()
	if asJSON(got) != want {
		t.Errorf("got  %s\nwant %s", asJSON(got), want)
	}
}
