package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// pluginRequest and pluginResponse are the parts of Kubebuilder's external plugin protocol that this plugin uses. The
// request also contains every file of the project, but the plugin reads those from the disk, as the go command must.
type pluginRequest struct {
	APIVersion string   `json:"apiVersion"`
	Command    string   `json:"command"`
	Args       []string `json:"args"`
}

type pluginResponse struct {
	APIVersion string         `json:"apiVersion"`
	Command    string         `json:"command"`
	Metadata   pluginMetadata `json:"metadata"`
	// Universe maps the path of each changed file to its content.
	Universe  map[string]string `json:"universe"`
	Flags     []pluginFlag      `json:"flags,omitempty"`
	Error     bool              `json:"error,omitempty"`
	ErrorMsgs []string          `json:"errorMsgs,omitempty"`
}

// servePlugin reads a request from Kubebuilder on standard input, and answers it. Without a request, it shows the help.
func servePlugin(root *cobra.Command, _ []string) error {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return root.Help()
	}
	var request pluginRequest
	err = json.NewDecoder(os.Stdin).Decode(&request)
	if errors.Is(err, io.EOF) {
		return root.Help()
	}
	if err != nil {
		return fmt.Errorf("standard input is no request from Kubebuilder: %w\n  see scaffold-ssa --help", err)
	}
	return json.NewEncoder(os.Stdout).Encode(request.answer(root.Context()))
}

func (request pluginRequest) answer(ctx context.Context) pluginResponse {
	// The plugin takes the same flags as migrate, so declare them on a dummy command.
	options := pipeline.MigrateOptions{Options: pipeline.Options{Dir: "."}, NoReuse: true}
	ctx = newDisplayOnStderr().attach(ctx, &options.Options)
	cmd := &cobra.Command{}
	addMigrationFlags(cmd, &options)

	response := pluginResponse{APIVersion: request.APIVersion, Command: request.Command, Universe: map[string]string{}}
	var err error
	// Other commands, such as init, get an empty answer: a new project has no API yet.
	switch request.Command {
	case "metadata":
		response.Metadata = helpByTopic[request.topic()]
	case "flags":
		response.Flags = request.describeFlags(cmd.Flags())
	case "edit", "create api", "create webhook":
		cmd.Flags().ParseErrorsAllowlist.UnknownFlags = true // they belong to other plugins
		err = cmd.Flags().Parse(request.Args)
		if err == nil {
			response.Universe, err = request.changedFiles(ctx, cmd.Flags(), options)
		}
	}
	if err != nil {
		// The error goes into the response, as Kubebuilder shows it only if the plugin exits with status 0.
		response.Universe = nil
		response.Error = true
		response.ErrorMsgs = []string{"scaffold-ssa: " + printable(err.Error())}
	}
	return response
}

func (request pluginRequest) changedFiles(
	ctx context.Context, flags *pflag.FlagSet, options pipeline.MigrateOptions,
) (map[string]string, error) {
	hasOwnFlag := flags.NFlag() > 0
	switch {
	case request.Command == "edit" && (hasOwnFlag || request.asksForPlugin(ctx)):
		return universeOf(migrateAndReport(ctx, options))
	case request.Command == "create api" && (hasOwnFlag || !slices.Contains(request.Args, "--resource=false")):
		return scaffoldOrWarn(ctx, options)
	// A Kind with two versions has no valid CRD until its conversion webhook marks one as the storage version.
	case request.Command == "create webhook" && slices.ContainsFunc(request.Args, isConversionFlag):
		return scaffoldOrWarn(ctx, options)
	}
	return map[string]string{}, nil
}

func isConversionFlag(arg string) bool { return arg == "--conversion" || arg == "--conversion=true" }

// scaffoldOrWarn migrates a newly scaffolded API, and prints a warning instead of failing. Kubebuilder has already
// written its files, and after an error it would neither record them in PROJECT nor remove them.
func scaffoldOrWarn(ctx context.Context, options pipeline.MigrateOptions) (map[string]string, error) {
	files, err := universeOf(pipeline.Scaffold(ctx, options))
	if err == nil || ctx.Err() != nil {
		return files, err
	}
	const next = "the files are as Kubebuilder wrote them; once that is mended, run scaffold-ssa migrate"
	fmt.Fprintf(os.Stderr, "scaffold-ssa: warning: %s\n  %s\n", printable(err.Error()), next)
	return map[string]string{}, nil
}

// universeOf converts changes to the protocol's map of files. It passes err through.
func universeOf(changes change.Set, err error) (map[string]string, error) {
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, f := range changes {
		if f.Action() == change.Deleted {
			return nil, report.InFile(f.Path).Problemf("it must be deleted, which a Kubebuilder plugin cannot do").
				Next("run scaffold-ssa migrate")
		}
		files[f.Path] = string(f.New)
	}
	return files, nil
}

// migrateAndReport runs migrate without writing, and returns the changes. The report goes to standard error, because
// the protocol uses standard output.
func migrateAndReport(ctx context.Context, options pipeline.MigrateOptions) (change.Set, error) {
	outcome, err := pipeline.DryRun(ctx, options)
	if err != nil {
		return nil, err
	}
	ok := outcome.Report.OK(options.Strict)
	outcome.Report.Written = ok // Kubebuilder is about to write the files
	if err := printToStderr(render.Text, outcome.Report); err != nil {
		return nil, err
	}
	if !ok {
		return nil, errors.New("a check failed, as the report above says; nothing was written")
	}
	return outcome.Changes, nil
}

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
