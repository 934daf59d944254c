package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scaffold-ssa": func() { os.Exit(Main()) }})
}

// Each script starts with the smallest classic project in op/.
func TestScripts(t *testing.T) {
	cache, err := gotool.CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	// testscript hides HOME, and with it Go's caches and settings.
	names := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"}
	values := strings.Split(fixture.Run(t, ".", append([]string{"go", "env"}, names...)...), "\n")
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for i, name := range names {
				env.Setenv(name, values[i])
			}
			for _, name := range []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("SCAFFOLD_SSA_CACHE", cache)
			env.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(env.WorkDir, "gitconfig"))
			fixture.Write(t, env.WorkDir, fixture.Files{"gitconfig": "[user]\nname = test\nemail = test@example.com\n"})
			fixture.Write(t, filepath.Join(env.WorkDir, "op"), fixture.GoMod(t, ".", fixture.Module), fixture.Shop())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARGS... runs scaffold-ssa, which must exit with that status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if exit, ok := ts.Exec("scaffold-ssa", args[1:]...).(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap
					status = exit.ExitCode()
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, "scaffold-ssa") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot())
}

func TestProgressOnATerminal(t *testing.T) {
	for _, color := range []bool{true, false} {
		var screen strings.Builder
		p := &progress{out: &screen, live: true, color: color, width: 80}
		first, second := p.start("first"), p.start("second")
		first(nil)
		second(fmt.Errorf("no"))
		p.mutex.Lock()
		got := screen.String()
		p.mutex.Unlock()
		if !strings.Contains(got, " first, second") || !strings.Contains(got, "done: first (") || !strings.Contains(got, "stopped: second (") || strings.Contains(got, "\x1b[31m") != color {
			t.Errorf("with color %v: %q", color, got)
		}
	}
}
