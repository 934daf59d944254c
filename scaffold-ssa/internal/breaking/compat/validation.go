package compat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	tightened = report.DefineBreaking(7, "validation-tightened",
		"A bound, enum, pattern, format or CEL rule refuses, or may refuse, what was valid.")
	enumGrown = defineOther(report.Note, 1, "enum-grown",
		"An enum allows new values, which older clients and controllers do not know.")
)

// unlessLooser is the fix for a new constraint of which it cannot be decided whether it is tighter than the old one.
const unlessLooser = "if it accepts all that the old one did, accept this finding; if not, " + inNewVersion

// compareValues reports each new constraint that the old ones do not imply. Removing a constraint breaks nobody.
func (c *comparison) compareValues(f field) {
	c.compareSizes(f)
	c.compareBound(f, "maximum", upperBound(f.old), upperBound(f.new))
	c.compareBound(f, "minimum", lowerBound(f.old), lowerBound(f.new))
	c.compareEnum(f)
	c.compareConstraints(f)
	c.compareCEL(f)
	if f.old.Nullable && !f.new.Nullable {
		c.report(tightened, f.at, wording{change: "not nullable", what: "can no longer be null", fix: "keep +nullable"})
	}
}

func (c *comparison) reportTighter(f field, key, was, is string) {
	c.report(tightened, f.at, wording{
		change: fromTo(key, was, is),
		what:   fmt.Sprintf("has a tighter %s: %s, where it had %s", key, is, cmp.Or(was, "none")),
		fix:    inNewVersion,
	})
}

func (c *comparison) compareSizes(f field) {
	for _, size := range crdschema.Sizes {
		was, is := *size.Of(f.old), *size.Of(f.new)
		if is == nil || (was != nil && !size.IsTighter(*is, *was)) {
			continue
		}
		if implied, known := impliedSize(f, size); !known || size.IsTighter(*is, implied) {
			c.reportTighter(f, size.Name, asJSON(was), asJSON(is))
		}
	}
}

// impliedSize returns the size bound that follows from the old schema's other keywords, such as an enum.
func impliedSize(f field, size crdschema.Size) (bound int64, known bool) {
	var lengths []int64
	for _, text := range crdschema.EnumStrings(f.old) {
		if strings.HasSuffix(size.Name, "Length") {
			lengths = append(lengths, int64(utf8.RuneCountInString(text)))
		}
	}
	switch {
	case len(lengths) > 0 && size.IsUpper:
		return slices.Max(lengths), true
	case len(lengths) > 0:
		return slices.Min(lengths), true
	case size.Name == "minProperties":
		return int64(sets.New(f.old.Required...).Len()), true
	case size.Name == "maxProperties":
		// compareNewDefault covers new fields that a default adds.
		return int64(len(f.old.Properties)), crdschema.UnnamedMember(f.old) == nil && f.parent != nil
	}
	return 0, !size.IsUpper
}

// bound is a minimum or a maximum.
type bound struct {
	// text is the bound for a message, or empty if there is none.
	text string
	// reach is the limit, negated for a minimum, so that a smaller reach is always tighter. isOpen excludes the limit.
	reach  float64
	isOpen bool
}

func upperBound(s *crdschema.Schema) bound { return boundOf(s, s.Maximum, s.ExclusiveMaximum, 1) }
func lowerBound(s *crdschema.Schema) bound { return boundOf(s, s.Minimum, s.ExclusiveMinimum, -1) }

func boundOf(s *crdschema.Schema, limit *float64, exclusive bool, sign float64) bound {
	if limit == nil {
		return bound{reach: math.Inf(1)}
	}
	b := bound{text: strconv.FormatFloat(*limit, 'f', -1, 64), reach: sign * *limit, isOpen: exclusive}
	if exclusive {
		b.text += " (exclusive)"
	}
	const largestExact = 1 << 53
	if s.Type == "integer" && exclusive && math.Abs(b.reach) < largestExact {
		b.reach = math.Ceil(b.reach) - 1
		b.isOpen = false
	}
	return b
}

func (c *comparison) compareBound(f field, key string, was, is bound) {
	if is.reach < was.reach || (is.reach == was.reach && is.isOpen && !was.isOpen) {
		c.reportTighter(f, key, was.text, is.text)
	}
}

func (c *comparison) compareEnum(f field) {
	notIn := func(values, others []apiextensionsv1.JSON) string {
		texts := sets.New[string]()
		for _, v := range values {
			if !crdschema.HasValue(others, v) {
				texts.Insert(valueText(v))
			}
		}
		return strings.Join(sets.List(texts), ", ")
	}
	was, is := f.old.Enum, f.new.Enum
	if len(is) == 0 {
		return
	}
	added, removed := notIn(is, was), notIn(was, is)
	switch {
	case len(was) == 0:
		c.report(tightened, f.at, wording{
			change: fromTo("enum", "", added),
			what:   "has a new enum, and now allows only " + report.Clip(added, 200),
			fix:    inNewVersion,
		})
		return
	case removed != "":
		c.report(tightened, f.at, wording{
			change: "enum without " + removed,
			what:   "has a tighter enum, which no longer allows " + report.Clip(removed, 200),
			fix:    inNewVersion,
		})
	}
	if added != "" {
		c.report(enumGrown, f.at, wording{
			change: "enum with " + added,
			what:   "now also allows " + report.Clip(added, 200),
			fix:    "see that older clients, and the controller after a rollback, cope with an unknown value",
		})
	}
}

func (c *comparison) compareCEL(f field) {
	for _, rule := range f.new.XValidations {
		isSame := func(old celrule.Rule) bool { return celrule.Same(old, rule) }
		if !slices.ContainsFunc(f.old.XValidations, isSame) && !celrule.Follows(rule, f.old, f.new) {
			c.report(tightened, f.at, wording{
				change: "rule " + celrule.Canonical(rule),
				what:   "has a new or changed CEL rule: " + report.Clip(rule.Rule, 200),
				fix:    unlessLooser,
			})
		}
	}
}
