package v1

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
)

func TestKindsAreRegistered(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"Site", "Region"} {
		if gvk := GroupVersion.WithKind(kind); !scheme.Recognizes(gvk) {
			t.Errorf("%s is not registered", gvk)
		}
	}
}
