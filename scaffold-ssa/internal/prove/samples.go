package prove

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxSamples is how many of a Kind's samples are tried.
const maxSamples = 5

// Samples are a project's own objects. They help where a schema's rules defeat the search.
type Samples []object

// ReadSamples reads the files and folders that the user names, and then config/samples.
func ReadSamples(p *project.Project, named []string) (samples Samples, err error) {
	for _, name := range p.Config.Samples {
		named = append(slices.Clip(named), filepath.Join(p.Dir, name))
	}
	for _, name := range named {
		if err := samples.read(name, true); err != nil {
			return nil, report.Position{File: p.Relative(name)}.Errorf("name a YAML or JSON file of objects, or a folder of them", "cannot read the sample: %s", p.Relative(err.Error()))
		}
	}
	// That folder may be missing, and may hold templates and patches.
	_ = samples.read(filepath.Join(p.Dir, "config", "samples"), false)
	return samples, nil
}

func (samples *Samples) read(root string, strict bool) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != root && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			return err
		}
		data, err := os.ReadFile(name)
		for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); err == nil; {
			var document json.RawMessage
			if err = decoder.Decode(&document); err == nil && len(document) > 0 {
				var o object
				o, err = decode(document)
				*samples = append(*samples, o)
			}
		}
		if strict && !errors.Is(err, io.EOF) {
			return doing(filepath.Base(name), err)
		}
		return nil
	})
}

func (samples Samples) of(k *project.Kind) Samples {
	own := slices.DeleteFunc(slices.Clone(samples), func(o object) bool { return o["apiVersion"] != k.APIVersion() || o["kind"] != k.Name })
	return own[:min(len(own), maxSamples)]
}

// scalars holds, for each path, the first scalar that a sample has there.
func (samples Samples) scalars(k *project.Kind) map[string]value {
	found := map[string]value{}
	for _, sample := range slices.Backward(samples) {
		t := newTree(k, nil, func(string) bool { return true })
		t.root.load(sample)
		t.root.walk(func(n *node) bool {
			if n.isLeaf() {
				switch v := n.value(); v.(type) {
				case string, bool, int64, float64:
					if zeroRank(v) == 0 && hasType(v, n.schema) {
						found[n.path.String()] = v
					}
				}
			}
			return true
		})
	}
	return found
}

func hasType(v value, s *project.Schema) bool {
	switch v.(type) {
	case string:
		return s.Type == "string" || s.XIntOrString
	case bool:
		return s.Type == "boolean"
	case int64:
		return s.Type == "integer" || s.Type == "number"
	}
	return s.Type == "number"
}
