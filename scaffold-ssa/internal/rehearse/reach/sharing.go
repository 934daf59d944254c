package reach

import (
	"go/ast"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// origins returns the places from which a place has got the references that a change of it goes through.
func (s *Source) origins(p place, isInside bool, seen map[place]bool) []place {
	var found []place
	for _, a := range s.assignments[p.variable] {
		// A child takes many values from its owner's spec, and an edit of the child is rarely one of that spec.
		if a.to.path != "" && isSerialized(place{p.variable, a.to.path.parent()}) {
			continue
		}
		rest, isBelow := p.path.below(a.to.path)
		goesThrough := isBelow && (rest != "" || isInside)
		if goesThrough && a.from.expr != nil && !a.isDerived && holdsReference(s.typeOf(a.from.expr)) {
			found = append(found, s.sharedWith(value{a.from.expr, a.from.result, rest}, seen)...)
		}
	}
	return found
}

// sharedWith returns the places whose memory a value is, or may hold.
func (s *Source) sharedWith(v value, seen map[place]bool) []place {
	if p, ok := s.placeOf(v); ok {
		return []place{p}
	}
	var parts []value
	var found []place
	switch v = s.base(v); e := v.expr.(type) {
	case *ast.CompositeLit:
		if len(gotypes.TaggedFields(gotypes.Innermost(s.typeOf(e)))) == 0 && v.path != "" {
			parts = s.elements(e, v.path)
		}
	case *ast.CallExpr:
		if c := s.calls[e]; c != nil {
			parts, found = s.returnedBy(c, v, seen)
		}
	}
	for _, part := range parts {
		if holdsReference(s.typeOf(part.expr)) {
			found = append(found, s.sharedWith(part, seen)...)
		}
	}
	return found
}

// returnedBy returns the arguments and the package-level variables whose memory the result of a call may be.
func (s *Source) returnedBy(c *call, result value, seen map[place]bool) (args []value, globals []place) {
	if len(c.targets) == 0 {
		return s.passedThrough(c, result.path), nil
	}
	for _, f := range c.targets {
		if result.result >= f.signature.Results().Len() {
			continue
		}
		queue := []place{{f.signature.Results().At(result.result), result.path}}
		for ; len(queue) > 0; queue = queue[1:] {
			switch p := queue[0]; {
			case seen[p]:
			case isGlobal(p.variable):
				globals = append(globals, p)
			case slices.Contains(f.params, p.variable):
				for _, arg := range s.arguments(c, f, p.variable) {
					args = append(args, value{arg.expr, arg.result, arg.path.then(p.path)})
				}
			default:
				seen[p] = true
				queue = append(queue, s.origins(p, true, seen)...)
			}
		}
	}
	return args, globals
}
