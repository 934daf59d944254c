// Command generators fills scaffold-ssa's cache with the programs that it would
// otherwise install on first use for the sample, and with the releases of
// controller-gen that the arguments name.
package main

import (
	"context"
	"log"
	"os"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func main() {
	ctx := context.Background()
	sample, err := project.Scan(gotool.Runner{Dir: "testdata/project-v4"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	first, err := generate.ToolFor(sample)
	if err != nil {
		log.Fatal(err)
	}
	tools := []generate.Tool{first}
	for _, version := range append(os.Args[1:], generate.ControllerGen37) {
		tools = append(tools, generate.Tool{Name: project.ControllerGen, Version: version})
	}
	for _, tool := range tools {
		if _, err := tool.Install(ctx); err != nil {
			log.Fatal(err)
		}
	}
	if _, err := gotool.Install(ctx, pipeline.KubebuilderModule, pipeline.Kubebuilder.Name, pipeline.Kubebuilder.Version); err != nil {
		log.Fatal(err)
	}
}
