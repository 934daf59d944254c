package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scaffold-ssa": func() { os.Exit(Main()) }})
}

// Each script has the smallest classic project in op/, with its own files on top.
func TestScripts(t *testing.T) {
	environment := goEnvironment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		WorkdirRoot:         fixture.Dir(t),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment...)
			env.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(env.WorkDir, "gitconfig"))
			fixture.Write(t, env.WorkDir, fixture.Files{"gitconfig": "[user]\nname = test\nemail = test@example.com\n"})
			writeMissing(t, filepath.Join(env.WorkDir, "op"), fixture.GoMod(t, fixture.Module))
			writeMissing(t, filepath.Join(env.WorkDir, "op"), fixture.Shop())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"reports": reports,
			"module":  module,
			"shop":    shop,
			"generator": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec(rewritetest.Generator(scriptT{ts}, ts.MkAbs(".")), args...))
			},
			"settled": func(ts *testscript.TestScript, _ bool, _ []string) {
				rewritetest.AssertSettled(scriptT{ts}, ts.MkAbs("."))
			},
			"regenerate": func(ts *testscript.TestScript, _ bool, _ []string) {
				rewritetest.RunMake(scriptT{ts}, ts.MkAbs("."))
			},
		},
	})
}

// goEnvironment returns the variables for Go's caches and settings and for the tool's cache. Scripts would lose them,
// because testscript changes HOME.
func goEnvironment(t *testing.T) []string {
	cache, err := gotool.CacheDir()
	fixture.Must(t, err)
	environment := []string{"SCAFFOLD_SSA_CACHE=" + cache}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"} {
		environment = append(environment, name+"="+strings.TrimSpace(fixture.Run(t, ".", "go", "env", name)))
	}
	for _, name := range []string{"GOGC", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"} {
		environment = append(environment, name+"="+os.Getenv(name))
	}
	return environment
}

func writeMissing(t fixture.T, dir string, files fixture.Files) {
	for name, text := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			fixture.Write(t, dir, fixture.Files{name: text})
		}
	}
}

// scriptT lets the assertions of fixture fail a script.
type scriptT struct{ *testscript.TestScript }

func (scriptT) Helper() {}

func (t scriptT) Errorf(format string, args ...any) { t.Fatalf(format, args...) }

// "exits STATUS ARGS..." runs scaffold-ssa, which must exit with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec("scaffold-ssa", args[1:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// "reports FILE" checks the JSON report on stdout against FILE, a [fixture.WantReport] in YAML.
func reports(ts *testscript.TestScript, _ bool, args []string) {
	var want fixture.WantReport
	ts.Check(yaml.UnmarshalStrict([]byte(ts.ReadFile(args[0])), &want))
	got, err := report.Parse([]byte(ts.ReadFile("stdout")))
	ts.Check(err)
	want.Assert(scriptT{ts}, got[0], ts.MkAbs("."))
}

// "module FOLDER" makes a folder a module of its own, which requires apimachinery and not client-go.
func module(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	fixture.Write(scriptT{ts}, dir, fixture.Files{"go.mod": ts.ReadFile("go.mod"), "go.sum": ts.ReadFile("go.sum")})
	fixture.Run(scriptT{ts}, dir, "go", "mod", "edit", "-module="+fixture.Module+"/"+args[0],
		"-droprequire=k8s.io/client-go", "-droprequire=sigs.k8s.io/controller-runtime", "-droprequire=k8s.io/apiserver",
		"-droprequire=k8s.io/apiextensions-apiserver", "-droprequire=k8s.io/component-base")
}

// "shop FOLDER GROUP [KIND]" adds a copy of the API package in api/v1. Files that FOLDER already has are kept.
func shop(ts *testscript.TestScript, _ bool, args []string) {
	renames := []string{"api/v1", args[0], "shop.example.com", args[1]}
	if len(args) > 2 {
		renames = append(renames, "Widget", args[2])
	}
	writeMissing(scriptT{ts}, ts.MkAbs("."), fixture.Shop().Replacing(renames...))
}
