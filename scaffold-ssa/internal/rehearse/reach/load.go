package reach

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir                  string
	GoFiles, CgoFiles, EmbedFiles, Imports []string
	Standard                               bool
	Module                                 *listedModule
}

type listedModule struct {
	Path, Version, GoVersion string
	Replace                  *listedModule
}

// ownPackage is a package of the project. Its files are by their paths in the project.
type ownPackage struct {
	importPath, goVersion string
	files, embedded       map[string][]byte
}

// listing is all that a build is made from.
type listing struct {
	// own has each package after those that it imports.
	own        []ownPackage
	libraries  *libraries
	helpersDir string
}

// Load reads a build's source. Call it after [manager.Build], whose errors say more, and whose compiled libraries it
// reads. other is the other build's source, or nil. What the two share is loaded once, so the result may be other.
func Load(ctx context.Context, ws *workspace.Workspace, main manager.Main, other *Source) (*Source, error) {
	runner, err := ws.In(main.Module).ForThisMachine(ctx)
	if err != nil {
		return nil, err
	}
	list, err := listPackages(ctx, ws, runner, main)
	if err != nil {
		return nil, fmt.Errorf("cannot list the manager's packages: %w", err)
	}
	if other != nil && list.libraries.isSameAs(other.libraries) {
		if slices.EqualFunc(list.own, other.own, ownPackage.equals) {
			return other, nil
		}
		list.libraries.fset, list.libraries.types = other.libraries.fset, other.libraries.types
	} else if err := list.libraries.loadTypes(ctx, runner); err != nil {
		return nil, fmt.Errorf("cannot read the types of the manager's libraries: %w", err)
	}
	return newSource(list)
}

func newSource(list listing) (*Source, error) {
	code, err := check(list)
	if err != nil {
		return nil, err
	}
	s := &Source{checked: code}
	s.findFunctions()
	s.findEffects()
	s.findAssignments()
	for st := range s.steps {
		st.text, st.isPlumbing = s.textOfStep(st), s.isPlumbing(st)
	}
	for st := range s.steps {
		st.jumps = jumpsPast(st)
	}
	s.findWhatMatters()
	return s, nil
}

func (p ownPackage) equals(other ownPackage) bool {
	return p.importPath == other.importPath && p.goVersion == other.goVersion &&
		maps.EqualFunc(p.files, other.files, bytes.Equal) && maps.EqualFunc(p.embedded, other.embedded, bytes.Equal)
}

func listPackages(
	ctx context.Context, ws *workspace.Workspace, runner gotool.Runner, main manager.Main,
) (listing, error) {
	const fields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,EmbedFiles,Imports,Standard,Module"
	output, err := runner.Go(ctx, "list", "-buildvcs=false", "-deps", fields, "./"+main.Module.Rel(main.Dir))
	if err != nil {
		return listing{}, err
	}
	list := listing{libraries: newLibraries(), helpersDir: helpers.Dir(main.Files)}
	sources := main.Files.Packages()
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		pkg := &listed{}
		if err := decoder.Decode(pkg); err != nil {
			return listing{}, err
		}
		isInProject := strings.HasPrefix(pkg.Dir+"/", ws.Dir()+"/")
		switch source := sources[pkg.ImportPath]; {
		case source != nil && isInProject:
			own, err := readPackage(ws, main, pkg, source.Files[0].Dir())
			if err != nil {
				return listing{}, err
			}
			list.own = append(list.own, own)
			list.libraries.imported = append(list.libraries.imported, pkg.Imports...)
		case !strings.Contains(pkg.ImportPath, "/"+workspace.ScratchDir+"/"):
			list.libraries.add(pkg, isInProject)
		}
	}
	return list, nil
}

// readPackage takes the Go files from main where it can, since the build has edited those in the workspace.
func readPackage(ws *workspace.Workspace, main manager.Main, pkg *listed, dir string) (ownPackage, error) {
	own := ownPackage{importPath: pkg.ImportPath, files: map[string][]byte{}, embedded: map[string][]byte{}}
	own.goVersion = pkg.Module.GoVersion
	var err error
	read := func(name string) []byte {
		data, readErr := ws.ReadFile(path.Join(dir, name))
		err = cmp.Or(err, readErr)
		return data
	}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		if file := main.Files.Find(path.Join(dir, name)); file != nil {
			own.files[file.Path] = file.Data
		} else if !strings.HasPrefix(name, "0_scaffold-ssa") {
			own.files[path.Join(dir, name)] = read(name) // a build tag in GOFLAGS has brought it in
		}
	}
	for _, name := range pkg.EmbedFiles {
		own.embedded[name] = read(name)
	}
	return own, err
}

// read returns the content of a library's files. One that cannot be read is empty, and the build has failed on it.
func (pkg *listed) read(names []string) []string {
	var texts []string
	for _, name := range names {
		for _, document := range workspace.ReadDocuments(filepath.Join(pkg.Dir, name)) {
			texts = append(texts, string(document.Data))
		}
	}
	return texts
}

// version changes with the package's own code.
func (pkg *listed) version(isInProject bool) string {
	if pkg.Module == nil {
		return ""
	}
	module := cmp.Or(pkg.Module.Replace, pkg.Module)
	// A folder has no version, and a vendored copy may have been edited.
	if module.Version == "" || isInProject {
		return report.Digest(pkg.read(slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.EmbedFiles))...)
	}
	return module.Path + "@" + module.Version
}
