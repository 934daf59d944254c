package ssa_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/contract"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	_ "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest" // quiets the server
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// Widget is the Kind of testdata/crd.yaml.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Data              map[string]string `json:"data,omitempty"`
	Spec              WidgetSpec        `json:"spec,omitempty"`
	Status            WidgetStatus      `json:"status,omitempty"`
}

type WidgetSpec struct {
	Size  int    `json:"size,omitempty"`
	Color string `json:"color,omitempty"`
}

type WidgetStatus struct {
	URL        string      `json:"url,omitempty"`
	Phase      string      `json:"phase,omitempty"`
	Conditions []Condition `json:"conditions"`
	Atomic     []Condition `json:"atomic,omitempty"`
}

type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Widget `json:"items"`
}

func (w *Widget) DeepCopyObject() runtime.Object     { return deepCopy(w) }
func (l *WidgetList) DeepCopyObject() runtime.Object { return deepCopy(l) }

func deepCopy[T any](value *T) *T {
	var copied T
	_ = json.Unmarshal([]byte(asJSON(value)), &copied)
	return &copied
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

var (
	v1      = schema.GroupVersion{Group: "shop.example.com", Version: "v1"}
	v1beta1 = schema.GroupVersion{Group: "shop.example.com", Version: "v1beta1"}
)

// server is an embedded API server with the CRD installed.
type server struct {
	config *rest.Config
	mapper meta.RESTMapper
}

func startServer(t *testing.T) server {
	started, err := apiserver.Start(t.Context(), apiserver.Embedded)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, started.Stop()) })
	c, err := cluster.Connect(started.Config)
	fixture.Must(t, err)
	defer c.Close()
	var crd crdschema.CRD
	fixture.Must(t, yaml.Unmarshal([]byte(fixture.Read(t, "testdata", "crd.yaml")), &crd))
	fixture.Must(t, c.Install(t.Context(), &crd))

	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(v1.WithKind("Widget"), meta.RESTScopeNamespace)
	mapper.Add(v1beta1.WithKind("Widget"), meta.RESTScopeNamespace)
	return server{config: started.Config, mapper: mapper}
}

// program is a client without a FieldOwner, so that its field manager is the name of its binary.
type program struct {
	client.Client
	t        *testing.T
	config   *rest.Config
	requests *atomic.Int64
}

func (s server) program(t *testing.T, binary string, version schema.GroupVersion) program {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme, version)
	p := program{t: t, config: rest.CopyConfig(s.config), requests: &atomic.Int64{}}
	p.config.UserAgent = binary + "/v0.0.0"
	p.config.WarningHandlerWithContext = rest.NoWarnings{}
	contract.CountRequests(p.config, p.requests)
	var err error
	p.Client, err = client.New(p.config, client.Options{Scheme: scheme, Mapper: s.mapper})
	fixture.Must(t, err)
	return p
}

// withStoppedCache returns a client whose cache has what the server has now, and gets no later events.
func (p program) withStoppedCache(options cache.Options) program {
	options.Scheme = p.Scheme()
	options.Mapper = p.RESTMapper()
	informers, err := cache.New(p.config, options)
	fixture.Must(p.t, err)
	ctx, stop := context.WithCancel(p.t.Context())
	defer stop()
	_, err = informers.GetInformer(ctx, &Widget{})
	fixture.Must(p.t, err)
	stopped := make(chan error)
	go func() { stopped <- informers.Start(ctx) }()
	informers.WaitForCacheSync(ctx)
	stop()
	fixture.Must(p.t, <-stopped)

	reading := &client.CacheOptions{Reader: informers}
	p.Client, err = client.New(p.config, client.Options{Scheme: p.Scheme(), Mapper: p.RESTMapper(), Cache: reading})
	fixture.Must(p.t, err)
	return p
}

// named returns an empty object that is named after the test.
func (p program) named() *Widget {
	name := strings.ToLower(strings.NewReplacer("/", "-", "_", "-").Replace(p.t.Name()))
	return &Widget{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: cluster.Namespace}}
}

func (p program) desired(edit func(*Widget)) *Widget {
	w := p.named()
	edit(w)
	return w
}

func (p program) get() *Widget {
	w := p.named()
	fixture.Must(p.t, p.Get(p.t.Context(), client.ObjectKeyFromObject(w), w))
	return w
}

func (p program) create(edit func(*Widget)) {
	fixture.Must(p.t, p.Create(p.t.Context(), p.desired(edit)))
}

func (p program) edited(edit func(*Widget)) *Widget {
	w := p.get()
	edit(w)
	return w
}

func (p program) update(edit func(*Widget)) {
	fixture.Must(p.t, p.Update(p.t.Context(), p.edited(edit)))
}

func (p program) updateStatus(edit func(*Widget)) {
	fixture.Must(p.t, p.Status().Update(p.t.Context(), p.edited(edit)))
}

// heldBy returns a manager's managedFields as JSON.
func (p program) heldBy(manager string) string {
	var held string
	for _, entry := range p.get().ManagedFields {
		if entry.Manager == manager {
			held += asJSON(entry.FieldsV1)
		}
	}
	return held
}

func assertJSON(t *testing.T, got any, want string) {
	t.Helper()
	if asJSON(got) != want {
		t.Errorf("got  %s\nwant %s", asJSON(got), want)
	}
}

func nothing(*Widget) {}

func withData(keys ...string) func(*Widget) {
	return func(w *Widget) {
		if w.Data == nil {
			w.Data = map[string]string{}
		}
		for _, key := range keys {
			w.Data[key] = "x"
		}
	}
}

func withCondition(name string) func(*Widget) {
	return func(w *Widget) { w.Status.Conditions = append(w.Status.Conditions, Condition{name, "True"}) }
}
