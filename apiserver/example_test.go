package apiserver_test

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
)

// An operator's tests can apply to a real API server, with nothing to download.
func ExampleStart() {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	server, err := apiserver.Start(ctx, apiserver.Embedded)
	must(err)
	defer func() { must(server.Stop()) }()

	crd := &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.shop.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "shop.example.com",
			Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name:    "v1",
				Served:  true,
				Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"},
				},
			}},
		},
	}
	// A project would pass Paths: []string{"config/crd/bases"}.
	options := envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}}
	_, err = envtest.InstallCRDs(server.Config, options)
	must(err)

	c, err := client.New(server.Config, client.Options{})
	must(err)
	widget := &unstructured.Unstructured{}
	widget.SetAPIVersion("shop.example.com/v1")
	widget.SetKind("Widget")
	widget.SetName("example")
	widget.SetLabels(map[string]string{"size": "large"})
	must(c.Apply(ctx, client.ApplyConfigurationFromUnstructured(widget), client.FieldOwner("me")))

	entry := widget.GetManagedFields()[0]
	fmt.Println(entry.Manager, entry.Operation)
	// Output: me Apply
}
