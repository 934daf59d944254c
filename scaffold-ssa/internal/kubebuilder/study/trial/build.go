package trial

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// importerDir holds, in each API module, a package that uses every exported name
// of the API as it was, the way that code outside the project does.
const importerDir = workspace.ScratchDir + "/importer"

// importerAlias matches the names under which that package imports the API.
var importerAlias = regexp.MustCompile(`\bp\d+\.`)

func writeImporters(ws *workspace.Workspace, p *project.Project) error {
	for _, m := range p.APIModules() {
		var imports, uses strings.Builder
		for i, importPath := range p.APIIn(m) {
			if relpath.HasPart(importPath, "internal") {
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

// usesOf declares a use of each exported name that can be used without type arguments.
func usesOf(pkg *types.Package, alias string) string {
	var uses strings.Builder
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
		if !object.Exported() || (ok && generic.TypeParams().Len() > 0) {
			continue
		}
		keyword := token.VAR
		switch object.(type) {
		case *types.TypeName:
			keyword = token.TYPE
		case *types.Const:
			keyword = token.CONST
		}
		fmt.Fprintf(&uses, "%s _ = %s.%s\n", keyword, alias, name)
	}
	return uses.String()
}

// buildResult says what does not compile, and why.
type buildResult struct {
	outputFails, importerFails bool
	outputError, importerError string
}

func (b buildResult) record(row *report.Trial) {
	row.Compiles = report.AnswerOf(!b.outputFails)
	if b.outputFails {
		row.Problems[report.AskCompiles] = "the output does not compile: " + b.outputError
	}
	row.Importer = report.AnswerOf(!b.importerFails)
	if b.importerFails {
		row.Problems[report.AskImporter] = "an importer does not compile: " + b.importerError
	}
}

// build compiles the API packages, the builders and the importer with one go command a module.
func (e *experiment) build(
	ctx context.Context, plan *rewrite.Rewrite, builders project.Builders, isFirst bool,
) (buildResult, error) {
	p, ws := e.project, e.Stage.Workspace
	// In a plain module, that command also adds to go.mod what the builders need. The
	// first trial takes the long way all the same, as its change is the one that is shown.
	needsUpdate := isFirst || slices.ContainsFunc(p.APIModules(), func(m *gomod.Module) bool {
		return !m.Requires(gomod.ClientGo) || !e.canEditGoMod(m)
	})
	if needsUpdate && !builders.Failed {
		if _, err := plan.Recipe.UpdateModules(ctx, ws); err != nil {
			return buildResult{}, err
		}
	}

	var result buildResult
	for _, m := range p.APIModules() {
		flags := []string{"-export"}
		if e.canEditGoMod(m) {
			flags = append(flags, "-mod=mod")
		}
		patterns := slices.Concat([]string{"./" + importerDir}, p.APIIn(m), builders.Patterns(ws, p, m))
		listed, err := ws.In(m).List(ctx, append(flags, patterns...)...)
		if err != nil {
			return buildResult{}, err
		}
		for _, pkg := range listed {
			result.add(pkg)
		}
	}
	return result, nil
}

// canEditGoMod reports whether the go command takes -mod=mod in a module.
func (e *experiment) canEditGoMod(m *gomod.Module) bool {
	return m.GoWorkDir == "" && !e.Stage.Has(path.Join(m.Dir, "vendor"))
}

func (b *buildResult) add(pkg gotool.Listed) {
	if pkg.Export != "" {
		return // it has compiled
	}
	why := ""
	if pkg.Error != nil {
		why = firstLine(pkg.Error.Err)
	}
	if strings.HasSuffix(pkg.ImportPath, importerDir) {
		// The place and the aliases are those of a file that the reader never sees.
		_, why, _ = strings.Cut(why, ": ")
		b.importerFails = true
		b.importerError = importerAlias.ReplaceAllString(why, "")
		return
	}
	// A package without an error of its own fails for one that it imports.
	b.outputFails = true
	b.outputError = cmp.Or(why, b.outputError, pkg.ImportPath)
}
