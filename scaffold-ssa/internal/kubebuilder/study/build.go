package study

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// importerDir is the folder of the importer in each API module. The importer is a package that stands
// for code outside the project: it uses every name that the API exported before the migration.
const importerDir = workspace.ScratchDir + "/importer"

// importerAlias matches the aliases under which the importer imports the API packages.
var importerAlias = regexp.MustCompile(`\bp\d+\.`)

func writeImporters(ws *workspace.Workspace, p *project.Project) error {
	for _, m := range p.APIModules() {
		var imports, uses strings.Builder
		for i, importPath := range p.APIIn(m) {
			if relpath.HasElement(importPath, "internal") {
				continue
			}
			alias := "p" + strconv.Itoa(i)
			fmt.Fprintf(&imports, "import %s %q\n", alias, importPath)
			uses.WriteString(usesOf(p.Package(importPath).Loaded.Types, alias))
		}
		text := "package importer\n" + imports.String() + uses.String()
		if err := ws.WriteFile(path.Join(m.Dir, importerDir, "importer.go"), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// usesOf returns a declaration such as "var _ = p0.GroupVersion" for each exported name that is not generic.
func usesOf(pkg *types.Package, alias string) string {
	var uses strings.Builder
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
		if !object.Exported() || (ok && generic.TypeParams().Len() > 0) {
			continue
		}
		keyword := "var"
		switch object.(type) {
		case *types.TypeName:
			keyword = "type"
		case *types.Const:
			keyword = "const"
		}
		fmt.Fprintf(&uses, "%s _ = %s.%s\n", keyword, alias, name)
	}
	return uses.String()
}

// compile builds the API packages, the builders and the importer, and records in row what does not compile.
func (lab Lab) compile(ctx context.Context, builders project.Builders, row *report.Trial) error {
	p, ws := lab.Before.Project, lab.Stage.Workspace
	row.Compiles, row.Importer = report.Yes, report.Yes
	var outputError string
	for _, m := range p.APIModules() {
		flags := []string{"-export"} // compiles each package
		if lab.canEditGoMod(m) {
			flags = append(flags, "-mod=mod")
		}
		patterns := slices.Concat([]string{"./" + importerDir}, p.APIIn(m), builders.Patterns(ws, p, m))
		listed, err := ws.In(m).List(ctx, append(flags, patterns...)...)
		if err != nil {
			return err
		}
		for _, pkg := range listed {
			// A package that fails only because of one that it imports has no error of its own.
			why := ""
			if pkg.Error != nil {
				why = firstLine(pkg.Error.Err)
			}
			switch {
			case pkg.Export != "": // it compiled
			case strings.HasSuffix(pkg.ImportPath, importerDir):
				// The user never sees the importer's file, so drop its position and its import aliases.
				_, why, _ = strings.Cut(why, ": ")
				why = importerAlias.ReplaceAllString(why, "")
				row.Importer = report.No
				row.Problems[report.AskImporter] = "an importer does not compile: " + why
			default:
				outputError = cmp.Or(why, outputError, pkg.ImportPath)
				row.Compiles = report.No
				row.Problems[report.AskCompiles] = "the output does not compile: " + outputError
			}
		}
	}
	return nil
}

// compileUpdatesGoMod reports whether compile can add the builders' dependencies by itself. In a module
// that does not require client-go yet, the go command would pick the newest and upgrade the rest to match.
func (lab Lab) compileUpdatesGoMod() bool {
	return !slices.ContainsFunc(lab.Before.Project.APIModules(), func(m *gomod.Module) bool {
		return !m.Requires(gomod.ClientGo) || !lab.canEditGoMod(m)
	})
}

// canEditGoMod reports whether a module can be built with -mod=mod: it is in no go.work, and has no vendor folder.
func (lab Lab) canEditGoMod(m *gomod.Module) bool {
	return m.GoWorkDir == "" && !lab.Stage.Has(path.Join(m.Dir, "vendor"))
}
