package cli

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// asksForPlugin tells an edit that asks for this plugin from one that merely has it in its chain.
// The request cannot: Kubebuilder leaves --plugins out of it, and gives the chain of PROJECT in both cases.
func (request pluginRequest) asksForPlugin(ctx context.Context) bool {
	var project struct{ Layout []string }
	data, _ := os.ReadFile("PROJECT")
	_ = yaml.Unmarshal(data, &project) // what has no list of plugins has no chain
	if !slices.ContainsFunc(project.Layout, isOwnKey) {
		return true
	}
	args, err := callerArgs(ctx)
	if err != nil {
		return len(request.Args) == 0 // no other plugin has been given anything to do
	}
	flags := pflag.NewFlagSet("kubebuilder", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	plugins := flags.StringSlice("plugins", nil, "")
	return flags.Parse(args) == nil && len(*plugins) == 1 && isOwnKey((*plugins)[0])
}

// isOwnKey allows for a key without its version, as Kubebuilder does.
func isOwnKey(key string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(key), "/")
	return name == "scaffold-ssa"
}

// callerArgs is Kubebuilder's own command line.
func callerArgs(ctx context.Context) ([]string, error) {
	id := strconv.Itoa(os.Getppid())
	if data, err := os.ReadFile("/proc/" + id + "/cmdline"); err == nil {
		return strings.Split(string(data), "\x00"), nil
	}
	// macOS has no /proc, and a Linux container may have no ps.
	out, err := gotool.Runner{Dir: "/"}.Run(ctx, "ps", "-ww", "-o", "args=", "-p", id)
	return strings.Fields(string(out)), err
}
