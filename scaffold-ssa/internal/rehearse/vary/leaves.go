package vary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

var namesCount = regexp.MustCompile(` (replicas|replica count|instances|size|nodes|members|workers)$`)

// isCount reports whether a field seems to say how many Pods there are. Then 0 is a case of its own.
func isCount(at place) bool {
	return at.schema.Type == "integer" && namesCount.MatchString(phrase(at.path))
}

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
	if isCount(at.place) {
		choices = append(choices, int64(0))
	}
	var made *edit
	if (at.value == nil || at.value == "") && (at.isNeeded || (!isChoice && !s.isGiven(at.path))) {
		made = s.fillLeaf(at, known)
	}
	if made != nil && isKnown && known == nil {
		distrust(made, []*edit{made})
	}
	if made != nil && hint == nil {
		at.value = made.value() // which is no new choice
	}
	if at.repeat == 0 && (!at.isSparse || hint != nil) {
		s.listChoices(at, choices)
	}
	return made
}

// fillLeaf returns the edit that gives a field a value, or nil if none can be found.
func (s *setter) fillLeaf(at spot, known jsonobj.List) *edit {
	values := known
	if values == nil && at.tokens[0] == "metadata" {
		values = jsonobj.List{"true"} // an annotation that the source looks for is usually a switch
	} else if values == nil {
		values = s.invent(at.place)
	}
	if len(values) == 0 {
		return nil
	}
	// The items of a list must differ. Values from a template do so by themselves, but those of the schema do not.
	isScalar := s.scalars.Allows(at.schema, values[0])
	if at.repeat > 0 && isScalar && slices.Contains(s.scalars.Candidates(at.schema), values[0]) {
		start := at.repeat % len(values)
		values = slices.Concat(values[start:], values[:start])
	}
	made := s.newSet(at, values)
	s.list(made, at)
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
		isGate := slices.Contains(gates, at.path[len(at.path)-1])
		if v == false && at.value == nil && at.schema.Default == nil && !isGate {
			e.batch = falseBatch
		}
		s.edits = append(s.edits, e)
	}
}

func latestTagEdit(at place, v jsonobj.Value, after *edit) *edit {
	return &edit{place: at, verb: chosen, phase: choosing, values: jsonobj.List{v}, after: after, isLatestTag: true}
}

// linkMounts makes each list of volume mounts need the nearest list of volumes, since the dictionary's values for
// the two match. Without one, it is likely to fail, and so it is tried alone.
func (s *setter) linkMounts() {
	isListOf := func(e *edit, member string) bool {
		return e.verb == set && !e.isEmpty() && crdschema.At(e.schema, crdschema.Path{crdschema.Each, member}) != nil
	}
	for _, mounts := range s.edits {
		if !isListOf(mounts, "mountPath") {
			continue
		}
		nearest := -1
		for length := len(mounts.path) - 1; length >= 0 && nearest < 0; length-- {
			nearest = slices.IndexFunc(s.edits, func(e *edit) bool {
				return isListOf(e, "emptyDir") && len(e.path) <= length+2 && e.path.HasPrefix(mounts.path[:length])
			})
		}
		if nearest < 0 {
			mounts.batch = ""
		} else {
			mounts.needs = append(mounts.needs, s.edits[nearest])
		}
	}
}
