package prove

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// programSource names each file, since a pattern would also embed the tests.
//
//go:embed probe/main.go probe/build.go probe/reflect.go
var programSource embed.FS

// process is one running probe. It serves the Kinds whose builders a package in dir can import.
type process struct {
	module *gomod.Module
	dir    string
	kinds  []*project.Kind
	// packages are the import paths of those Kinds' builders.
	packages  []string
	functions functions
	// startErr says why the probe did not start, if the project's code is the cause.
	startErr error

	// mutex keeps each request with its response.
	mutex     sync.Mutex
	requests  io.WriteCloser
	responses *json.Decoder
	wait      func() error
	// stderr returns the probe's standard error, once it has exited. exitErr is set if it has exited early.
	stderr  func() string
	exitErr error
}

// request and response are the probe's protocol: one JSON value each way. probe/main.go declares them too.
type request struct {
	Kind, Name, Namespace string
	Object                jsonobj.Object
	Extract, Manager      string
}

type response struct {
	JSON       json.RawMessage
	Obstacles  []obstacle
	Namespaced bool
	Error      string
}

func (p *process) start(ctx context.Context, ws *workspace.Workspace, tables string) error {
	source, _ := fs.Sub(programSource, "probe") // the name is valid
	if err := ws.ReplaceDir(p.dir, source); err != nil {
		return err
	}
	if err := ws.WriteFile(path.Join(p.dir, "tables.go"), []byte(tables)); err != nil {
		return err
	}

	runner, err := ws.In(p.module).ForThisMachine(ctx)
	if err != nil {
		return err
	}
	// go run keeps the linked program in the build cache, while go build would link it again each time.
	cmd := runner.Command(ctx, "go", "run", "./"+p.module.Rel(p.dir))
	var output bytes.Buffer
	cmd.Stderr = &output
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.requests = stdin
	p.responses = json.NewDecoder(stdout)
	p.wait = sync.OnceValue(cmd.Wait)
	p.stderr = func() string { return ws.Relative(gotool.WithoutProgress(output.String())) }

	var greeting response
	if err := p.responses.Decode(&greeting); err == nil {
		return nil
	}
	p.stop()
	if !projectError.MatchString(p.stderr()) || gotool.MachineFault("", p.stderr()) != nil {
		return p.unexpectedExit()
	}
	firstLines := strings.Join(gotool.FirstLines(p.stderr(), 3), "; ")
	p.startErr = fmt.Errorf("a program that imports the builders does not run: %s", firstLines)
	return nil
}

// projectError matches the errors that the project's code causes: a compile error, a panic during
// initialization, a package that cannot be imported, and an incomplete go.mod.
var projectError = regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: |^panic: |^package |^go: updates to go\.mod`)

// unexpectedExit returns the error for a probe that has exited for a reason other than the project's code.
func (p *process) unexpectedExit() error {
	const name = "the program that calls the builders"
	if err := gotool.MachineFault(name, p.stderr()); err != nil {
		return err
	}
	firstLines := strings.Join(gotool.FirstLines(p.stderr(), 3), "; ")
	return fmt.Errorf("%s has stopped (%v): %s\n  run again; if it stops again, see what ends it, "+
		"such as a memory limit or an API package that calls os.Exit", name, p.wait(), firstLines)
}

// stop closes the probe's standard input, which makes it exit, and waits for that.
func (p *process) stop() {
	if p.wait != nil {
		_ = p.requests.Close()
		_ = p.wait()
	}
}

func (p *process) call(r request) (BuiltObject, error) {
	if p.startErr != nil {
		return BuiltObject{}, p.startErr
	}
	answer, err := p.exchange(r)
	if err != nil {
		return BuiltObject{}, err
	}
	if answer.Error != "" {
		return BuiltObject{}, errors.New(answer.Error)
	}
	object, err := jsonobj.Decode(answer.JSON)
	return BuiltObject{Object: object, Namespaced: answer.Namespaced, obstacles: answer.Obstacles}, err
}

func (p *process) exchange(r request) (response, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var answer response
	if p.exitErr == nil && (json.NewEncoder(p.requests).Encode(r) != nil || p.responses.Decode(&answer) != nil) {
		p.stop()
		p.exitErr = p.unexpectedExit()
	}
	return answer, p.exitErr
}
