package generate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Outputs names what controller-gen makes besides CRDs.
var Outputs = []string{"deepcopy", "rbac", "webhook"}

// Manifests is controller-gen's output for a project, made in this process.
type Manifests struct {
	CRDs []*project.CRD
	// Files holds the files of each of Outputs, and Problems why one could not be made.
	Files    map[string]map[string]string
	Problems map[string]string
}

// ControllerGen is controller-gen with a project's packages listed.
type ControllerGen struct {
	project *project.Project
	loads   []moduleLoad
}

type moduleLoad struct {
	module  *project.Module
	runtime *genall.Runtime
	// api and copied are the import paths that have Kinds, and that ask for
	// deepcopy. Those two generators type-check what they are given, which is slow.
	api, copied []string
}

func (load moduleLoad) roots(importPaths []string) []*loader.Package {
	return slices.DeleteFunc(slices.Clone(load.runtime.Roots), func(root *loader.Package) bool { return !slices.Contains(importPaths, root.PkgPath) })
}

// spare takes files that declare no type out of the Kubernetes libraries. They
// are most of what the generators would parse.
func spare(roots []*loader.Package) {
	packages.Visit(raw(roots), nil, func(pkg *packages.Package) {
		if strings.HasPrefix(pkg.PkgPath, "k8s.io/api") {
			pkg.CompiledGoFiles = slices.DeleteFunc(slices.Clone(pkg.CompiledGoFiles), func(name string) bool {
				return path.Base(name) == "generated.pb.go" || path.Base(name) == "types_swagger_doc_generated.go"
			})
		}
	})
}

func raw(roots []*loader.Package) (list []*packages.Package) {
	for _, root := range roots {
		list = append(list, root.Package)
	}
	return list
}

// generators are in the order of Outputs, with the CRD generator last.
func generators() genall.Generators {
	var all genall.Generators
	for _, g := range []genall.Generator{deepcopy.Generator{}, rbac.Generator{RoleName: "manager-role"}, webhook.Generator{}, crd.Generator{}} {
		all = append(all, &g)
	}
	return all
}

// LoadControllerGen lists the API packages and every package with one of
// controller-gen's markers. Most projects run controller-gen on ./..., so it
// reads the builders' markers too, if they exist yet.
func LoadControllerGen(ctx context.Context, p *project.Project, withBuilders bool) (*ControllerGen, error) {
	c := &ControllerGen{project: p}
	for _, m := range p.Modules {
		load := moduleLoad{module: m, api: p.ImportPathsIn(m), copied: p.ImportPathsIn(m)}
		roots := slices.Clone(load.api)
		for _, k := range p.Kinds() {
			if withBuilders && k.Builders != "" && k.Package.Module == m && !k.Package.Adopted {
				roots = append(roots, k.Builders)
			}
		}
		for _, s := range p.Sources {
			if s.Module != m || s.IsTest() || m != p.Modules[0] && load.api == nil || !s.Contains("+k") || !s.Builds() {
				continue
			}
			if s.Contains("+kubebuilder:object:") || s.Contains("+k8s:deepcopy-gen") {
				roots, load.copied = append(roots, s.ImportPath()), append(load.copied, s.ImportPath())
			} else if s.Contains("+kubebuilder:rbac") || s.Contains("+kubebuilder:webhook") {
				roots = append(roots, s.ImportPath())
			}
		}
		if len(roots) == 0 {
			continue
		}
		slices.Sort(roots)
		// Without cgo the list needs no compiler run, and API types are the same.
		config := &packages.Config{Context: ctx, Dir: m.Runner.Dir, Env: m.With("CGO_ENABLED=0").Environ()}
		var err error
		if load.runtime, err = generators().ForRootsWithConfig(config, slices.Compact(roots)...); err != nil {
			return nil, fmt.Errorf("%s: controller-gen cannot load the module: %w\n  run go mod download", m.GoMod(), err)
		}
		spare(load.runtime.Roots)
		c.loads = append(c.loads, load)
	}
	return c, nil
}

