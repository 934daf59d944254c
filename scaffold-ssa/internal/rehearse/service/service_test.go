package service

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// fake answers each connection with what it was given, and with the files that it has found in its folder.
const fake = `package main

import (
	"fmt"
	"net"
	"os"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		panic(err)
	}
	found, _ := os.ReadDir(".")
	_ = os.WriteFile("state", nil, 0o600)
	for {
		connection, _ := listener.Accept()
		word := make([]byte, 1)
		if _, _ = connection.Read(word); word[0] == 'q' {
			fmt.Println("told to quit")
			os.Exit(3)
		}
		fmt.Fprintln(connection, os.Args[1:], os.Environ(), len(found), "files")
		connection.Close()
	}
}
`

func newSet(t *testing.T, services string) (*Set, error) {
	dir := t.TempDir() + "/with space"
	fixture.Write(t, dir, fixture.Files{
		"go.mod":         "module example.com/shop\n\ngo 1.24\n",
		"fake/main.go":   fake,
		"broken/main.go": "package main\n\nfunc main() { missing() }\n",
		"lib/lib.go":     "package lib\n",
		config.File:      "rehearse:\n  services: " + services,
	})
	ws := workspace.InPlace(dir)
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	set, err := New(ws, ws, tree.Sources, tree.Config.Rehearse.Services)
	if err != nil {
		return nil, err
	}
	return set, set.Build(t.Context())
}

func ask(t *testing.T, address, word string) string {
	connection, err := net.Dial("tcp", address)
	fixture.Must(t, err)
	defer func() { _ = connection.Close() }()
	_, _ = fmt.Fprint(connection, word)
	answer, _ := io.ReadAll(connection) // the service may quit
	return string(answer)
}

func TestEachRunGetsAFreshService(t *testing.T) {
	t.Setenv("CLOUD_TOKEN", "private")
	set, err := newSet(t,
		`[{name: my-db, main: ./fake/, args: ["--at=$(MY_DB_PORT)", "$(PROJECT_DIR)/a; b"], env: {A: b}}]`)
	fixture.Must(t, err)
	settings := set.WithPorts(config.Rehearse{Env: map[string]string{"DB": "127.0.0.1:$(MY_DB_PORT)"}})
	address := settings.Env["DB"]
	_, port, _ := net.SplitHostPort(address)
	for range 2 {
		stop, err := set.Start(t.Context())
		fixture.Must(t, err)
		got := ask(t, address, "?")
		if !fixture.HasAll(got, "--at="+port, "with space/a; b]", " A=b ", "KUBECONFIG=/dev/null", " 0 files") ||
			strings.Contains(got, "CLOUD_TOKEN") {
			t.Errorf("got %s", got)
		}
		fixture.Must(t, stop())
		fixture.Must(t, checkFree(address))
	}

	stop, err := set.Start(t.Context())
	fixture.Must(t, err)
	ask(t, address, "q")
	if err := stop(); err == nil || !fixture.HasAll(err.Error(), "my-db has ended: exit status 3", "told to quit") {
		t.Errorf("want an error for a service that has ended during the run, got %v", err)
	}
}

func TestBadServices(t *testing.T) {
	defer func(limit time.Duration) { listenLimit = limit }(listenLimit)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Must(t, err)
	defer func() { _ = taken.Close() }()
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
	for keys, want := range map[string][]string{
		"main: lib":                                {"lib is no main package"},
		"main: broken":                             {"does not build", "broken/main.go:3", "missing"},
		"command: [no-such-program]":               {"cannot run no-such-program"},
		"command: [./go.mod]":                      {"cannot run ./go.mod", "permission denied"},
		"command: [sh, -c, 'echo no key; exit 1']": {"has ended: exit status 1", "log ends:\n    no key"},
		"command: [sleep, '60']":                   {"does not listen on 127.0.0.1:", "printed nothing", "$(DB_PORT)"},
		"command: ['true'], port: " + port:         {"cannot have its port", port},
	} {
		listenLimit = time.Minute
		if strings.Contains(keys, "sleep") {
			listenLimit = time.Millisecond
		}
		set, err := newSet(t, "[{name: db, "+keys+"}]")
		if err == nil {
			_, err = set.Start(t.Context())
		}
		if err == nil || !fixture.HasAll(err.Error(), append(want, config.File+":2: the service db")...) {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}

// The test starts itself again, as a tool that is then killed. The service and its child hold a named pipe open, so
// the end of that pipe shows that both are gone.
func TestNoServiceOutlivesAKill(t *testing.T) {
	if pipe := os.Getenv("SERVICE_PIPE"); pipe != "" {
		set, err := newSet(t, `[{name: db, command: [sh, -c, 'exec >"$0"; sleep 600 & echo up; wait', '`+pipe+`']}]`)
		fixture.Must(t, err)
		_, _ = set.Start(t.Context())
		return
	}
	dir := t.TempDir()
	fixture.Run(t, dir, "mkfifo", "pipe")
	tool := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	tool.Env = append(os.Environ(), "SERVICE_PIPE="+dir+"/pipe", "TMPDIR="+dir)
	fixture.Must(t, tool.Start())
	pipe, err := os.Open(dir + "/pipe")
	fixture.Must(t, err)
	defer func() { _ = pipe.Close() }()
	_, err = io.ReadFull(pipe, make([]byte, len("up\n")))
	fixture.Must(t, err)
	fixture.Must(t, tool.Process.Kill())
	_ = tool.Wait()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute)) // only so that a failure does not hang
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("the service still runs: %v", err)
	}
}
