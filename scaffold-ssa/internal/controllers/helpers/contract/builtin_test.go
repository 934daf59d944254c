//go:build e2e

package contract

import (
	"hash/crc32"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has controllers of Kubernetes' own Kinds, with the fields whose defaults depend on other fields.

var builtInControllers = []func(dice) controller{
	deployments, deployments, statefulSets, services, configMaps, secrets, networkPolicies,
}

// builtIn describes a controller in terms of its Go type.
type builtIn[O any] struct {
	paths []string
	// changes each give a part of the desired state a new value.
	changes []func(d dice, model *O)
	assign  func(model, obj *O)
	edits   []builtInEdit[O]
	applied object
}

type builtInEdit[O any] struct {
	what               string
	isInPaths, isDrift bool
	do                 func(obj *O, word string)
}

func controllerOf[O any, P interface {
	*O
	client.Object
}](b builtIn[O]) controller {
	return controller{
		paths: b.paths,
		new:   func() client.Object { return P(new(O)) },
		change: func(d dice, model client.Object) {
			isFirst := asJSON(model) == asJSON(new(O))
			for _, change := range b.changes {
				if isFirst || d.oneIn(len(b.changes)/3+1) {
					change(d, model.(P))
				}
			}
		},
		assign: func(model, obj client.Object) { b.assign(model.DeepCopyObject().(P), obj.(P)) },
		outsideEdit: func(d dice, _ client.Object) edit {
			e := pick(d, b.edits...)
			do := func(obj client.Object, word string) { e.do(obj.(P), word) }
			return edit{what: e.what, isInPaths: e.isInPaths, isDrift: e.isDrift, do: do}
		},
		applied: func(d dice) object { return pick(d, b.applied, object{}) },
	}
}

func maybe[T any](d dice, choices ...T) *T { return pick(d, nil, new(pick(d, choices...))) }

// some picks a few of the items, in random order.
func some[T any](d dice, items ...T) (picked []T) {
	for _, i := range d.Perm(len(items))[:d.IntN(len(items)+1)] {
		picked = append(picked, items[i])
	}
	return picked
}

func (d dice) entries() map[string]string {
	return pick(d, nil, map[string]string{}, map[string]string{"a": "1"}, map[string]string{"a": "2", "b.c": ""})
}

var selector = map[string]string{"app": "a"}

func (d dice) container(name string) corev1.Container {
	fromField := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
	amounts := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(pick(d, "0", "1000m"))}
	return corev1.Container{
		Name:            name,
		Image:           pick(d, "app:1", "app:2", "app:latest"),
		ImagePullPolicy: pick(d, "", "", corev1.PullNever),
		Args:            some(d, "-a", d.text()),
		Env: some(d, corev1.EnvVar{Name: "A", Value: d.text()},
			pick(d, corev1.EnvVar{Name: "B", Value: "b"}, corev1.EnvVar{Name: "B", ValueFrom: fromField})),
		Ports: some(d, corev1.ContainerPort{ContainerPort: 53, Protocol: pick(d, "", corev1.ProtocolTCP)},
			corev1.ContainerPort{ContainerPort: 53, Protocol: corev1.ProtocolUDP}),
		Resources: corev1.ResourceRequirements{Requests: pick(d, nil, amounts)},
		ReadinessProbe: maybe(d, corev1.Probe{PeriodSeconds: pick[int32](d, 0, 5), ProbeHandler: pick(d,
			corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromInt32(80)}},
			corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}})}),
		SecurityContext: maybe(d, corev1.SecurityContext{RunAsUser: maybe[int64](d, 0, 1000)}),
	}
}

