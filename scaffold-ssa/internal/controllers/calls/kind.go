package calls

import (
	"go/constant"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// Kind is an object's group and kind, without a version. Name is empty if the source does not show it.
type Kind struct {
	Name, Group string
	// HasGroup is false where the source does not show the group.
	HasGroup bool
	// IsOwn is true if the project defines the Kind's API group.
	IsOwn bool
	// Type is the Kind's Go type, or nil if the object is unstructured or a builder.
	Type types.Type
	// Project is the first three elements of the type's import path. It tells Kinds of one name apart if their groups
	// are unknown.
	Project string
}

// Is reports whether two Kinds have the same name, and nothing shows them to differ.
func (k Kind) Is(other Kind) bool {
	switch {
	case k.Name == "" || k.Name != other.Name:
		return false
	case k.HasGroup && other.HasGroup:
		return k.Group == other.Group
	}
	return k.Project == other.Project || k.Project == "" || other.Project == ""
}

// builtIn maps the names of Kubernetes' own Kinds, and the folders of k8s.io/api, to their API groups.
var builtIn = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if folder, ok := strings.CutPrefix(path.Dir(goType.PkgPath()), "k8s.io/api/"); ok {
			groups[folder] = []string{kind.Group}
			if !slices.Contains(groups[kind.Kind], kind.Group) && kind.Group != "extensions" {
				groups[kind.Kind] = append(groups[kind.Kind], kind.Group)
			}
		}
	}
	return groups
})

// isKindType reports whether t is the Go type of one Kind. Unstructured and PartialObjectMetadata are not.
func isKindType(t types.Type) bool {
	if t == nil || gotypes.Named(t) == nil || gotypes.PackageOf(t) == metaPackage {
		return false
	}
	return slices.ContainsFunc(gotypes.Fields(t), func(f gotypes.Field) bool {
		return f.Embedded() && gotypes.Qualified(f.Type()) == metaPackage+".ObjectMeta"
	}) && gotypes.HasMethod(gotypes.Deref(t), "GetObjectKind")
}

// isObjectInterface reports whether t is an interface like client.Object. It looks for a method, not a name, since the
// interface differs between releases.
func isObjectInterface(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, false, nil, "DeepCopyObject")
	return method != nil && types.IsInterface(t)
}

func isBuilderType(t types.Type) bool {
	return t != nil && strings.HasSuffix(gotypes.Qualified(t), gosource.BuilderSuffix) && !types.IsInterface(t)
}

// kindOfType returns the Kind of a Go type or of its builder, or the zero Kind.
func (m *model) kindOfType(t types.Type) Kind {
	isBuilder := isBuilderType(t) && gotypes.HasMethod(gotypes.Deref(t), "WithKind") &&
		gotypes.HasMethod(gotypes.Deref(t), "WithLabels")
	if !isBuilder && !isKindType(t) {
		return Kind{}
	}
	declared := gotypes.Named(t).Obj()
	kind := Kind{Name: strings.TrimSuffix(declared.Name(), gosource.BuilderSuffix)}
	if !isBuilder {
		kind.Type = gotypes.Deref(t)
	}
	importPath := declared.Pkg().Path()
	parts := strings.Split(importPath, "/")
	kind.Project = path.Join(parts[:min(3, len(parts))]...)
	groupName, _ := declared.Pkg().Scope().Lookup("GroupName").(*types.Const)
	folder, isClientGo := strings.CutPrefix(path.Dir(importPath), "k8s.io/client-go/applyconfigurations/")
	switch group, isOwn := m.groups[importPath]; {
	case isOwn:
		return m.inGroup(kind, group)
	case groupName != nil && groupName.Val().Kind() == constant.String:
		return m.inGroup(kind, constant.StringVal(groupName.Val()))
	case isClientGo && len(builtIn()[folder]) == 1:
		return m.inGroup(kind, builtIn()[folder][0])
	}
	return kind
}

func (m *model) inGroup(kind Kind, group string) Kind {
	kind.Group = group
	kind.HasGroup = true
	kind.IsOwn = m.ownGroups[group]
	return kind
}

// kindsOf lists the Kinds that an object may have, by its Go type or else by its kind and apiVersion fields. If it
// finds none, it returns one Kind without a name.
func (m *model) kindsOf(e *flow.Event, object *flow.Cell) []Kind {
	cells := []*flow.Cell{object}
	var kinds []Kind
	add := func(kind Kind) {
		if kind.Name != "" && !slices.ContainsFunc(kinds, kind.Is) {
			kinds = append(kinds, kind)
		}
	}
	for _, part := range e.Parts(cells) {
		add(m.kindOfType(part.Type))
	}
	if names := e.ScalarAt(cells, "kind"); len(kinds) == 0 && !names.IsComputed {
		for _, name := range names.Strings {
			add(Kind{Name: name})
		}
	}
	if len(kinds) == 0 {
		return []Kind{{}}
	}
	versions := e.ScalarAt(cells, "apiVersion").Strings
	if len(kinds) == 1 && !kinds[0].HasGroup && len(versions) == 1 {
		kinds[0] = m.inGroup(kinds[0], schema.FromAPIVersionAndKind(versions[0], "").Group)
	}
	return kinds
}

// completeGroups finds the group of each Kind of which only the name is known. It takes that of another request's Kind
// with the name, or else that of the only built-in Kind with the name.
func completeGroups(all *Inventory) {
	requests := slices.Concat(all.Requests, all.Upgrades)
	for _, r := range requests {
		if r.Kind.HasGroup || r.Kind.Name == "" {
			continue
		}
		hasSameName := func(other *Request) bool { return other.Kind.HasGroup && other.Kind.Is(r.Kind) }
		i := slices.IndexFunc(requests, hasSameName)
		switch groups := builtIn()[r.Kind.Name]; {
		case r.Kind.Type != nil:
		case i >= 0:
			r.Kind = requests[i].Kind
		case len(groups) == 1:
			r.Kind = Kind{Name: r.Kind.Name, Group: groups[0], HasGroup: true}
		}
	}
}
