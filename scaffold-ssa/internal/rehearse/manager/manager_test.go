package manager

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

const (
	makesOne = "package main\nimport ctrl \"sigs.k8s.io/controller-runtime\"\nvar _, _ = ctrl.NewManager(nil, o)\n"
	plain    = "package main\n"
)

func sourcesOf(t *testing.T, files fixture.Files) gosource.Files {
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{"go.mod": "module m\n"}, files)
	tree, err := project.ScanSource(workspace.InPlace(dir))
	fixture.Must(t, err)
	return tree.Sources
}

func TestFindMain(t *testing.T) {
	for _, c := range []struct {
		files       fixture.Files
		named, want string
		// wantError is a part of the error, if there must be one.
		wantError string
	}{
		{fixture.Files{"main.go": makesOne, "cmd/tool/main.go": plain}, "", ".", ""},
		{fixture.Files{"cmd/a/main.go": makesOne, "cmd/shop/main.go": makesOne}, "", "cmd/shop", ""},
		{fixture.Files{"cmd/a/main.go": makesOne, "test/b/main.go": makesOne}, "", "cmd/a", ""},
		{fixture.Files{
			"cmd/main.go": plain, "x/main.go": plain + "import _ \"m/app\"\n",
			"app/app.go": strings.Replace(makesOne, "main", "app", 1),
		}, "", "x", ""},
		{fixture.Files{"cmd/main.go": makesOne, "other/main.go": plain}, "./other/", "other", ""},
		{fixture.Files{"a/main.go": makesOne, "b/main.go": makesOne}, "", "", "any of a, b\n  name it"},
		{fixture.Files{"a/main.go": makesOne}, "b", "", "b is no main package\n  name one of a"},
		{fixture.Files{"a/a.go": "package a\n"}, "", "", "no main package"},
	} {
		main, err := FindMain(sourcesOf(t, c.files), c.named, "shop")
		if main.Dir != c.want || (err == nil) != (c.wantError == "") ||
			!strings.Contains(fmt.Sprint(err), c.wantError) {
			t.Errorf("want %q and the error %q, got %q, %v", c.want, c.wantError, main.Dir, err)
		}
	}
}

func TestEditsMoveNoLine(t *testing.T) {
	const source = `package main // a comment
import (m "sigs.k8s.io/controller-runtime/pkg/manager"; "k8s.io/client-go/rest")
var a, b, c = m.New, other.New, rest.InClusterConfig
var d, e = typed.NewForConfig(r.Config), typed.NewForConfigOrDie(load())
const f, g = "/var/run/secrets/kubernetes.io/serviceaccount/namespace", "/tmp/k8s-webhook-server/serving-certs"
const h, i, j = "/etc/a.yaml", "/pages/", "/etc"
`
	const want = `package main; import X // a comment
import (m "sigs.k8s.io/controller-runtime/pkg/manager"; "k8s.io/client-go/rest")
var a, b, c = O.Wrap(m.New), other.New, O.InsteadOf(rest.InClusterConfig)
var d, e = typed.NewForConfig(O.Unthrottled(r.Config)), typed.NewForConfigOrDie(load())
const f, g = "var/run/secrets/kubernetes.io/serviceaccount/namespace", "tmp/k8s-webhook-server/serving-certs"
const h, i, j = "etc/a.yaml", "pages/", "/etc"
`
	file := sourcesOf(t, fixture.Files{"main.go": source})[0]
	got, err := change.Splice(file.Data, editsOf(file, "import X", []string{"/etc/a.yaml", "/pages"}))
	if err != nil || strings.ReplaceAll(string(got), observerName, "O") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

// shell runs a script as if it were a manager, until it ends.
func shell(t *testing.T, pod Pod, script string) (*Sandbox, *Process) {
	box, err := NewSandbox(t.TempDir(), &rest.Config{Host: "https://127.0.0.1:1"})
	fixture.Must(t, err)
	pod.Args = append([]string{"-c", script, "sh"}, pod.Args...)
	process, err := Start(t.Context(), &Program{Path: "/bin/sh"}, box, pod)
	fixture.Must(t, err)
	t.Cleanup(process.Stop)
	<-process.ended
	return box, process
}

func TestTheManagerGetsNothingOfTheUsers(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "the user's")
	t.Setenv("KUBECONFIG", "the user's")
	pod := Pod{
		Args:   []string{"--file=/etc/shop/a.txt", "/etc/shopping"},
		Env:    map[string]string{"KUBECONFIG": "the manifest's", "LEVEL": "high"},
		Files:  map[string][]byte{"/etc/shop/a.txt": []byte("mounted\n"), "/../../out": nil},
		Mounts: []string{"/etc/shop"},
	}
	box, process := shell(t, pod, `env; cat "${1#--file=}" "$KUBECONFIG"; echo "$2"; ls . "$TMPDIR"/*/*; exit 7`)
	log := process.Log()
	isGiven := fixture.HasAll(log, "HOME="+box.root(), "LEVEL=high", "mounted", "server: https://127.0.0.1:1",
		"\n/etc/shopping\n", "tls.key", "\nout\n")
	if !isGiven || strings.Contains(log, "the user's") || strings.Contains(log, "the manifest's") {
		t.Errorf("got\n%s", log)
	}
	_, err := process.Ask(t.Context(), wire.Command{Action: wire.Describe})
	if ended, ok := errors.AsType[*Ended](err); !ok || ended.How != "exit status 7" {
		t.Errorf("got %v", err)
	}
}

func TestTheLogIsBoundedAndChildrenEnd(t *testing.T) {
	_, process := shell(t, Pod{}, `yes a line | head -c 3000000; echo; sleep 600 >/dev/null 2>&1 & echo $!`)
	lines := strings.Fields(process.Log())
	if len(process.Log()) > 1<<20 || !slices.Equal(lines[:2], []string{"a", "line"}) {
		t.Errorf("the log has %d bytes, and starts with %q", len(process.Log()), lines[:2])
	}
	child, err := strconv.Atoi(lines[len(lines)-1])
	fixture.Must(t, err)
	process.Stop()
	for syscall.Kill(child, 0) == nil && !isZombie(t, child) {
		time.Sleep(10 * time.Millisecond) // one that stays ends the test by its timeout
	}
}

func TestAChildInASessionOfItsOwnEndsToo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a process adopt its descendants")
	}
	// The second is a daemon's way: its parent ends at once, and it has no variable left to be known by.
	_, process := shell(t, Pod{}, `setsid sleep 600 >/dev/null 2>&1 & echo $!
		(env -i setsid sleep 600 >/dev/null 2>&1 & echo $!); sleep 0.2`)
	for child := range strings.FieldsSeq(process.Log()) {
		pid, err := strconv.Atoi(child)
		fixture.Must(t, err)
		if syscall.Kill(pid, syscall.SIGKILL) == nil {
			t.Errorf("the child %d has outlived the manager", pid)
		}
	}
}

// isZombie is for a machine whose first process does not wait for orphans.
func isZombie(t *testing.T, pid int) bool {
	return strings.HasPrefix(fixture.Run(t, ".", "sh", "-c", "ps -o stat= -p "+strconv.Itoa(pid)+" || true"), "Z")
}
