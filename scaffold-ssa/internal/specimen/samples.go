package specimen

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// maxSamples is how many of a Kind's samples are tried.
const maxSamples = 5

// Samples are a project's own objects. They help where a schema's rules defeat the search.
type Samples []jsonobj.Object

// ReadSamples reads the files and folders that the user names, on the command line
// and in the config, and then config/samples.
func ReadSamples(ws *workspace.Workspace, settings config.Config, named []string) (Samples, error) {
	roots := slices.Clone(named)
	for _, name := range settings.Samples {
		roots = append(roots, filepath.Join(ws.Dir(), name))
	}
	var all Samples
	for _, root := range roots {
		samples, err := readSamples(root)
		if err != nil {
			return nil, report.InFile(ws.Relative(root)).
				Problemf("cannot read the sample: %s", ws.Relative(err.Error())).
				Next("name a YAML or JSON file of objects, or a folder of them")
		}
		all = append(all, samples...)
	}
	// That folder may be missing, and may hold templates and patches.
	samples, _ := readSamples(filepath.Join(ws.Dir(), "config", "samples"))
	return append(all, samples...), nil
}

// readSamples returns all that it could read, and the first error.
func readSamples(root string) (Samples, error) {
	documents, walkErr := workspace.ReadDocuments(root, ".yaml", ".yml", ".json")
	var all Samples
	var firstErr error
	for _, document := range documents {
		samples, decodeErr := decodeSamples(document.Data)
		all = append(all, samples...)
		if err := cmp.Or(document.Err, decodeErr); err != nil && firstErr == nil {
			firstErr = fmt.Errorf("%s: %w", filepath.Base(document.Path), err)
		}
	}
	return all, cmp.Or(firstErr, walkErr)
}

// decodeSamples returns the objects up to the first that does not decode.
func decodeSamples(data []byte) (Samples, error) {
	var samples Samples
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096)
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return samples, nil
		}
		if err != nil {
			return samples, err
		}
		if len(document) == 0 {
			continue
		}
		object, err := jsonobj.Decode(document)
		if err != nil {
			return samples, err
		}
		samples = append(samples, object)
	}
}

func (samples Samples) of(k *project.Kind) Samples {
	own := slices.DeleteFunc(slices.Clone(samples), func(o jsonobj.Object) bool {
		return o["apiVersion"] != k.APIVersion() || o["kind"] != k.Name
	})
	return own[:min(len(own), maxSamples)]
}

// hints holds a value from the project's own objects for each written path.
type hints map[string]jsonobj.Value

// scalars takes, for each path, the value of the first sample that has a usable one.
func (samples Samples) scalars(k *project.Kind) hints {
	found := hints{}
	for _, sample := range slices.Backward(samples) {
		draft := newDraft(k, wholeObject, nil)
		draft.root.load(sample)
		draft.root.walk(func(n *node) bool {
			if n.isLeaf() && isScalarOf(n.schema, n.value()) && !isZero(n.value()) {
				found[n.path.String()] = n.value()
			}
			return true
		})
	}
	return found
}

func isScalarOf(s *crdschema.Schema, v jsonobj.Value) bool {
	switch v.(type) {
	case string:
		return s.Type == "string" || s.XIntOrString
	case bool:
		return s.Type == "boolean"
	case int64:
		return isNumeric(s)
	case float64:
		return s.Type == "number"
	}
	return false
}
