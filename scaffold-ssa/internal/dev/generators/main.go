// Command generators installs the generators that the sample needs, the Kubebuilder CLI, and the program with
// Kubernetes' own controllers into scaffold-ssa's cache ahead of their first use. Its arguments name further
// releases of controller-gen.
package main

import (
	"context"
	"log"
	"os"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func main() {
	if err := install(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func install(ctx context.Context, controllerGenVersions []string) error {
	ws := workspace.InPlace("testdata/project-v4")
	sample, err := project.Scan(ws, nil)
	if err != nil {
		return err
	}
	codeGenerator, err := generate.ToolFor(sample, config.CodeGenerator)
	if err != nil {
		return err
	}
	tools := []generate.Tool{codeGenerator}
	for _, version := range append(controllerGenVersions, generate.ControllerGen37) {
		tools = append(tools, generate.Tool{Name: config.ControllerGen, Version: version})
	}
	for _, tool := range tools {
		if _, err := tool.Install(ctx, ws); err != nil {
			return err
		}
	}
	if _, err := controlplane.Build(ctx); err != nil {
		return err
	}
	_, err = study.InstallKubebuilder(ctx)
	return err
}
