package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/pipeline"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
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
	APIVersion string `json:"apiVersion"`
	Command    string `json:"command"`
	Metadata   struct {
		Description, Examples string
	} `json:"metadata"`
	// Universe holds the changed files alone.
	Universe  map[string]string `json:"universe"`
	Flags     []pluginFlag      `json:"flags,omitempty"`
	Error     bool              `json:"error,omitempty"`
	ErrorMsgs []string          `json:"errorMsgs,omitempty"`
}

type pluginFlag struct{ Name, Type, Default, Usage string }

// servePlugin answers Kubebuilder. With no request on standard input, it shows the help.
func servePlugin(root *cobra.Command, _ []string) error {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return root.Help()
	}
	var request pluginRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); errors.Is(err, io.EOF) {
		return root.Help()
	} else if err != nil {
		return fmt.Errorf("standard input is no request from Kubebuilder: %w\n  see scaffold-ssa --help", err)
	}
	response := pluginResponse{APIVersion: request.APIVersion, Command: request.Command, Universe: map[string]string{}}
	if err := answer(root.Context(), request, &response); err != nil {
		// Kubebuilder shows the message only after an exit status of 0.
		response.Universe, response.Error, response.ErrorMsgs = nil, true, []string{"scaffold-ssa: " + printable(err.Error())}
	}
	return json.NewEncoder(os.Stdout).Encode(response)
}

func answer(ctx context.Context, request pluginRequest, response *pluginResponse) error {
	// The flags are declared as for a command of our own.
	options, cmd := pipeline.Options{Command: pipeline.Migrate, Dir: ".", Progress: new(output).progress()}, &cobra.Command{}
	proofFlags(cmd, &options)
	migrationFlags(cmd, &options)
	flags, editing := cmd.Flags(), request.Command == "edit" || slices.Contains(request.Args, "--edit")

	switch request.Command {
	case "metadata":
		response.Metadata.Description = "scaffold-ssa makes new APIs ready for Server-Side Apply: make generate writes their builders."
		response.Metadata.Examples = "  kubebuilder init --plugins=go/v4,scaffold-ssa/v1\n  kubebuilder create api --group shop --version v1 --kind Widget"
		if editing {
			response.Metadata.Description = "scaffold-ssa migrates the project to Server-Side Apply, and proves it on an API server."
			response.Metadata.Examples = "  kubebuilder edit --plugins=scaffold-ssa/v1"
		}
		return nil
	case "flags":
		flags.VisitAll(func(flag *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(flag)
			described := pluginFlag{Name: flag.Name, Type: "string", Default: strings.Trim(flag.DefValue, "[]"), Usage: usage}
			if flag.Value.Type() == "bool" {
				described.Type = "bool"
			}
			if editing || slices.Contains(request.Args, "--api") && slices.Contains([]string{"generator", "extract", "output-dir"}, flag.Name) {
				response.Flags = append(response.Flags, described)
			}
		})
		return nil
	case "edit", "create api":
	default:
		return nil // a new project has no API yet, and a webhook needs no builder
	}

	flags.ParseErrorsAllowlist.UnknownFlags = true // they are other plugins'
	if err := flags.Parse(request.Args); err != nil {
		return err
	}
	changes, err := pluginChanges(ctx, options, editing)
	for _, f := range changes {
		if f.New == nil {
			return report.Position{File: f.Path}.Errorf("run scaffold-ssa migrate", "it must be deleted, which a Kubebuilder plugin cannot do")
		}
		response.Universe[f.Path] = string(f.New)
	}
	return err
}

func pluginChanges(ctx context.Context, options pipeline.Options, editing bool) ([]change.File, error) {
	if !editing {
		return pipeline.Scaffold(ctx, options)
	}
	result, err := pipeline.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	result.Report.Written = result.Report.OK(options.Strict) // by Kubebuilder, in a moment
	if err := report.Render(&text, "text", false, result.Report); err != nil {
		return nil, err
	}
	if _, err := text.WriteTo(os.Stderr); err != nil || result.Report.Written {
		return result.Changes, err
	}
	return nil, errors.New("a check failed, as the report above says; nothing was written")
}

func newPlugin() *cobra.Command {
	const example = "  scaffold-ssa plugin install\n  kubebuilder edit --plugins=scaffold-ssa/v1"
	cmd := &cobra.Command{
		Use: "plugin", Short: "Use scaffold-ssa as an external Kubebuilder plugin", Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use: "install", Short: "Copy this program to where Kubebuilder looks for plugins", Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			target, err := installPlugin()
			if err != nil {
				return fmt.Errorf("cannot install the plugin: %w\n  set EXTERNAL_PLUGINS_PATH to a folder that can be written, for Kubebuilder too", err)
			}
			fmt.Println(target)
			return nil
		},
	})
	return cmd
}

func installPlugin() (target string, err error) {
	root := os.Getenv("EXTERNAL_PLUGINS_PATH")
	if root == "" {
		config := os.Getenv("XDG_CONFIG_HOME") // which Kubebuilder obeys on macOS too
		if config == "" {
			if config, err = os.UserConfigDir(); err != nil {
				return "", err
			}
		}
		root = filepath.Join(config, "kubebuilder", "plugins")
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	target = filepath.Join(root, "scaffold-ssa", "v1", "scaffold-ssa")
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return "", err
	}
	return target, renameio.WriteFile(target, program, 0o755)
}
