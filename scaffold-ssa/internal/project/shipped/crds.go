package shipped

import (
	"bytes"
	"fmt"
	"regexp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Build gives the source's CRDs as they are installed.
func (s *Source) Build() ([]*crdschema.CRD, error) {
	if !s.Kustomized {
		return s.Unpatched()
	}
	built, err := s.kustomize()
	if err != nil {
		return nil, err
	}
	return decodeCRDs(built)
}

// Unpatched gives them as their files have them.
func (s *Source) Unpatched() ([]*crdschema.CRD, error) {
	var all []*crdschema.CRD
	for _, name := range s.crdFiles {
		crds, err := decodeCRDs(s.plain(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, crds...)
	}
	return all, nil
}

// A chart's actions put conditions and labels around a CRD, and leave its schema alone.
var (
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*\{\{.*?\}\})+[ \t\r]*$`)
	action     = regexp.MustCompile(`\{\{.*?\}\}`)
)

// plain is one of the source's files, line for line, without the actions of a chart's template.
func (s *Source) plain(name string) []byte {
	data := bytes.TrimPrefix(s.inputs[name], []byte(change.BOM))
	if s.Kustomized || !relpath.HasPart(name, "templates") {
		return data
	}
	return action.ReplaceAll(actionLine.ReplaceAll(data, nil), []byte("templated"))
}

func decodeCRDs(data []byte) ([]*crdschema.CRD, error) {
	objects, err := jsonobj.DecodeAll(data)
	if err != nil {
		return nil, err
	}
	wanted := metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: crdKind}
	var crds []*crdschema.CRD
	for _, object := range objects {
		isPatch := !jsonobj.Has(object, "spec", "names")
		if object["apiVersion"] != wanted.APIVersion || object["kind"] != wanted.Kind || isPatch {
			continue
		}
		// No check needs these, and a template's action may have left anything in them.
		object["metadata"] = jsonobj.Object{"name": jsonobj.Get(object, "metadata", "name")}
		unstructured.RemoveNestedField(object, "spec", "conversion", "webhook")
		crd := &crdschema.CRD{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, crd); err != nil {
			return nil, fmt.Errorf("the CRD %v: %w", jsonobj.Get(object, "metadata", "name"), err)
		}
		crds = append(crds, crd)
	}
	return crds, nil
}
