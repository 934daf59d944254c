package reach

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// findEffects lists the writes, the watches and the calls to other systems.
func (s *Source) findEffects() {
	for st := range s.steps {
		for _, c := range st.calls {
			switch {
			case st.in.isCopied || c.callee == nil:
			case sendsWrite(c) || s.leadsToWrite(c):
				c.isWrite = true
				c.kind = s.kindIn(c)
				s.writes = append(s.writes, c)
				st.markAsWriting()
			case watchFunction.MatchString(fullName(c.callee)) && len(c.Args) > 0:
				c.kind = s.kindIn(c)
				s.watches = append(s.watches, c)
			case s.callsOutside(c):
				s.outside = append(s.outside, c)
			}
		}
	}
	for _, list := range [][]*call{s.writes, s.watches, s.outside} {
		slices.SortFunc(list, func(a, b *call) int { return int(a.Lparen - b.Lparen) })
	}
}

func (st *step) markAsWriting() {
	if st == nil || st.writes {
		return
	}
	st.writes, st.in.writes = true, true
	for _, c := range st.in.callers {
		c.step.markAsWriting()
	}
	st.in.outer.markAsWriting()
}

func sendsWrite(c *call) bool { return c.callee != nil && calls.IsWrite(c.callee) }

var (
	watchFunction = regexp.MustCompile(
		`^sigs.k8s.io/controller-runtime/pkg/(builder\.(For|Owns|Watches\w*)|controller\.Watch)$`)
	outsideFunction = regexp.MustCompile(`^(net/http\.(Get|Head|Post|PostForm|Do|RoundTrip)|` +
		`(net|crypto/tls|net/smtp|net/rpc)\.(Dial|Lookup|SendMail)\w*|` +
		`database/sql\.(Ping|Query|Exec|Begin|Prepare)\w*|` +
		`os/exec\.(Run|Start|Output|CombinedOutput)|google.golang.org/grpc\.(Dial\w*|Invoke|NewStream)|` +
		`k8s.io/client-go/tools/(remotecommand\.Stream\w*|portforward\.ForwardPorts))$`)
	connectionName = regexp.MustCompile(`Client|Conn|Session|Service$|API$|Api$`)
)

// callsOutside reports whether a call seems to go to another system than the API server.
func (s *Source) callsOutside(c *call) bool {
	var receiver types.Type
	if c.method != nil {
		receiver = s.typeOf(c.method.X)
	}
	if outsideFunction.MatchString(fullName(c.callee)) {
		return gotypes.Qualified(receiver) != "net/http.Header"
	}
	importPath := packageOf(c.callee)
	if receiver != nil && s.isOwn(c.callee) && len(c.targets) == 0 && types.IsInterface(receiver) {
		return (c.takesContext() || c.returnsError()) && s.libraries.hasClientFor(receiver)
	}
	if !s.libraries.isThirdParty(importPath) || !s.libraries.dials[importPath] || s.logs(c.CallExpr) || hasClient(c) {
		return false
	}
	// A client that takes no context is known by its name. Its other methods, such as setters, cannot fail.
	isClient := receiver != nil && gotypes.Named(receiver) != nil &&
		connectionName.MatchString(gotypes.Named(receiver).Obj().Name())
	return c.takesContext() && (isClient || c.returnsError()) || isClient && c.returnsError() && c.name() != "Close"
}

// hasClientFor reports whether a library has a client of another system that implements an interface of the project.
func (l *libraries) hasClientFor(t types.Type) bool {
	methods, _ := t.Underlying().(*types.Interface)
	for importPath, pkg := range l.types {
		implements := func(name string) bool {
			return connectionName.MatchString(name) &&
				types.Implements(types.NewPointer(pkg.Scope().Lookup(name).Type()), methods)
		}
		if l.isThirdParty(importPath) && l.dials[importPath] && slices.ContainsFunc(pkg.Scope().Names(), implements) {
			return true
		}
	}
	return false
}

// kindIn returns the Kind that a call writes or watches, or "" if the types do not show it.
func (s *Source) kindIn(c *call) string {
	if c.isWrite && !sendsWrite(c) {
		return "" // a library's helper may take the owner as well as the child
	}
	for _, arg := range c.Args {
		if kind := kindOf(s.typeOf(arg)); kind != "" {
			return kind
		}
		// A watched Kind may be an argument of source.Kind, or in earlier releases a field of it.
		for node := range ast.Preorder(arg) {
			if literal, ok := node.(*ast.CompositeLit); ok && !c.isWrite && kindOf(s.typeOf(literal)) != "" {
				return kindOf(s.typeOf(literal))
			}
		}
	}
	if c.method != nil && sendsWrite(c) {
		get, _, _ := types.LookupFieldOrMethod(s.typeOf(c.method.X), true, nil, "Get")
		if get, ok := get.(*types.Func); ok && get.Signature().Results().Len() == 2 {
			return kindOf(get.Signature().Results().At(0).Type())
		}
	}
	return ""
}

// kindOf returns the Kind of an object's type or of its builder's, or "".
func kindOf(t types.Type) string {
	named := gotypes.Named(t)
	if named == nil || named.Obj().Name() == "PartialObjectMetadata" {
		return ""
	}
	for _, field := range gotypes.Fields(named) {
		if field.Embedded() && strings.HasPrefix(field.Name(), "TypeMeta") && gotypes.HasMethod(named, "GetName") ||
			field.Name() == "ObjectMetaApplyConfiguration" && gotypes.HasMethod(named, "WithKind") {
			return strings.TrimSuffix(named.Obj().Name(), "ApplyConfiguration")
		}
	}
	return ""
}

// shapeOf returns the fields and tags of the project's types in a call's arguments, which decide how they are encoded.
func (s *Source) shapeOf(c *ast.CallExpr) []string {
	var shape []string
	seen := map[*types.Named]bool{}
	var add func(t types.Type)
	add = func(t types.Type) {
		named := gotypes.Named(gotypes.Innermost(t))
		if named == nil || seen[named] || !s.isOwn(named.Obj()) {
			return
		}
		seen[named] = true
		for _, field := range gotypes.Fields(named) {
			shape = append(shape, field.Name(), s.tags[field.Origin()], gotypes.Short(field.Type()))
			add(field.Type())
		}
	}
	for _, arg := range c.Args {
		// A reconciler may be passed as the client.
		if !gotypes.HasMethod(s.typeOf(arg), "Patch") {
			add(s.typeOf(arg))
		}
	}
	return shape
}
