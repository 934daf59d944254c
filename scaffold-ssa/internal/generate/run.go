package generate

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// Run does in a workspace what the Make target does. A generator that ran and
// failed is a fact about the project, so it is returned apart from the error.
func (recipe *Recipe) Run(ctx context.Context, ws *workspace.Workspace) (*gotool.Failure, error) {
	for _, dir := range recipe.dirsNowAndBefore() {
		if err := ws.RemoveIf(dir, IsOutput); err != nil {
			return nil, err
		}
	}
	if recipe.Empty() {
		return nil, nil
	}
	generator, err := recipe.Tool.Install(ctx)
	if err != nil {
		return nil, err
	}
	if err := recipe.WriteSchemas(ws); err != nil {
		return nil, err
	}
	for _, s := range recipe.steps {
		err := s.run(ctx, ws, generator)
		if failure := gotool.AsFailure(err); failure != nil {
			return failure, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// WriteSchemas writes the files that the Make target reads and cannot make.
func (recipe *Recipe) WriteSchemas(ws *workspace.Workspace) error {
	for name, schema := range recipe.Schemas {
		if err := ws.WriteFile(name, schema); err != nil {
			return err
		}
	}
	return nil
}

// dirsNowAndBefore has the output folders of an earlier recipe too, whose files must go.
func (recipe *Recipe) dirsNowAndBefore() []string {
	return slices.Concat(recipe.Builders.Dirs, recipe.project.Makefile.OutputDirs())
}

// IsOutput reports whether a file is of a kind that a recipe writes.
func IsOutput(name string, data []byte) bool {
	base := path.Base(name)
	if base == schemaFile {
		return bytes.Contains(data, []byte(schemaTitle))
	}
	// controller-gen signs its deepcopy code in the same way.
	if path.Ext(base) != ".go" || strings.HasPrefix(base, "zz_generated") {
		return false
	}
	isSignedBy := func(generator string) bool {
		return strings.Contains("\n"+string(data), "\n"+Tool{Name: generator}.signature())
	}
	return isSignedBy(config.CodeGenerator) || isSignedBy(config.ControllerGen)
}

// Wrote reports whether a changed file is the generator's, before the change or after it.
func (recipe *Recipe) Wrote(f change.File) bool {
	return relpath.WithinAny(f.Path, recipe.dirsNowAndBefore()) && (IsOutput(f.Path, f.New) || IsOutput(f.Path, f.Old))
}
