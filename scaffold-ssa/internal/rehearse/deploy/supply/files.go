package supply

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// shelf is a folder in which CRDs are looked for. It is read on first use.
type shelf struct {
	dir string
	// module is the import path of dir, or empty for a folder of the project.
	module string
	files  []workspace.Document
	isRead bool
}

// crdFiles returns the files that may have a CRD, with the likeliest to be the real one first.
func (s *shelf) crdFiles() []workspace.Document {
	if s.isRead {
		return s.files
	}
	s.isRead = true
	for _, file := range workspace.ReadDocuments(s.dir, ".yaml", ".yml") {
		if bytes.Contains(file.Data, []byte(crdType.Kind)) && bytes.Contains(file.Data, []byte("plural")) {
			file.Path = strings.TrimPrefix(strings.TrimPrefix(file.Path, s.dir), "/")
			s.files = append(s.files, file)
		}
	}
	// Tests keep old releases, and CRDs that are cut short.
	rank := func(file workspace.Document) int {
		if relpath.HasElement(file.Path, "test", "tests", "testdata", "e2e") {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s.files, func(a, b workspace.Document) int {
		return cmp.Or(rank(a)-rank(b), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"))
	})
	return s.files
}

// find returns the first CRD of this name that fits, and its file. Without one it returns nil.
func (s *shelf) find(name string, fits func(*crdschema.CRD) bool) (*crdschema.CRD, string) {
	for _, file := range s.crdFiles() {
		if !bytes.Contains(file.Data, []byte(name)) {
			continue
		}
		if crd := crdschema.Find(crdsIn(file), name); crd != nil && fits(crd) {
			return crd, path.Join(s.module, file.Path)
		}
	}
	return nil, ""
}

// isValid applies the server's own rules. A CRD that nobody has named must not be what ends a rehearsal.
func isValid(ctx context.Context, crd *crdschema.CRD) bool {
	crd = crdschema.WithoutDescriptions(crd)
	crd.Spec.Conversion = nil // as when it is installed
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	var internal apiextensions.CustomResourceDefinition
	err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(
		crd, &internal, nil)
	return err == nil && len(validation.ValidateCustomResourceDefinition(ctx, &internal)) == 0
}

// crdsIn passes over what the server would not take, such as a template, a patch or a CRD of apiextensions v1beta1.
func crdsIn(file workspace.Document) []*crdschema.CRD {
	objects, _ := jsonobj.DecodeAll(file.Data)
	var crds []*crdschema.CRD
	for _, object := range objects {
		if object["apiVersion"] != crdType.APIVersion || object["kind"] != crdType.Kind {
			continue
		}
		crd := &crdschema.CRD{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, crd)
		hasNoSchema := func(v crdschema.Version) bool { return v.Schema == nil }
		if err == nil && len(crd.Spec.Versions) > 0 && !slices.ContainsFunc(crd.Spec.Versions, hasNoSchema) {
			// A file may be an export from a cluster, or a chart's template with nothing but its labels left open.
			maps.DeleteFunc(crd.Labels, func(_, value string) bool { return strings.Contains(value, "{{") })
			crd.ObjectMeta = metadataOf(crd.Name, crd.Labels)
			crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
			crds = append(crds, crd)
		}
	}
	return crds
}
