package shipped

import (
	"bytes"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Build returns the source's CRDs as they are installed, with its patches applied.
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

// Unpatched returns the source's CRDs as they are in their files.
func (s *Source) Unpatched() ([]*crdschema.CRD, error) {
	var all []*crdschema.CRD
	for _, name := range s.crdFiles {
		crds, err := decodeCRDs(s.withoutActions(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, crds...)
	}
	return all, nil
}

// These match the {{ … }} actions of a Helm template. Charts use them for conditions and
// labels around a CRD, and not in its schema, so they can be removed without running Helm.
var (
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*\{\{.*?\}\})+[ \t\r]*$`)
	action     = regexp.MustCompile(`\{\{.*?\}\}`)
)

// withoutActions returns one of the source's files without Helm's template actions. Line numbers stay the same.
func (s *Source) withoutActions(name string) []byte {
	data := bytes.TrimPrefix(s.inputs[name], []byte(change.BOM))
	if s.Kustomized || !relpath.HasElement(name, "templates") {
		return data
	}
	return action.ReplaceAll(actionLine.ReplaceAll(data, nil), []byte("templated"))
}

func decodeCRDs(data []byte) ([]*crdschema.CRD, error) {
	objects, err := jsonobj.DecodeAll(data)
	if err != nil {
		return nil, err
	}
	var crds []*crdschema.CRD
	for _, object := range objects {
		isPatch := !jsonobj.Has(object, "spec", "names")
		if object["apiVersion"] != "apiextensions.k8s.io/v1" || object["kind"] != crdKind || isPatch {
			continue
		}
		// Drop the metadata and the webhook: no check needs them, and a removed action may have left them invalid.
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
