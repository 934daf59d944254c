// Package rbac owns what a project lets its manager do: its +kubebuilder:rbac markers, and the
// roles that it binds. It must not know what the manager does.
package rbac

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	markers "sigs.k8s.io/controller-tools/pkg/rbac"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Grants are a project's. Neither namespaces nor the names of objects are looked at.
type Grants struct {
	marked, bound []rbacv1.PolicyRule
	// paths has the resource of each Kind that a marker gives one, by "Kind.group".
	paths map[string]string
}

// Read finds them.
func Read(tree *project.Tree) Grants {
	g := Grants{bound: boundRules(tree.Roles), paths: map[string]string{}}
	for _, f := range tree.Sources {
		if !f.IsCompiled() {
			continue
		}
		for _, marker := range f.MarkersBelow("kubebuilder:rbac") {
			// controller-gen reports a marker that it cannot read.
			if parsed, err := markers.RuleDefinition.Parse(marker.Text()); err == nil {
				rule := parsed.(markers.Rule)
				g.marked = append(g.marked, rule.ToRule())
			}
		}
	}
	for _, pkg := range tree.API {
		for _, decl := range pkg.Files.Types() {
			for _, marker := range decl.Markers {
				options, isResource := strings.CutPrefix(marker.Text(), "+kubebuilder:resource:")
				for option := range strings.SplitSeq(options, ",") {
					if path, ok := strings.CutPrefix(option, "path="); ok && isResource {
						g.paths[decl.Name()+"."+pkg.Group] = strings.Trim(path, `"`)
					}
				}
			}
		}
	}
	return g
}

// boundRules leaves out the roles that are only there for users to bind, such as an editor's.
func boundRules(files []project.Document) []rbacv1.PolicyRule {
	type object struct {
		rbacv1.ClusterRole
		RoleRef rbacv1.RoleRef `json:"roleRef"`
	}
	var objects []object
	for _, file := range files {
		documents, _ := jsonobj.DecodeAll(file.Data) // a template or a patch is no role
		for _, document := range documents {
			var o object
			data, _ := json.Marshal(document)
			if json.Unmarshal(data, &o) == nil {
				objects = append(objects, o)
			}
		}
	}
	var rules []rbacv1.PolicyRule
	for _, binding := range objects {
		ref := binding.RoleRef
		isBound := func(role object) bool { return role.Kind == ref.Kind && role.Name == ref.Name }
		if ref.Name != "" && !slices.ContainsFunc(objects, isBound) {
			return nil // it is the cluster's own, or generated at build time, and may allow anything
		}
		for _, role := range objects {
			if isBound(role) {
				rules = append(rules, role.Rules...)
			}
		}
	}
	return rules
}

// Unknown is why nothing can be said of a project for which [Grants.IsKnown] is false.
const Unknown = "the project has no +kubebuilder:rbac marker, and no config/rbac with a role and its binding"

// IsKnown reports whether the project says anything of its RBAC.
func (g Grants) IsKnown() bool { return len(g.marked)+len(g.bound) > 0 }

// Resource is what RBAC calls a Kind. Its group may be unknown.
type Resource struct {
	Kind, Group string
	HasGroup    bool
}

// Lacks returns those of some verbs that are not granted on a Kind, or on a subresource of it.
func (g Grants) Lacks(r Resource, subresource string, verbs ...string) []report.Permission {
	name := g.nameOf(r)
	if !r.HasGroup {
		r.Group = g.groupOf(name)
	}
	if subresource != "" {
		name += "/" + subresource
	}
	var lacking []report.Permission
	for _, verb := range verbs {
		// The markers make the role, so either may be ahead of the other. A role by hand has no markers.
		isMarked := allow(g.marked, r.Group, name, verb) || (len(g.bound) > 0 && !allow(g.marked, r.Group, name, ""))
		isBound := len(g.bound) == 0 || allow(g.bound, r.Group, name, verb)
		if g.IsKnown() && (!isMarked || !isBound) {
			lacking = append(lacking, report.Permission{Group: r.Group, Resource: name, Verb: verb})
		}
	}
	return lacking
}

// allow takes an empty verb for any.
func allow(rules []rbacv1.PolicyRule, group, resource, verb string) bool {
	has := func(list []string, names ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(names, item) })
	}
	_, subresource, _ := strings.Cut(resource, "/")
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return has(rule.APIGroups, group) && has(rule.Resources, resource, "*/"+subresource) &&
			(verb == "" || has(rule.Verbs, verb))
	})
}

// nameOf takes the plural that the rules have, since those of other projects' Kinds follow no one rule.
func (g Grants) nameOf(r Resource) string {
	lower := strings.ToLower(r.Kind)
	guessed, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: r.Kind})
	usual := cmp.Or(g.paths[r.Kind+"."+r.Group], flect.Pluralize(lower))
	for _, name := range []string{usual, guessed.Resource, lower} {
		if g.mentioning(name) != nil {
			return name
		}
	}
	return usual
}

func (g Grants) groupOf(resource string) string {
	if rule := g.mentioning(resource); rule != nil && len(rule.APIGroups) > 0 {
		return rule.APIGroups[0]
	}
	return "GROUP"
}

func (g Grants) mentioning(resource string) *rbacv1.PolicyRule {
	for _, rule := range slices.Concat(g.marked, g.bound) {
		if slices.Contains(rule.Resources, resource) {
			return &rule
		}
	}
	return nil
}
