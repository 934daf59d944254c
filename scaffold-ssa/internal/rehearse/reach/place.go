package reach

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// fieldPath is a list of Go fields, each followed by a dot, as in "Spec.Replicas.". It passes through pointers, and
// through all items of a slice or a map at once.
type fieldPath string

// noField is the path of what is left of a value without its fields: whether it is nil, and its length.
const noField fieldPath = "-."

// then joins two paths. It cuts a long one, which then stands for more, so that the search in a recursive type ends.
func (p fieldPath) then(rest fieldPath) fieldPath {
	const maxFields = 5
	fields := strings.SplitAfterN(string(p+rest), ".", maxFields+1)
	if len(fields) <= maxFields {
		return p + rest
	}
	return fieldPath(strings.Join(fields[:maxFields], ""))
}

// parent returns the path without its last field.
func (p fieldPath) parent() fieldPath {
	return p[:strings.LastIndex(strings.TrimSuffix(string(p), "."), ".")+1]
}

// below returns the rest of p, if it leads through prefix.
func (p fieldPath) below(prefix fieldPath) (fieldPath, bool) {
	rest, ok := strings.CutPrefix(string(p), string(prefix))
	if !ok {
		return "", false
	}
	return fieldPath(rest), true
}

func pathAlong(t types.Type, indexes []int) fieldPath {
	var p fieldPath
	for _, i := range indexes {
		fields, ok := gotypes.Deref(t).Underlying().(*types.Struct)
		if !ok {
			break
		}
		p, t = p+fieldPath(fields.Field(i).Name()+"."), fields.Field(i).Type()
	}
	return p
}

// place is a variable, or a field in it. A function's results are variables too.
type place struct {
	variable *types.Var
	path     fieldPath
}

// inner takes one operation off a value that only selects from another, converts it or takes its address.
func (s *Source) inner(v value) (value, bool) {
	switch e := v.expr.(type) {
	case *ast.ParenExpr:
		return value{e.X, v.result, v.path}, true
	case *ast.StarExpr:
		return value{expr: e.X, path: v.path}, true
	case *ast.SliceExpr:
		return value{expr: e.X, path: v.path}, true
	case *ast.TypeAssertExpr:
		return value{expr: e.X, path: v.path}, true
	case *ast.IndexExpr:
		return value{expr: e.X, path: v.path}, true
	case *ast.UnaryExpr:
		return value{expr: e.X, path: v.path}, e.Op == token.AND
	case *ast.SelectorExpr:
		selection := s.info.Selections[e]
		if selection == nil {
			return value{expr: e.Sel, path: v.path}, true
		}
		if selection.Kind() == types.FieldVal {
			return value{expr: e.X, path: pathAlong(selection.Recv(), selection.Index()).then(v.path)}, true
		}
	case *ast.CallExpr:
		c := s.calls[e]
		if c == nil && len(e.Args) == 1 {
			return value{expr: e.Args[0], path: v.path}, true
		}
		if field, ok := metadataField(c, "Get"); ok {
			return value{expr: c.method.X, path: field}, true
		}
	}
	return v, false
}

// base takes all such operations off.
func (s *Source) base(v value) value {
	for {
		next, ok := s.inner(v)
		if !ok {
			return v
		}
		v = next
	}
}

func (s *Source) placeOf(v value) (place, bool) {
	v = s.base(v)
	name, isName := v.expr.(*ast.Ident)
	if !isName {
		return place{}, false
	}
	variable, ok := s.objectOf(name).(*types.Var)
	return place{variable, v.path}, ok
}

// metadataField returns the field that a method such as GetLabels or SetLabels stands for.
func metadataField(c *call, verb string) (fieldPath, bool) {
	if c == nil || c.method == nil || !isBelow(packageOf(c.callee), gotypes.MetaV1) {
		return "", false
	}
	field, ok := strings.CutPrefix(c.name(), verb)
	fields := strings.Fields(`Name Namespace UID Generation ResourceVersion Labels Annotations Finalizers
		OwnerReferences DeletionTimestamp CreationTimestamp`)
	// An unstructured object keeps its metadata in a map.
	isTyped := packageOf(c.callee) == gotypes.MetaV1
	return fieldPath("ObjectMeta." + field + "."), ok && isTyped && slices.Contains(fields, field)
}

// elements returns the values in a composite literal that make up one of its fields.
func (s *Source) elements(literal *ast.CompositeLit, at fieldPath) []value {
	fields, isStruct := gotypes.Deref(s.typeOf(literal)).Underlying().(*types.Struct)
	var values []value
	for i, element := range literal.Elts {
		pair, hasKey := element.(*ast.KeyValueExpr)
		if hasKey {
			element = pair.Value
		}
		var field fieldPath
		switch {
		case isStruct && hasKey:
			field = fieldPath(types.ExprString(pair.Key) + ".")
		case isStruct:
			field = fieldPath(fields.Field(i).Name() + ".")
		case hasKey:
			values = append(values, value{expr: pair.Key})
		}
		if rest, ok := at.below(field); ok || at == "" {
			values = append(values, value{expr: element, path: rest})
		}
	}
	return values
}

// isShared reports whether an assignment to an expression goes through a pointer, a slice or a map.
func (s *Source) isShared(target ast.Expr) bool {
	selector, ok := ast.Unparen(target).(*ast.SelectorExpr)
	if ok && s.info.Selections[selector] != nil {
		return s.info.Selections[selector].Indirect() || s.isShared(selector.X)
	}
	return !ok && !is[*ast.Ident](ast.Unparen(target))
}

// holdsReference reports whether a copy of a value may share memory with it.
func holdsReference(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic, *types.Signature:
		return false
	case *types.Struct:
		holds := func(field *types.Var) bool { return holdsReference(field.Type()) }
		return slices.ContainsFunc(slices.Collect(u.Fields()), holds)
	}
	return !isError(t) && !isContext(t)
}
