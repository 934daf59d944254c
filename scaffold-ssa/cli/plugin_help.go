package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// This file answers the "metadata" and "flags" requests, from which Kubebuilder builds its --help.

type pluginMetadata struct{ Description, Examples string }

type pluginFlag struct{ Name, Type, Default, Usage string }

// helpByTopic holds the help for each Kubebuilder command, keyed by the request's first argument. Kubebuilder shows
// this text instead of its own, so it describes the whole command and not just the plugin's part.
var helpByTopic = map[string]pluginMetadata{
	"--init": {
		Description: `Initialize a new project.

scaffold-ssa/v1 stays in the chain that PROJECT records, and makes each new API ready for
Server-Side Apply. Everyone who runs Kubebuilder on the project then needs the plugin.
`,
		Examples: "  kubebuilder init --plugins=go/v4,scaffold-ssa/v1 --domain example.com --repo example.com/shop",
	},
	"--edit": {
		Description: `Update the project's configuration.

When --plugins names it alone, scaffold-ssa/v1 migrates the project to Server-Side Apply, and
proves that on an API server. As part of the chain in PROJECT, it acts only on its own flags.
`,
		Examples: "  kubebuilder edit --plugins=scaffold-ssa/v1\n  kubebuilder edit --multigroup=true",
	},
	"--api": {
		Description: `Scaffold a Kubernetes API: a resource, a controller, or both.

scaffold-ssa/v1 makes a new resource ready for Server-Side Apply: make generate writes its builder.
`,
		Examples: "  kubebuilder create api --group shop --version v1 --kind Widget",
	},
	"--webhook": {
		Description: "Scaffold a defaulting, validating or conversion webhook for a resource.\n",
		Examples:    "  kubebuilder create webhook --group shop --version v1 --kind Widget --defaulting",
	},
}

func (request pluginRequest) topic() string {
	if len(request.Args) == 0 {
		return ""
	}
	return request.Args[0]
}

// createAPIFlags are the flags that apply to kubebuilder create api, which runs no proof.
var createAPIFlags = []string{"generator", "extract", "output-dir"}

func (request pluginRequest) describeFlags(flags *pflag.FlagSet) []pluginFlag {
	topic := request.topic()
	var described []pluginFlag
	flags.VisitAll(func(flag *pflag.Flag) {
		applies := topic == "--edit" || (topic == "--api" && slices.Contains(createAPIFlags, flag.Name))
		if !applies {
			return
		}
		// The protocol has no list type, so list flags are described as strings.
		flagType := "string"
		if flag.Value.Type() == "bool" {
			flagType = "bool"
		}
		_, usage := pflag.UnquoteUsage(flag)
		described = append(described, pluginFlag{
			Name:    flag.Name,
			Type:    flagType,
			Default: strings.Trim(flag.DefValue, "[]"),
			Usage:   usage,
		})
	})
	return described
}
