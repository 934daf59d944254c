package compat

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// compareConditions judges patterns, formats, multipleOf, anyOf, oneOf and not. A field can have several of each.
func (c *comparison) compareConditions(f field) {
	old := crdschema.Apart(f.was)
	for _, condition := range crdschema.Apart(f.is) {
		implies := func(earlier crdschema.Schema) bool { return f.implies(earlier, condition) }
		if !slices.ContainsFunc(old, implies) && !f.holdsAnyway(condition) {
			c.report(tightened, f.at, describeCondition(condition))
		}
	}
	// These formats make a time, a duration or bytes of a string, which compare in other ways.
	wasConverted := slices.Contains([]string{"byte", "date", "date-time", "duration"}, f.was.Format)
	if wasConverted && f.is.Format == "" && f.isReadByRule() {
		c.report(tightened, f.at, changed{
			change: fromTo("format", f.was.Format, ""),
			what:   "has lost the format " + f.was.Format + ", so CEL rules now see it as a plain string",
			fix:    unlessLooser,
		})
	}
}

func describeCondition(condition crdschema.Schema) changed {
	switch {
	case condition.Pattern != "":
		return changed{"pattern " + condition.Pattern, "must now match the pattern " + condition.Pattern, unlessLooser}
	case condition.Format != "":
		return changed{"format " + condition.Format, "must now have the format " + condition.Format, inNewVersion}
	case condition.MultipleOf != nil:
		factor := fmt.Sprint(*condition.MultipleOf)
		return changed{"multipleOf " + factor, "must now be a multiple of " + factor, inNewVersion}
	}
	text := asJSON(&condition)
	return changed{text, "must now also meet " + report.Clip(text, 200), unlessLooser}
}

// implies reports whether a value that met the earlier condition meets the later one.
func (f field) implies(earlier, later crdschema.Schema) bool {
	switch {
	case reflect.DeepEqual(earlier, later):
		return true
	case earlier.Format == "float":
		return later.Format == "double"
	case earlier.MultipleOf != nil && later.MultipleOf != nil:
		return f.was.Type == "integer" && math.Mod(*later.MultipleOf, 1) == 0 &&
			math.Mod(*earlier.MultipleOf, *later.MultipleOf) == 0
	case earlier.AnyOf != nil:
		return !slices.ContainsFunc(earlier.AnyOf, func(branch crdschema.Schema) bool {
			return !slices.ContainsFunc(later.AnyOf, func(other crdschema.Schema) bool {
				return reflect.DeepEqual(branch, other)
			})
		})
	case earlier.OneOf != nil:
		return reflect.DeepEqual(earlier.OneOf, slices.DeleteFunc(slices.Clone(later.OneOf), f.asksForNewField))
	}
	return false
}

// holdsAnyway reports whether every value of the old schema meets a condition that it did not have.
func (f field) holdsAnyway(condition crdschema.Schema) bool {
	const integerOrString = `[{"type":"integer"},{"type":"string"}]`
	switch {
	case condition.Pattern != "":
		pattern, err := regexp.Compile(condition.Pattern)
		return err == nil && len(f.was.Enum) > 0 && !slices.ContainsFunc(f.was.Enum, func(v apiextensionsv1.JSON) bool {
			text, isText := crdschema.ValueOf(v).(string)
			return isText && !pattern.MatchString(text)
		})
	case condition.Format != "":
		return condition.Format == "int64" && f.was.Type == "integer"
	case condition.Not != nil:
		return f.asksForNewField(*condition.Not)
	}
	return f.was.XIntOrString && asJSON(&condition.AnyOf) == integerOrString
}

// asksForNewField reports whether no old object matches a branch, as none has a field that it requires.
func (f field) asksForNewField(branch crdschema.Schema) bool {
	return slices.ContainsFunc(branch.Required, func(name string) bool {
		member := f.member(name)
		return member.was == nil && (member.is == nil || member.is.Default == nil)
	})
}
