//go:build go1.23

package main

import (
	"cmp"
	"encoding/json"
	"go/types"
	"slices"
	"strings"
)

func init() { describeKinds = swagger }

// schema is the part of an OpenAPI schema that decides how values merge, and so what Extract returns.
type schema struct {
	Type            string             `json:"type,omitempty"`
	Default         json.RawMessage    `json:"default,omitempty"`
	Items           *schema            `json:"items,omitempty"`
	Properties      map[string]*schema `json:"properties,omitempty"`
	Values          *schema            `json:"additionalProperties,omitempty"`
	PreserveUnknown bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	ListMapKeys     []string           `json:"x-kubernetes-list-map-keys,omitempty"`
	ListType        string             `json:"x-kubernetes-list-type,omitempty"`
	MapType         string             `json:"x-kubernetes-map-type,omitempty"`
}

// swagger returns the OpenAPI document for the Kinds. Each must have the name that the generator
// looks for, or Extract silently returns other managers' fields too.
func swagger(c *copier) ([]byte, error) {
	definitions := map[string]*schema{}
	for _, api := range c.api {
		for _, kind := range api.kinds {
			d := c.structs[nameOf(kind)]
			definition := c.schemaOf(kind, nil)
			definition.Properties["metadata"] = c.objectMeta()
			definitions[schemaName(d.pkg.path)+"."+d.name] = definition
		}
	}
	data, err := json.MarshalIndent(map[string]any{
		"swagger":     "2.0",
		"info":        map[string]string{"title": schemaTitle, "version": "1"},
		"paths":       struct{}{},
		"definitions": definitions,
	}, "", " ")
	return append(data, '\n'), err
}

// objectMeta describes an object's metadata as the server merges it, whatever markers apimachinery has.
func (l *loader) objectMeta() *schema {
	s := l.schemaOf(l.packages[metaV1].types.Scope().Lookup("ObjectMeta").Type(), nil)
	s.Properties["finalizers"] = &schema{Type: "array", Items: &schema{Type: "string"}, ListType: "set"}
	owners := s.Properties["ownerReferences"]
	owners.ListType = "map"
	owners.ListMapKeys = []string{"uid"}
	return s
}

// schemaOf describes a type, and leaves Type empty if it may hold anything. outer lists the enclosing types.
func (l *loader) schemaOf(t types.Type, outer []types.Type) *schema {
	t = deref(t)
	s := &schema{}
	isOwnJSON := l.isOpaque(t, nil) || (hasMethod(t, "MarshalJSON") && isStruct(t) && !l.isTagged(t))
	if isOwnJSON || slices.Contains(outer, t) {
		l.applyMarkers(s, l.docOf(t))
		return s
	}
	outer = append(slices.Clip(outer), t)
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		s.Type = scalarType(underlying)
	case *types.Map:
		s.Type = "object"
		s.Values = l.schemaOf(itemOf(t), outer)
	case *types.Slice, *types.Array:
		if itemOf(t).Underlying() == types.Universe.Lookup("byte").Type() {
			return &schema{Type: "string"}
		}
		s.Type = "array"
		s.Items = l.schemaOf(itemOf(t), outer)
	case *types.Struct:
		s.Type = "object"
		l.addProperties(s, t, outer)
	}
	l.applyMarkers(s, l.docOf(t))
	return s
}

func scalarType(t *types.Basic) string {
	switch {
	case t.Info()&types.IsBoolean != 0:
		return "boolean"
	case t.Info()&types.IsInteger != 0:
		return "integer"
	case t.Info()&types.IsFloat != 0:
		return "number"
	}
	return "string"
}

func (l *loader) addProperties(s *schema, t types.Type, outer []types.Type) {
	s.Properties = map[string]*schema{}
	for _, f := range l.fields(t) {
		property := l.schemaOf(f.Type(), outer)
		l.applyMarkers(property, f.doc)
		if nameOf(deref(f.Type())) == metaV1+".ObjectMeta" {
			// In a nested ObjectMeta, the lists are atomic.
			for _, inner := range property.Properties {
				inner.ListType = ""
				inner.ListMapKeys = nil
			}
		}
		if !f.inline {
			s.Properties[f.jsonName] = property
			continue
		}
		for name, inner := range property.Properties {
			s.Properties[name] = cmp.Or(s.Properties[name], inner)
		}
		s.MapType = cmp.Or(s.MapType, property.MapType)
		s.PreserveUnknown = s.PreserveUnknown || property.PreserveUnknown
	}
}

func (l *loader) applyMarkers(s *schema, doc comment) {
	override := doc.value(validation + "Type")
	if doc.has(validation+"Schemaless", validation+"XIntOrString") || (override != "" && override != s.Type) {
		*s = schema{}
		if override != "array" {
			s.Type = override
		}
	}
	s.ListType = cmp.Or(doc.value("listType", "k8s:listType"), s.ListType)
	s.MapType = cmp.Or(doc.value("mapType", "structType"), s.MapType)
	for _, key := range doc.values("listMapKey", "k8s:listMapKey") {
		if !slices.Contains(s.ListMapKeys, key) {
			s.ListMapKeys = append(s.ListMapKeys, key)
		}
	}
	if doc.has("kubebuilder:pruning:PreserveUnknownFields", validation+"XPreserveUnknownFields") {
		s.PreserveUnknown = true
	}
	if doc.has(validation+"EmbeddedResource", validation+"XEmbeddedResource") && s.Properties != nil {
		s.Properties["metadata"] = l.objectMeta()
	}
	// The keys that identify a list item may come from defaults. A backtick would end the generated raw string.
	defaults := slices.Concat(doc.values("kubebuilder:default"), doc.values("default"))
	if len(defaults) == 0 || strings.Contains(defaults[0], "`") || strings.HasPrefix(defaults[0], "ref(") {
		return
	}
	if s.Type == "string" {
		s.Default, _ = json.Marshal(defaults[0]) // a string always encodes
	} else if s.Type != "object" && s.Type != "array" && s.Type != "" && json.Valid([]byte(defaults[0])) {
		s.Default = []byte(defaults[0])
	}
}
