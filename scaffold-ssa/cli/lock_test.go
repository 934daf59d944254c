package cli

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

func TestASecondRunSaysThatItWaits(t *testing.T) {
	dir := fixture.New(t)
	unlock, err := gotool.Lock(t.Context(), dir)
	fixture.Must(t, err)
	cmd := exec.CommandContext(t.Context(), "scaffold-ssa", "writes", dir)
	progress, err := cmd.StderrPipe()
	fixture.Must(t, err)
	fixture.Must(t, cmd.Start())
	lines := bufio.NewScanner(progress)
	if lines.Scan(); !strings.Contains(lines.Text(), "waiting for another run, which is using "+dir) {
		t.Errorf("got %q", lines.Text())
	}
	unlock()
	for lines.Scan() {
	}
	fixture.Must(t, cmd.Wait())
}
