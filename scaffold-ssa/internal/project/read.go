package project

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func readModules(ws *workspace.Workspace, files []string) (gomod.Modules, error) {
	var modules []*gomod.Module
	for _, name := range files {
		if path.Base(name) != "go.mod" || relpath.HiddenFromGo(name) {
			continue
		}
		data, err := ws.ReadFile(name)
		if err != nil {
			return nil, err
		}
		m, err := gomod.Parse(name, data, ws.GoWorkDir(path.Dir(name)))
		if err != nil {
			return nil, err
		}
		modules = append(modules, m)
	}
	if len(modules) == 0 {
		return nil, report.InFile("go.mod").Problemf("no Go module here").
			Next("name the folder that holds the project's go.mod")
	}
	return gomod.OuterFirst(modules), nil
}

func readSources(ws *workspace.Workspace, files []string, modules gomod.Modules) (gosource.Files, error) {
	var sources gosource.Files
	for _, name := range files {
		m := modules.Holding(name)
		isSource := path.Ext(name) == ".go" && !relpath.HiddenFromGo(name) && name != makefile.Program
		if !isSource || m == nil || m.Path == "" {
			continue
		}
		data, err := ws.ReadFile(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, &gosource.File{Path: name, Data: data, Module: m})
	}
	return sources, nil
}

func readMakefile(ws *workspace.Workspace, files []string) (makefile.File, error) {
	for _, name := range makefile.Names {
		// Look in the list and not on the disk, which may ignore case and take "makefile" for "Makefile".
		if !slices.Contains(files, name) {
			continue
		}
		data, err := ws.ReadFile(name)
		if err != nil {
			return makefile.File{}, err
		}
		return makefile.Parse(name, string(data))
	}
	return makefile.Missing, nil
}

func readConfig(ws *workspace.Workspace) (config.Config, error) {
	var settings config.Config
	for _, name := range config.Files {
		data, err := ws.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return settings, report.InFile(name).Problemf("%v", errors.Unwrap(err)).Next("make it a readable file")
		}
		if err := settings.Add(name, data); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

// readBoilerplate reads the licence header that the Makefile names, or else the one in a scaffold's usual place.
func readBoilerplate(ws *workspace.Workspace, files []string, rules makefile.File) Document {
	for _, name := range append(rules.HeaderFiles(), "hack/boilerplate.go.txt", "hack/boilerplate/boilerplate.go.txt") {
		if slices.Contains(files, name) {
			data, _ := ws.ReadFile(name) // an unreadable header is left for the generator to report
			return Document{Path: name, Data: data}
		}
	}
	return Document{}
}

func readDocuments(ws *workspace.Workspace, files []string, isWanted func(name string) bool) []Document {
	var documents []Document
	for _, name := range files {
		if !isWanted(name) {
			continue
		}
		if data, err := ws.ReadFile(name); err == nil {
			documents = append(documents, Document{Path: name, Data: data})
		}
	}
	return documents
}
