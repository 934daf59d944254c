package rehearse

import (
	"context"
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy/supply"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/service"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Operator is one revision of a project. Its build has no program until [Operator.Compile].
type Operator struct {
	*world.Build
	// Services are the project's stand-ins for outside systems. Only the work tree has them.
	Services *service.Set

	ws   *workspace.Workspace
	main manager.Main
}

// NewOperator finds the manager's main package among the sources of a workspace.
func NewOperator(
	name string, install *deploy.Install, ws *workspace.Workspace, sources gosource.Files, settings config.Rehearse,
) (*Operator, error) {
	main, err := manager.FindMain(sources, settings.Main, install.Container.Binary.Name)
	main.PodPaths = install.Paths()
	build := &world.Build{Name: name, Install: install, NoAdmission: settings.NoWebhooks}
	build.HelpersDir = helpers.Dir(sources)
	build.Sent = map[report.Position]run.Sent{}
	return &Operator{Build: build, ws: ws, main: main}, err
}

// AddOtherCRDs completes the install: with the CRDs in the modules that the config names, and then with those that
// the manager still lacks. today is the work tree, from which a ref gets what its own modules do not have, or nil.
func (o *Operator) AddOtherCRDs(ctx context.Context, settings config.Rehearse, today *Operator) error {
	for _, name := range o.Install.ModuleCRDs {
		crds, err := o.project().InModule(ctx, name)
		if err != nil && today != nil {
			crds, err = today.project().InModule(ctx, name)
			o.Install.Borrowed = append(o.Install.Borrowed, name)
		}
		if err != nil {
			return report.InFile(config.File).Problemf("rehearse.crds: %s: %v", name, err).
				Next("name a file or folder of the project, or the import path of one in a module that it requires")
		}
		o.Install.AddCRDs(crds...)
	}
	if settings.NoSuppliedCRDs {
		return nil
	}
	return o.project().AddMissing(ctx, o.Install)
}

func (o *Operator) project() supply.Project { return supply.Project{Stage: o.ws, Main: o.main} }

// StartServices is for [world.Input].
func (o *Operator) StartServices(ctx context.Context) (stop func() error, err error) {
	if o.Services == nil {
		return func() error { return nil }, nil
	}
	return o.Services.Start(ctx)
}

// Compile builds the services, and the manager under the name that it has in production.
func (o *Operator) Compile(ctx context.Context) (err error) {
	// The services come first, since they may share packages into which the manager's build puts the observer.
	if o.Services != nil {
		if err := o.Services.Build(ctx); err != nil {
			return err
		}
	}
	o.Program, err = manager.Build(ctx, o.ws, o.main, o.Install.Container.Binary.Name)
	if err != nil {
		return fmt.Errorf("in %s: %w", o.Name, err)
	}
	return nil
}

// Source reads the code of a manager that has been compiled. other is as in [reach.Load].
func (o *Operator) Source(ctx context.Context, other *reach.Source) (*reach.Source, error) {
	return reach.Load(ctx, o.ws, o.main, other)
}

// Ran returns what the manager has done so far.
func (o *Operator) Ran() (reach.Ran, error) {
	coverage, err := o.Program.Coverage()
	return reach.Ran{Sent: o.Sent, Coverage: coverage}, err
}

// sources returns the text of the project's Go files that the manager is built from.
func (o *Operator) sources() string {
	var text strings.Builder
	for _, file := range o.main.Files {
		text.Write(file.Data)
		text.WriteString("\n")
	}
	return text.String()
}
