package compat

import (
	"context"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	defaultChanged = report.DefineBreaking(8, "default-changed",
		"A default was added to an existing field, changed or removed.")
	defaultInAtomic = report.DefineBreaking(8, "default-in-atomic",
		"A new field has a default inside an atomic value, so managers who apply the same value conflict.")
)

// compareDefault reports a default that was added, changed or removed. source goes into the message, and says where the
// default comes from if that is not the field's own schema.
func (c *comparison) compareDefault(f field, source string) {
	was, is := defaultOf(f.old), defaultOf(f.new)
	if was != is {
		c.report(defaultChanged, f.at, wording{
			change: fromTo("default", was, is),
			what:   "is defaulted in another way" + source + ": " + report.Clip(fromTo("default", was, is), 200),
			fix:    "keep the default, since objects without the field change when they are read or applied",
		})
	}
}

// compareDefaultForNull reports a defaulted field that has become nullable. That matters even if no client sends null:
// the server itself leaves a null in place of a struct whose last field an apply removes.
func (c *comparison) compareDefaultForNull(f field) {
	if f.old.Default != nil && !f.old.Nullable && f.new.Nullable {
		c.report(defaultChanged, f.at, wording{
			change: "nullable",
			what:   "has become nullable, so a null no longer gives way to its default",
			fix:    "leave +nullable out; or, if every reader copes with the null, accept this finding",
		})
	}
}

// defaultOf returns a field's default as canonical JSON, or "" if it has none.
func defaultOf(s *crdschema.Schema) string {
	if s.Default == nil {
		return ""
	}
	return valueText(*s.Default)
}

func valueText(v apiextensionsv1.JSON) string { return asJSON(new(crdschema.ValueOf(v))) }

// compareNewDefault checks a new field with a default, which the server adds to every old object. source is the schema
// that has the default.
func (c *comparison) compareNewDefault(f field, source *crdschema.Schema) {
	change := "added with default " + defaultOf(source)
	if !f.isShared() {
		c.report(defaultInAtomic, f.at, wording{
			change: change,
			what: "is new and has a default, inside an atomic value; what is stored then differs from " +
				"what a manager applies, so two who apply the same value conflict",
			fix: "leave the default out, and have the controller assume it",
		})
	}
	if problem := validateDefault(source); problem != nil {
		c.report(tightened, f.at, wording{
			change: change,
			what:   "is new and has a default that its own schema refuses: " + report.Clip(problem.Error(), 200),
			fix:    "correct the default",
		})
	}
	// The remaining two problems are reported on the struct that gains the field.
	gains := "gains " + f.at[len(f.at)-1] + " with default " + defaultOf(source)
	if f.isShared() && f.parent.old.Nullable {
		c.report(tightened, f.parent.at, wording{
			change: gains,
			what:   report.Clip(gains, 200) + ", which no manager owns, so an apply of null no longer clears it",
			fix:    "leave the default out; or, if no client applies null there, accept this finding",
		})
	}
	if f.mayBreakConstraint() {
		c.report(tightened, f.parent.at, wording{
			change: gains,
			what:   report.Clip(gains, 200) + ", which a maxProperties, enum, anyOf, oneOf or not may refuse",
			fix:    unlessLooser,
		})
	}
}

// mayBreakConstraint reports whether the mere presence of the field may violate a maxProperties, enum, anyOf, oneOf or
// not on its ancestors.
func (f field) mayBreakConstraint() bool {
	if most := f.parent.new.MaxProperties; most != nil && int(*most) < len(f.parent.new.Properties) {
		return true
	}
	name := strconv.Quote(f.at[len(f.at)-1])
	for at := f.parent; at != nil; at = at.parent {
		text := asJSON(new(crdschema.Constraints(at.new)))
		if len(at.new.Enum) > 0 || strings.Contains(text, name) || strings.Contains(text, `Properties":`) {
			return true
		}
	}
	return false
}

// validateDefault validates a field's default with the server's own code, as it would an object's value. The check on
// installing a CRD is weaker: it does not fill in nested defaults, or look for duplicate list items.
func validateDefault(s *crdschema.Schema) error {
	holder := &crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{"default": *s}}
	var converted apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(holder, &converted, nil)
	if err != nil {
		return err
	}
	structural, err := structuralschema.NewStructural(&converted)
	if err != nil {
		return err
	}
	validator, _, err := validation.NewSchemaValidator(&converted)
	if err != nil {
		return err
	}
	object := jsonobj.Object{}
	defaulting.Default(object, structural)
	problems := append(validation.ValidateCustomResource(nil, object, validator),
		listtype.ValidateListSetsAndMaps(nil, structural, object)...)
	// Validate as a create and as an update, since transition rules run only on updates.
	rules := servercel.NewValidator(structural, false, celconfig.PerCallLimit)
	for _, old := range []jsonobj.Value{nil, object} {
		broken, _ := rules.Validate(context.Background(), nil, structural, object, old, celconfig.RuntimeCELCostBudget)
		problems = append(problems, broken...)
	}
	return problems.ToAggregate()
}
