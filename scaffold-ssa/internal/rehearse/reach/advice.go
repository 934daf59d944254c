package reach

import (
	"fmt"
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

const (
	otherMeans = "; test it by other means, and accept this finding"
	needsPods  = "it needs Pods in a state that a rehearsal does not bring about" + otherMeans
	anySample  = "list a sample that leads to it under samples, or the objects that it needs under rehearse.objects"
	needsStub  = "start a stand-in for the other system with rehearse.services"
)

// adviceFor suggests what might get past an obstacle, from what the obstacle reads.
func (b *build) adviceFor(o obstacle) string {
	causes := b.causesOf(o.reads)
	var advice []string
	for _, c := range causes.calls {
		advice = append(advice, b.adviceForCall(c, causes, o))
	}
	for _, f := range causes.fields {
		advice = append(advice, adviceForField(f))
	}
	for _, node := range o.reads {
		// Such as the items of a list that was always empty, or the Kind of a controller that had nothing to do.
		if expr, ok := node.(ast.Expr); ok && kindOf(gotypes.Innermost(b.typeOf(expr))) != "" {
			advice = append(advice, adviceForKind(kindOf(gotypes.Innermost(b.typeOf(expr)))))
		}
	}
	var distinct []string
	for _, one := range advice {
		if one != "" && !slices.Contains(distinct, one) {
			distinct = append(distinct, one)
		}
	}
	const maxSuggestions = 3
	isFailure := len(o.reads) == 1 && o.wanted && is[*ast.BinaryExpr](o.reads[0]) &&
		b.checksError(o.reads[0].(ast.Expr))
	switch {
	case isFailure && !slices.Contains(distinct, needsStub):
		return "it needs a failure, and a rehearsal brings about only conflicts at writes" + otherMeans
	case slices.Contains(distinct, needsPods):
		return needsPods
	case len(distinct) == 0:
		return anySample
	}
	return strings.Join(distinct[:min(len(distinct), maxSuggestions)], "; or ")
}

func adviceForField(f field) string {
	isKeyed := len(f.path) == 3 && f.path[0] == "metadata" && f.path[2] != crdschema.Each
	switch {
	case f.isWorkloadStatus() || f.kind == "Pod":
		return needsPods
	case f.isSetByUsers() && isKeyed:
		return fmt.Sprintf("add a sample of %s with the %s %s", f.kind, strings.TrimSuffix(f.path[1], "s"), f.path[2])
	case f.isSetByUsers():
		return fmt.Sprintf("add a sample of %s with another %s", f.kind, f.path)
	case len(f.path) > 0 && f.path[0] != "metadata" && (!f.isInput || f.path[0] == "status"):
		return fmt.Sprintf("list a file under rehearse.objects with a %s that has %s", f.kind, f.path)
	}
	return ""
}

func (b *build) adviceForCall(c *call, causes *dependencies, o obstacle) string {
	var name string
	for _, arg := range c.Args {
		if value := b.info.Types[arg].Value; name == "" && value != nil && value.Kind() == constant.String {
			name = constant.StringVal(value)
		}
	}
	importPath := packageOf(c.callee)
	asks := func(name string) bool {
		return slices.ContainsFunc(causes.calls, func(other *call) bool { return other.name() == name })
	}
	switch {
	case name != "" && readsVariable(c):
		return adviceForVariable(name)
	case (importPath == "flag" || strings.HasSuffix(importPath, "/pflag")) && name != "":
		return fmt.Sprintf("set the flag, as in rehearse.args: [--%s=VALUE]", name)
	case slices.Contains(b.outside, c) || b.leadsOutside(c):
		return needsStub
	case c.name() == "IsConflict" && o.wanted:
		return "it needs a conflict at a write that changes something; --all-crashes tries more of those"
	case c.name() == "IsNoMatchError" || c.name() == "RESTMapping" || isBelow(importPath, "k8s.io/client-go/discovery"):
		return "name the folder with that Kind's CRD under rehearse.crds"
	case b.kindReadBy(c) != "" && (!o.wanted || !asks("IsNotFound")):
		return adviceForKind(b.kindReadBy(c))
	}
	return ""
}

func adviceForVariable(name string) string {
	return fmt.Sprintf("set the variable, as in rehearse.env: {%s: VALUE}", name)
}

func adviceForKind(kind string) string {
	if kind == "Pod" {
		return needsPods
	}
	return "list a file with the " + kind + " that it looks for under rehearse.objects"
}

// leadsOutside reports whether one of the project's functions calls another system, itself or through others.
func (s *Source) leadsOutside(c *call) bool {
	functions := slices.Clone(c.targets)
	for i := 0; i < len(functions) && !c.isDynamic(); i++ {
		for _, st := range functions[i].steps {
			for _, inner := range st.calls {
				if slices.Contains(s.outside, inner) {
					return true
				}
				for _, f := range slices.Concat(inner.targets, st.literals) {
					if !inner.isDynamic() && !slices.Contains(functions, f) {
						functions = append(functions, f)
					}
				}
			}
		}
	}
	return false
}
