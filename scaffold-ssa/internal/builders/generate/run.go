package generate

import (
	"bytes"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Run does in a workspace what the Make target does. If the generator runs and fails, that is a
// fact about the project, so it is returned as a Failure and not as the error.
func (recipe *Recipe) Run(ctx context.Context, ws *workspace.Workspace) (*gotool.Failure, error) {
	// Delete old builders first, except those of the program's own generator. The program deletes
	// those itself, and needs to see them to notice a package that has lost its Kinds.
	isOutdated := func(name string, data []byte) bool {
		isOwn := !recipe.Bare && !recipe.Empty() && isSignedBy(recipe.Tool.Name, data)
		return IsOutput(name, data) && !isOwn
	}
	for _, dir := range recipe.currentAndOldDirs() {
		if err := ws.RemoveIf(dir, isOutdated); err != nil {
			return nil, err
		}
	}
	if recipe.Empty() {
		return nil, removeProgram(ws)
	}
	generator, err := recipe.Tool.Install(ctx, ws)
	if err != nil {
		return nil, err
	}
	if recipe.Bare {
		err = recipe.runBare(ctx, ws, generator)
	} else {
		_, err = recipe.runProgram(ctx, ws, generator, recipe.flags)
	}
	if failure := gotool.AsFailure(err); failure != nil {
		failure.Stderr = stackTrace.ReplaceAllString(failure.Stderr, "")
		return failure, nil
	}
	return nil, err
}

// stackTrace matches what follows the message of a panic.
var stackTrace = regexp.MustCompile(`(?s)\s*(\[signal |goroutine \d+ \[).*`)

func (recipe *Recipe) runBare(ctx context.Context, ws *workspace.Workspace, generator string) error {
	for name, schema := range recipe.Schemas {
		if err := ws.WriteFile(name, schema); err != nil {
			return err
		}
	}
	for _, s := range recipe.steps {
		if err := s.run(ctx, ws, generator); err != nil {
			return err
		}
	}
	return nil
}

// exitRefused is the program's status when a file is in the way of the builders.
const exitRefused = 3

// runProgram builds and runs scaffold-ssa's embedded text of the program. The project's file is never executed.
func (recipe *Recipe) runProgram(
	ctx context.Context, ws *workspace.Workspace, generator string, flags []string, moreParts ...string,
) ([]byte, error) {
	program, err := ws.Runner().Build(ctx, makefile.Target, []byte(recipe.programText(moreParts...)))
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"-generator=" + generator}, flags, recipe.currentAndOldDirs())
	out, err := tunedForGenerators(ws.Runner()).Run(ctx, program, args...)
	if failure := gotool.AsFailure(err); failure != nil && failure.Exit == exitRefused {
		return nil, errors.New(strings.Replace(failure.Stderr, "; ", "\n  ", 1) + ", or choose another --output-dir")
	}
	return out, err
}

// tunedForGenerators makes garbage collection rare. At Go's default setting, it takes nearly half
// of a generator's time.
func tunedForGenerators(runner gotool.Runner) gotool.Runner {
	return runner.With("GOGC=off", "GOMEMLIMIT=1536MiB")
}

// currentAndOldDirs lists the recipe's output folders and those in the Makefile, which may hold outdated builders.
func (recipe *Recipe) currentAndOldDirs() []string {
	return slices.Concat(recipe.Builders.Dirs, recipe.project.Makefile.OutputDirs())
}

// IsOutput reports whether a file is a generated builder or schema, judging by its name and content.
func IsOutput(name string, data []byte) bool {
	base := path.Base(name)
	if base == schemaFile {
		return bytes.Contains(data, []byte(schemaPurpose))
	}
	// controller-gen signs its deepcopy code in the same way.
	if path.Ext(base) != ".go" || strings.HasPrefix(base, "zz_generated") {
		return false
	}
	return isSignedBy(config.CodeGenerator, data) || isSignedBy(config.ControllerGen, data)
}

// isSignedBy looks for a generator's signature above the package clause. Further down, it would only be a quote.
func isSignedBy(generator string, data []byte) bool {
	head, _, _ := strings.Cut("\n"+string(data), "\npackage ")
	return strings.Contains(head, "\n"+Tool{Name: generator}.signature())
}

// Wrote reports whether a changed file is the program or the generator's output, before or after the change.
func (recipe *Recipe) Wrote(f change.File) bool {
	if f.Path == makefile.Program {
		return true
	}
	return relpath.WithinAny(f.Path, recipe.currentAndOldDirs()) && (IsOutput(f.Path, f.New) || IsOutput(f.Path, f.Old))
}
