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

// asksForPlugin reports whether the user ran kubebuilder edit in order to use this plugin. The plugin is also called
// for every other edit if PROJECT lists it in its layout. The request is the same in both cases, because Kubebuilder
// leaves --plugins out of it. So this looks at Kubebuilder's own command line.
func (request pluginRequest) asksForPlugin(ctx context.Context) bool {
	var project struct{ Layout []string }
	data, _ := os.ReadFile("PROJECT")
	_ = yaml.Unmarshal(data, &project) // if this fails, the layout does not list the plugin
	if !slices.ContainsFunc(project.Layout, isOwnKey) {
		return true
	}
	args, err := callerArgs(ctx)
	if err != nil {
		return len(request.Args) == 0 // guess: with no flags, no other plugin has work to do
	}
	flags := pflag.NewFlagSet("kubebuilder", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	plugins := flags.StringSlice("plugins", nil, "")
	return flags.Parse(args) == nil && len(*plugins) == 1 && isOwnKey((*plugins)[0])
}

// isOwnKey reports whether a plugin key names this plugin. As in Kubebuilder, the version is optional.
func isOwnKey(key string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(key), "/")
	return name == "scaffold-ssa"
}

// callerArgs returns the command line of the parent process, which is Kubebuilder.
func callerArgs(ctx context.Context) ([]string, error) {
	id := strconv.Itoa(os.Getppid())
	if data, err := os.ReadFile("/proc/" + id + "/cmdline"); err == nil {
		return strings.Split(string(data), "\x00"), nil
	}
	// macOS has no /proc, and a Linux container may have no ps.
	out, err := gotool.Runner{Dir: "/"}.Run(ctx, "ps", "-ww", "-o", "args=", "-p", id)
	return strings.Fields(string(out)), err
}
