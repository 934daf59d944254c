package generate

import (
	"context"
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// step is one command of a bare recipe. It has a form for make and a form for scaffold-ssa, which must agree.
type step interface {
	// recipeLines returns the step as lines of a Make recipe. generator is the generator's path in the project.
	recipeLines(generator string) []string
	// run carries out the step in a workspace. generator is an absolute path.
	run(ctx context.Context, ws *workspace.Workspace, generator string) error
	// words returns the paths and arguments in those lines that come from the project, and so must be validated.
	words() (paths, args []string)
}

// runGenerator runs the generator in a module.
type runGenerator struct {
	module *gomod.Module
	args   []string
}

func (s *runGenerator) recipeLines(generator string) []string {
	var args strings.Builder
	for _, arg := range s.args {
		args.WriteString(" \\\n\t\t" + quote(arg))
	}
	if s.module.Dir == "." {
		return []string{generator + args.String()}
	}
	return []string{fmt.Sprintf("(cd %s && %s%s)", dotSlash(s.module.Dir), s.module.Rel(generator), args.String())}
}

func (s *runGenerator) run(ctx context.Context, ws *workspace.Workspace, generator string) error {
	_, err := tunedForGenerators(ws.In(s.module)).Run(ctx, generator, s.args...)
	return err
}

func (s *runGenerator) words() (paths, args []string) { return []string{s.module.Dir}, s.args }

type moveBuilders struct{ from, to string }

func (s moveBuilders) recipeLines(string) []string {
	return []string{
		"@# Controllers could not import these builders from below a folder named internal.",
		fmt.Sprintf("mkdir -p %s && mv %s/*.go %s && rmdir %s", s.to, s.from, s.to, s.from),
	}
}

func (s moveBuilders) run(_ context.Context, ws *workspace.Workspace, _ string) error {
	// A generator that finds no Kind writes no builders. The checks report that later.
	if !ws.Has(s.from) {
		return nil
	}
	return ws.MoveDir(s.from, s.to)
}

func (s moveBuilders) words() (paths, args []string) { return []string{s.from, s.to}, nil }

type removeUtils struct{ file string }

func (s removeUtils) recipeLines(string) []string {
	return []string{
		"@# With these inputs, utils.go would not compile or would differ from run to run.",
		"rm " + s.file,
	}
}

func (s removeUtils) run(_ context.Context, ws *workspace.Workspace, _ string) error {
	return ws.Remove(s.file)
}

func (s removeUtils) words() (paths, args []string) { return []string{s.file}, nil }
