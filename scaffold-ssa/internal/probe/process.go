package probe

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
	"slices"
	"strings"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

//go:embed program/*.go
var programSource embed.FS

// process is the running program, for the Kinds whose builders one folder can import.
type process struct {
	module    *gomod.Module
	dir       string
	kinds     []*project.Kind
	functions functions
	// broken is why it does not run.
	broken error

	// mutex keeps each request with its response.
	mutex     sync.Mutex
	requests  io.WriteCloser
	responses *json.Decoder
	wait      func() error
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
	source, _ := fs.Sub(programSource, "program") // the name is valid
	if err := ws.ReplaceDir(p.dir, source); err != nil {
		return err
	}
	if err := ws.WriteFile(path.Join(p.dir, "tables.go"), []byte(tables)); err != nil {
		return err
	}

	// go run keeps the linked program in the build cache; go build would link it anew.
	cmd := ws.In(p.module).Command(ctx, "go", "run", "./"+p.module.Rel(p.dir))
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

	var greeting response
	if err := p.responses.Decode(&greeting); err != nil {
		p.stop()
		said := gotool.FirstLines(ws.Relative(gotool.WithoutProgress(stderr.String())), 3)
		p.broken = fmt.Errorf("a program that imports the builders does not run: %s", strings.Join(said, "; "))
	}
	return nil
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
		return Built{}, fmt.Errorf("the program that runs the builders stopped: %w", err)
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
	if err := json.NewEncoder(p.requests).Encode(r); err != nil {
		return answer, err
	}
	err := p.responses.Decode(&answer)
	return answer, err
}
