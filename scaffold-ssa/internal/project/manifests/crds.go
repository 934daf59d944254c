package manifests

import (
	"fmt"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// CRDs makes the CRDs, with the options that the Makefile gives controller-gen.
func (g *Generator) CRDs() (crds []*crdschema.CRD, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			crds = nil
			err = fmt.Errorf("controller-gen crashed on the API packages: %v\n  check that make manifests works",
				panicked)
		}
	}()
	for _, m := range g.modules {
		roots := m.roots(m.api)
		meta := crd.FindMetav1(roots)
		if meta == nil {
			continue
		}
		crds = append(crds, g.parseCRDs(m.runtime, roots, meta)...)
		if problems := g.problems(roots); len(problems) > 0 {
			const next = "controller-gen %s cannot make CRDs from this; " +
				"mend it, or leave the package out with --skip-package"
			shown := strings.Join(problems[:min(len(problems), 10)], "\n")
			return nil, fmt.Errorf("%s\n  "+next, shown, ControllerTools.Version)
		}
	}
	return crds, nil
}

// parseCRDs does what crd.Generator does, but returns the CRDs as values, where that would write YAML.
func (g *Generator) parseCRDs(loaded *genall.Runtime, roots []*loader.Package, meta *loader.Package) []*crdschema.CRD {
	parser := &crd.Parser{
		Collector: loaded.Collector,
		Checker:   loaded.Checker,
		// These two options only accept more input, so they change no CRD of a project that does not set them.
		IgnoreUnexportedFields:     true,
		AllowDangerousTypes:        true,
		GenerateEmbeddedObjectMeta: g.options.EmbedsObjectMeta,
	}
	crd.AddKnownTypes(parser)
	for _, root := range roots {
		parser.NeedPackage(root)
	}
	var crds []*crdschema.CRD
	for _, kind := range crd.FindKubeKinds(parser, meta) {
		parser.NeedCRDFor(kind, g.options.MaxDescLen)
		parsed, ok := parser.CustomResourceDefinitions[kind]
		if !ok || kind.Group == "" {
			continue
		}
		own := parsed.DeepCopy() // the parser shares schemas between CRDs
		crd.FixTopLevelMetadata(*own)
		crds = append(crds, own)
	}
	return crds
}
