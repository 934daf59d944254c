package deploy

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Rules returns the rules of the roles that the manifests give to the manager.
func (install *Install) Rules() []rbacv1.PolicyRule {
	return rulesOf(install.Objects, install.Container.ServiceAccount)
}

// MayUse reports whether the manager has any right on a resource of this name.
func (install *Install) MayUse(resource string) bool {
	return slices.ContainsFunc(install.Rules(), func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, resource) || slices.Contains(rule.Resources, rbacv1.ResourceAll)
	})
}

func serviceAccountOf(w *workload) string {
	pod := w.Spec.Template.Spec
	return cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, "default")
}

// rulesOf goes by names alone, and counts every role as a part of an aggregated one. That is enough to tell what a
// program works with. What it may really do is left to the server, which also refuses a malformed role.
func rulesOf(objects []*unstructured.Unstructured, serviceAccount string) []rbacv1.PolicyRule {
	var roles []*rbacv1.ClusterRole
	var bindings []*rbacv1.ClusterRoleBinding
	for _, scope := range []string{"", "Cluster"} {
		moreRoles, _ := ofKind[rbacv1.ClusterRole](objects, scope+"Role")
		moreBindings, _ := ofKind[rbacv1.ClusterRoleBinding](objects, scope+"RoleBinding")
		roles, bindings = append(roles, moreRoles...), append(bindings, moreBindings...)
	}
	bound := map[string]bool{}
	for _, binding := range bindings {
		if slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Name == serviceAccount }) {
			bound[binding.RoleRef.Name] = true
		}
	}
	isAggregated := slices.ContainsFunc(roles, func(role *rbacv1.ClusterRole) bool {
		return bound[role.Name] && role.AggregationRule != nil
	})
	var rules []rbacv1.PolicyRule
	if all := []string{"*"}; bound["cluster-admin"] {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all})
	}
	for _, role := range roles {
		if bound[role.Name] || isAggregated {
			rules = append(rules, role.Rules...)
		}
	}
	return rules
}

// reaches reports whether the rules give any right in an API group.
func reaches(rules []rbacv1.PolicyRule, group string) bool {
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.APIGroups, group) || slices.Contains(rule.APIGroups, rbacv1.APIGroupAll)
	})
}
