//go:build e2e

package contract

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// TestRealClients runs the helpers with a manager's client, which reads from a cache and is limited by a role.
func TestRealClients(t *testing.T) {
	s := startWithGadgets(t)
	for name, test := range map[string]func(*operator){
		"a role that may not list":     mayNotList,
		"a steady reconcile":           steadyReconcile,
		"reading its own writes":       readsItsOwnWrites,
		"parents at the same time":     parentsAtOnce,
		"a hand-over without entries":  handOverWithoutEntries,
		"a hand-over of a status":      handOverOfStatus,
		"a hand-over after a rollback": handOverAfterRollback,
	} {
		t.Run(name, func(t *testing.T) { test(s.operator(t, apply)) })
	}
}

// cached returns the operator with a caching client, as a manager has. watches counts the informers' requests.
func (o *operator) cached(config *rest.Config, options client.CacheOptions) (_ *operator, watches *atomic.Int64) {
	watches = &atomic.Int64{}
	ofCache := o.configOf(watches)
	ofCache.Impersonate = config.Impersonate
	informers, err := cache.New(ofCache, cache.Options{Scheme: o.Scheme(), Mapper: o.mapper})
	fixture.Must(o.t, err)
	stopped := make(chan error)
	go func() { stopped <- informers.Start(o.t.Context()) }()
	o.t.Cleanup(func() { fixture.Must(o.t, <-stopped) })
	informers.WaitForCacheSync(o.t.Context())

	options.Reader = informers
	withCache := *o
	withCache.Client, err = client.New(config, client.Options{Scheme: o.Scheme(), Mapper: o.mapper, Cache: &options})
	fixture.Must(o.t, err)
	return &withCache, watches
}

// grant makes a user who has only some verbs on ConfigMaps.
func (o *operator) grant(verbs ...string) *rest.Config {
	name := metav1.ObjectMeta{Name: strings.Join(verbs, "-")}
	rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: verbs}
	fixture.Must(o.t, o.Create(o.t.Context(), &rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{rule}}))
	fixture.Must(o.t, o.Create(o.t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: name,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name.Name}},
	}))
	config := o.configOf(o.requests)
	config.Impersonate.UserName = name.Name
	c, err := client.New(config, client.Options{Scheme: o.Scheme(), Mapper: o.mapper})
	fixture.Must(o.t, err)
	eventually(o.t, "the role counts", func() bool {
		return c.Create(o.t.Context(), named[corev1.ConfigMap](o), client.DryRunAll) == nil
	})
	return config
}

func mayNotList(o *operator) {
	for _, verbs := range [][]string{{"get", "create", "patch"}, {"create", "patch"}} {
		admin := o.operator(o.t, apply).withPaths("data")
		o, watches := admin.cached(admin.grant(verbs...), client.CacheOptions{Unstructured: true})
		write(o, withKeys("kept"))
		write(admin.released(), withKeys("kept", "old"))
		write(o, withKeys("kept"))
		assertStored[corev1.ConfigMap](admin, "data", `{"kept":"kept"}`)
		if watches.Load() > 0 {
			o.t.Error("an informer has started, which can only fail")
		}

		write(admin.released(), withKeys("kept", "old"))
		ctx, cancel := context.WithTimeout(o.t.Context(), time.Minute)
		fixture.Must(o.t, o.owner.HandOver(ctx, o, named[corev1.ConfigMap](o)))
		cancel()
		o.applyKeptKey()
		assertStored[corev1.ConfigMap](admin, "data", `{"kept":"kept"}`)
	}
}

// Each call sends one request, also after the child's own controller has written its status.
func steadyReconcile(o *operator) {
	admin := o.withPaths(append(deploymentPaths, "status.url")...)
	o, _ = admin.cached(o.configOf(o.requests), client.CacheOptions{})
	from := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
	app := corev1.Container{Image: "app:1", Env: []corev1.EnvVar{{Name: "A", ValueFrom: from}}}
	gadget := named[Gadget](o)
	fixture.Must(o.t, errors.Join(deploy(admin.released(), "", "", app), o.Create(o.t.Context(), gadget)))
	reconcile := func() (requests int64) {
		before := o.requests.Load()
		gadget.Status.URL = "same"
		fixture.Must(o.t, errors.Join(deploy(o, "", "", app), o.owner.ApplyStatus(o.t.Context(), o, gadget)))
		return o.requests.Load() - before
	}
	reconcile()
	for replicas := range int32(2) {
		d := get[appsv1.Deployment](admin)
		d.Status.Replicas = replicas
		fixture.Must(o.t, admin.Status().Update(o.t.Context(), d, client.FieldOwner("kube-controller-manager")))
		if requests := reconcile(); requests != 2 {
			o.t.Errorf("two calls have sent %d requests", requests)
		}
	}
}

