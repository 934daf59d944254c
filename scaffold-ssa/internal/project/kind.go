package project

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Kind is one version of a CRD, and the Go type behind it.
type Kind struct {
	Name    string
	Package *Package
	Decl    *gosource.TypeDecl
	Type    *types.Named
	crdschema.KindVersion
	// OwnBuilders is the import path of the builders that the project generates itself, if any.
	OwnBuilders string
	Skip        Skip
}

// Skip is why a Kind has no builder to prove.
type Skip int

// The reasons.
const (
	NotSkipped Skip = iota
	SkippedByUser
	// SkippedByOwnGenerator is a Kind without a builder in an adopted package.
	SkippedByOwnGenerator
	// NotGeneratedYet is a Kind that would get a builder, but has none in the tree.
	NotGeneratedYet
)

func (s Skip) String() string {
	switch s {
	case SkippedByUser:
		return "--skip-kind names it"
	case SkippedByOwnGenerator:
		return "the project's own generator wrote no builder for it; " +
			"mark it +genclient or +kubebuilder:ac:generate=true, and run that generator"
	case NotGeneratedYet:
		return "it has no builder yet"
	}
	return ""
}

// Wanted lists the Kinds that are not skipped.
func Wanted(kinds []*Kind) []*Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k *Kind) bool { return k.Skip != NotSkipped })
}

// GroupByCRD puts the versions of each CRD together, in the order in which they come.
func GroupByCRD(kinds []*Kind) [][]*Kind {
	var groups [][]*Kind
	index := map[*crdschema.CRD]int{}
	for _, k := range kinds {
		if _, known := index[k.CRD]; !known {
			index[k.CRD] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k.CRD]] = append(groups[index[k.CRD]], k)
	}
	return groups
}

// Summary is the Kind as a report lists it, before any proof.
func (k *Kind) Summary() report.Kind {
	return report.Kind{
		Group:    k.Package.Group,
		Version:  k.Package.Version,
		Kind:     k.Name,
		Scope:    string(k.CRD.Spec.Scope),
		Unserved: !k.Version.Served,
	}
}

// isCalled reports whether the user means this Kind by a name.
func (k *Kind) isCalled(name string) bool {
	group, version := k.Package.Group, k.Package.Version
	return name == k.Name || name == k.Name+"."+group || name == k.Name+"."+version+"."+group
}

// Trace follows a path through the Kind's Go types as far as they go. It
// returns the fields on the way, inline ones too, and whether it got to the end.
func (k *Kind) Trace(at crdschema.Path) (fields []gotypes.Field, complete bool) {
	var t types.Type = k.Type
	for _, name := range at {
		if name == crdschema.Each {
			t = gotypes.Elem(t)
			if t == nil {
				return fields, false
			}
			continue
		}
		found := k.Package.fields.Find(t, name)
		if found == nil {
			return fields, false
		}
		fields = append(fields, found...)
		t = found[len(found)-1].Type()
	}
	return fields, true
}

// Locate returns the line of the last of these fields that the project declares,
// or else of the Kind.
func (k *Kind) Locate(fields []gotypes.Field) report.Position {
	for _, f := range slices.Backward(fields) {
		if at, ok := k.Package.Loaded.Position(f.Pos()); ok {
			return at
		}
	}
	return k.Decl.Position()
}

// IsOwnField reports whether the project declares a field of the Kind's types, and so can change it.
func (k *Kind) IsOwnField(f gotypes.Field) bool {
	_, ok := k.Package.Loaded.Position(f.Pos())
	return ok
}
