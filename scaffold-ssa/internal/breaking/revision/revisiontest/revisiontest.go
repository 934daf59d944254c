// Package revisiontest loads test cases that give a CRD change as an old and a new schema, without Go source. The tests
// of packages compat and replay share these cases.
package revisiontest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Case is one change to the Kind A.
type Case struct {
	Name  string
	Pairs []revision.Pair
	// Rules lists the findings wanted of compat, as "rule field: change", and Server those of replay, as "rule field".
	Rules, Server []string
}

// caseFile is the YAML format of a case.
type caseFile struct {
	// Old and New are the schemas of spec in v1, the storage version. A side without one has no CRD.
	Old, New *crdschema.Schema
	// OldCRD and NewCRD describe the rest of each CRD, if that matters.
	OldCRD, NewCRD *side
	Rules, Server  []string
}

type side struct {
	// V2 is the spec of another served version, and Storage the version that is stored.
	V2      *crdschema.Schema
	Storage string
	Webhook bool
	// Root holds the top-level keywords and properties of v1, other than spec.
	Root crdschema.Schema
	// Unserved names a version that is not served.
	Unserved string
	// Scale is the specReplicasPath of a scale subresource.
	Scale string
}

func Load(t testing.TB) []Case {
	t.Helper()
	dir := filepath.Join(fixture.Repository(), "scaffold-ssa/internal/breaking/revision/revisiontest/testdata")
	nowhere := func(*crdschema.CRD, string, crdschema.Path) report.Position { return report.Position{} }
	var cases []Case
	for _, archive := range fixture.LoadAll[struct{}](t, dir) {
		for _, name := range slices.Sorted(maps.Keys(archive.Files)) {
			var w caseFile
			if err := yaml.UnmarshalStrict([]byte(archive.Files[name]), &w); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			origin := &revision.Origin{Before: crdsOf(w.Old, w.OldCRD), After: crdsOf(w.New, w.NewCRD), Locate: nowhere}
			cases = append(cases, Case{Name: name, Pairs: origin.Pairs(), Rules: w.Rules, Server: w.Server})
		}
	}
	return cases
}

func crdsOf(spec *crdschema.Schema, more *side) []*crdschema.CRD {
	if spec == nil {
		return nil
	}
	more = cmp.Or(more, &side{})
	crd := &crdschema.CRD{}
	crd.Name = "as.example.com"
	crd.Spec.Group = "example.com"
	crd.Spec.Scope = apiextensionsv1.NamespaceScoped
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Kind: "A", Plural: "as"}
	add := func(name string, root crdschema.Schema, spec crdschema.Schema) {
		root.Type = "object"
		spec.Type = "object"
		properties := map[string]crdschema.Schema{"spec": spec}
		maps.Copy(properties, root.Properties)
		root.Properties = properties
		version := crdschema.Version{Name: name, Served: name != more.Unserved}
		version.Storage = name == cmp.Or(more.Storage, "v1")
		version.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root}
		if crdschema.Property(&root, "status") != nil {
			status := &apiextensionsv1.CustomResourceSubresourceStatus{}
			version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: status}
		}
		if more.Scale != "" {
			version.Subresources = &apiextensionsv1.CustomResourceSubresources{}
			version.Subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{
				SpecReplicasPath:   more.Scale,
				StatusReplicasPath: ".status.replicas",
			}
		}
		crd.Spec.Versions = append(crd.Spec.Versions, version)
	}
	add("v1", more.Root, *spec)
	if more.V2 != nil {
		add("v2", crdschema.Schema{}, *more.V2)
	}
	if more.Webhook {
		crd.Spec.Conversion = crdschema.ByWebhook()
	}
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
	return []*crdschema.CRD{crd}
}
