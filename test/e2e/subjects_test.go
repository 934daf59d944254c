//go:build e2e

package e2e

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webbetav1ac "example.com/project-v4/api/applyconfiguration/web-beta/v1"
	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv2ac "example.com/project-v4/api/applyconfiguration/web/v2"
	webbetav1 "example.com/project-v4/api/web-beta/v1"
	webv1 "example.com/project-v4/api/web/v1"
	webv2 "example.com/project-v4/api/web/v2"
)

// fields is what every Kind of the sample has, under one name or another.
type fields struct {
	Replicas   int32             // has a default; zero leaves it out
	Hosts      []string          // an atomic list
	Items      map[string]string // a keyed list
	Conditions []string          // the types of the status conditions
}

// subject is a Kind and version, with the way to its generated builders.
type subject struct {
	name, apiVersion string
	clusterScoped    bool
	defaultReplicas  int32
	// list, key and value name the keyed list and its fields.
	list, key, value string
	// required is what build always sets, because the schema demands it.
	required []string

	build func(client.ObjectKey, fields) runtime.ApplyConfiguration
	read  func(context.Context, client.ObjectKey) (client.Object, fields, error)
}

// itemPaths lists what the manager of one item of the keyed list owns.
func (s subject) itemPaths(key string) []string {
	item := fmt.Sprintf(".spec.%s[%s=%q].", s.list, s.key, key)
	return []string{item + s.key, item + s.value}
}

// stored expects the object to exist.
func (s subject) stored(ctx context.Context, key client.ObjectKey) (client.Object, fields) {
	GinkgoHelper()
	obj, f, err := s.read(ctx, key)
	Expect(err).To(Succeed())
	return obj, f
}

var siteV1 = subject{
	name: "a namespaced Kind", apiVersion: "web.example.com/v1", defaultReplicas: 1,
	list: "routes", key: "path", value: "page", required: templatePaths,
	build: func(key client.ObjectKey, f fields) runtime.ApplyConfiguration {
		spec := webv1ac.SiteSpec().WithHosts(f.Hosts...).WithTemplate(podTemplate("server:1"))
		if f.Replicas != 0 {
			spec.WithReplicas(f.Replicas)
		}
		for k, v := range f.Items {
			spec.WithRoutes(webv1ac.Route().WithPath(k).WithPage(v))
		}
		site := webv1ac.Site(key.Name, key.Namespace).WithSpec(spec)
		if f.Conditions != nil {
			site.WithStatus(webv1ac.SiteStatus().WithConditions(conditions(f.Conditions...)...))
		}
		return site
	},
	read: func(ctx context.Context, key client.ObjectKey) (client.Object, fields, error) {
		site := &webv1.Site{}
		err := k8s.Get(ctx, key, site)
		return site, toFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions, site.Spec.Routes,
			func(r webv1.Route) (string, string) { return r.Path, r.Page }), err
	},
}

var siteV2 = subject{
	name: "its second version", apiVersion: "web.example.com/v2", defaultReplicas: 1,
	list: "routes", key: "path", value: "page", required: templatePaths,
	build: func(key client.ObjectKey, f fields) runtime.ApplyConfiguration {
		spec := webv2ac.SiteSpec().WithHosts(f.Hosts...).WithTemplate(podTemplate("server:1"))
		if f.Replicas != 0 {
			spec.WithReplicas(f.Replicas)
		}
		for k, v := range f.Items {
			spec.WithRoutes(webv2ac.Route().WithPath(k).WithPage(v))
		}
		site := webv2ac.Site(key.Name, key.Namespace).WithSpec(spec)
		if f.Conditions != nil {
			site.WithStatus(webv2ac.SiteStatus().WithConditions(conditions(f.Conditions...)...))
		}
		return site
	},
	read: func(ctx context.Context, key client.ObjectKey) (client.Object, fields, error) {
		site := &webv2.Site{}
		err := k8s.Get(ctx, key, site)
		return site, toFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions, site.Spec.Routes,
			func(r webv2.Route) (string, string) { return r.Path, r.Page }), err
	},
}

