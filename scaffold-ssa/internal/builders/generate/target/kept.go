//go:build go1.23

package main

import "go/types"

// audit, if set, is called for every field, and nothing is generated. Only scaffold-ssa's own build sets it.
var audit func(s *structCopy, f field, inKind bool)

// isKept reports whether a field goes to the generator as it is declared, since its setter's type must not change.
func (s *structCopy) isKept(f field) bool {
	return s.isExisting || audit != nil || s.keptFields[nameOf(f.owner)+"."+f.Name()]
}

// declared writes a field as it is in the source.
func (s *structCopy) declared(f field) string {
	if f.hidden || !f.tagged {
		s.reach(f.Type(), f, map[types.Type]bool{})
		return ""
	}
	return f.line(f.name, s.declaredType(f.Type(), f), f.jsonName)
}

func (s *structCopy) declaredType(t types.Type, f field) string {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		return "*" + s.declaredType(t.Elem(), f)
	case *types.Slice:
		return "[]" + s.declaredType(t.Elem(), f)
	case *types.Map:
		return s.collection(t, f) + s.declaredType(t.Elem(), f)
	}
	if s.keepsBuilder(t) || (s.isTagged(t) && s.existingBuilder(s.ctx, t) != "") {
		return s.structRef(types.Unalias(t), f)
	}
	s.reach(t, f, map[types.Type]bool{})
	return s.plain(t, f, 0)
}

// keepsBuilder reports whether a struct is in a package that -folder names. Run directly, the generator wrote
// a builder for every such struct that it could reach, even an unused one, and users may depend on those.
func (s *structCopy) keepsBuilder(t types.Type) bool {
	object := objectOf(t)
	if s.isExisting || object == nil || !s.isTagged(t) {
		return false
	}
	return s.chosenFolder(s.packages[object.Pkg().Path()]) != "" && s.existingBuilder(s.ctx, t) == ""
}

// reach keeps the builders of the structs inside a type that itself gets none.
func (s *structCopy) reach(t types.Type, f field, seen map[types.Type]bool) {
	t = deref(t)
	switch {
	case seen[t]:
	case s.keepsBuilder(t):
		s.reached = append(s.reached, s.pkg.ref(s.structOf(t, f)))
	case itemOf(t) != nil:
		seen[t] = true
		s.reach(itemOf(t), f, seen)
	}
}
