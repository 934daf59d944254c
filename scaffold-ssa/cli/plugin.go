package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// pluginRequest and pluginResponse are the parts of Kubebuilder's protocol that
// the plugin uses. The request also holds every file of the project, but those
// are on the disk too, where the go command needs them.
type pluginRequest struct {
	APIVersion string   `json:"apiVersion"`
	Command    string   `json:"command"`
	Args       []string `json:"args"`
}

type pluginResponse struct {
	APIVersion string         `json:"apiVersion"`
	Command    string         `json:"command"`
	Metadata   pluginMetadata `json:"metadata"`
	// Universe holds the changed files alone.
	Universe  map[string]string `json:"universe"`
	Flags     []pluginFlag      `json:"flags,omitempty"`
	Error     bool              `json:"error,omitempty"`
	ErrorMsgs []string          `json:"errorMsgs,omitempty"`
}

type pluginMetadata struct{ Description, Examples string }

type pluginFlag struct{ Name, Type, Default, Usage string }

// servePlugin answers Kubebuilder. With no request on standard input, it shows the help.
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
	// The flags are declared as for a command of our own.
	options := pipeline.MigrateOptions{Options: pipeline.Options{Dir: ".", Progress: progressOnStderr()}}
	cmd := &cobra.Command{}
	addMigrationFlags(cmd, &options)

	response := pluginResponse{APIVersion: request.APIVersion, Command: request.Command, Universe: map[string]string{}}
	var err error
	// Other commands get an empty answer: a new project has no API yet, and a webhook needs no builder.
	switch request.Command {
	case "metadata":
		response.Metadata = request.metadata()
	case "flags":
		response.Flags = request.describeFlags(cmd.Flags())
	case "edit", "create api":
		cmd.Flags().ParseErrorsAllowlist.UnknownFlags = true // they are other plugins'
		err = cmd.Flags().Parse(request.Args)
		if err == nil {
			response.Universe, err = request.changedFiles(ctx, options)
		}
	}
	if err != nil {
		// Kubebuilder shows the message only after an exit status of 0.
		response.Universe = nil
		response.Error = true
		response.ErrorMsgs = []string{"scaffold-ssa: " + printable(err.Error())}
	}
	return response
}

// isAboutEdit tells kubebuilder edit, and the questions about it, from create api.
func (request pluginRequest) isAboutEdit() bool {
	return request.Command == "edit" || slices.Contains(request.Args, "--edit")
}

func (request pluginRequest) metadata() pluginMetadata {
	if request.isAboutEdit() {
		return pluginMetadata{
			Description: "scaffold-ssa migrates the project to Server-Side Apply, and proves it on an API server.",
			Examples:    "  kubebuilder edit --plugins=scaffold-ssa/v1",
		}
	}
	return pluginMetadata{
		Description: "scaffold-ssa makes new APIs ready for Server-Side Apply: make generate writes their builders.",
		Examples: `  kubebuilder init --plugins=go/v4,scaffold-ssa/v1
  kubebuilder create api --group shop --version v1 --kind Widget`,
	}
}

// createAPIFlags are those that mean something without a proof, for a new API.
var createAPIFlags = []string{"generator", "extract", "output-dir"}

func (request pluginRequest) describeFlags(flags *pflag.FlagSet) []pluginFlag {
	isAboutCreateAPI := slices.Contains(request.Args, "--api")
	var described []pluginFlag
	flags.VisitAll(func(flag *pflag.Flag) {
		applies := request.isAboutEdit() || (isAboutCreateAPI && slices.Contains(createAPIFlags, flag.Name))
		if !applies {
			return
		}
		// The protocol has no lists, so those are strings too.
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

func (request pluginRequest) changedFiles(
	ctx context.Context, options pipeline.MigrateOptions,
) (map[string]string, error) {
	plan := pipeline.Scaffold
	if request.isAboutEdit() {
		plan = migrateAndReport
	}
	changes, err := plan(ctx, options)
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

// migrateAndReport prints its report to standard error, as standard output is the protocol's.
func migrateAndReport(ctx context.Context, options pipeline.MigrateOptions) (change.Set, error) {
	outcome, err := pipeline.DryRun(ctx, options)
	if err != nil {
		return nil, err
	}
	ok := outcome.Report.OK(options.Strict)
	outcome.Report.Written = ok // by Kubebuilder, in a moment
	if err := printToStderr(render.Text, outcome.Report); err != nil {
		return nil, err
	}
	if !ok {
		return nil, errors.New("a check failed, as the report above says; nothing was written")
	}
	return outcome.Changes, nil
}
