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

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Grants are a project's.
type Grants struct {
	marked, bound []rule
	// paths has the resource of each Kind that a marker gives one, by "Kind.group".
	paths map[string]string
}

// rule is a role's, with where that holds.
type rule struct {
	rbacv1.PolicyRule
	isInOneNamespace bool
}

// covers reports whether a rule is for all objects that another is for, as far as that can be told without names.
func (r rule) covers(other rule) bool {
	return (!r.isInOneNamespace || other.isInOneNamespace) &&
		(len(r.ResourceNames) == 0 || len(other.ResourceNames) > 0)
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
				marked := parsed.(markers.Rule)
				g.marked = append(g.marked, rule{marked.ToRule(), marked.Namespace != ""})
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
func boundRules(files []project.Document) []rule {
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
	var rules []rule
	for _, binding := range objects {
		ref := binding.RoleRef
		isBound := func(role object) bool { return role.Kind == ref.Kind && role.Name == ref.Name }
		if ref.Name != "" && !slices.ContainsFunc(objects, isBound) {
			return nil // it is the cluster's own, or generated at build time, and may allow anything
		}
		for _, role := range objects {
			if !isBound(role) {
				continue
			}
			for _, granted := range role.Rules {
				rules = append(rules, rule{granted, binding.Kind == "RoleBinding"})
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

// allow takes an empty verb for any. A verb must be granted for all objects that the manager may
// write today, so the role for leader election, in the manager's own namespace, grants none on its children.
func allow(rules []rule, group, resource, verb string) bool {
	has := func(list []string, names ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(names, item) })
	}
	_, subresource, _ := strings.Cut(resource, "/")
	rules = slices.DeleteFunc(slices.Clone(rules), func(r rule) bool {
		return !has(r.APIGroups, group) || !has(r.Resources, resource, "*/"+subresource)
	})
	isGrantedFor := func(writing rule) bool {
		return slices.ContainsFunc(rules, func(r rule) bool {
			return (verb == "" || has(r.Verbs, verb)) && r.covers(writing)
		})
	}
	narrowest := rule{rbacv1.PolicyRule{ResourceNames: []string{"any"}}, true}
	return isGrantedFor(narrowest) && !slices.ContainsFunc(rules, func(r rule) bool {
		return has(r.Verbs, "update", "patch") && !isGrantedFor(r)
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

func (g Grants) mentioning(resource string) *rule {
	for _, r := range slices.Concat(g.marked, g.bound) {
		if slices.Contains(r.Resources, resource) {
			return &r
		}
	}
	return nil
}
