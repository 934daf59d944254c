package main

import (
	"context"
	"errors"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// This file uses plain clients instead of package cluster, because it measures the work by hand.

func tinyCRD() *crdschema.CRD {
	anyObject := &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &crdschema.Schema{Type: "object"}}
	return &crdschema.CRD{
		ObjectMeta: metav1.ObjectMeta{Name: "things.bench.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group:    "bench.example.com",
			Scope:    apiextensionsv1.ClusterScoped,
			Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
			Versions: []crdschema.Version{{Name: "v1", Served: true, Storage: true, Schema: anyObject}},
		},
	}
}

// applyEach times a server's start, the CRDs' install and one apply for each
// Kind. Stopping the server is not counted.
func applyEach(ctx context.Context, backend apiserver.Backend, crds ...*crdschema.CRD) (took time.Duration, err error) {
	began := time.Now()
	server, err := apiserver.Start(ctx, backend)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	server.Config.WarningHandler = rest.NoWarnings{}

	definitions := clientset.NewForConfigOrDie(server.Config).ApiextensionsV1().CustomResourceDefinitions()
	for _, crd := range crds {
		const approval = "unapproved, on a throwaway server"
		metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, approval)
		if _, err := definitions.Create(ctx, crd, metav1.CreateOptions{}); err != nil {
			return 0, err
		}
	}
	objects := dynamic.NewForConfigOrDie(server.Config)
	for _, crd := range crds {
		for _, k := range crdschema.Served(crd) {
			if err := applyOnceServed(ctx, objects, k); err != nil {
				return 0, err
			}
		}
	}
	return time.Since(began), nil
}

func applyOnceServed(ctx context.Context, objects dynamic.Interface, k crdschema.KindVersion) error {
	version := schema.GroupVersion{Group: k.CRD.Spec.Group, Version: k.Version.Name}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(version.WithKind(k.CRD.Spec.Names.Kind))
	object.SetName(k.Version.Name)
	if k.Namespaced() {
		object.SetNamespace("default")
	}
	resource := objects.Resource(version.WithResource(k.CRD.Spec.Names.Plural)).Namespace(object.GetNamespace())
	apply := func(ctx context.Context) (bool, error) {
		// The server may refuse the empty object as invalid, which takes the same round trip.
		_, err := resource.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "bench"})
		return err == nil || apierrors.IsInvalid(err), nil
	}
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, time.Minute, true, apply)
}
