package vary

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// place is where a field is, or would be, in one sample.
type place struct {
	// tokens are the names and indexes that lead to the field, and name is how a report shows them.
	tokens []string
	name   run.Path
	// path has [crdschema.Each] for an index. It has a map's key as it is, since a hint may name one.
	path   crdschema.Path
	schema *crdschema.Schema
}

func placeOf(f Field) place {
	return place{tokens: f.Tokens, name: f.Path, path: f.SchemaPath, schema: f.Schema}
}

func (p place) member(name string, schema *crdschema.Schema) place {
	return place{append(slices.Clip(p.tokens), name), p.name.Field(name), p.path.To(name), schema}
}

func (p place) item(index int) place {
	token := strconv.Itoa(index)
	tokens := append(slices.Clip(p.tokens), token)
	return place{tokens, p.name.Append("[" + token + "]"), p.path.To(crdschema.Each), crdschema.Items(p.schema)}
}

// id is the same for the same place in two samples, even if their list items have other keys.
func (p place) id() string { return strings.Join(p.tokens, "\x00") }

func (p place) isWithin(tokens []string) bool { return crdschema.Path(p.tokens).HasPrefix(tokens) }

// depth is 1 for a field of the spec, and for one at the top of a Kind that has no spec.
func (p place) depth() int {
	if p.tokens[0] == "spec" {
		return len(p.tokens) - 1
	}
	return len(p.tokens)
}

// top is the field of the spec in which the place lies.
func (p place) top() string {
	return run.PathOf(p.tokens[:min(len(p.tokens), len(p.tokens)-p.depth()+1)]...).String()
}

// hasValue reports whether v has a value other than its type's zero, at or below a path.
func hasValue(v jsonobj.Value, at crdschema.Path) bool {
	switch v := v.(type) {
	case jsonobj.List:
		return slices.ContainsFunc(v, func(item jsonobj.Value) bool { return hasValue(item, at[min(1, len(at)):]) })
	case jsonobj.Object:
		if len(at) > 0 && at[0] != crdschema.Each {
			return hasValue(v[at[0]], at[1:])
		}
		for _, member := range v {
			if hasValue(member, at[min(1, len(at)):]) {
				return true
			}
		}
		return false
	}
	return len(at) == 0 && !slices.Contains(jsonobj.List{nil, "", false, int64(0), 0.0}, v)
}
