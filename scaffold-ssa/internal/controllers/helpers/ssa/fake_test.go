package ssa_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// Users test their controllers with the fake client, which has neither dry runs nor a reader for subresources.
func TestFakeClientServes(t *testing.T) {
	name := metav1.ObjectMeta{Name: "a", Namespace: "default"}
	builders := []*fake.ClientBuilder{fake.NewClientBuilder(), fake.NewClientBuilder().WithReturnManagedFields()}
	for _, builder := range builders {
		c := builder.WithObjects(&appsv1.Deployment{ObjectMeta: name}).Build()
		for _, key := range []string{"first", "second", "second"} {
			pages := &corev1.ConfigMap{ObjectMeta: name, Data: map[string]string{key: "x"}}
			fixture.Must(t, owning("data").Apply(t.Context(), c, pages))
			pages = &corev1.ConfigMap{ObjectMeta: name}
			fixture.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(pages), pages))
			assertJSON(t, pages.Data, `{"`+key+`":"x"}`)
		}
		for _, replicas := range []int32{2, 0} {
			d := &appsv1.Deployment{ObjectMeta: name}
			fixture.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(d), d))
			d.Status.Replicas = replicas
			fixture.Must(t, owning("status.replicas").ApplyStatus(t.Context(), c, d))
			fixture.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(d), d))
			assertJSON(t, d.Status.Replicas, asJSON(replicas))
		}
	}
}
