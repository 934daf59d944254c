package deploy

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Webhooks says where the local manager serves its webhooks.
type Webhooks struct {
	// Address is a host and a port, and Certificate is valid for that host.
	Address     string
	Certificate []byte
	// NoAdmission leaves out all but the conversion webhooks.
	NoAdmission bool
}

// IsAdmission reports whether a Kind configures admission webhooks.
func IsAdmission(kind string) bool {
	return kind == "ValidatingWebhookConfiguration" || kind == "MutatingWebhookConfiguration"
}

// ForLocalServer adapts the manifests to a server without Pods and controllers, with the CRDs first.
// It leaves out the webhooks that are not the manager's own, and returns their names.
func (install *Install) ForLocalServer(
	at Webhooks,
) (objects []*unstructured.Unstructured, leftOut []string, err error) {
	for _, crd := range slices.Concat(install.CRDs, install.OtherCRDs) {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crdschema.WithoutDescriptions(crd))
		if err != nil {
			return nil, nil, err
		}
		delete(content, "status")
		conversion, _ := jsonobj.Get(content, "spec", "conversion", "webhook").(jsonobj.Object)
		isOthers := slices.Contains(install.OtherCRDs, crd)
		if conversion != nil && (isOthers || !install.redirect(conversion, at)) {
			unstructured.RemoveNestedField(content, "spec", "conversion")
			leftOut = append(leftOut, "the conversion of "+crd.Name)
		}
		objects = append(objects, &unstructured.Unstructured{Object: content})
	}

	roles, err := ofKind[rbacv1.ClusterRole](install.Objects, "ClusterRole")
	if err != nil {
		return nil, nil, err
	}
	for _, object := range install.Objects {
		object = object.DeepCopy()
		switch kind := object.GetKind(); {
		case kind == "APIService":
			continue // the server would call a Service that has no Pods
		case kind == "ClusterRole":
			install.aggregate(object, roles)
		case IsAdmission(kind):
			webhooks, _ := object.Object["webhooks"].(jsonobj.List)
			object.Object["webhooks"] = slices.DeleteFunc(webhooks, func(item jsonobj.Value) bool {
				webhook, _ := item.(jsonobj.Object)
				if at.NoAdmission || !install.redirect(webhook, at) {
					name, _ := webhook["name"].(string)
					leftOut = append(leftOut, name)
					return true
				}
				return false
			})
			objects = append(objects, withoutRules(object))
			object.SetName(object.GetName() + "-rehearsal")
		}
		objects = append(objects, object)
	}
	// A manager that is told its Pod's name may well look that up.
	if c := install.Container; slices.Contains(slices.Collect(maps.Values(c.Env)), c.PodName) {
		objects = append(objects, c.pod())
	}
	return objects, leftOut, nil
}

// pod stands for the manager's own Pod. It has only what the server requires, so that an upgrade seldom changes it.
func (c Container) pod() *unstructured.Unstructured {
	container := jsonobj.Object{"name": defaultBinary, "image": c.Binary.Name}
	pod := &unstructured.Unstructured{Object: jsonobj.Object{
		"apiVersion": "v1",
		"kind":       "Pod",
		"spec":       jsonobj.Object{"containers": jsonobj.List{container}},
	}}
	pod.SetName(c.PodName)
	pod.SetLabels(c.Labels)
	return pod
}

// withoutRules returns a copy of a webhook configuration that is never called. It keeps the original name, because a
// manager that makes its own certificates writes its CA there, and that CA would not be valid for our address.
func withoutRules(configuration *unstructured.Unstructured) *unstructured.Unstructured {
	configuration = configuration.DeepCopy()
	webhooks, _ := configuration.Object["webhooks"].(jsonobj.List)
	for _, webhook := range webhooks {
		delete(webhook.(jsonobj.Object), "rules")
	}
	return configuration
}

// redirect aims a webhook at the manager, unless it is another program's.
func (install *Install) redirect(webhook jsonobj.Object, at Webhooks) bool {
	service, isService := jsonobj.Get(webhook, "clientConfig", "service").(jsonobj.Object)
	services, _ := ofKind[corev1.Service](install.Objects, "Service") // the server refuses a malformed one
	isOthers := slices.ContainsFunc(services, func(s *corev1.Service) bool {
		selectsManager := labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(install.Container.Labels))
		return s.Name == service["name"] && !selectsManager
	})
	if !isService || isOthers {
		return false
	}
	path, _ := service["path"].(string)
	webhook["clientConfig"] = jsonobj.Object{
		"url":      "https://" + at.Address + "/" + strings.TrimPrefix(path, "/"),
		"caBundle": base64.StdEncoding.EncodeToString(at.Certificate),
	}
	return true
}

// aggregate gives a role the rules that a cluster's controller would collect for it.
func (install *Install) aggregate(object *unstructured.Unstructured, roles []*rbacv1.ClusterRole) {
	role := roles[slices.IndexFunc(roles, func(r *rbacv1.ClusterRole) bool { return r.Name == object.GetName() })]
	if role.AggregationRule == nil {
		return
	}
	var rules jsonobj.List
	for _, other := range install.Objects {
		isSelected := slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
			selector, err := metav1.LabelSelectorAsSelector(&s)
			return err == nil && selector.Matches(labels.Set(other.GetLabels()))
		})
		if other.GetKind() == "ClusterRole" && isSelected {
			own, _ := other.Object["rules"].(jsonobj.List)
			rules = append(rules, own...)
		}
	}
	object.Object["rules"] = rules
}
