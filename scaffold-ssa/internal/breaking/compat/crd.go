package compat

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	crdRemoved = report.DefineBreaking(1, "crd-removed",
		"A CRD is gone, or has another group, Kind or plural.")
	scopeChanged = report.DefineBreaking(3, "scope-changed",
		"A Kind moved between namespaced and cluster scope.")
	nameRemoved = report.DefineBreaking(11, "name-removed",
		"A short name, category or selectable field is gone.")
	nameTaken = report.DefineBreaking(11, "name-taken",
		"A CRD asks for a name that another of its group has, so the server serves only one of them.")
)

const deprecateFirst = "deprecate it for a release first, then accept this finding"

// reportRemoval reports a CRD that is gone, and says so if a new CRD has its Kind.
func (c *comparison) reportRemoval() {
	for _, other := range c.Origin.After {
		if other.Spec.Names.Kind == c.Old.Spec.Names.Kind && crdschema.Find(c.Origin.Before, other.Name) == nil {
			c.report(crdRemoved, nil, wording{
				change: fromTo("CRD", c.Old.Name, other.Name),
				what:   fmt.Sprintf("has moved from %s to %s", c.Old.Name, other.Name),
				fix:    "keep the group and the plural; stored objects do not move by themselves",
			})
			return
		}
	}
	c.report(crdRemoved, nil, wording{
		change: "removed " + c.Old.Name,
		what:   "is gone, with its CRD " + c.Old.Name,
		fix:    deprecateFirst,
	})
}

// namesOf lists the names of a CRD that must be unique in its group.
func namesOf(crd *crdschema.CRD) []string {
	if crd == nil {
		return nil
	}
	names := crd.Spec.Names
	return append([]string{names.Plural, names.Singular, names.Kind, names.ListKind}, names.ShortNames...)
}

func (c *comparison) compareNamesInGroup() {
	for _, name := range namesOf(c.New) {
		i := slices.IndexFunc(c.Origin.After, func(other *crdschema.CRD) bool {
			isSibling := other.Name != c.New.Name && other.Spec.Group == c.New.Spec.Group
			return isSibling && slices.Contains(namesOf(other), name)
		})
		if i >= 0 && !slices.Contains(namesOf(c.Old), name) {
			c.report(nameTaken, nil, wording{
				change: "added name " + name,
				what:   fmt.Sprintf("asks for the name %s, which %s has too", name, c.Origin.After[i].Name),
				fix:    "choose another name",
			})
		}
	}
}

func (c *comparison) compareCRD() {
	was, is := c.Old.Spec, c.New.Spec
	if was.Names.Kind != is.Names.Kind {
		c.report(crdRemoved, nil, wording{
			change: fromTo("kind", was.Names.Kind, is.Names.Kind),
			what:   "is now named " + is.Names.Kind,
			fix:    "keep the Kind's name",
		})
	} else {
		c.compareNames("list kind", []string{was.Names.ListKind}, []string{is.Names.ListKind})
	}
	if was.Scope != is.Scope {
		c.report(scopeChanged, nil, wording{
			change: fromTo("scope", string(was.Scope), string(is.Scope)),
			what:   fmt.Sprintf("has changed its scope from %s to %s", was.Scope, is.Scope),
			fix:    "keep the scope, which the server does not let change; or add a new Kind",
		})
	}
	c.compareNames("short name", was.Names.ShortNames, is.Names.ShortNames)
	c.compareNames("category", was.Names.Categories, is.Names.Categories)
	c.compareNames("singular name", []string{was.Names.Singular}, []string{is.Names.Singular})
	c.noteStorageMove()
	c.compareNewVersions()
	for _, version := range was.Versions {
		c.version = version.Name
		c.compareServing(version, crdschema.VersionOf(c.New, version.Name))
	}
	c.version = ""

	for _, spec := range []*apiextensionsv1.CustomResourceDefinitionSpec{&was, &is} {
		spec.Names = apiextensionsv1.CustomResourceDefinitionNames{}
		spec.Scope = ""
		spec.Versions = nil
		spec.Conversion = nil // compareStorage has covered its effect
	}
	reportUnexplained(c, nil, &was, &is)
}

func (c *comparison) compareNames(noun string, before, after []string) {
	for _, name := range before {
		if !slices.Contains(after, name) {
			c.report(nameRemoved, nil, wording{
				change: "removed " + noun + " " + name,
				what:   fmt.Sprintf("has lost its %s %s", noun, name),
				fix:    "keep it, since scripts and clients use it",
			})
		}
	}
}
