package manifests

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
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

// others are all the generators except the one for CRDs.
var others = []struct {
	output    report.Output
	generator genall.Generator
}{
	{report.OutputDeepCopy, deepcopy.Generator{}},
	{report.OutputRBAC, rbac.Generator{RoleName: "manager-role"}},
	{report.OutputWebhook, webhook.Generator{}},
}

// allGenerators lists every generator. The loader needs them to know which markers to parse and types to check.
func allGenerators() genall.Generators {
	var all genall.Generators
	for _, other := range others {
		all = append(all, &other.generator)
	}
	return append(all, new(genall.Generator(crd.Generator{})))
}

// Others runs the deepcopy, RBAC and webhook generators.
func (g *Generator) Others() map[report.Output]Files {
	outputs := map[report.Output]Files{}
	for _, other := range others {
		files := Files{Content: map[string]string{}}
		for _, m := range g.modules {
			run := m.runtime.GenerationContext
			run.OutputRule = memoryOutput{content: files.Content, dir: m.dir}
			if other.output == report.OutputDeepCopy {
				run.Roots = m.roots(m.deepCopied)
			}
			files.Problem = cmp.Or(g.generate(other.generator, &run, m), files.Problem)
		}
		outputs[other.output] = files
	}
	return outputs
}

// generate runs one generator, and returns its last problem or "".
func (g *Generator) generate(generator genall.Generator, run *genall.GenerationContext, m loadedModule) string {
	// Generators record most problems on the packages, which still carry the problems of earlier generators.
	earlier := g.problems(m.runtime.Roots)
	problem := ""
	if err := generateOrRecover(generator, run); err != nil {
		problem = g.ws.Relative(err.Error())
	}
	for _, noted := range g.problems(m.runtime.Roots) {
		if !slices.Contains(earlier, noted) {
			problem = noted
		}
	}
	return problem
}

func generateOrRecover(generator genall.Generator, run *genall.GenerationContext) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("controller-gen crashed: %v", panicked)
		}
	}()
	return generator.Generate(run)
}

// memoryOutput is a genall.OutputRule that collects a generator's files in a map.
type memoryOutput struct {
	content map[string]string
	dir     string
}

func (o memoryOutput) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	dir := o.dir
	if pkg != nil {
		dir = pkg.PkgPath
	}
	return &memoryFile{name: path.Join(dir, name), content: o.content}, nil
}

type memoryFile struct {
	bytes.Buffer
	name    string
	content map[string]string
}

func (f *memoryFile) Close() error {
	// The deepcopy generator gives this import a name only if the package does not import it already.
	// Drop the name, so that a migration that adds the import does not count as changing the output.
	quoted := strconv.Quote(gotypes.Runtime)
	f.content[f.name] = strings.Replace(f.String(), "\truntime "+quoted, "\t"+quoted, 1)
	return nil
}
