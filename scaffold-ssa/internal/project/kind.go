package project

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Kind is one version of a CRD, with the Go type that it was generated from.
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

// Skip is the reason why a Kind has no builder to prove.
type Skip int

const (
	NotSkipped Skip = iota
	SkippedByUser
	// SkippedByOwnGenerator means that the project generates the package's builders, but none for this Kind.
	SkippedByOwnGenerator
	// NotGeneratedYet means that a migration would generate a builder, but the project does not have it yet.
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

// Summary returns the Kind's entry in a report, without any result of the proof.
func (k *Kind) Summary() report.Kind {
	return report.Kind{
		Group:    k.Package.Group,
		Version:  k.Package.Version,
		Kind:     k.Name,
		Scope:    string(k.CRD.Spec.Scope),
		Unserved: !k.Version.Served,
	}
}

// hasName reports whether name is this Kind's, written as Kind, Kind.group or Kind.version.group.
func (k *Kind) hasName(name string) bool {
	group, version := k.Package.Group, k.Package.Version
	return name == k.Name || name == k.Name+"."+group || name == k.Name+"."+version+"."+group
}

// Trace follows a schema path, such as spec.ports[*].name, through the Kind's Go types. It returns
// the struct fields on the way, inline ones included, and whether it reached the end of the path.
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

// Locate returns the line of the last of these fields that is declared in the project and not
// in a dependency. If there is none, it returns the line of the Kind.
func (k *Kind) Locate(fields []gotypes.Field) report.Position {
	for _, f := range slices.Backward(fields) {
		if at, ok := k.Package.Loaded.Position(f.Pos()); ok {
			return at
		}
	}
	return k.Decl.Position()
}

// IsOwnField reports whether a field is declared in the project, where the user can change it.
func (k *Kind) IsOwnField(f gotypes.Field) bool {
	_, ok := k.Package.Loaded.Position(f.Pos())
	return ok
}