// withTemplate adds what a controller and others do to a Pod template.
func withTemplate[O any](b builtIn[O], of func(*O) *corev1.PodTemplateSpec) builtIn[O] {
	b.paths = append(b.paths, "spec.selector", "spec.template")
	b.changes = append(b.changes,
		func(d dice, o *O) { of(o).Labels, of(o).Annotations = selector, d.entries() },
		func(d dice, o *O) { of(o).Spec.Containers = append(some(d, d.container("side")), d.container("app")) },
		func(d dice, o *O) { appOf(of(o)).Image = pick(d, "app:1", "app:latest") },
		func(d dice, o *O) { of(o).Spec.ServiceAccountName = pick(d, "", "runner") },
		func(d dice, o *O) {
			of(o).Spec.SecurityContext = maybe(d, corev1.PodSecurityContext{FSGroup: maybe[int64](d, 0)})
		},
		func(d dice, o *O) {
			of(o).Spec.Volumes = some(d, corev1.Volume{Name: "v", VolumeSource: pick(d, corev1.VolumeSource{},
				corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{
					Medium: pick(d, "", corev1.StorageMediumMemory),
				}},
				corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "a"}})})
		},
	)
	b.edits = append(b.edits,
		builtInEdit[O]{"the image", true, true, func(o *O, _ string) { appOf(of(o)).Image = "other:1" }},
		builtInEdit[O]{"the variables", true, true, func(o *O, _ string) { appOf(of(o)).Env = nil }},
		builtInEdit[O]{"the ServiceAccount", true, true, func(o *O, _ string) {
			if of(o).Spec.ServiceAccountName != "" {
				of(o).Spec.ServiceAccountName = "other"
			}
		}},
		builtInEdit[O]{"a variable", true, false, func(o *O, word string) {
			appOf(of(o)).Env = append(appOf(of(o)).Env, corev1.EnvVar{Name: word})
		}},
		builtInEdit[O]{"a restart", true, false, func(o *O, word string) {
			metav1.SetMetaDataAnnotation(&of(o).ObjectMeta, word, "now")
		}},
	)
	sidecar := object{"containers": []object{{"name": theirs + "-applied", "image": "proxy:1"}}}
	b.applied = object{"spec": object{"template": object{"spec": sidecar}}}
	return b
}

func appOf(template *corev1.PodTemplateSpec) *corev1.Container {
	containers := template.Spec.Containers
	return &containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "app" })]
}

func deployments(d dice) controller {
	type O = appsv1.Deployment
	isAutoscaled := d.oneIn(2)
	b := builtIn[O]{
		paths: []string{"spec.strategy"},
		changes: []func(dice, *O){
			func(d dice, o *O) { o.Spec.Replicas = new(pick[int32](d, 0, 2)) },
			func(d dice, o *O) {
				rolling := &appsv1.RollingUpdateDeployment{MaxUnavailable: maybe(d, intstr.FromInt32(0))}
				o.Spec.Strategy = pick(d, appsv1.DeploymentStrategy{},
					appsv1.DeploymentStrategy{Type: "Recreate"}, appsv1.DeploymentStrategy{RollingUpdate: rolling})
			},
		},
		assign: func(model, obj *O) {
			obj.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
			obj.Spec.Template, obj.Spec.Strategy = model.Spec.Template, model.Spec.Strategy
			if !isAutoscaled {
				obj.Spec.Replicas = model.Spec.Replicas
			}
		},
		edits: []builtInEdit[O]{
			{"the replicas", !isAutoscaled, !isAutoscaled, func(o *O, _ string) { o.Spec.Replicas = new(int32(5)) }},
			{"paused", false, false, func(o *O, _ string) { o.Spec.Paused = !o.Spec.Paused }},
		},
	}
	if !isAutoscaled {
		b.paths = append(b.paths, "spec.replicas")
	}
	c := controllerOf(withTemplate(b, func(o *O) *corev1.PodTemplateSpec { return &o.Spec.Template }))
	c.isAutoscaled = isAutoscaled
	return c
}

func statefulSets(dice) controller {
	type O = appsv1.StatefulSet
	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	return controllerOf(withTemplate(builtIn[O]{
		paths: []string{"spec.updateStrategy", "spec.volumeClaimTemplates"},
		changes: []func(dice, *O){func(d dice, o *O) {
			o.Spec.UpdateStrategy.Type = pick[appsv1.StatefulSetUpdateStrategyType](d, "", "OnDelete", "RollingUpdate")
		}},
		assign: func(model, obj *O) {
			obj.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
			obj.Spec.Template, obj.Spec.UpdateStrategy = model.Spec.Template, model.Spec.UpdateStrategy
			obj.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim.DeepCopy()}
		},
	}, func(o *O) *corev1.PodTemplateSpec { return &o.Spec.Template }))
}

