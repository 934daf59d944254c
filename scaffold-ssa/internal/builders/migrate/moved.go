package migrate

import (
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// moveImports makes the project's own code follow the packages that move.
func (plan *planner) moveImports() {
	if len(plan.choice.MovedImports) == 0 {
		return
	}
	for _, f := range plan.project.Sources {
		isRegenerated := relpath.WithinAny(f.Path, plan.project.Makefile.OutputDirs())
		if isRegenerated {
			continue
		}
		for _, spec := range f.AST().Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // one that does not parse matches nothing
			if moved := plan.choice.MovedImports[importPath]; moved != "" {
				plan.replaceNode(f, spec.Path, strconv.Quote(moved))
			}
		}
	}
}
