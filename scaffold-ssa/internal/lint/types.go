// Package lint finds what will go wrong under Server-Side Apply. All of it was so
// before the migration, so its findings are warnings and notes. It changes nothing.
package lint

import (
	"encoding/json"
	"go/types"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const ownRelease = "; this changes the CRD, so release it on its own"

// Types looks at the Kinds' schemas. A field that several Kinds have is reported once.
func Types(p *project.Project) (findings []report.Finding) {
	for _, k := range p.Kinds() {
		project.WalkSchema(k.Schema(), nil, func(path project.Path, s *project.Schema) bool {
			for _, f := range field(p, k, path, s) {
				if !slices.ContainsFunc(findings, func(o report.Finding) bool { return o.Rule == f.Rule && o.Position == f.Position }) {
					findings = append(findings, f)
				}
			}
			return true
		})
		if k.Version.Storage {
			if data, _ := json.Marshal(k.CRD); len(data) > validation.TotalAnnotationSizeLimitB {
				findings = append(findings, report.LargeCRD.At(k.Decl.Position(), k.Name, "install it with kubectl apply --server-side, or generate it with crd:maxDescLen=0",
					"the CRD of %s has %d KiB, and client-side kubectl apply can store %d", k.Name, len(data)>>10, validation.TotalAnnotationSizeLimitB>>10))
			}
		}
	}
	return findings
}

func field(p *project.Project, k *project.Kind, path project.Path, s *project.Schema) (findings []report.Finding) {
	isList := s.Type == "array" && project.Items(s) != nil
	isBareMeta := len(path) > 1 && path[len(path)-1] == "metadata" && len(s.Properties) == 0 && s.XPreserveUnknownFields == nil
	if !isList && !isBareMeta {
		return nil
	}
	fields, whole := k.Trace(path)
	if !whole {
		return nil
	}
	last, at, name := fields[len(fields)-1], p.Locate(k, fields), append(project.Path{k.Name}, path...).String()
	if isBareMeta {
		if project.Qualified(last.Type()) != project.MetaV1+".ObjectMeta" {
			return nil
		}
		return []report.Finding{report.EmbeddedMeta.At(at, name, "generate the CRD with crd:generateEmbeddedObjectMeta=true"+ownRelease,
			"%s has no schema, so Create and Update drop its labels and an apply that sets them is refused", name)}
	}

	item := project.Items(s)
	for _, key := range s.XListMapKeys {
		if property := project.Property(item, key); property != nil && property.Default == nil && !slices.Contains(item.Required, key) {
			findings = append(findings, report.ListKey.At(at, name, "make "+key+" required, or give it a default",
				"%s is keyed by %s, which is neither required nor defaulted, so the server refuses the CRD", name, key))
		}
	}
	if project.ListType(s) != "atomic" || len(item.Properties) == 0 || !merges(k.Schema(), path) {
		return findings
	}
	switch isConditions := project.Property(item, "type") != nil && project.Property(item, "status") != nil; {
	case isConditions && path[0] == "status":
		findings = append(findings, report.AtomicConds.At(at, name, "add +listType=map and +listMapKey=type"+ownRelease,
			"%s is an atomic list, so two managers will overwrite each other's conditions", name))
	case s.XListType == nil && p.Owns(k, last): // an explicit +listType=atomic is a decision
		findings = append(findings, report.AtomicList.At(at, name, "add +listType=map and a +listMapKey"+ownRelease+"; or say +listType=atomic",
			"%s has no +listType, so one manager owns all of its items", name))
	}
	return findings
}

// merges reports whether nothing atomic holds the field at a path.
func merges(s *project.Schema, path project.Path) bool {
	for _, name := range path {
		if s.Type == "array" && project.ListType(s) != "map" || project.MapType(s) == "atomic" {
			return false
		}
		if name == project.Each {
			s = project.Items(s)
		} else {
			s = project.Property(s, name)
		}
	}
	return true
}

// Conversions says which Kinds depend on a conversion. The proof stores each version as it is.
func Conversions(p *project.Project) (checks []report.Check, findings []report.Finding) {
	for _, k := range p.Kinds() {
		if !k.Version.Storage || len(k.CRD.Spec.Versions) < 2 {
			continue
		}
		converts := slices.ContainsFunc(p.Kinds(), func(other *project.Kind) bool {
			return other.CRD == k.CRD && types.NewMethodSet(types.NewPointer(other.Type)).Lookup(nil, "ConvertTo") != nil
		})
		if !converts && !project.VersionsDiffer(k.CRD) {
			continue
		}
		checks = append(checks, report.Check{ID: "conversion", Subject: k.CRD.Name, Status: report.Skipped, Reason: "the proof runs no conversion webhook, and stored each version as it is"})
		findings = append(findings, report.Conversion.At(k.Decl.Position(), k.Name,
			"test that the conversion takes objects with only some fields set, and invents no values; without a webhook, the storage version's schema prunes the others",
			"the versions of %s need a conversion, which the proof did not run; under Server-Side Apply a webhook gets partial objects", k.Name))
	}
	return checks, findings
}
