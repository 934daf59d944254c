package reach

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// A change to what the manager looks for, such as a selector or the name of a variable, shows only if there is
// something to find.

// vainLookup finds a call in a step that asks for a Kind of which there never was an object, or for an environment
// variable that is not set. It returns a cause and advice as in [gap], or empty texts.
func (b *build) vainLookup(st *step, inputs Inputs, isKept func(ast.Node) bool) (cause, advice string) {
	for _, c := range st.calls {
		switch kind := b.kindReadBy(c); {
		case isKept(c.CallExpr):
		case kind != "" && !inputs.HasExisted(kind):
			return fmt.Sprintf("it looks for a %s, and there never was one", kind), adviceForKind(kind)
		case readsVariable(c):
			for _, name := range b.keysOf(c.Args[0], 0) {
				if name != crdschema.Each && !inputs.HasVariable(name) {
					return "it reads the variable " + name + ", which is not set", adviceForVariable(name)
				}
			}
		}
	}
	return "", ""
}

// kindReadBy returns the Kind that a client's Get or List asks for, or "".
func (s *Source) kindReadBy(c *call) string {
	if c.name() != "Get" && c.name() != "List" || !c.takesContext() || packageOf(c.callee) != clientPackage {
		return ""
	}
	for _, arg := range c.Args {
		named := gotypes.Named(s.typeOf(arg))
		if named != nil && !types.IsInterface(named) && gotypes.HasMethod(named, "GetResourceVersion") &&
			!strings.HasPrefix(named.Obj().Name(), "Unstructured") &&
			!strings.HasPrefix(named.Obj().Name(), "PartialObjectMetadata") {
			return strings.TrimSuffix(named.Obj().Name(), c.name())
		}
	}
	return ""
}

func readsVariable(c *call) bool {
	return slices.Contains([]string{"os.Getenv", "os.LookupEnv"}, fullName(c.callee))
}

// isQuery reports whether a type says which objects to list.
func isQuery(t types.Type) bool {
	const machinery = "k8s.io/apimachinery/pkg/"
	return slices.Contains([]string{
		machinery + "labels.Selector", machinery + "fields.Selector", clientPackage + ".ListOption",
	}, gotypes.Qualified(gotypes.Innermost(t)))
}
