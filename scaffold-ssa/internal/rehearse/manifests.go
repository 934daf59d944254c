package rehearse

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
)

// This file says what a change has done to the manifests.

// changedKinds lists the Kinds whose CRDs differ in more than their descriptions.
func changedKinds(old, today *deploy.Install) []string {
	var kinds []string
	for _, crd := range today.CRDs {
		was := crdschema.Find(old.CRDs, crd.Name)
		if was == nil || !equality.Semantic.DeepEqual(behaviourOf(was), behaviourOf(crd)) {
			kinds = append(kinds, crd.Spec.Names.Kind)
		}
	}
	return kinds
}

func behaviourOf(crd *crdschema.CRD) apiextensionsv1.CustomResourceDefinitionSpec {
	spec := crdschema.WithoutDescriptions(crd).Spec
	spec.Names.ShortNames, spec.Names.Categories = nil, nil
	for i := range spec.Versions {
		spec.Versions[i].AdditionalPrinterColumns = nil
	}
	return spec
}
