package project

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Tree is what can be read from a project's files without building anything. All paths in it
// are relative to the project's root, and use slashes.
type Tree struct {
	Modules gomod.Modules
	// Sources are all Go files, whatever their build tags, except the tool's own [makefile.Program].
	Sources gosource.Files
	// API lists the packages that have a group and a type that may be a Kind.
	API       []*PackageSource
	LeftAlone []LeftAlone

	Makefile makefile.File
	// CRDOptions are the options that the Makefile passes to controller-gen.
	CRDOptions makefile.CRDOptions
	Config     config.Config
	Options    config.Options
	// Boilerplate is the licence header for generated code. Its Path is empty if the project has none.
	Boilerplate Document
	// ProjectFile is the content of Kubebuilder's PROJECT file, or nil.
	ProjectFile []byte
	// CommittedCRDs are the files in the project's crd/bases folders.
	CommittedCRDs []Document
	// Roles are the YAML files that may hold the manager's roles and their bindings.
	Roles []Document
	// HasClientset says whether the project has code from client-gen.
	HasClientset bool

	files []string
}

// Document is a file of the project that is not Go.
type Document struct {
	Path string
	Data []byte
}

// ProjectFileName is where Kubebuilder keeps its record of a project.
const ProjectFileName = "PROJECT"

// ScanSource reads only the modules, the Go files and the config file. Unlike [Scan], it needs no API package.
func ScanSource(ws *workspace.Workspace) (*Tree, error) {
	files, err := ws.Files()
	if err != nil {
		return nil, err
	}
	t := &Tree{files: files}
	t.Modules, err = readModules(ws, files)
	if err != nil {
		return nil, err
	}
	t.Sources, err = readSources(ws, files, t.Modules)
	if err != nil {
		return nil, err
	}
	t.Config, err = readConfig(ws)
	return t, err
}

// Scan reads a workspace and finds its API packages. It returns [ErrNoAPI] if there is none.
func Scan(ws *workspace.Workspace, override config.Override) (*Tree, error) {
	t, err := ScanSource(ws)
	if err != nil {
		return nil, err
	}
	t.Makefile, err = readMakefile(ws, t.files)
	if err != nil {
		return nil, err
	}
	t.Options, err = t.Makefile.Options()
	if err != nil {
		return nil, err
	}
	if override != nil {
		override(&t.Options)
	}
	t.API, t.LeftAlone, err = findPackages(t.Sources, t.Options.SkipPackages)
	if err != nil {
		return nil, err
	}

	t.CRDOptions = t.Makefile.CRDOptions(ws.FS())
	t.Boilerplate = readBoilerplate(ws, t.files, t.Makefile)
	t.CommittedCRDs = readDocuments(ws, t.files, func(name string) bool {
		return strings.HasSuffix(path.Dir(name), "crd/bases")
	})
	t.Roles = readDocuments(ws, t.files, t.mayHaveRoles)
	t.ProjectFile, _ = ws.ReadFile(ProjectFileName) // it is only a hint, and many projects have none
	t.HasClientset = slices.ContainsFunc(t.Sources, func(f *gosource.File) bool {
		return f.Contains(gosource.GeneratedBy + "client-gen")
	})
	return t, t.requireAPI()
}

// mayHaveRoles reports whether a file belongs in Roles: it is YAML, and lies in rehearse.manifests
// of the config or in config/rbac. If rehearse.manifests names only files, they replace config/rbac.
// A folder there does not, because it may be a kustomization that refers to config/rbac.
func (t *Tree) mayHaveRoles(name string) bool {
	isYAML := strings.HasPrefix(path.Ext(name), ".y")
	named := t.Config.Rehearse.Manifests
	if !isYAML || relpath.WithinAny(name, named) {
		return isYAML
	}
	areAllFiles := len(named) > 0 && !slices.ContainsFunc(named, func(one string) bool { return !t.HasFile(one) })
	return !areAllFiles && strings.Contains("/"+name, "/config/rbac/")
}

// Name returns the project's name, which is the path of its outermost module.
func (t *Tree) Name() string { return t.Modules[0].Path }

// Files lists the project's files, except vendored ones.
func (t *Tree) Files() []string { return t.files }

func (t *Tree) HasFile(name string) bool { return slices.Contains(t.files, name) }

func (t *Tree) APIModules() gomod.Modules {
	return slices.DeleteFunc(slices.Clone(t.Modules), func(m *gomod.Module) bool { return len(t.APIIn(m)) == 0 })
}

// APIIn lists the import paths of a module's API packages.
func (t *Tree) APIIn(m *gomod.Module) []string {
	var importPaths []string
	for _, pkg := range t.API {
		if pkg.Module == m {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	return importPaths
}

// ErrNoAPI is wrapped by the error for a project that has no API package.
var ErrNoAPI = errors.New("no API package")

func (t *Tree) requireAPI() error {
	if len(t.API) > 0 {
		return nil
	}
	const next = "an API package has a // +groupName=… marker and a type that embeds TypeMeta and ObjectMeta; " +
		"kubebuilder create api makes one"
	return fmt.Errorf("%s: %w in %s\n  %s", t.Modules[0].GoMod(), ErrNoAPI, t.Name(), next)
}