func readsItsOwnWrites(o *operator) {
	admin := o.withPaths("data")
	o, watches := admin.cached(o.configOf(o.requests), client.CacheOptions{EnableReadYourWritesConsistency: new(true)})
	write(o.released(), withKeys("old"))
	started := watches.Load()
	for i := range 20 {
		o.way = []way{apply, createOrApply, classicCall}[i%3]
		key := strings.Repeat("k", i+1)
		write(o, withKeys(key))
		assertJSON(o.t, get[corev1.ConfigMap](o).Data, asJSON(object{key: key}))
	}
	write(o.released(), withKeys("kept", "old"))
	fixture.Must(o.t, o.owner.HandOver(o.t.Context(), o, named[corev1.ConfigMap](o)))
	o.applyKeptKey()
	assertJSON(o.t, get[corev1.ConfigMap](o).Data, `{"kept":"kept"}`)
	if watches.Load() > started {
		o.t.Error("a second informer has started")
	}
}

// Each parent finds the child missing, and only one may then create it.
func parentsAtOnce(o *operator) {
	for range 10 {
		o := o.operator(o.t, apply).withPaths("data")
		var group errgroup.Group
		for _, parent := range []string{"a", "b", "c"} {
			group.Go(func() error {
				return tryWrite(o, func(child *corev1.ConfigMap) error {
					return controllerutil.SetOwnerReference(o.parent(parent), child, o.Scheme())
				})
			})
		}
		fixture.Must(o.t, group.Wait())
		if owners := ownersOf(get[corev1.ConfigMap](o)); len(owners) != 3 {
			o.t.Fatalf("the child has only the owners %v", owners)
		}
	}
}

func (o *operator) applyKeptKey() {
	pages := corev1ac.ConfigMap(o.key.Name, o.key.Namespace).WithData(map[string]string{"kept": "kept"})
	fixture.Must(o.t, o.Apply(o.t.Context(), pages, client.FieldOwner(newName), client.ForceOwnership))
}

func handOverAfterRollback(o *operator) {
	o = o.withPaths("data")
	for range 2 {
		write(o.released(), withKeys("kept", "old"))
		fixture.Must(o.t, o.owner.HandOver(o.t.Context(), o, named[corev1.ConfigMap](o)))
		o.applyKeptKey()
		assertStored[corev1.ConfigMap](o, "data", `{"kept":"kept"}`)
	}
}

func handOverWithoutEntries(o *operator) {
	write(o.released(), withKeys("kept", "old"))
	o.loseManagedFields(named[corev1.ConfigMap](o))
	fixture.Must(o.t, o.withPaths("data").owner.HandOver(o.t.Context(), o, named[corev1.ConfigMap](o)))
	o.applyKeptKey()
	assertStored[corev1.ConfigMap](o, "data", `{"kept":"kept"}`)

	withOldStatus(o, "a", GadgetStatus{URL: "old"})
	o.loseManagedFields(named[Gadget](o))
	fixture.Must(o.t, o.withPaths("status.url").owner.HandOver(o.t.Context(), o, get[Gadget](o)))
	o.applyStatusAs(newName, object{"ready": true})
	assertStored[Gadget](o, "status", `{"ready":true}`)
}

// A hand-over cannot bypass the webhooks, so it must fail if they would change the object.
func handOverOfStatus(o *operator) {
	for source, cause := range map[string]string{"a": "would change spec.derived", denied: "it has the text"} {
		o := o.operator(o.t, apply).withPaths("status.url")
		withOldStatus(o, source, GadgetStatus{URL: "old"})
		o.admitted.Store(o.key.Name, true)
		before := asJSON(get[Gadget](o))
		err := o.owner.HandOver(o.t.Context(), o, get[Gadget](o))
		if err == nil || !fixture.HasAll(err.Error(), cause, "ApplyStatus") {
			o.t.Errorf("got %v", err)
		}
		assertJSON(o.t, get[Gadget](o), before)
	}
}