var betaSite = subject{
	name: "the same Kind in a look-alike group", apiVersion: "web-beta.example.com/v1", defaultReplicas: 3,
	list: "experiments", key: "name", value: "audience",
	build: func(key client.ObjectKey, f fields) runtime.ApplyConfiguration {
		spec := webbetav1ac.SiteSpec().WithHosts(f.Hosts...)
		if f.Replicas != 0 {
			spec.WithReplicas(f.Replicas)
		}
		for k, v := range f.Items {
			spec.WithExperiments(webbetav1ac.Experiment().WithName(k).WithAudience(v))
		}
		site := webbetav1ac.Site(key.Name, key.Namespace).WithSpec(spec)
		if f.Conditions != nil {
			site.WithStatus(webbetav1ac.SiteStatus().WithConditions(conditions(f.Conditions...)...))
		}
		return site
	},
	read: func(ctx context.Context, key client.ObjectKey) (client.Object, fields, error) {
		site := &webbetav1.Site{}
		err := k8s.Get(ctx, key, site)
		return site, toFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions, site.Spec.Experiments,
			func(e webbetav1.Experiment) (string, string) { return e.Name, e.Audience }), err
	},
}

var region = subject{
	name: "a cluster-scoped Kind", apiVersion: "web.example.com/v1", clusterScoped: true, defaultReplicas: 2,
	list: "zones", key: "name", value: "provider",
	build: func(key client.ObjectKey, f fields) runtime.ApplyConfiguration {
		spec := webv1ac.RegionSpec().WithHosts(f.Hosts...)
		if f.Replicas != 0 {
			spec.WithReplicas(f.Replicas)
		}
		for k, v := range f.Items {
			spec.WithZones(webv1ac.Zone().WithName(k).WithProvider(v))
		}
		region := webv1ac.Region(key.Name).WithSpec(spec)
		if f.Conditions != nil {
			region.WithStatus(webv1ac.RegionStatus().WithConditions(conditions(f.Conditions...)...))
		}
		return region
	},
	read: func(ctx context.Context, key client.ObjectKey) (client.Object, fields, error) {
		region := &webv1.Region{}
		err := k8s.Get(ctx, key, region)
		return region, toFields(region.Spec.Replicas, region.Spec.Hosts, region.Status.Conditions, region.Spec.Zones,
			func(z webv1.Zone) (string, string) { return z.Name, z.Provider }), err
	},
}

// newKey names an object that no other spec has.
func (s subject) newKey(ctx context.Context) client.ObjectKey {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	if s.clusterScoped {
		return client.ObjectKey{Name: namespace}
	}
	return client.ObjectKey{Namespace: namespace, Name: "subject"}
}

func (s subject) apply(ctx context.Context, key client.ObjectKey, manager string, f fields, opts ...client.ApplyOption) error {
	return k8s.Apply(ctx, s.build(key, f), append(opts, client.FieldOwner(manager))...)
}

func toFields[T any](replicas *int32, hosts []string, conditions []metav1.Condition, items []T, pair func(T) (key, value string)) fields {
	f := fields{Hosts: hosts}
	if replicas != nil {
		f.Replicas = *replicas
	}
	for _, condition := range conditions {
		f.Conditions = append(f.Conditions, condition.Type)
	}
	if len(items) > 0 {
		f.Items = map[string]string{}
	}
	for _, item := range items {
		key, value := pair(item)
		f.Items[key] = value
	}
	return f
}

// templatePaths lists what the manager of a podTemplate owns.
var templatePaths = []string{
	`.spec.template.spec.containers[name="server"].name`,
	`.spec.template.spec.containers[name="server"].image`,
}

func podTemplate(image string) *corev1ac.PodTemplateSpecApplyConfiguration {
	return corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().
		WithContainers(corev1ac.Container().WithName("server").WithImage(image)))
}

func conditions(types ...string) (list []*metav1ac.ConditionApplyConfiguration) {
	for _, t := range types {
		list = append(list, metav1ac.Condition().WithType(t).WithStatus(metav1.ConditionTrue).
			WithReason("Tested").WithMessage("set by the suite").WithLastTransitionTime(metav1.Unix(1, 0)))
	}
	return list
}
