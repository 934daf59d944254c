package deploy

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// noCluster takes from helm every way in which it could learn of a cluster.
var noCluster = []string{
	"KUBECONFIG=/dev/null", "HELM_KUBEAPISERVER=", "HELM_KUBECONTEXT=", "HELM_KUBETOKEN=", "KUBERNETES_SERVICE_HOST=",
}

// runHelm returns the objects that a release leaves on the cluster.
func (r *revision) runHelm(ctx context.Context, args []string) (manifests, error) {
	render := func() (manifests, error) {
		text, err := r.stage.Runner().With(noCluster...).Run(ctx, "helm", args...)
		if err != nil {
			return nil, err
		}
		objects, err := decode(text)
		return withObjects(nil, slices.DeleteFunc(objects, isPassingHook)), err
	}
	objects, err := render()
	if err != nil || !slices.ContainsFunc(objects, isSecret) {
		return objects, err
	}
	// A second rendering shows which values the chart makes at random.
	again, err := render()
	second := secretValuesIn(again)
	for at, value := range secretValuesIn(objects) {
		if value != second[at] {
			r.install.randomValues = append(r.install.randomValues, at)
		}
	}
	return objects, err
}

// secretKey is where a value is in a Secret. field is data or stringData.
type secretKey struct{ name, field, key string }

func secretValuesIn(objects manifests) map[secretKey]string {
	values := map[secretKey]string{}
	for _, object := range objects {
		for _, field := range []string{"data", "stringData"} {
			entries, _ := object.Object[field].(jsonobj.Object)
			for key, value := range entries {
				if text, isText := value.(string); isText && isSecret(object) {
					values[secretKey{object.GetName(), field, key}] = text
				}
			}
		}
	}
	return values
}

func isSecret(object *unstructured.Unstructured) bool { return object.GetKind() == secretKind }

// isPassingHook is true for a hook that is not on the cluster while the operator runs.
func isPassingHook(object *unstructured.Unstructured) bool {
	events, isHook := object.GetAnnotations()["helm.sh/hook"]
	isDeleted := strings.Contains(object.GetAnnotations()["helm.sh/hook-delete-policy"], "hook-succeeded")
	return isHook && (isDeleted || !strings.Contains(events, "-install"))
}

// WithRandomValuesOf returns the install with another's values where both charts fill a Secret at random. On a cluster,
// a chart looks up the value that it has made before, so such a difference is not the work of a change.
func (install *Install) WithRandomValuesOf(other *Install) (*Install, error) {
	objects, values := slices.Clone(install.Objects), secretValuesIn(other.Objects)
	for _, at := range install.randomValues {
		for i, object := range objects {
			if isSecret(object) && object.GetName() == at.name && slices.Contains(other.randomValues, at) {
				content := jsonobj.With(object.Object, values[at], at.field, at.key)
				objects[i] = &unstructured.Unstructured{Object: content}
			}
		}
	}
	return install.WithObjects(objects)
}
