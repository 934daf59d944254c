package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Probes calls the builders of a project's Kinds, through running copies of the program in the
// folder probe. It is safe for concurrent use.
type Probes struct {
	builders  project.Builders
	processOf map[*project.Kind]*process
	processes []*process
}

// StartProbes compiles and starts the probes. It takes more than one if builders are in several modules
// or internal folders, so that no single package can import them all. If a probe does not compile
// because of the project's code, that is not an error here: each call for its Kinds returns it.
func StartProbes(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, builders project.Builders,
) (*Probes, error) {
	probes := &Probes{builders: builders, processOf: map[*project.Kind]*process{}}
	for _, k := range p.Kinds {
		m, dir := p.Modules.Locate(builders.Of(k))
		if m == nil {
			continue
		}
		probeDir := path.Join(m.VisibleFrom(dir), workspace.ScratchDir, "probe")
		running := &process{module: m, dir: probeDir}
		if i := slices.IndexFunc(probes.processes, func(other *process) bool { return other.dir == probeDir }); i >= 0 {
			running = probes.processes[i]
		} else {
			probes.processes = append(probes.processes, running)
		}
		running.kinds = append(running.kinds, k)
		if !slices.Contains(running.packages, builders.Of(k)) {
			running.packages = append(running.packages, builders.Of(k))
		}
		probes.processOf[k] = running
	}
	var group errgroup.Group
	for _, running := range probes.processes {
		group.Go(func() error {
			running.functions = findFunctions(ws, p.Modules, running.dir, running.packages)
			return running.start(ctx, ws, running.functions.tables(running.kinds, builders))
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		probes.Close()
		return nil, err
	}
	return probes, nil
}

// Failure returns an error if a probe has exited early. No result can be trusted after that.
func (probes *Probes) Failure() error {
	var errs []error
	for _, running := range probes.processes {
		running.mutex.Lock()
		errs = append(errs, running.exitErr)
		running.mutex.Unlock()
	}
	return cmp.Or(errs...)
}

// Close stops the probes. The receiver may be nil.
func (probes *Probes) Close() {
	if probes == nil {
		return
	}
	for _, running := range probes.processes {
		running.stop()
	}
}

// BuiltObject is the JSON that a builder sends, and what the probe has noticed while making it.
type BuiltObject struct {
	Object jsonobj.Object
	// Namespaced is whether the constructor takes a namespace.
	Namespaced bool
	obstacles  []obstacle
}

func (b BuiltObject) APIVersion() string {
	apiVersion, _ := b.Object["apiVersion"].(string)
	return apiVersion
}

// obstacle is a field that the probe could not set as asked.
type obstacle struct {
	Path crdschema.Path
	Why  obstacleKind
}

// obstacleKind says why a field could not be set. probe/build.go has the same constants.
type obstacleKind string

const (
	// setterMissing means that the setter is missing or wrong. The probe has set the field directly.
	setterMissing obstacleKind = "setter"
	// wrongShape means that the builder's field cannot hold the value.
	wrongShape obstacleKind = "shape"
	// valueRefused means that the field's own type cannot parse the value.
	valueRefused obstacleKind = "value"
)

// ObjectName holds the arguments for a Kind's constructor.
type ObjectName struct{ Name, Namespace string }

// Build makes an object of these fields with the Kind's constructor and setters.
func (probes *Probes) Build(k *project.Kind, name ObjectName, fields jsonobj.Object) (BuiltObject, error) {
	running := probes.processOf[k]
	constructor := function{probes.builders.Of(k), k.Name}
	if running.startErr == nil && !running.functions.exported[constructor] {
		return BuiltObject{}, fmt.Errorf("%s has no constructor %s", constructor.importPath, constructor.name)
	}
	return running.call(request{Kind: k.Subject(), Name: name.Name, Namespace: name.Namespace, Object: fields})
}

// extractName is the name of the Extract function for a Kind, or for its status.
func extractName(k *project.Kind, status bool) string {
	if status {
		return "Extract" + k.Name + "Status"
	}
	return "Extract" + k.Name
}

// hasFunction reports whether the package with a Kind's builder exports a function.
func (probes *Probes) hasFunction(k *project.Kind, name string) bool {
	running := probes.processOf[k]
	return running != nil && running.functions.exported[function{probes.builders.Of(k), name}]
}

// extract calls an Extract function, which must exist, on a stored object.
func (probes *Probes) extract(k *project.Kind, name, manager string, stored jsonobj.Object) (jsonobj.Object, error) {
	extractor := function{probes.builders.Of(k), name}
	built, err := probes.processOf[k].call(request{Extract: extractor.String(), Manager: manager, Object: stored})
	return built.Object, err
}
