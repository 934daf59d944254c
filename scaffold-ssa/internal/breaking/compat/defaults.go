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

// compareDefault takes where the default comes from, if that is not the field's own schema.
func (c *comparison) compareDefault(f field, source string) {
	was, is := defaultOf(f.was), defaultOf(f.is)
	if was != is {
		c.report(defaultChanged, f.at, changed{
			change: fromTo("default", was, is),
			what:   "is defaulted in another way" + source + ": " + report.Clip(fromTo("default", was, is), 200),
			fix:    "keep the default, since objects without the field change when they are read or applied",
		})
	}
}

// compareDefaultForNull is not only for clients that send a null: the server itself leaves
// one in place of a struct whose last field an apply removes.
func (c *comparison) compareDefaultForNull(f field) {
	if f.was.Default != nil && !f.was.Nullable && f.is.Nullable {
		c.report(defaultChanged, f.at, changed{
			change: "nullable",
			what:   "has become nullable, so a null no longer gives way to its default",
			fix:    "leave +nullable out; or, if every reader copes with the null, accept this finding",
		})
	}
}

// defaultOf is the default as JSON in one spelling, or empty.
func defaultOf(s *crdschema.Schema) string {
	if s.Default == nil {
		return ""
	}
	return valueText(*s.Default)
}

func valueText(v apiextensionsv1.JSON) string { return asJSON(new(crdschema.ValueOf(v))) }

// compareNewDefault judges a new field that the server adds to every old object. source has the default.
func (c *comparison) compareNewDefault(f field, source *crdschema.Schema) {
	change := "added with default " + defaultOf(source)
	if !f.isShared() {
		c.report(defaultInAtomic, f.at, changed{
			change: change,
			what: "is new and has a default, inside an atomic value; what is stored then differs from " +
				"what a manager applies, so two who apply the same value conflict",
			fix: "leave the default out, and have the controller assume it",
		})
	}
	if problem := problemOfDefault(source); problem != nil {
		c.report(tightened, f.at, changed{
			change: change,
			what:   "is new and has a default that its own schema refuses: " + report.Clip(problem.Error(), 200),
			fix:    "correct the default",
		})
	}
	// These two show in the struct that gains the field.
	gains := "gains " + f.at[len(f.at)-1] + " with default " + defaultOf(source)
	if f.isShared() && f.parent.was.Nullable {
		c.report(tightened, f.parent.at, changed{
			change: gains,
			what:   report.Clip(gains, 200) + ", which no manager owns, so an apply of null no longer clears it",
			fix:    "leave the default out; or, if no client applies null there, accept this finding",
		})
	}
	if f.isCounted() {
		c.report(tightened, f.parent.at, changed{
			change: gains,
			what:   report.Clip(gains, 200) + ", which a maxProperties, enum, anyOf, oneOf or not may refuse",
			fix:    unlessLooser,
		})
	}
}

// isCounted reports whether a condition that has not changed may mind that an object has this field.
func (f field) isCounted() bool {
	if most := f.parent.is.MaxProperties; most != nil && int(*most) < len(f.parent.is.Properties) {
		return true
	}
	name := strconv.Quote(f.at[len(f.at)-1])
	for at := f.parent; at != nil; at = at.parent {
		conditions := asJSON(new(crdschema.Apart(at.is)))
		if len(at.is.Enum) > 0 || strings.Contains(conditions, name) || strings.Contains(conditions, `Properties":`) {
			return true
		}
	}
	return false
}

// problemOfDefault validates a default with the server's own code, as that of an object. When it installs a
// CRD, the server neither fills in the defaults inside one, nor looks for list items that repeat.
func problemOfDefault(s *crdschema.Schema) error {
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
	// The second time is for the rules about updates.
	rules := servercel.NewValidator(structural, false, celconfig.PerCallLimit)
	for _, old := range []jsonobj.Value{nil, object} {
		broken, _ := rules.Validate(context.Background(), nil, structural, object, old, celconfig.RuntimeCELCostBudget)
		problems = append(problems, broken...)
	}
	return problems.ToAggregate()
}
