//go:build e2e

package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webv1 "example.com/project-v4/api/web/v1"
)

// newNamespace makes a namespace that lasts for the current spec or ordered container.
func newNamespace(ctx context.Context) string {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}
	Expect(k8s.Create(ctx, namespace)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) {
		// Deleting a namespace is slow, and the operator of a later spec must not find these Sites.
		Expect(k8s.DeleteAllOf(ctx, &webv1.Site{}, client.InNamespace(namespace.Name))).To(Succeed())
		Expect(k8s.Delete(ctx, namespace)).To(Succeed())
	})
	return namespace.Name
}

// objectPointer lets callers write get[corev1.Pod], although only *corev1.Pod is a client.Object.
type objectPointer[T any] interface {
	*T
	client.Object
}

// get reads the object of type T that has this key. g is the Gomega of the
// enclosing Eventually, or else Default.
func get[T any, P objectPointer[T]](ctx context.Context, g Gomega, key client.ObjectKey) P {
	GinkgoHelper()
	obj := P(new(T))
	g.Expect(k8s.Get(ctx, key, obj)).To(Succeed())
	return obj
}

func podsIn(ctx context.Context, g Gomega, namespace string) []corev1.Pod {
	GinkgoHelper()
	pods := &corev1.PodList{}
	g.Expect(k8s.List(ctx, pods, client.InNamespace(namespace))).To(Succeed())
	return pods.Items
}

// applySiteSpec applies a Site's spec directly, for the fields that a subject cannot set.
func applySiteSpec(
	ctx context.Context, key client.ObjectKey, manager string, spec *webv1ac.SiteSpecApplyConfiguration,
) error {
	site := webv1ac.Site(key.Name, key.Namespace).WithSpec(spec)
	return k8s.Apply(ctx, site, client.FieldOwner(manager))
}

// mergePatch sends a JSON merge patch, as kubectl patch does, and leaves the response in obj.
func mergePatch(ctx context.Context, obj client.Object, manager, patch string) {
	GinkgoHelper()
	raw := client.RawPatch(types.MergePatchType, []byte(patch))
	Expect(k8s.Patch(ctx, obj, raw, client.FieldOwner(manager))).To(Succeed())
}
