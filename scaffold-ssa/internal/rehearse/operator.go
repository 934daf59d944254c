package rehearse

import (
	"context"
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Operator is one revision of a project. Its build has no program until [Operator.Compile].
type Operator struct {
	*world.Build
	ws   *workspace.Workspace
	main manager.Main
}

// NewOperator finds the manager's main package among the sources of a workspace.
func NewOperator(
	name string, install *deploy.Install, ws *workspace.Workspace, sources gosource.Files, settings config.Rehearse,
) (*Operator, error) {
	main, err := manager.FindMain(sources, settings.Main, install.Container.Binary.Name)
	build := &world.Build{Name: name, Install: install, NoAdmission: settings.NoWebhooks}
	build.HelpersDir = helpers.Dir(sources)
	build.Sent = map[report.Position]bool{}
	return &Operator{Build: build, ws: ws, main: main}, err
}

// Compile builds the manager under the name that it has in production.
func (o *Operator) Compile(ctx context.Context) (err error) {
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
	sent := map[report.Position]reach.Sent{}
	for line, wasAccepted := range o.Sent {
		sent[line] = reach.Refused
		if wasAccepted {
			sent[line] = reach.Accepted
		}
	}
	coverage, err := o.Program.Coverage()
	return reach.Ran{Sent: sent, Coverage: coverage}, err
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
