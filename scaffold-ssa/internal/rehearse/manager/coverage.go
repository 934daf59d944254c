package manager

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Each probe sets one byte of a file that the manager has mapped into its memory. So the probes add up over all runs,
// and outlast a crash or a kill. go build -cover would lose its counters then. It also counts all statements of a block
// once the first has started, even if that one never returns, and does not tell the tests of a condition apart.

// Coverage says of each probe whether its event has happened. Generated files have no probes.
type Coverage map[Probe]bool

// probeSource is added to each package. It imports nothing of ours, so it also builds in a nested or vendored module.
// If the file cannot be mapped, the code counts as not run.
const probeSource = `package %[1]s

import (
	scaffoldSSAOS "os"
	scaffoldSSASyscall "syscall"
)

var scaffoldSSAProbes = func() []byte {
	const access = scaffoldSSASyscall.PROT_READ | scaffoldSSASyscall.PROT_WRITE
	file, _ := scaffoldSSAOS.OpenFile(%[2]q, scaffoldSSAOS.O_RDWR, 0)
	defer file.Close()
	shared, err := scaffoldSSASyscall.Mmap(int(file.Fd()), 0, %[3]d, access, scaffoldSSASyscall.MAP_SHARED)
	if err == nil {
		return shared
	}
	return []byte{%[3]d: 0}
}()

//go:noinline
//go:norace
func scaffoldSSAProbe(i int) int {
	scaffoldSSAProbes[i] = 1
	return 0
}
`

// probeFiles maps the name of each package's file of bytes to the probes that those stand for.
type probeFiles map[string][]Probe

// planProbes creates the files of bytes, and returns the edits that put probes into all packages of a manager.
func planProbes(ws *workspace.Workspace, main Main) (probeFiles, []change.Edit, error) {
	files := probeFiles{}
	var edits []change.Edit
	for importPath, pkg := range main.Files.Packages() {
		var p prober
		for _, file := range pkg.Files {
			p.addFile(file)
		}
		if len(p.probes) == 0 {
			continue
		}
		name := path.Join(workspace.ScratchDir, "probes", report.Digest(importPath))
		files[name] = p.probes
		if err := ws.WriteFile(name, make([]byte, len(p.probes))); err != nil {
			return nil, nil, err
		}
		first := pkg.Files[0]
		// The name sorts first, so the variable is set before any other of the package.
		p.edits = append(p.edits, change.Edit{
			Path: path.Join(first.Dir(), "0_scaffold-ssa_probes.go"),
			Text: fmt.Sprintf(probeSource, first.PackageName(), filepath.Join(ws.Dir(), name), len(p.probes)),
		})
		dir := compiledDir(ws, main, pkg.Files)
		for _, edit := range p.edits {
			edit.Path = path.Join(dir, path.Base(edit.Path))
			edits = append(edits, edit)
		}
	}
	return files, edits, nil
}

// compiledDir returns the folder from which a package is built. For one of a nested module, that may be a copy in a
// vendor folder. A copy that differs gets no probes, so its code counts as not run.
func compiledDir(ws *workspace.Workspace, main Main, files gosource.Files) string {
	dir := path.Join(main.Module.Dir, "vendor", files[0].ImportPath())
	for _, file := range files {
		data, err := ws.ReadFile(path.Join(dir, path.Base(file.Path)))
		if err != nil || !bytes.Equal(data, file.Data) || main.Module.GoWorkDir != "" {
			return file.Dir()
		}
	}
	return dir
}

// Coverage returns what has happened in all runs of the program so far.
func (p *Program) Coverage() (Coverage, error) {
	coverage := Coverage{}
	for name, probes := range p.probes {
		data, err := p.ws.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read which of the manager's code has run: %w", err)
		}
		for i, probe := range probes {
			coverage[probe] = i < len(data) && data[i] != 0
		}
	}
	return coverage, nil
}

// ProbesOf lists the probes that [Build] puts into a file.
func ProbesOf(file *gosource.File) []Probe {
	var p prober
	p.addFile(file)
	return p.probes
}
