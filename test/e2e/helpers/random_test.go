//go:build e2e

package helpers

import (
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	webbetav1 "example.com/project-v4/api/web-beta/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

// dice makes valid objects. They are rich in what is hard to tell from unset:
// zeros behind pointers, empty structs, and lists and maps that are empty but not nil.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// maybe is nil, or points to one of the choices.
func maybe[T any](d dice, choices ...T) *T { return pick(d, nil, new(pick(d, choices...))) }

// some is nil, or has up to two items, which get names of their own.
func some[T any](d dice, item func(name string) T) []T {
	list := pick(d, nil, []T{})
	for i := range d.IntN(3) {
		list = append(list, item(fmt.Sprint("n", i)))
	}
	return list
}

func (d dice) text() string { return pick(d, "", "a", "null", "0") }

func (d dice) texts() []string { return some(d, func(string) string { return d.text() }) }

func (d dice) labels() map[string]string {
	return pick(d, nil, map[string]string{}, map[string]string{"example.com/a": d.text(), "b": d.text()})
}

func (d dice) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Labels: d.labels(), Annotations: d.labels()}
}

func (d dice) port() intstr.IntOrString {
	return pick(d, intstr.FromInt32(80), intstr.FromString("http"))
}

func (d dice) container(name string) corev1.Container {
	amounts := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(pick(d, "0", "100m", "1000m"))}
	return corev1.Container{
		Name:  name,
		Image: "example.com/app:1",
		Args:  d.texts(),
		Env: some(d, func(name string) corev1.EnvVar {
			limit := &corev1.ResourceFieldSelector{Resource: "limits.cpu"}
			return pick(d,
				corev1.EnvVar{Name: name, Value: d.text()},
				corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: limit}})
		}),
		Ports: pick(d, nil, []corev1.ContainerPort{{ContainerPort: 80, Protocol: pick[corev1.Protocol](d, "", "UDP")}}),
		Resources: pick(d, corev1.ResourceRequirements{},
			corev1.ResourceRequirements{Limits: corev1.ResourceList{}}, corev1.ResourceRequirements{Requests: amounts}),
		ReadinessProbe: maybe(d, corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: d.port(), Path: d.text()}},
			PeriodSeconds: pick[int32](d, 0, 5),
		}),
		SecurityContext: maybe(d, corev1.SecurityContext{
			RunAsUser:    maybe[int64](d, 0, 1000),
			Privileged:   maybe(d, false),
			Capabilities: maybe(d, corev1.Capabilities{}),
		}),
		Lifecycle: maybe(d, corev1.Lifecycle{}),
	}
}

func (d dice) template() corev1.PodTemplateSpec {
	everyPod := corev1.PodAffinityTerm{TopologyKey: "zone", LabelSelector: maybe(d, metav1.LabelSelector{})}
	apart := &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{everyPod}}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": d.text()}, Annotations: d.labels()},
		Spec: corev1.PodSpec{
			Containers:                    append(some(d, d.container), d.container("main")),
			NodeSelector:                  d.labels(),
			SecurityContext:               maybe(d, corev1.PodSecurityContext{}),
			TerminationGracePeriodSeconds: maybe[int64](d, 0, 5),
			AutomountServiceAccountToken:  maybe(d, false, true),
			Affinity:                      maybe(d, corev1.Affinity{}, corev1.Affinity{PodAntiAffinity: apart}),
			Tolerations:                   pick(d, nil, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}),
			Volumes: some(d, func(name string) corev1.Volume {
				empty := &corev1.EmptyDirVolumeSource{SizeLimit: maybe(d, resource.Quantity{})}
				secret := &corev1.SecretVolumeSource{SecretName: "a", DefaultMode: maybe[int32](d, 0)}
				source := pick(d, corev1.VolumeSource{EmptyDir: empty}, corev1.VolumeSource{Secret: secret})
				return corev1.Volume{Name: name, VolumeSource: source}
			}),
		},
	}
}

