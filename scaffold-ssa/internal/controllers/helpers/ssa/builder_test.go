package ssa_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/ssa"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// The e2e suite compares ToBuilder's result with what Create stores, which cannot show a needlessly claimed zero.
func TestToBuilderLeavesOutWhatNobodyChose(t *testing.T) {
	fetched := metav1.ObjectMeta{
		Name: "a", UID: "1", ResourceVersion: "2", Generation: 3, CreationTimestamp: metav1.Now(),
		ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "manager"}},
	}
	deployment := appsv1.Deployment{ObjectMeta: fetched, Status: appsv1.DeploymentStatus{Replicas: 1}}
	deployment.Spec.Replicas = new(int32(0))
	deployment.Spec.Selector = &metav1.LabelSelector{}
	deployment.Spec.Template.Labels = map[string]string{}
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{}}
	deployment.Spec.Template.Spec.Volumes = []corev1.Volume{
		{Name: "v", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
	}
	got, err := ssa.ToBuilder(appsv1ac.Deployment("a", "b"), deployment)
	fixture.Must(t, err)
	assertJSON(t, got, `{"kind":"Deployment","apiVersion":"apps/v1","metadata":{"name":"a","namespace":"b"},`+
		`"spec":{"replicas":0,"selector":{},"template":{"spec":{"volumes":[{"name":"v","emptyDir":{}}],`+
		`"containers":[{"name":""}]}}}}`)

	port, err := ssa.ToBuilder(corev1ac.ServicePort(), &corev1.ServicePort{Port: 80})
	fixture.Must(t, err)
	assertJSON(t, port, `{"port":80}`)

	secret, err := ssa.ToBuilder(&corev1ac.SecretApplyConfiguration{}, &corev1.Secret{
		Data:       map[string][]byte{"both": []byte("data"), "none": nil},
		StringData: map[string]string{"both": "text"},
	})
	fixture.Must(t, err)
	assertJSON(t, secret, `{"data":{"both":"dGV4dA==","none":""}}`)
}

func TestToBuilderFollowsGoTypes(t *testing.T) {
	type limit struct {
		Max int `json:"max"`
	}
	type optional struct {
		Min int `json:"min,omitempty"`
	}
	type embedded struct {
		Hidden optional `json:"shadowed,omitempty"`
		Inner  optional `json:"inner,omitempty"`
	}
	type spec struct {
		embedded `json:",inline"`
		Shadowed limit                `json:"shadowed,omitempty"`
		Zeros    limit                `json:"zeros,omitempty"`
		Timeout  metav1.Duration      `json:"timeout,omitempty"`
		Required limit                `json:"required"`
		Large    int64                `json:"large"`
		Null     []string             `json:"null"`
		Raw      runtime.RawExtension `json:"raw,omitempty"`
		ByName   map[string]embedded  `json:"byName"`
		Status   string               `json:"status"`
	}
	got, err := ssa.ToBuilder(&map[string]any{}, spec{
		Shadowed: limit{1},
		Large:    1<<62 + 1,
		Raw:      runtime.RawExtension{Raw: []byte(`{"a":null,"b":{}}`)},
		ByName:   map[string]embedded{"a": {}},
	})
	fixture.Must(t, err)
	assertJSON(t, got, `{"byName":{"a":{}},"large":4611686018427387905,"raw":{"a":null,"b":{}},`+
		`"required":{"max":0},"shadowed":{"max":1},"status":"","timeout":"0s","zeros":{"max":0}}`)
}

func TestToBuilderRefuses(t *testing.T) {
	_, lacksField := ssa.ToBuilder(corev1ac.ServicePort(), corev1.ContainerPort{HostIP: "::1"})
	_, isNil := ssa.ToBuilder(corev1ac.ServicePort(), (*corev1.ServicePort)(nil))
	for want, err := range map[string]error{"run make generate": lacksField, "is nil": isNil} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
