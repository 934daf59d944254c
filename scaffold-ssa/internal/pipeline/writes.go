package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/writes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Writes lists the calls that write to a cluster, each with a verdict. It needs no server, and no API package.
func Writes(ctx context.Context, options Options) (*Outcome, error) {
	in, err := stageWith(ctx, workspace.Open, options, func(in *staged) (err error) {
		if in.tree, err = project.Scan(in.stage.Workspace, nil); errors.Is(err, project.ErrNoAPI) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	defer in.close()
	var (
		stage, tree = in.stage, in.tree

		code      *snapshot.Snapshot
		inventory *calls.Inventory
		binary    deploy.Binary
	)
	err = runSteps(ctx, options.Progress,
		then("follow the calls", func(ctx context.Context) (err error) {
			code, err = snapshot.TakeCode(ctx, stage.Workspace, tree)
			if err == nil {
				inventory = calls.Of(ctx, code)
			}
			return err
		}),
		meanwhile("", func(context.Context) error {
			binary = deploy.FindBinary(stage.Original(), tree.Config.Rehearse)
			return nil
		}),
	)
	if err != nil {
		return nil, err
	}

	judgement := writes.Judge(inventory)
	production, naming := productionOf(tree, binary, inventory.ClientManagers)
	checks := judgement.Checks(tree.Name(), inventory, production)
	found := report.Join(lint.ControllerMistakes(code, inventory), report.PartOf(checks...))
	found.Checks = append(found.Checks, naming)
	for _, name := range code.WritersLeftOut() {
		const reason = "it is behind a build tag, so its calls are in no group; to list them, add -tags to GOFLAGS"
		found.Checks = append(found.Checks, report.Claim{ID: "resolved", Subject: name}.Skipped(reason))
	}
	found.Findings = tree.Config.Apply(found.Findings)
	result := newReport(ctx, in, options, report.CommandWrites)
	result.Writes = judgement.Describe(production)
	result.Finish(found)
	return &Outcome{Report: result}, nil
}

// productionOf works out the field manager that the operator has in production. The result says how sure that is.
func productionOf(
	tree *project.Tree, binary deploy.Binary, renames []calls.ClientManager,
) (writes.Production, report.Result) {
	production := writes.Production{Names: []string{binary.Name}, Grants: rbac.Read(tree)}
	// Where the manager's program cannot be told from others, all code counts as its own.
	main, err := manager.FindMain(tree.Sources, tree.Config.Rehearse.Main, binary.Name)
	production.Has = func(file string) bool {
		return err != nil || slices.ContainsFunc(main.Files, func(f *gosource.File) bool { return f.Path == file })
	}
	m := tree.Modules.Requiring(gomod.ControllerRuntime)
	if m != nil && m.Version(gomod.ControllerRuntime) == "v0.15.0" {
		production.Names = append(production.Names, "Go-http-client") // that release sends no User-Agent
	}

	claim := report.Claim{ID: "old-manager", Subject: tree.Name()}
	result := claim.Passed(fmt.Sprintf("the manager's binary is called %q", binary.Name))
	const lookItUp = "; kubectl get --show-managed-fields shows the name"
	if binary.IsGuessed {
		result = claim.Limited(fmt.Sprintf("nothing names the binary, so %q is a guess%s", binary.Name, lookItUp))
	}
	for _, rename := range renames {
		switch {
		case !production.Has(rename.File):
		case rename.Name == "":
			result = claim.Limited(rename.String() + " gives a client a name that is no constant" + lookItUp)
		default:
			production.Names = append(production.Names, rename.Manager())
		}
	}
	return production, result
}