// CRDs makes the CRDs, with the options that the Makefile gives controller-gen.
func (c *ControllerGen) CRDs() (crds []*project.CRD, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("controller-gen crashed on the API packages: %v\n  check that make manifests works", panicked)
		}
	}()
	for _, load := range c.loads {
		roots := load.roots(load.api)
		meta := crd.FindMetav1(roots)
		if meta == nil {
			continue
		}
		makefile := c.project.Makefile.Own()
		parser := &crd.Parser{
			Collector: load.runtime.Collector, Checker: load.runtime.Checker, IgnoreUnexportedFields: true, AllowDangerousTypes: true,
			GenerateEmbeddedObjectMeta: strings.Contains(makefile, "generateEmbeddedObjectMeta=true"),
		}
		crd.AddKnownTypes(parser)
		for _, root := range roots {
			parser.NeedPackage(root)
		}
		for _, kind := range crd.FindKubeKinds(parser, meta) {
			parser.NeedCRDFor(kind, maxDescLen(makefile))
			if made, ok := parser.CustomResourceDefinitions[kind]; ok && kind.Group != "" {
				made := made.DeepCopy() // the parser shares schemas between CRDs
				crd.FixTopLevelMetadata(*made)
				crds = append(crds, made)
			}
		}
		if problems := c.problems(roots); len(problems) > 0 {
			return nil, fmt.Errorf("%s\n  controller-gen %s cannot make CRDs from this; mend it, or leave the package out with --skip-package",
				strings.Join(problems[:min(len(problems), 10)], "\n"), ControllerTools().Version)
		}
	}
	return crds, nil
}

var descOption = regexp.MustCompile(`maxDescLen=(\d+)`)

func maxDescLen(makefile string) *int {
	if match := descOption.FindStringSubmatch(makefile); match != nil {
		if n, err := strconv.Atoi(match[1]); err == nil {
			return &n
		}
	}
	return nil
}

// writesText matches what controller-tools v0.23 says of a list or map type that
// writes itself as a string, such as net.IP. Earlier releases accept those, and
// the schema is the same: a string.
var writesText = regexp.MustCompile(`^conflicting types in allOf branches in schema: string vs (array|object)$`)

// problems lists what the generators have noted on packages. Like controller-gen,
// it passes over type errors: only the part of a package that is needed gets checked.
func (c *ControllerGen) problems(roots []*loader.Package) (problems []string) {
	packages.Visit(raw(roots), nil, func(pkg *packages.Package) {
		for _, e := range pkg.Errors {
			if e.Kind == packages.UnknownError && !writesText.MatchString(e.Msg) {
				problems = append(problems, report.Clip(c.project.Relative(e.Error()), 300))
			}
		}
	})
	slices.Sort(problems)
	return slices.Compact(problems)
}

// Manifests makes the rest, after CRDs.
func (c *ControllerGen) Manifests(crds []*project.CRD) *Manifests {
	m := &Manifests{CRDs: crds, Files: map[string]map[string]string{}, Problems: map[string]string{}}
	for i, name := range Outputs {
		m.Files[name] = map[string]string{}
		for _, load := range c.loads {
			known := c.problems(load.runtime.Roots)
			context := load.runtime.GenerationContext
			if name == "deepcopy" {
				context.Roots = load.roots(load.copied)
			}
			context.OutputRule = memoryOutput{files: m.Files[name], dir: load.module.Dir}
			if err := generateSafely(*load.runtime.Generators[i], &context); err != nil {
				m.Problems[name] = c.project.Relative(err.Error())
			}
			for _, problem := range c.problems(load.runtime.Roots) {
				if !slices.Contains(known, problem) {
					m.Problems[name] = problem
				}
			}
		}
	}
	return m
}

func generateSafely(g genall.Generator, context *genall.GenerationContext) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("controller-gen crashed: %v", panicked)
		}
	}()
	return g.Generate(context)
}

// memoryOutput keeps what a generator writes.
type memoryOutput struct {
	files map[string]string
	dir   string
}

func (o memoryOutput) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	dir := o.dir
	if pkg != nil {
		dir = pkg.PkgPath
	}
	return &memoryFile{name: path.Join(dir, name), files: o.files}, nil
}

type memoryFile struct {
	bytes.Buffer
	name  string
	files map[string]string
}

func (f *memoryFile) Close() error {
	// The generator names this import only while the package has no import of it.
	f.files[f.name] = strings.Replace(f.String(), "\truntime "+project.RuntimeImport, "\t"+project.RuntimeImport, 1)
	return nil
}
