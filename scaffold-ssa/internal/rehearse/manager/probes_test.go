package manager

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestProbesAddUpOverRunsThatCrash(t *testing.T) {
	dir := fixture.Dir(t)
	files := fixture.Load[struct{}](t, "testdata/probes.txtar").Files
	files["main.go"] = fixture.SaveAs{CRLF: true, NoFinalNewline: true}.Apply(files["main.go"])
	fixture.Write(t, dir, files)
	fixture.Run(t, dir, "go", "mod", "vendor")
	ws := workspace.InPlace(dir)
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	main, err := FindMain(tree.Sources, ".", "")
	fixture.Must(t, err)
	probes, edits, err := planProbes(ws, main)
	fixture.Must(t, err)
	fixture.Must(t, ws.Apply(edits))
	fixture.Run(t, dir, "go", "build", "-buildvcs=false", "-o", "program")

	for _, arg := range []string{"a", "b"} {
		output, err := exec.Command(filepath.Join(dir, "program"), arg).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "/main.go:41 ") {
			t.Fatalf("the program must panic at its own line, and has ended with %v:\n%s", err, output)
		}
	}
	coverage, err := (&Program{probes: probes, ws: ws}).Coverage()
	fixture.Must(t, err)
	for _, file := range main.Files {
		missed := map[int][]string{}
		for _, probe := range ProbesOf(file) {
			if line := file.At(probe.Offset).Line; !coverage[probe] {
				missed[line] = append(missed[line], []string{"started", "true", "false"}[probe.Event])
			}
		}
		for i, line := range strings.Split(string(file.Data), "\n") {
			want := strings.Fields(strings.TrimPrefix(regexp.MustCompile(`// never .*`).FindString(line), "// never"))
			if !slices.Equal(missed[i+1], want) {
				t.Errorf("%s:%d was never %q: %s", file.Path, i+1, missed[i+1], line)
			}
		}
	}
}
