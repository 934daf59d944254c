//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"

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

// fields are the fields that every Kind of the sample has, though each Kind has its own names for them.
type fields struct {
	Replicas   int32             // has a default; zero leaves it out
	Hosts      []string          // an atomic list
	Items      map[string]string // a keyed list
	Conditions []string          // the types of the status conditions
}

// subject is a Kind and version under test, with functions that call its generated builders.
type subject struct {
	name            string
	apiVersion      string
	clusterScoped   bool
	defaultReplicas int32
	list            keyedList
	// requiredPaths are the fields that build always sets, because the schema requires them.
	requiredPaths []string

	build func(client.ObjectKey, fields) runtime.ApplyConfiguration
	read  func(context.Context, client.ObjectKey) (client.Object, fields, error)
}

// keyedList names a list of the spec, and the two fields of its items.
type keyedList struct{ name, keyField, valueField string }

// itemPaths lists the fields that a manager owns after applying one item of the keyed list.
func (s subject) itemPaths(key string) []string {
	item := fmt.Sprintf(".spec.%s[%s=%q].", s.list.name, s.list.keyField, key)
	return []string{item + s.list.keyField, item + s.list.valueField}
}

// requiredAnd lists the fields that a manager owns after setting these paths through build.
func (s subject) requiredAnd(paths ...string) []string {
	return slices.Concat(s.requiredPaths, paths)
}

// stored reads the object from the server, and expects it to exist.
func (s subject) stored(ctx context.Context, key client.ObjectKey) (client.Object, fields) {
	GinkgoHelper()
	obj, f, err := s.read(ctx, key)
	Expect(err).To(Succeed())
	return obj, f
}

// newKey returns a key that no other spec uses.
func (s subject) newKey(ctx context.Context) client.ObjectKey {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	if s.clusterScoped {
		return client.ObjectKey{Name: namespace}
	}
	return client.ObjectKey{Namespace: namespace, Name: "subject"}
}

func (s subject) apply(
	ctx context.Context, key client.ObjectKey, manager string, f fields, opts ...client.ApplyOption,
) error {
	return k8s.Apply(ctx, s.build(key, f), append(opts, client.FieldOwner(manager))...)
}

var siteV1 = subject{
	name:            "a namespaced Kind",
	apiVersion:      "web.example.com/v1",
	defaultReplicas: 1,
	list:            keyedList{name: "routes", keyField: "path", valueField: "page"},
	requiredPaths:   templatePaths,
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
		f := commonFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions)
		for _, route := range site.Spec.Routes {
			f.addItem(route.Path, route.Page)
		}
		return site, f, err
	},
}

var siteV2 = subject{
	name:            "its second version",
	apiVersion:      "web.example.com/v2",
	defaultReplicas: 1,
	list:            keyedList{name: "routes", keyField: "path", valueField: "page"},
	requiredPaths:   templatePaths,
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
		f := commonFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions)
		for _, route := range site.Spec.Routes {
			f.addItem(route.Path, route.Page)
		}
		return site, f, err
	},
}

var betaSite = subject{
	name:            "the same Kind in a look-alike group",
	apiVersion:      "web-beta.example.com/v1",
	defaultReplicas: 3,
	list:            keyedList{name: "experiments", keyField: "name", valueField: "audience"},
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
		f := commonFields(site.Spec.Replicas, site.Spec.Hosts, site.Status.Conditions)
		for _, experiment := range site.Spec.Experiments {
			f.addItem(experiment.Name, experiment.Audience)
		}
		return site, f, err
	},
}

var region = subject{
	name:            "a cluster-scoped Kind",
	apiVersion:      "web.example.com/v1",
	clusterScoped:   true,
	defaultReplicas: 2,
	list:            keyedList{name: "zones", keyField: "name", valueField: "provider"},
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
		f := commonFields(region.Spec.Replicas, region.Spec.Hosts, region.Status.Conditions)
		for _, zone := range region.Spec.Zones {
			f.addItem(zone.Name, zone.Provider)
		}
		return region, f, err
	},
}

// commonFields converts the fields that have the same Go type in every Kind.
func commonFields(replicas *int32, hosts []string, conditions []metav1.Condition) fields {
	f := fields{Hosts: hosts}
	if replicas != nil {
		f.Replicas = *replicas
	}
	for _, condition := range conditions {
		f.Conditions = append(f.Conditions, condition.Type)
	}
	return f
}

// addItem adds an item to Items. The map stays nil until then, so that an empty list equals a literal without Items.
func (f *fields) addItem(key, value string) {
	if f.Items == nil {
		f.Items = map[string]string{}
	}
	f.Items[key] = value
}

// templatePaths lists the fields that a manager owns after applying a podTemplate.
var templatePaths = []string{
	`.spec.template.spec.containers[name="server"].name`,
	`.spec.template.spec.containers[name="server"].image`,
}

func podTemplate(image string) *corev1ac.PodTemplateSpecApplyConfiguration {
	container := corev1ac.Container().WithName("server").WithImage(image)
	return corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithContainers(container))
}

// conditions builds a true condition of each type. The time is fixed, so that
// applying one again changes nothing.
func conditions(types ...string) []*metav1ac.ConditionApplyConfiguration {
	var list []*metav1ac.ConditionApplyConfiguration
	for _, conditionType := range types {
		condition := metav1ac.Condition().
			WithType(conditionType).
			WithStatus(metav1.ConditionTrue).
			WithReason("Tested").
			WithMessage("set by the suite").
			WithLastTransitionTime(metav1.Unix(1, 0))
		list = append(list, condition)
	}
	return list
}