func (d dice) deployment() *appsv1.Deployment {
	template := d.template()
	rolling := &appsv1.RollingUpdateDeployment{MaxUnavailable: maybe(d, intstr.FromInt32(0), intstr.FromString("50%"))}
	return &appsv1.Deployment{
		ObjectMeta: d.meta(),
		Spec: appsv1.DeploymentSpec{
			Replicas:             maybe[int32](d, 0, 2),
			RevisionHistoryLimit: maybe[int32](d, 0, 3),
			Paused:               pick(d, false, true),
			Selector:             &metav1.LabelSelector{MatchLabels: template.Labels},
			Template:             template,
			Strategy: pick(d, appsv1.DeploymentStrategy{},
				appsv1.DeploymentStrategy{Type: "Recreate"}, appsv1.DeploymentStrategy{RollingUpdate: rolling}),
		},
		Status: appsv1.DeploymentStatus{Replicas: pick[int32](d, 0, 7)},
	}
}

func (d dice) service() *corev1.Service {
	affinity := maybe(d, corev1.SessionAffinityConfig{})
	service := &corev1.Service{ObjectMeta: d.meta(), Spec: pick(d,
		corev1.ServiceSpec{},
		corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
		corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort},
		corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, AllocateLoadBalancerNodePorts: maybe(d, false)},
		corev1.ServiceSpec{SessionAffinity: "ClientIP", SessionAffinityConfig: affinity},
	)}
	service.Spec.Selector = d.labels()
	service.Spec.PublishNotReadyAddresses = pick(d, false, true)
	for i := range 1 + d.Int32N(3) {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name:       fmt.Sprint("p", i),
			Port:       80 + i,
			Protocol:   pick[corev1.Protocol](d, "", "TCP", "UDP"),
			TargetPort: pick(d, intstr.IntOrString{}, d.port()),
		})
	}
	return service
}

func (d dice) secret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: d.meta(),
		Immutable:  maybe(d, false, true),
		Type:       pick[corev1.SecretType](d, "", "Opaque", "example.com/own"),
		Data:       pick(d, nil, map[string][]byte{}, map[string][]byte{"a": pick(d, nil, []byte{}, []byte{0, 255})}),
		StringData: pick(d, nil, map[string]string{pick(d, "a", "b"): d.text()}),
	}
}

func (d dice) site() *webv1.Site {
	expiry := webv1.Expiry{Seconds: pick[int32](d, 0, 9), Revalidate: pick(d, false, true)}
	return &webv1.Site{
		ObjectMeta: d.meta(),
		Spec: webv1.SiteSpec{
			Replicas: maybe[int32](d, 0, 2),
			Suspend:  pick(d, false, true),
			Hosts:    d.texts(),
			Routes: some(d, func(name string) webv1.Route {
				return webv1.Route{Path: name, Page: d.text(), Code: pick[int32](d, 0, 404)}
			}),
			Pages:    d.labels(),
			Cache:    maybe(d, webv1.Cache{Visibility: pick(d, "", "Public"), Expiry: maybe(d, expiry)}),
			Template: d.template(),
		},
		Status: webv1.SiteStatus{URL: d.text()},
	}
}

func (d dice) region() *webv1.Region {
	return &webv1.Region{
		ObjectMeta: metav1.ObjectMeta{Labels: d.labels()},
		Spec: webv1.RegionSpec{
			Replicas: maybe[int32](d, 0, 5),
			Hosts:    d.texts(),
			Zones:    some(d, func(name string) webv1.Zone { return webv1.Zone{Name: name, Provider: d.text()} }),
		},
	}
}

func (d dice) betaSite() *webbetav1.Site {
	experiment := func(name string) webbetav1.Experiment { return webbetav1.Experiment{Name: name, Audience: d.text()} }
	return &webbetav1.Site{
		ObjectMeta: d.meta(),
		Spec:       webbetav1.SiteSpec{Replicas: maybe[int32](d, 0, 5), Experiments: some(d, experiment)},
	}
}
