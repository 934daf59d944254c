package compat

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	crdifyconfig "sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	tightened = report.DefineBreaking(7, "validation-tightened",
		"A bound, enum, pattern, format or CEL rule refuses, or may refuse, what was valid.")
	defaultChanged = report.DefineBreaking(8, "default-changed",
		"A default was added to an existing field, changed or removed.")
)

// unlessLooser is the fix where it cannot be decided whether a new rule is tighter than the old one.
const unlessLooser = "if it accepts all that the old one did, accept this finding; if not, " + inNewVersion

// comparator is one of crdify's, which clears what it has judged.
type comparator interface {
	validations.Validation
	validations.Comparator[crdschema.Schema]
}

// compareBounds leaves defaults, enums and limits to crdify.
func (c *comparison) compareBounds(f field) {
	dropFalseAlarms(f)
	c.compareExclusiveBounds(f)

	for _, message := range runCrdify(&property.Default{}, f) {
		c.report(defaultChanged, f.at, changed{
			what: "has a changed default: " + message,
			fix:  "keep the default, since stored objects without the field change when they are read",
		})
	}
	for _, bound := range []comparator{
		&property.Enum{EnumConfig: property.EnumConfig{AdditionPolicy: property.AdditionPolicyAllow}},
		&property.Maximum{}, &property.MaxItems{}, &property.MaxLength{}, &property.MaxProperties{},
		&property.Minimum{}, &property.MinItems{}, &property.MinLength{}, &property.MinProperties{},
	} {
		for _, message := range runCrdify(bound, f) {
			what := fmt.Sprintf("has a tighter %s: %s", bound.Name(), message)
			c.report(tightened, f.at, changed{what: what, fix: inNewVersion})
		}
	}
}

func runCrdify(rule comparator, f field) []string {
	rule.SetEnforcement(crdifyconfig.EnforcementPolicyError)
	var messages []string
	for _, message := range rule.Compare(f.was, f.is).Errors {
		messages = append(messages, strings.ReplaceAll(message, " : ", ": "))
	}
	return messages
}

// dropFalseAlarms clears the harmless changes that crdify would object to.
func dropFalseAlarms(f field) {
	if len(f.is.Enum) == 0 {
		f.was.Enum = nil // it would call every value removed
	}
	// A lower bound of 0 on a size bounds nothing.
	unlessZero := func(bound *int64) *int64 {
		if bound != nil && *bound == 0 {
			return nil
		}
		return bound
	}
	f.is.MinLength = unlessZero(f.is.MinLength)
	f.is.MinItems = unlessZero(f.is.MinItems)
	f.is.MinProperties = unlessZero(f.is.MinProperties)
}

func (c *comparison) compareExclusiveBounds(f field) {
	same := func(a, b *float64) bool { return a != nil && b != nil && *a == *b }
	excludesMinimum := f.is.ExclusiveMinimum && !f.was.ExclusiveMinimum && same(f.was.Minimum, f.is.Minimum)
	excludesMaximum := f.is.ExclusiveMaximum && !f.was.ExclusiveMaximum && same(f.was.Maximum, f.is.Maximum)
	if excludesMinimum || excludesMaximum {
		c.report(tightened, f.at, changed{what: "no longer allows its bound itself", fix: inNewVersion})
	}
	f.clear(func(s *crdschema.Schema) {
		s.ExclusiveMinimum = false
		s.ExclusiveMaximum = false
	})
}

// widerFormats maps a format to one that takes all of its values.
var widerFormats = map[string]string{"": "int64", "int32": "int64", "float": "double"}

// compareValueRules judges what crdify leaves unhandled. Dropping a rule breaks nobody.
func (c *comparison) compareValueRules(f field) {
	was, is := f.was, f.is
	if is.Pattern != "" && is.Pattern != was.Pattern {
		c.report(tightened, f.at, changed{what: "must now match the pattern " + is.Pattern, fix: unlessLooser})
	}
	if is.Format != "" && is.Format != was.Format && is.Format != widerFormats[was.Format] {
		c.report(tightened, f.at, changed{what: "must now have the format " + is.Format, fix: inNewVersion})
	}
	if is.MultipleOf != nil && !equality.Semantic.DeepEqual(was.MultipleOf, is.MultipleOf) {
		what := fmt.Sprintf("must now be a multiple of %v", *is.MultipleOf)
		c.report(tightened, f.at, changed{what: what, fix: unlessLooser})
	}
	if was.Nullable && !is.Nullable {
		c.report(tightened, f.at, changed{what: "can no longer be null", fix: "keep +nullable"})
	}
	f.clear(func(s *crdschema.Schema) {
		s.Pattern = ""
		s.Format = ""
		s.MultipleOf = nil
		s.Nullable = false
	})
}
