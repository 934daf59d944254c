package vary

import (
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// givenEdits lists the edits that drop or change what a sample has.
func (in inventor) givenEdits(content jsonobj.Object, root *crdschema.Schema) []*edit {
	var edits []*edit
	WalkFields(content, root, func(f Field) bool {
		at := placeOf(f)
		if f.isOptional && !f.isAlone {
			edits = append(edits, &edit{place: at, verb: dropped, phase: dropping, isOfGiven: true})
		}
		if f.IsListKey || f.Tokens[0] == "metadata" || !f.IsLeaf() {
			return true
		}
		if latest := withLatestTag(at, f.Value); latest != nil && latest != f.Value {
			edits = append(edits, latestTagEdit(at, latest, nil))
		}
		e := &edit{place: at, verb: changed, phase: changing, values: in.changesOf(f), isOfGiven: true}
		if len(e.values) == 0 {
			return true
		}
		switch f.Value.(type) {
		case bool:
			e.verb, e.phase = chosen, choosing
		case int64, float64:
			e.phase = resizing
		}
		if len(f.Schema.Enum) > 0 {
			e.verb, e.phase = chosen, choosing
		}
		edits = append(edits, e)
		return true
	})
	return edits
}

// constant matches the JSON of a word such as IfNotPresent, or of a list of such. The built-in Kinds only take certain
// ones, though the schema of an embedded type does not list them.
var constant = regexp.MustCompile(`^\[?("[A-Z][A-Za-z]+",?)+\]?$`)

// changesOf lists the candidates with which to replace a value.
func (in inventor) changesOf(f Field) jsonobj.List {
	at, text := placeOf(f), string(jsonobj.Encode(f.Value))
	values := jsonobj.List{Another(f.Value, f.Schema)}
	known, isKnown := in.lookUp(at, f.holder)
	if values[0] == nil {
		return nil
	}
	if _, isList := f.Value.(jsonobj.List); !isList && !in.scalars.Allows(f.Schema, values[0]) {
		values = slices.DeleteFunc(slices.Concat(known, in.invent(at)), func(v jsonobj.Value) bool {
			return !in.scalars.Allows(f.Schema, v)
		})
	} else if isKnown && len(f.Schema.Enum) == 0 && constant.MatchString(text) &&
		(known == nil || constant.Match(jsonobj.Encode(known[0]))) {
		values = known
	}
	return slices.DeleteFunc(values, func(v jsonobj.Value) bool { return string(jsonobj.Encode(v)) == text })
}
