// Package manager builds the operator's program with the observer in it, and runs it in a stand-in for its Pod.
// It must not know manifests or scripts.
package manager

import (
	"context"
	"go/version"
	"os"
	"path/filepath"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Program is a manager that has been built.
type Program struct {
	// Path ends in the name that the program has in production, which the server takes for its field manager.
	Path string
	// roots are as in wire.Settings.
	roots map[string]string
	// probes has names of files in ws.
	probes probeFiles
	ws     *workspace.Workspace
}

// Build compiles a main package with the observer and the probes. Its edits to the workspace move no line, so stacks
// stay true.
func Build(ctx context.Context, ws *workspace.Workspace, main Main, name string) (*Program, error) {
	probes, edits, err := planProbes(ws, main)
	if err != nil {
		return nil, err
	}
	if err := addObserver(ws, main, edits); err != nil {
		return nil, err
	}
	runner, err := ws.In(main.Module).ForThisMachine(ctx)
	if err != nil {
		return nil, err
	}
	release, err := runner.Go(ctx, "env", "GOVERSION")
	if err != nil {
		return nil, err
	}
	ldflags := "-ldflags=-s -w"
	goVersion, _, _ := strings.Cut(strings.TrimSpace(string(release)), " ")
	if !version.IsValid(goVersion) || version.Compare(goVersion, "go1.23") >= 0 {
		ldflags += " -checklinkname=0" // for connectHook; older linkers have no such check
	}
	program := &Program{
		Path: filepath.Join(ws.Dir(), workspace.ScratchDir, "bin", name),
		// The second is how files are named under -trimpath.
		roots:  map[string]string{ws.Dir() + "/": ".", main.Module.Path + "/": main.Module.Dir},
		probes: probes,
		ws:     ws,
	}
	if err := os.MkdirAll(filepath.Dir(program.Path), 0o700); err != nil {
		return nil, err
	}
	// Linking takes most of the time, and Go keeps a linked program in its cache only for go run. So cp "runs" it.
	args := append([]string{"run", "-exec=cp", "-buildvcs=false", ldflags}, main.Flags(ws)...)
	// The linker needs more memory than all else in a rehearsal, so it gets Go's default garbage collection.
	_, err = runner.With("GOGC=").Go(ctx, append(args, "./"+main.Module.Rel(main.Dir), program.Path)...)
	if failure := gotool.AsFailure(err); failure != nil {
		said := strings.Join(gotool.FirstLines(ws.Relative(failure.Stderr), 10), "\n    ")
		return nil, report.InFile(main.Files[0].Path).Problemf("the manager does not build:\n    %s", said).
			Next("mend it, so that go build succeeds in that folder; build tags go into GOFLAGS")
	}
	return program, err
}
