package generate

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// WrongSchemas compares the CRDs with the OpenAPI schema that the program has derived from the markers. For each
// Kind in which a list or map merges differently in the two, it says where: Extract would return wrong fields there.
func (recipe *Recipe) WrongSchemas(ws *workspace.Workspace) (map[*project.Kind]string, error) {
	if !recipe.copiesTypes() || !recipe.Options.Extract {
		return nil, nil
	}
	wrong := map[*project.Kind]string{}
	documents := map[string]*swagger{}
	for k := range recipe.Builders.Generated {
		name := path.Join(recipe.sourceOf(k.Package, recipe.kept).out, schemaFile)
		if documents[name] == nil {
			data, err := ws.ReadFile(name)
			if err != nil {
				return nil, err
			}
			documents[name] = &swagger{}
			if err := json.Unmarshal(data, documents[name]); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		if at, differs := mergesDifferently(k.Schema(), documents[name].Definitions[definitionName(k)]); differs {
			wrong[k] = fmt.Sprintf("%s does not merge %s as the CRD does; put the +listType, +listMapKey, "+
				"+structType or +default marker on the field itself", name, at.In(k.Name))
		}
	}
	return wrong, nil
}

func mergesDifferently(crd, made *crdschema.Schema) (crdschema.Path, bool) {
	for at, want := range crdschema.All(crd) {
		if (len(at) > 0 && at[0] == "metadata") || crdschema.IsLeaf(want) || crdschema.IsInAtomic(crd, at) {
			continue
		}
		got := crdschema.At(made, at)
		if got == nil || crdschema.TopologyOf(got) != crdschema.TopologyOf(want) || !haveSameKeys(want, got) {
			return at, true
		}
	}
	return nil, false
}

// haveSameKeys compares the keys of two lists, and their defaults, which identify an item that leaves a key out.
func haveSameKeys(want, got *crdschema.Schema) bool {
	defaultOf := func(list *crdschema.Schema, key string) string {
		if s := crdschema.At(list, crdschema.Path{crdschema.Each, key}); s != nil && s.Default != nil {
			return string(s.Default.Raw)
		}
		return ""
	}
	keys := slices.Sorted(slices.Values(want.XListMapKeys))
	hasOtherDefault := func(key string) bool { return defaultOf(want, key) != defaultOf(got, key) }
	return slices.Equal(keys, slices.Sorted(slices.Values(got.XListMapKeys))) &&
		!slices.ContainsFunc(keys, hasOtherDefault)
}
