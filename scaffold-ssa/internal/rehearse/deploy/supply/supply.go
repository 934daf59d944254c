// Package supply finds the CRDs of other projects that a manager works with, and that its own manifests leave to the
// cluster. The manager's role says which those are. Each is taken from a file of the project, from a file of the Go
// module that has its types, or else made from those types. It must not know servers, or how manifests are rendered.
package supply

import (
	"context"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Project is one revision's stage, and its manager there.
type Project struct {
	Stage *workspace.Workspace
	Main  manager.Main
}

// AddMissing adds to an install the CRDs that its manager has rights on, and that it lacks.
func (p Project) AddMissing(ctx context.Context, install *deploy.Install) error {
	missing := slices.DeleteFunc(grantsOf(install.Rules()), func(g grant) bool { return install.HasCRD(g.name()) })
	if len(missing) == 0 {
		return nil
	}
	kinds, err := p.importedKinds(ctx)
	if err != nil {
		return err
	}
	var names []string
	shelves := []*shelf{{dir: p.Stage.Dir()}}
	for _, k := range kinds {
		// A wildcard says little, so the project's source must then name the type too.
		if slices.ContainsFunc(missing, func(g grant) bool { return g.covers(k) && p.mentions(k) }) {
			names = append(names, k.name())
		}
		isNew := !slices.ContainsFunc(shelves, func(s *shelf) bool { return s.dir == k.module.Dir })
		if isNew && k.module.Dir != "" && slices.ContainsFunc(missing, func(g grant) bool { return g.covers(k) }) {
			shelves = append(shelves, &shelf{dir: k.module.Dir, module: k.module.Path})
		}
	}
	for _, g := range missing {
		if !strings.Contains(g.name(), "*") {
			names = append(names, g.name())
		}
	}
	slices.Sort(names)
	generated := &shelf{dir: path.Join(p.Stage.Dir(), "config/crd/bases")}
	for _, name := range slices.Compact(names) {
		versions := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.name() != name })
		// If the manifests lack one of the project's own CRDs, that is a fault which the rehearsal must show.
		own, _ := generated.find(name, func(*crdschema.CRD) bool { return true })
		_, group, _ := strings.Cut(name, ".")
		isInGroup := func(crd *crdschema.CRD) bool { return crd.Spec.Group == group }
		if own != nil || install.HasCRD(name) || (len(versions) == 0 && slices.ContainsFunc(install.CRDs, isInGroup)) {
			continue
		}
		if crd, from := p.findCRD(ctx, name, versions, shelves); crd != nil {
			install.AddCRDs(crd)
			install.Supplied = append(install.Supplied, deploy.Supplied{Name: name, From: from})
		}
	}
	return nil
}

// findCRD is given the Go types of the CRD's versions, if the manager imports any.
func (p Project) findCRD(
	ctx context.Context, name string, versions []kind, shelves []*shelf,
) (crd *crdschema.CRD, from string) {
	// Libraries import older versions too, to convert them.
	direct := slices.DeleteFunc(slices.Clone(versions), func(k kind) bool { return !p.imports(k) })
	if len(direct) > 0 {
		versions = direct
	}
	fits := func(crd *crdschema.CRD) bool {
		isMissing := func(k kind) bool {
			version := crdschema.VersionOf(crd, k.version)
			return version == nil || !version.Served
		}
		return !slices.ContainsFunc(versions, isMissing) && isValid(ctx, crd)
	}
	for _, s := range shelves {
		if crd, from = s.find(name, fits); crd != nil {
			break
		}
	}
	switch {
	case crd == nil && (len(versions) == 0 || !isValid(ctx, crdOf(versions))):
		return nil, ""
	case crd == nil:
		return crdOf(versions), versions[0].importPath
	case len(versions) == 1:
		// No conversion webhook runs, so another storage version would prune the fields that only this one has.
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Storage = crd.Spec.Versions[i].Name == versions[0].version
		}
	}
	return crd, from
}

// grant is a resource that a rule names. Either part may be "*".
type grant struct{ group, resource string }

func (g grant) name() string { return g.resource + "." + g.group }

func (g grant) covers(k kind) bool {
	return (g.group == k.group || g.group == "*") && (g.resource == k.plural || g.resource == "*") && isWelcome(k.group)
}

func grantsOf(rules []rbacv1.PolicyRule) []grant {
	var grants []grant
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				if (group == "*" || isWelcome(group)) && !strings.Contains(resource, "/") {
					grants = append(grants, grant{group, resource})
				}
			}
		}
	}
	return grants
}

// isWelcome is false for the groups of Kubernetes itself. It is also false for those of OpenShift: a manager takes
// them as the sign that it runs there, and would then expect the rest of that platform.
func isWelcome(group string) bool {
	isBuiltIn := scheme.Scheme.IsGroupRegistered(group) ||
		slices.Contains([]string{"apiextensions.k8s.io", "apiregistration.k8s.io", "metrics.k8s.io"}, group)
	return strings.Contains(group, ".") && !isBuiltIn && !strings.HasSuffix(group, ".openshift.io")
}
