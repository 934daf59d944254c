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
	"slices"
	"strings"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

//go:embed probe/*.go
var programSource embed.FS

// process is the running program, for the Kinds whose builders one folder can import.
type process struct {
	module    *gomod.Module
	dir       string
	kinds     []*project.Kind
	functions functions
	// broken is why it has not started, if that is the fault of the code that it imports.
	broken error

	// mutex keeps each request with its response.
	mutex     sync.Mutex
	requests  io.WriteCloser
	responses *json.Decoder
	wait      func() error
	// said is its standard error, once it has ended, and death the error if that was too soon.
	said  func() string
	death error
}

// request and response are the program's protocol: one JSON value each way.
type request struct {
	Kind, Name, Namespace string
	Object                jsonobj.Object
	Extract, Manager      string
}

type response struct {
	JSON       json.RawMessage
	Obstacles  []Obstacle
	Namespaced bool
	Error      string
}

func (p *process) builderPackages(builders project.Builders) []string {
	var importPaths []string
	for _, k := range p.kinds {
		if !slices.Contains(importPaths, builders.Of(k)) {
			importPaths = append(importPaths, builders.Of(k))
		}
	}
	return importPaths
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
	// go run keeps the linked program in the build cache; go build would link it anew.
	cmd := runner.Command(ctx, "go", "run", "./"+p.module.Rel(p.dir))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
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

	p.said = func() string { return ws.Relative(gotool.WithoutProgress(stderr.String())) }

	var greeting response
	if err := p.responses.Decode(&greeting); err == nil {
		return nil
	}
	p.stop()
	if !isCodesFault.MatchString(p.said()) || gotool.MachineFault("", p.said()) != nil {
		return p.died()
	}
	said := strings.Join(gotool.FirstLines(p.said(), 3), "; ")
	p.broken = fmt.Errorf("a program that imports the builders does not run: %s", said)
	return nil
}

// isCodesFault matches the compiler's complaint about a line, and a panic while packages initialise.
var isCodesFault = regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: |^panic: |^package |^go: updates to go\.mod`)

// died is the error for a program that has ended by no fault that can be laid to the project.
func (p *process) died() error {
	const name = "the program that calls the builders"
	if err := gotool.MachineFault(name, p.said()); err != nil {
		return err
	}
	said := strings.Join(gotool.FirstLines(p.said(), 3), "; ")
	return fmt.Errorf("%s has stopped (%v): %s\n  run again; if it stops again, see what ends it, "+
		"such as a memory limit or an API package that calls os.Exit", name, p.wait(), said)
}

// stop ends the program's input, and with that the program.
func (p *process) stop() {
	if p.wait != nil {
		_ = p.requests.Close()
		_ = p.wait()
	}
}

func (p *process) ask(r request) (Built, error) {
	if p.broken != nil {
		return Built{}, p.broken
	}
	answer, err := p.exchange(r)
	if err != nil {
		return Built{}, err
	}
	if answer.Error != "" {
		return Built{}, errors.New(answer.Error)
	}
	object, err := jsonobj.Decode(answer.JSON)
	return Built{Object: object, Namespaced: answer.Namespaced, Obstacles: answer.Obstacles}, err
}

func (p *process) exchange(r request) (response, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var answer response
	if p.death == nil && (json.NewEncoder(p.requests).Encode(r) != nil || p.responses.Decode(&answer) != nil) {
		p.stop()
		p.death = p.died()
	}
	return answer, p.death
}
