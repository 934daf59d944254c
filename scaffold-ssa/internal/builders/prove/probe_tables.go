package prove

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// function is an exported function of a package of builders.
type function struct{ importPath, name string }

func (f function) String() string { return f.importPath + "." + f.name }

// functions are the functions that a probe can call.
type functions struct {
	exported map[function]bool
	// constructors make the builders of nested types.
	constructors []function
}

// Regular expressions are enough to read the builders, since a generator wrote them. They also
// work for the study, which probes builders that have not been type-checked.
var (
	// exportedFunc captures a function's name. Its second group matches only for a constructor without parameters.
	exportedFunc = regexp.MustCompile(`(?m)^func (\p{Lu}[\pL\d_]*)\((\) \*[\pL\d_]+ApplyConfiguration\b)?`)
	importLine   = regexp.MustCompile(`(?m)^\t(?:\w+ )?"([\w./+~-]+)"\r?$`)
)

// findFunctions reads the packages of builders in queue, and the project's packages that those
// import, as far as a program in probeDir may import them too.
func findFunctions(ws *workspace.Workspace, modules gomod.Modules, probeDir string, queue []string) functions {
	found := functions{exported: map[function]bool{}}
	for i := 0; i < len(queue); i++ { // the queue grows
		_, dir := modules.Locate(queue[i])
		for _, data := range builderFiles(ws, dir) {
			for _, match := range exportedFunc.FindAllSubmatch(data, -1) {
				f := function{queue[i], string(match[1])}
				found.exported[f] = true
				if match[2] != nil {
					found.constructors = append(found.constructors, f)
				}
			}
			for _, match := range importLine.FindAllSubmatch(data, -1) {
				imported := string(match[1])
				m, importedDir := modules.Locate(imported)
				visible := m != nil && relpath.Within(probeDir, m.VisibleFrom(importedDir))
				if visible && !slices.Contains(queue, imported) {
					queue = append(queue, imported)
				}
			}
		}
	}
	return found
}

// builderFiles reads the builders in a folder. A missing folder has none, which shows later as missing constructors.
func builderFiles(ws *workspace.Workspace, dir string) [][]byte {
	var contents [][]byte
	for _, name := range ws.List(dir) {
		data, _ := ws.ReadFile(name) // a folder has no content
		file := &gosource.File{Path: name, Data: data}
		if file.IsBuilder() && file.IsCompiled() {
			contents = append(contents, data)
		}
	}
	return contents
}

// tables returns the source of tables.go, which registers these functions with the probe. Only Go
// identifiers and quoted strings from the project get into it.
func (found functions) tables(kinds []*project.Kind, builders project.Builders) string {
	var imports []string
	reference := func(f function) string {
		if !slices.Contains(imports, f.importPath) {
			imports = append(imports, f.importPath)
		}
		return fmt.Sprintf("p%d.%s", slices.Index(imports, f.importPath), f.name)
	}

	var body strings.Builder
	var constructors []string
	for _, constructor := range found.constructors {
		constructors = append(constructors, reference(constructor))
	}
	fmt.Fprintf(&body, "\tconstructors = []any{%s}\n", strings.Join(constructors, ", "))
	for _, k := range kinds {
		if constructor := (function{builders.Of(k), k.Name}); found.exported[constructor] {
			fmt.Fprintf(&body, "\tkinds[%q] = %s\n", k.Subject(), reference(constructor))
		}
		for _, name := range []string{extractName(k, false), extractName(k, true)} {
			if extractor := (function{builders.Of(k), name}); found.exported[extractor] {
				fmt.Fprintf(&body, "\textractors[%q] = %s\n", extractor, reference(extractor))
			}
		}
	}

	text := "package main\n\n"
	for i, importPath := range imports {
		text += fmt.Sprintf("import p%d %q\n", i, importPath)
	}
	return text + "\nfunc init() {\n" + body.String() + "}\n"
}
