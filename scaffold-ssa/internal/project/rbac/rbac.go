// Package rbac tells whether a project's RBAC rules allow its manager a verb on a resource. It reads the
// +kubebuilder:rbac markers, and the roles that the manifests bind. It must not know what the manager does.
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

// Grants are the permissions that a project gives its manager.
type Grants struct {
	marked, bound []rule
	// plurals holds the names that +kubebuilder:resource:path= markers give, by "Kind.group".
	plurals map[string]string
}

// rule is a policy rule, and whether it holds in one namespace or in the whole cluster.
type rule struct {
	rbacv1.PolicyRule
	isInOneNamespace bool
}

// covers reports whether r applies to all objects that other applies to. It compares only
// whether each is limited to a namespace or to resourceNames, and not to which.
func (r rule) covers(other rule) bool {
	return (!r.isInOneNamespace || other.isInOneNamespace) &&
		(len(r.ResourceNames) == 0 || len(other.ResourceNames) > 0)
}

// Read collects a project's grants from its markers and its manifests.
func Read(tree *project.Tree) Grants {
	g := Grants{bound: boundRules(tree.Roles), plurals: map[string]string{}}
	for _, f := range tree.Sources {
		if !f.IsCompiled() {
			continue
		}
		for _, marker := range f.MarkersWithPrefix("kubebuilder:rbac") {
			// A marker that does not parse is left for controller-gen to report.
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
						g.plurals[decl.Name()+"."+pkg.Group] = strings.Trim(path, `"`)
					}
				}
			}
		}
	}
	return g
}

// boundRules returns the rules of the roles that a binding refers to. That leaves out the roles that are only
// there for users to bind, such as a scaffold's editor role. It returns nil if a bound role is not in the files.
func boundRules(files []project.Document) []rule {
	type object struct {
		rbacv1.ClusterRole
		RoleRef rbacv1.RoleRef `json:"roleRef"`
	}
	var objects []object
	for _, file := range files {
		documents, _ := jsonobj.DecodeAll(file.Data) // what does not decode, such as a template, is no role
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
			return nil // the role is built in, or generated at build time, and may allow anything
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

// Unknown is the reason to give for a check that is skipped because [Grants.IsKnown] is false.
const Unknown = "the project has no +kubebuilder:rbac marker, and no config/rbac with a role and its binding"

// IsKnown reports whether the project has any marker or bound role to judge by.
func (g Grants) IsKnown() bool { return len(g.marked)+len(g.bound) > 0 }

// Resource is a Kind to look up in the rules. HasGroup is false if its group is unknown; "" is the core group.
type Resource struct {
	Kind, Group string
	HasGroup    bool
}

// Lacks returns the permissions that are missing for these verbs on a Kind, or on its subresource if one is given.
func (g Grants) Lacks(r Resource, subresource string, verbs ...string) []report.Permission {
	name := g.pluralOf(r)
	if !r.HasGroup {
		r.Group = g.groupOf(name)
	}
	if subresource != "" {
		name += "/" + subresource
	}
	var lacking []report.Permission
	for _, verb := range verbs {
		// The role is generated from the markers, and either may be out of date, so both must grant the
		// verb. If no marker covers the resource, the role is taken to be hand-written, and decides alone.
		isMarked := grants(g.marked, r.Group, name, verb) || (len(g.bound) > 0 && !grants(g.marked, r.Group, name, ""))
		isBound := len(g.bound) == 0 || grants(g.bound, r.Group, name, verb)
		if g.IsKnown() && (!isMarked || !isBound) {
			lacking = append(lacking, report.Permission{Group: r.Group, Resource: name, Verb: verb})
		}
	}
	return lacking
}

// grants reports whether the rules grant a verb on a resource; the verb "" stands for any. The grant must
// cover all objects that the rules let the manager update or patch. For example, patch on ConfigMaps in the
// namespaced role for leader election is not enough for a manager that updates ConfigMaps in all namespaces.
func grants(rules []rule, group, resource, verb string) bool {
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

// pluralOf returns the name of a Kind's resource. The Kinds of other projects form their
// plurals in several ways, so it tries each and prefers one that the rules mention.
func (g Grants) pluralOf(r Resource) string {
	lower := strings.ToLower(r.Kind)
	guessed, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: r.Kind})
	usual := cmp.Or(g.plurals[r.Kind+"."+r.Group], flect.Pluralize(lower))
	for _, name := range []string{usual, guessed.Resource, lower} {
		if g.firstRuleFor(name) != nil {
			return name
		}
	}
	return usual
}

func (g Grants) groupOf(resource string) string {
	if rule := g.firstRuleFor(resource); rule != nil && len(rule.APIGroups) > 0 {
		return rule.APIGroups[0]
	}
	return "GROUP"
}

func (g Grants) firstRuleFor(resource string) *rule {
	for _, r := range slices.Concat(g.marked, g.bound) {
		if slices.Contains(r.Resources, resource) {
			return &r
		}
	}
	return nil
}
