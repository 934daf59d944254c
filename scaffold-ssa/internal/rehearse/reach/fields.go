package reach

import (
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// field is a field of a Kubernetes object, by its names in JSON. With no path, it is the object.
type field struct {
	kind string
	path crdschema.Path
	// isInput says that the Kind is the project's own, or one that it has a controller for.
	isInput bool
}

func (f field) String() string { return f.path.In(f.kind) }

// isSetByUsers reports whether a sample can set the field.
func (f field) isSetByUsers() bool {
	if !f.isInput || len(f.path) == 0 {
		return false
	}
	if f.path[0] == "metadata" {
		return len(f.path) > 1 && (f.path[1] == "annotations" || f.path[1] == "labels")
	}
	return !slices.Contains([]string{"status", "kind", "apiVersion"}, f.path[0]) && f.path.String() != "spec"
}

func isWorkload(kind string) bool {
	workloads := []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"}
	return slices.Contains(workloads, kind)
}

func (f field) isWorkloadStatus() bool {
	return isWorkload(f.kind) && !f.isInput && len(f.path) > 0 && f.path[0] == "status"
}

// fieldFinder tells which fields of objects an expression is a copy of, also through variables, parameters and results.
type fieldFinder struct {
	*Source
	known map[*types.Var][]field
}

// keepsValue has the functions whose result is more or less their first argument.
var keepsValue = regexp.MustCompile(`^(Deref|To|\w+Deref|ToLower|ToUpper|TrimSpace|Or|Clone)$`)

func (f fieldFinder) fieldsOf(expr ast.Expr) []field {
	if kind := kindOf(f.typeOf(expr)); kind != "" {
		isFor := func(c *call) bool { return c.name() == "For" && c.kind == kind }
		isOwn := f.isOwn(gotypes.Named(f.typeOf(expr)).Obj())
		return []field{{kind: kind, isInput: isOwn || !isWorkload(kind) && slices.ContainsFunc(f.watches, isFor)}}
	}
	switch e := expr.(type) {
	case *ast.Ident:
		variable, _ := f.objectOf(e).(*types.Var)
		return f.fieldsIn(variable)
	case *ast.IndexExpr:
		var fields []field
		for _, key := range f.keysOf(e.Index, 0) {
			fields = append(fields, below(f.fieldsOf(e.X), key)...)
		}
		return fields
	case *ast.SelectorExpr:
		if selection := f.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			if variable := selection.Obj().(*types.Var); f.isState(variable) {
				return f.fieldsIn(variable.Origin())
			}
			return below(f.fieldsOf(e.X), jsonNames(selection)...)
		}
	case *ast.CallExpr:
		if c := f.calls[e]; c != nil {
			return f.fieldsFrom(c)
		}
	}
	if inner, ok := f.inner(value{expr: expr}); ok {
		return f.fieldsOf(inner.expr)
	}
	return nil
}

func (f fieldFinder) fieldsFrom(c *call) []field {
	if name, ok := metadataField(c, "Get"); ok {
		name := strings.Split(string(name), ".")[1]
		isNested := func(object field) bool { return len(object.path) > 1 }
		objects := slices.DeleteFunc(slices.Clone(f.fieldsOf(c.method.X)), isNested)
		for i := range objects {
			objects[i].path = nil // the receiver is the object, or its metadata
		}
		return below(objects, "metadata", strings.ToLower(name[:1])+name[1:])
	}
	switch {
	case len(c.targets) == 1 && c.signature.Results().Len() > 0:
		return f.fieldsIn(c.targets[0].signature.Results().At(0))
	case c.method != nil && c.name() == "DeepCopy":
		return f.fieldsOf(c.method.X)
	case keepsValue.MatchString(c.name()) && len(c.Args) > 0:
		return f.fieldsOf(c.Args[0])
	}
	return nil
}

func (f fieldFinder) fieldsIn(variable *types.Var) []field {
	if fields, ok := f.known[variable]; ok || variable == nil {
		return fields
	}
	f.known[variable] = nil // a variable may be assigned from itself
	var fields []field
	for _, from := range f.valuesOf(variable) {
		found := f.fieldsOf(from.expr)
		if from.isItem {
			found = below(found, crdschema.Each)
		}
		for _, one := range found {
			isSame := func(other field) bool { return other.kind == one.kind && slices.Equal(other.path, one.path) }
			if from.result == 0 && !slices.ContainsFunc(fields, isSame) {
				fields = append(fields, one)
			}
		}
	}
	f.known[variable] = fields
	return fields
}

// givenValue is what a variable is given as a whole: a value, or each item of it.
type givenValue struct {
	value
	isItem bool
	step   *step
}

func (s *Source) valuesOf(variable *types.Var) []givenValue {
	var values []givenValue
	for _, a := range s.assignments[variable] {
		if a.from.expr != nil && a.to.path == "" && !a.isInside && !a.isDerived {
			values = append(values, givenValue{a.from, is[*ast.RangeStmt](a.step.node), a.step})
		}
	}
	if function := s.parameters[variable]; function != nil {
		for _, c := range function.callers {
			for _, arg := range s.arguments(c, function, variable) {
				values = append(values, givenValue{value: arg, step: c.step})
			}
		}
	}
	return values
}

// keysOf returns the constant texts that an index can be, or else [crdschema.Each].
func (s *Source) keysOf(index ast.Expr, depth int) []string {
	if value := s.info.Types[index].Value; value != nil && value.Kind() == constant.String {
		return []string{constant.StringVal(value)}
	}
	const maxDepth = 3
	var keys []string
	if variable, ok := s.objectOf(index).(*types.Var); ok && depth < maxDepth {
		for _, from := range s.valuesOf(variable) {
			keys = append(keys, s.keysOf(from.expr, depth+1)...)
		}
	}
	if slices.Sort(keys); keys == nil {
		return []string{crdschema.Each}
	}
	return slices.Compact(keys)
}

func below(fields []field, names ...string) []field {
	var found []field
	for _, f := range fields {
		f.path = slices.Concat(f.path, names)
		found = append(found, f)
	}
	return found
}

// jsonNames returns the names that a selection has in JSON. An inline struct has none.
func jsonNames(selection *types.Selection) []string {
	var names []string
	t := selection.Recv()
	for _, i := range selection.Index() {
		fields := gotypes.Deref(t).Underlying().(*types.Struct)
		if name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); name != "" {
			names = append(names, name)
		}
		t = fields.Field(i).Type()
	}
	return names
}
