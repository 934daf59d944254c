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
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func tinyCRD() *project.CRD {
	return &project.CRD{
		ObjectMeta: metav1.ObjectMeta{Name: "things.bench.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "bench.example.com", Scope: apiextensionsv1.ClusterScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &project.Schema{Type: "object"}},
			}},
		},
	}
}

// applyEach times a server's start, the CRDs' install and one apply for each
// Kind. Stopping the server is not counted.
func applyEach(ctx context.Context, backend apiserver.Backend, crds ...*project.CRD) (took time.Duration, err error) {
	began := time.Now()
	server, err := apiserver.Start(ctx, backend)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	server.Config.WarningHandler = rest.NoWarnings{}
	for _, crd := range crds {
		metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, "unapproved, on a throwaway server")
		if _, err := clientset.NewForConfigOrDie(server.Config).ApiextensionsV1().CustomResourceDefinitions().Create(ctx, crd, metav1.CreateOptions{}); err != nil {
			return 0, err
		}
	}
	for _, crd := range crds {
		for _, v := range crd.Spec.Versions {
			if !v.Served {
				continue
			}
			version, object := schema.GroupVersion{Group: crd.Spec.Group, Version: v.Name}, &unstructured.Unstructured{}
			object.SetGroupVersionKind(version.WithKind(crd.Spec.Names.Kind))
			object.SetName(v.Name)
			if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
				object.SetNamespace("default")
			}
			resource := dynamic.NewForConfigOrDie(server.Config).Resource(version.WithResource(crd.Spec.Names.Plural)).Namespace(object.GetNamespace())
			err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
				// An object that lacks a required field has made the same round trip.
				_, err := resource.Apply(ctx, v.Name, object, metav1.ApplyOptions{FieldManager: "bench"})
				return err == nil || apierrors.IsInvalid(err), nil
			})
			if err != nil {
				return 0, err
			}
		}
	}
	return time.Since(began), nil
}
