package fuzz

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// mutateRule adds, drops or edits a CEL rule.
func (d dice) mutateRule(s *crdschema.Schema) {
	made := celrule.Rule{Rule: d.condition("self", s, 2)}
	if strings.Contains(made.Rule, "oldSelf") && d.oneIn(3) {
		made.Rule = strings.ReplaceAll(made.Rule, "oldSelf", "oldSelf.value()")
		made.Rule = pick(d, "!oldSelf.hasValue() || ", "") + made.Rule
		made.OptionalOldSelf = new(true)
	}
	if len(s.XValidations) == 0 || d.oneIn(4) {
		s.XValidations = append(s.XValidations, made)
		return
	}
	old := &s.XValidations[0]
	switch d.IntN(5) {
	case 0:
		s.XValidations = s.XValidations[1:]
	case 1:
		*old = made
	case 2:
		edit := pick(d, [][2]string{
			{" ", ""}, {"<= 2", "<= 3"}, {"< ", "<= "}, {"<=", "<"}, {"&&", "||"}, {"||", "&&"}, {"==", "!="},
			{"0) <=", "0) + (has(self.e) ? 1 : 0) <="}, {"].", ", has(self.e)]."}, {"in [", `in ["b", `},
		}...)
		old.Rule = strings.ReplaceAll(old.Rule, edit[0], edit[1])
	default:
		old.Rule = fmt.Sprintf("(%s) %s (%s)", old.Rule, pick(d, "||", "||", "&&"), d.condition("self", s, 1))
	}
}

// condition writes a CEL condition on the named value, with up to depth levels of operators.
func (d dice) condition(name string, s *crdschema.Schema, depth int) string {
	if depth == 0 || d.oneIn(4) {
		return d.test(name, s)
	}
	part := func() string { return "(" + d.condition(name, s, depth-1) + ")" }
	switch d.IntN(7) {
	case 0:
		return "!" + part()
	case 1:
		return part() + " && " + part()
	case 2:
		return part() + " ? " + part() + " : " + part()
	case 3:
		return part() + " == " + part()
	}
	return part() + " || " + part()
}

func (d dice) test(name string, s *crdschema.Schema) string {
	literal := func() string { return string(jsonobj.Encode(d.value(&crdschema.Schema{Type: s.Type}, 0))) }
	order := pick(d, " < ", " <= ", " > ", " >= ", " == ", " != ")
	if old, isSelf := strings.CutPrefix(name, "self"); isSelf && d.oneIn(8) {
		return name + " == oldSelf" + old
	}
	switch {
	case s.Type == "string" && s.Format != "":
		return name + order + "duration('1m')"
	case s.Type == "string":
		return pick(d, name+" != "+literal(), name+" == "+literal(), name+" in ["+literal()+", "+literal()+"]",
			name+".startsWith("+literal()+")", "size("+name+")"+order+"2", "int("+name+") > 0")
	case s.Type == "integer":
		return name + order + literal()
	case s.Type == "boolean":
		return pick(d, name, "!"+name, name+" == true")
	case s.XIntOrString:
		return name + order + "1"
	case s.Type == "array" && !d.oneIn(3):
		item := fmt.Sprint("x", len(name))
		macro := pick(d, "all", "all", "exists", "exists_one")
		return fmt.Sprintf("%s.%s(%s, %s)", name, macro, item, d.condition(item, crdschema.Items(s), 1))
	case crdschema.Items(s) != nil:
		return "size(" + name + ")" + order + "2"
	case len(s.Properties) > 0:
		return d.testOfMembers(name, s)
	}
	return "true"
}

func (d dice) testOfMembers(name string, s *crdschema.Schema) string {
	var known, presences, counts []string
	for _, member := range crdschema.PropertyNames(s) {
		// CEL does not see a field that has no type.
		if property := s.Properties[member]; property.Type != "" || property.XIntOrString {
			known = append(known, member)
			presences = append(presences, "has("+name+"."+member+")")
			counts = append(counts, "(has("+name+"."+member+") ? 1 : 0)")
		}
	}
	if len(known) == 0 {
		return "true"
	}
	// The last one is the likeliest to be new.
	member := pick(d, append(known, known[len(known)-1])...)
	field := name + "." + member
	inner := d.test(field, crdschema.Property(s, member))
	return pick(d, inner, inner, "has("+field+")", "!has("+field+")", "!has("+field+")",
		"(!has("+field+") || "+inner+")", "(!has("+field+") || "+inner+")",
		name+".?"+member+".hasValue()",
		"has("+field+") == has("+strings.Replace(field, "self", "oldSelf", 1)+")",
		strings.Join(counts, " + ")+" <= 1",
		"["+strings.Join(presences, ", ")+"].filter(y, y).size() <= 1",
	)
}
