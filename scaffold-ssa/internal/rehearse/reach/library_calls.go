package reach

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file says what a library's function does with its arguments, since its body is not read. Unless a rule here
// says otherwise, it reads all of them, and changes all that it can.

const (
	clientPackage = "sigs.k8s.io/controller-runtime/pkg/client"
	utilPackage   = "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

var (
	onlyReads = regexp.MustCompile(`^(len|cap|append|min|max|DeepCopy(Object)?|String|Error|Must|(Get|Is|Has|Contains|` +
		`Equal|DeepEqual|DeepDeriv|Diff|Cmp|Compare|Find|Index|Len|List|Keys|Values|Clone|Concat|Sorted|New|To|From|` +
		`Deref|Parse|Marshal|Sprint|Errorf|Join|Match|Selector|Label|Object|GVK|MergeFrom|StrategicMergeFrom)\w*)$`)
	editsFirst   = regexp.MustCompile(`^(delete|copy|clear|Copy|Merge|Sort|Slice|Fprint|(With|Set|Add|Remove|Insert|Write))`)
	setsOwner    = regexp.MustCompile(`^(Set|Remove)(Controller|Owner)Reference$`)
	isConnection = regexp.MustCompile(`^(sigs.k8s.io/controller-runtime(/pkg/(manager|cluster|cache))?\.(Manager|Cluster|Cache)|` +
		`.*/pkg/client\.(Client|WithWatch|\w*Reader|\w*Writer)|k8s.io/client-go/(kubernetes|dynamic|discovery|rest)\b.*|` +
		`k8s.io/apimachinery/pkg/runtime\.Scheme)$`)
)

// editedBy returns the arguments that a call of a library may change.
func (s *Source) editedBy(c *call) []value {
	if !s.isForeign(c) || s.logs(c.CallExpr) {
		return nil
	}
	var values []value
	add := func(v value, t types.Type) {
		if holdsReference(s.typeOf(v.expr)) && !isConnection.MatchString(gotypes.Qualified(t)) {
			values = append(values, v)
		}
	}
	isPure := !c.takesContext() && onlyReads.MatchString(c.name()) && c.signature.Results().Len() > 0 &&
		(c.signature.Results().Len() > 1 || !c.returnsError() || makesError(c.callee))
	field, isSetter := metadataField(c, "Set")
	switch {
	case isPure:
	case isSetter:
		add(value{expr: c.method.X, path: field}, nil)
	case setsOwner.MatchString(c.name()) && len(c.Args) > 1:
		add(value{expr: c.Args[1], path: "ObjectMeta.OwnerReferences."}, nil)
	case packageOf(c.callee) == utilPackage && strings.HasSuffix(c.name(), "Finalizer"):
		add(value{expr: c.Args[0], path: "ObjectMeta.Finalizers."}, nil)
	case editsFirst.MatchString(c.name()) && !c.takesContext() && c.method == nil && len(c.Args) > 0:
		add(value{expr: c.Args[0]}, c.paramType(0))
	default:
		if method, ok := c.callee.(*types.Func); ok && c.method != nil {
			add(s.receiver(c), method.Signature().Recv().Type())
		}
		for i, arg := range c.Args {
			if sendsWrite(c) {
				// The rest of the server's answer is what was sent, or what the object has had all along.
				add(value{expr: arg, path: "Status."}, c.paramType(i))
			} else if c.takesContext() || !editsFirst.MatchString(c.name()) {
				add(value{expr: arg}, c.paramType(i))
			}
		}
	}
	return values
}

// readBy returns what a call of a library reads. result is the field of its result that is wanted.
func (s *Source) readBy(c *call, result fieldPath) []value {
	var values []value
	if c.method != nil {
		receiver := s.receiver(c)
		if strings.HasPrefix(c.name(), "DeepCopy") {
			receiver.path = receiver.path.then(result)
		}
		values = append(values, receiver)
	} else if c.isDynamic() {
		values = append(values, value{expr: c.Fun})
	}
	for i, arg := range c.Args {
		switch {
		case c.name() == "Get" && c.takesContext() && i == 2 && packageOf(c.callee) == clientPackage:
			// The object only takes the answer.
		case gotypes.Qualified(c.paramType(i)) == gotypes.MetaV1+".Object", c.name() == "ObjectKeyFromObject",
			strings.HasSuffix(c.name(), "Finalizer") && isKubernetes(packageOf(c.callee)),
			c.name() == "Delete" && sendsWrite(c) && isObject(s.typeOf(arg)):
			values = append(values, value{expr: arg, path: "ObjectMeta."}, value{expr: arg, path: "Object."})
		case c.name() == "append":
			values = append(values, value{expr: arg, path: result})
		default:
			values = append(values, value{expr: arg})
		}
	}
	return values
}

// passedThrough returns the arguments whose memory the result of a library's function may be, as with append, with
// FindStatusCondition, and with the setters of a builder.
func (s *Source) passedThrough(c *call, result fieldPath) []value {
	isCopy := strings.HasPrefix(c.name(), "DeepCopy") || slices.Contains([]string{"Clone", "To", "Concat"}, c.name())
	switch {
	case isCopy || c.takesContext() || strings.HasPrefix(c.name(), "New"):
		return nil
	case c.method != nil && isConnection.MatchString(gotypes.Qualified(c.callee.(*types.Func).Signature().Recv().Type())):
		return nil
	case c.method != nil:
		return []value{s.receiver(c)}
	case c.name() == "append" && result != "":
		return s.readBy(c, result)
	case len(c.Args) > 0 && !isObject(s.typeOf(c.Args[0])) && !is[*ast.FuncLit](c.Args[0]):
		return []value{{expr: c.Args[0]}}
	}
	return nil
}

// isObject reports whether a type is that of a Kubernetes object.
func isObject(t types.Type) bool {
	has := func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	}
	return has("GetObjectKind") && has("GetNamespace")
}