func services(dice) controller {
	type O = corev1.Service
	return controllerOf(builtIn[O]{
		paths: []string{"spec.type", "spec.ports", "spec.selector", "spec.sessionAffinity"},
		changes: []func(dice, *O){
			func(d dice, o *O) {
				o.Spec.Type = pick[corev1.ServiceType](d, "", "ClusterIP", "NodePort", "LoadBalancer")
			},
			func(d dice, o *O) { o.Spec.Selector = pick(d, selector, map[string]string{"app": "b", "tier": "c"}) },
			func(d dice, o *O) { o.Spec.SessionAffinity = pick(d, "", corev1.ServiceAffinityClientIP) },
			func(d dice, o *O) {
				target := pick(d, intstr.IntOrString{}, intstr.FromString("http"))
				o.Spec.Ports = append(some(d, corev1.ServicePort{Name: "udp", Port: 80, Protocol: corev1.ProtocolUDP}),
					corev1.ServicePort{Name: "web", Port: pick[int32](d, 80, 81), TargetPort: target})
			},
		},
		assign: func(model, obj *O) {
			obj.Spec.Type, obj.Spec.Ports = model.Spec.Type, model.Spec.Ports
			obj.Spec.Selector, obj.Spec.SessionAffinity = model.Spec.Selector, model.Spec.SessionAffinity
		},
		edits: []builtInEdit[O]{
			{"the selector", true, true, func(o *O, word string) { o.Spec.Selector[word] = "a" }},
			{"the addresses", false, false, func(o *O, _ string) { o.Spec.PublishNotReadyAddresses = true }},
			{"a port", true, false, func(o *O, word string) {
				port := 1000 + crc32.ChecksumIEEE([]byte(word))%60000
				o.Spec.Ports = append(o.Spec.Ports, corev1.ServicePort{Name: word, Port: int32(port)})
			}},
		},
	})
}

func with[V any](entries map[string]V, key string, value V) map[string]V {
	if entries == nil {
		entries = map[string]V{}
	}
	entries[key] = value
	return entries
}

func configMaps(d dice) controller {
	type O = corev1.ConfigMap
	isWhole := d.oneIn(2)
	b := builtIn[O]{
		paths: []string{"data"},
		changes: []func(dice, *O){func(d dice, o *O) {
			o.Data = pick(d, d.entries(), with(d.entries(), "a", d.text()))
		}},
		assign: func(model, obj *O) { obj.Data = model.Data },
		edits: []builtInEdit[O]{
			{"a key", isWhole, false, func(o *O, word string) { o.Data = with(o.Data, word, "a") }},
			{"the controller's key", true, true, func(o *O, _ string) { delete(o.Data, "a") }},
		},
		applied: object{"data": object{theirs + "-applied": "a"}},
	}
	if !isWhole {
		b.paths = []string{"data[a]"}
		b.assign = func(model, obj *O) {
			delete(obj.Data, "a")
			if value, has := model.Data["a"]; has {
				obj.Data = with(obj.Data, "a", value)
			}
		}
	}
	return controllerOf(b)
}

func secrets(dice) controller {
	type O = corev1.Secret
	return controllerOf(builtIn[O]{
		paths: []string{"data"},
		changes: []func(dice, *O){func(d dice, o *O) {
			o.Data = pick(d, nil, map[string][]byte{pick(d, "a", "b"): pick(d, nil, []byte{}, []byte{0, 255})})
		}},
		assign: func(model, obj *O) { obj.Data = model.Data },
		edits: []builtInEdit[O]{
			{"a key", true, false, func(o *O, word string) { o.Data = with(o.Data, word, []byte("a")) }},
		},
	})
}

func networkPolicies(dice) controller {
	type O = networkingv1.NetworkPolicy
	ports := []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(80))}}
	return controllerOf(builtIn[O]{
		paths: []string{"spec"},
		changes: []func(dice, *O){
			func(d dice, o *O) { o.Spec.PodSelector.MatchLabels = pick(d, nil, selector) },
			func(d dice, o *O) { o.Spec.Ingress = some(d, networkingv1.NetworkPolicyIngressRule{Ports: ports}) },
			// The default of policyTypes follows from these.
			func(d dice, o *O) { o.Spec.Egress = some(d, networkingv1.NetworkPolicyEgressRule{}) },
		},
		assign: func(model, obj *O) { obj.Spec = model.Spec },
		edits: []builtInEdit[O]{
			{"the selector", true, true, func(o *O, word string) {
				o.Spec.PodSelector.MatchLabels = map[string]string{word: "a"}
			}},
		},
	})
}
