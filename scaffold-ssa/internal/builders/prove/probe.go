package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Probes reaches the generated code of a project's Kinds. Goroutines may share it.
type Probes struct {
	builders  project.Builders
	processOf map[*project.Kind]*process
	processes []*process
}

// StartProbes compiles and starts the probes: one for each set of builders that a single
// package may import. One that does not compile is no error here, but one of each call for its Kinds.
func StartProbes(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, builders project.Builders,
) (*Probes, error) {
	probes := &Probes{builders: builders, processOf: map[*project.Kind]*process{}}
	for _, k := range p.Kinds {
		m, dir := p.Modules.Locate(builders.Of(k))
		if m == nil {
			continue
		}
		running := probes.processIn(m, path.Join(m.VisibleFrom(dir), workspace.ScratchDir, "probe"))
		running.kinds = append(running.kinds, k)
		probes.processOf[k] = running
	}
	var group errgroup.Group
	for _, running := range probes.processes {
		group.Go(func() error {
			running.functions = findFunctions(ws, p.Modules, running.dir, running.builderPackages(builders))
			return running.start(ctx, ws, running.functions.tables(running.kinds, builders))
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		probes.Close()
		return nil, err
	}
	return probes, nil
}

// processIn returns the probe in a folder, which it adds if need be.
func (probes *Probes) processIn(m *gomod.Module, dir string) *process {
	for _, running := range probes.processes {
		if running.dir == dir {
			return running
		}
	}
	added := &process{module: m, dir: dir}
	probes.processes = append(probes.processes, added)
	return added
}

// Failure says that a probe has died. After that no result means anything, whatever became of the call's error.
func (probes *Probes) Failure() error {
	var errs []error
	for _, running := range probes.processes {
		running.mutex.Lock()
		errs = append(errs, running.death)
		running.mutex.Unlock()
	}
	return cmp.Or(errs...)
}

// Close ends the probes, if there are any.
func (probes *Probes) Close() {
	if probes == nil {
		return
	}
	for _, running := range probes.processes {
		running.stop()
	}
}

// Built is what a builder has made.
type Built struct {
	Object jsonobj.Object
	// Namespaced is whether the constructor takes a namespace.
	Namespaced bool
	// Obstacles are the fields that could not be set as asked.
	Obstacles []Obstacle
}

// APIVersion is the one that the builder sends.
func (b Built) APIVersion() string {
	apiVersion, _ := b.Object["apiVersion"].(string)
	return apiVersion
}

// Obstacle is a field that could not be set as asked.
type Obstacle struct {
	Path crdschema.Path
	Why  Why
}

// Why is the kind of an obstacle. The program has the same constants.
type Why string

const (
	// NoSetter is a setter that is missing or wrong. The field was then set directly.
	NoSetter Why = "setter"
	// WrongShape is a builder that cannot hold the value.
	WrongShape Why = "shape"
	// ValueRefused is a value that the field's own type does not parse.
	ValueRefused Why = "value"
)

// Name is what a builder is given as its object's name and namespace.
type Name struct{ Name, Namespace string }

// Build makes an object of these fields with the Kind's constructor and setters.
func (probes *Probes) Build(k *project.Kind, name Name, fields jsonobj.Object) (Built, error) {
	running := probes.processOf[k]
	constructor := function{probes.builders.Of(k), k.Name}
	if running.broken == nil && !running.functions.exported[constructor] {
		return Built{}, fmt.Errorf("%s has no constructor %s", constructor.importPath, constructor.name)
	}
	return running.ask(request{Kind: k.Subject(), Name: name.Name, Namespace: name.Namespace, Object: fields})
}

// ExtractName is the name of the Extract function for a Kind, or for its status.
func ExtractName(k *project.Kind, status bool) string {
	if status {
		return "Extract" + k.Name + "Status"
	}
	return "Extract" + k.Name
}

// Has reports whether the package with a Kind's builder has a function.
func (probes *Probes) Has(k *project.Kind, name string) bool {
	running := probes.processOf[k]
	return running != nil && running.functions.exported[function{probes.builders.Of(k), name}]
}

// Extract calls an Extract function, which must exist, on a stored object.
func (probes *Probes) Extract(k *project.Kind, name, manager string, stored jsonobj.Object) (jsonobj.Object, error) {
	extractor := function{probes.builders.Of(k), name}
	built, err := probes.processOf[k].ask(request{Extract: extractor.String(), Manager: manager, Object: stored})
	return built.Object, err
}
