package vary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// countsPods matches the [phrase] of a number at which 0 is a case of its own.
var countsPods = regexp.MustCompile(` (replicas|replica count|instances|size|nodes|members|workers)$`)

// visitLeaf lists the edits for a field without members. If the sample lacks it, it returns the edit that sets it.
func (s *setter) visitLeaf(at spot) *edit {
	hint := s.hints.at(at.path)
	known, isKnown := s.lookUp(at.place, at.holder)
	if isKnown && known == nil && hint == nil && !at.isNeeded && len(at.schema.Enum) == 0 {
		return nil
	}
	// A switch that the dictionary knows belongs to a built-in type, and a manager seldom does more than copy it.
	isChoice := len(at.schema.Enum) > 0 || (at.schema.Type == "boolean" && (known == nil || hint != nil))
	var choices jsonobj.List
	if isChoice {
		choices = s.scalars.Candidates(at.schema)
	}
	if hint != nil {
		choices = append(choices, withNeighbours(hint.values, known)...)
	}
	if at.schema.Type == "integer" && countsPods.MatchString(phrase(at.path)) {
		choices = append(choices, int64(0))
	}
	if !at.isSparse || hint != nil {
		s.listChoices(at, choices)
	}
	if (at.value != nil && at.value != "") || (!at.isNeeded && (isChoice || s.isGiven(at.path))) {
		return nil
	}
	values := known
	if values == nil && at.tokens[0] == "metadata" {
		values = jsonobj.List{"true"} // an annotation that the source only looks for is usually a switch
	} else if values == nil {
		values = s.invent(at.place)
	}
	if len(values) == 0 {
		return nil
	}
	made := s.newSet(at, values)
	s.list(made, at)
	if isKnown && known == nil {
		made.batch = ""
	}
	if latest := withLatestTag(at.place, values[0]); latest != nil {
		s.edits = append(s.edits, latestTagEdit(at.place, latest, at.after))
	}
	return made
}

// withNeighbours returns the constants of a hint, and the numbers next to them, since the source may compare with <.
// known are the dictionary's values for the field.
func withNeighbours(constants, known jsonobj.List) jsonobj.List {
	isHost := strings.Contains(string(jsonobj.Encode(known)), ".invalid")
	var values jsonobj.List
	for _, v := range constants {
		text, _ := v.(string)
		// The name of an API group looks like a host, but is only dialled if the field is one for hosts.
		if mayLeadSomewhere(v) && (isHost || strings.ContainsAny(text, ":0123456789")) {
			continue
		}
		values = append(values, v)
		// Every other value that a number gets is above 0.
		if number, isNumber := v.(int64); isNumber && number != 0 {
			values = append(values, number+1, number-1)
		}
	}
	return values
}

// listChoices lists an edit for each of the values that would be new to a field.
func (s *setter) listChoices(at spot, values jsonobj.List) {
	for _, v := range values {
		isUsual := at.value == nil && at.after == nil && isDefault(v, at.schema)
		if !s.scalars.Allows(at.schema, v) || v == "" || v == at.value || isUsual {
			continue
		}
		e := &edit{place: at.place, verb: chosen, phase: choosing, values: jsonobj.List{v}, after: at.after}
		if _, isNumber := v.(int64); isNumber {
			e.phase = resizing
		}
		// To most managers, false is the same as no value. One variation for all such switches finds the others.
		if v == false && at.value == nil && at.schema.Default == nil {
			e.batch = "false"
		}
		s.edits = append(s.edits, e)
	}
}

func latestTagEdit(at place, v jsonobj.Value, after *edit) *edit {
	return &edit{place: at, verb: chosen, phase: choosing, values: jsonobj.List{v}, after: after, isLatestTag: true}
}

func (s *setter) newSet(at spot, values jsonobj.List) *edit {
	e := &edit{place: at.place, verb: set, phase: filling, values: values, after: at.after}
	e.progress = s.progressOf(e)
	return e
}

// list adds an edit that fills a field in. One that its struct needs is not listed, as it comes with that struct.
func (s *setter) list(e *edit, at spot) {
	if at.isNeeded {
		return
	}
	switch {
	case at.isSparse: // it may clash with what is around it
	case e.depth() <= 1 && len(e.needs) == 0:
		e.batch = "spec"
	default:
		e.batch = e.top()
	}
	s.edits = append(s.edits, e)
	s.fills++
}

// linkMounts makes each list of volume mounts need the nearest list of volumes, since the dictionary's values for
// the two match. Without one, it is likely to fail, and so it is tried alone.
func (s *setter) linkMounts() {
	isListOf := func(e *edit, words string) bool {
		return e.schema.Type == "array" && strings.HasSuffix(strings.ToLower(e.last()), words)
	}
	for _, mounts := range s.edits {
		if !isListOf(mounts, "volumemounts") {
			continue
		}
		nearest := -1
		for length := len(mounts.path) - 1; length >= 0 && nearest < 0; length-- {
			nearest = slices.IndexFunc(s.edits, func(e *edit) bool {
				return isListOf(e, "volumes") && len(e.path) <= length+2 && e.path.HasPrefix(mounts.path[:length])
			})
		}
		if nearest < 0 {
			mounts.batch = ""
		} else {
			mounts.needs = append(mounts.needs, s.edits[nearest])
		}
	}
}

// givenEdits lists the edits that drop or change what a sample has.
func givenEdits(content jsonobj.Object, root *crdschema.Schema) []*edit {
	var edits []*edit
	WalkFields(content, root, func(f Field) bool {
		at := placeOf(f)
		if f.isOptional && !f.isAlone {
			edits = append(edits, &edit{place: at, verb: dropped, phase: dropping})
		}
		if f.IsListKey || f.Tokens[0] == "metadata" || !f.IsLeaf() {
			return true
		}
		if latest := withLatestTag(at, f.Value); latest != nil && latest != f.Value {
			edits = append(edits, latestTagEdit(at, latest, nil))
		}
		other := Another(f.Value, f.Schema)
		e := &edit{place: at, verb: changed, phase: changing, values: jsonobj.List{other}}
		switch other.(type) {
		case nil:
			return true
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
