package manager

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Main is a main package.
type Main struct {
	Dir    string
	Module *gomod.Module
	// Files are those of the package, and of all the project's packages that it imports.
	Files gosource.Files
	// PodPaths are absolute paths that the source may name, and that the sandbox has in the place of this machine.
	PodPaths []string
}

// Flags are those that the go command needs to load the package. git may ignore go.sum, and then a ref has none.
func (m Main) Flags(ws *workspace.Workspace) []string {
	if !ws.Has(path.Join(m.Module.Dir, "go.sum")) && m.Module.GoWorkDir == "" {
		return []string{"-mod=mod"}
	}
	return nil
}

// FindMain returns the main package in the folder that the config names, or else the one that creates a manager.
// binary is its name in production, which may settle a choice among several.
func FindMain(sources gosource.Files, named, binary string) (Main, error) {
	packages := sources.Packages()
	mains := map[string]*gosource.File{}
	for _, pkg := range packages {
		if pkg.IsMain {
			mains[pkg.Files[0].Dir()] = pkg.Files[0]
		}
	}
	mainIn := func(dir string) Main {
		main := Main{Dir: dir, Module: mains[dir].Module}
		for _, importPath := range packages.WithImports(mains[dir].ImportPath()) {
			main.Files = append(main.Files, packages[importPath].Files...)
		}
		return main
	}
	if dir := path.Clean(named); named != "" && mains[dir] != nil {
		return mainIn(dir), nil
	}

	all := slices.Sorted(maps.Keys(mains))
	candidates := slices.DeleteFunc(slices.Clone(all), func(dir string) bool {
		isAside := relpath.HasElement(dir, "test", "tests", "e2e", "hack", "example", "examples", "tools")
		return isAside || !slices.ContainsFunc(mainIn(dir).Files, makesManager)
	})
	usual := []string{"cmd/" + binary, binary, "cmd", ".", "cmd/manager", "cmd/operator", "cmd/controller"}
	for _, dir := range usual {
		if named == "" && slices.Contains(candidates, dir) {
			return mainIn(dir), nil
		}
	}
	if len(candidates) == 0 {
		candidates = all
	}
	switch {
	case len(candidates) == 0:
		return Main{}, report.InFile("go.mod").Problemf("the project has no main package").
			Next("name the folder of the project that builds the manager")
	case named != "":
		return Main{}, report.InFile(config.File).Problemf("rehearse.main: %s is no main package", named).
			Next("name one of " + strings.Join(candidates, ", "))
	case len(candidates) > 1:
		return Main{}, report.InFile("go.mod").Problemf("the manager may be any of %s", strings.Join(candidates, ", ")).
			Next("name it in " + config.File + ":\n    rehearse:\n      main: " + strconv.Quote(candidates[0]))
	}
	return mainIn(candidates[0]), nil
}

func makesManager(file *gosource.File) bool {
	return file.Contains(gomod.ControllerRuntime) && file.Contains(".NewManager(", "anager.New(")
}
