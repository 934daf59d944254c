package supply

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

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

// find returns the CRD of this name that serves all of these versions, and its file. Without one it returns nil.
func (s *shelf) find(name string, versions []kind) (*crdschema.CRD, string) {
	for _, file := range s.crdFiles() {
		if !bytes.Contains(file.Data, []byte(name)) {
			continue
		}
		crd := crdschema.Find(crdsIn(file), name)
		isMissing := func(k kind) bool {
			version := crdschema.VersionOf(crd, k.version)
			return version == nil || !version.Served
		}
		if crd != nil && !slices.ContainsFunc(versions, isMissing) {
			return crd, path.Join(s.module, file.Path)
		}
	}
	return nil, ""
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
			crd.ObjectMeta = metadataOf(crd.Name, crd.Labels) // a file may be an export from a cluster
			crds = append(crds, crd)
		}
	}
	return crds
}
