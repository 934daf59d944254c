package rehearse

import (
	"fmt"

	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
)

// This file says what a change has done to the manifests.

// compareManifests is empty without an old build.
func compareManifests(old, today *Operator) reach.Manifests {
	if old == nil {
		return reach.Manifests{}
	}
	was, is := old.Install, today.Install
	changes := reach.Manifests{Kinds: changedKinds(was, is)}
	granted := permissionsOf(is)
	switch {
	case settingsOf(was) != settingsOf(is):
		changes.AllTouchedBecause = "the container's arguments, variables or files have changed"
	case webhooksOf(was) != webhooksOf(is):
		changes.AllTouchedBecause = "the webhooks have changed"
	case !granted.IsSuperset(permissionsOf(was)):
		changes.AllTouchedBecause = "a permission was taken away"
	}
	return changes
}

// settingsOf is all that the container is given, without the folder in which the revision lies.
func settingsOf(install *deploy.Install) string {
	c := install.Container
	text := fmt.Sprint(c.Binary.Name, c.Args, c.Env, c.Files)
	for _, dir := range install.ProjectDirs {
		text = strings.ReplaceAll(text, dir, "")
	}
	return text
}

func webhooksOf(install *deploy.Install) string {
	var webhooks jsonobj.List
	for _, object := range install.Objects {
		if deploy.IsAdmission(object.GetKind()) {
			webhooks = append(webhooks, object.Object["webhooks"])
		}
	}
	return string(jsonobj.Encode(webhooks))
}

// permissionsOf has a text for each verb that any role grants on a resource.
func permissionsOf(install *deploy.Install) sets.Set[string] {
	permissions := sets.New[string]()
	for _, object := range install.Objects {
		var role rbacv1.Role
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role) // other Kinds have no rules
		for _, rule := range role.Rules {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					for _, verb := range rule.Verbs {
						permissions.Insert(fmt.Sprintln(object.GetKind(), group, resource, rule.ResourceNames, verb))
					}
				}
			}
		}
	}
	return permissions
}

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
