package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
)

func newPlugin() *cobra.Command {
	const example = "  scaffold-ssa plugin install\n  kubebuilder edit --plugins=scaffold-ssa/v1"
	cmd := &cobra.Command{
		Use:     "plugin",
		Short:   "Use scaffold-ssa as an external Kubebuilder plugin",
		Example: example,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "install",
		Short:   "Copy this program to where Kubebuilder looks for plugins",
		Example: example,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			target, err := installPlugin()
			if err != nil {
				const next = "set EXTERNAL_PLUGINS_PATH to a folder that can be written, for Kubebuilder too"
				return fmt.Errorf("cannot install the plugin: %w\n  %s", err, next)
			}
			fmt.Println(target)
			return nil
		},
	})
	return cmd
}

func installPlugin() (target string, err error) {
	root, err := pluginsRoot()
	if err != nil {
		return "", err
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

// pluginsRoot returns the folder in which Kubebuilder looks for external plugins.
func pluginsRoot() (string, error) {
	if root := os.Getenv("EXTERNAL_PLUGINS_PATH"); root != "" {
		return root, nil
	}
	// Unlike os.UserConfigDir, Kubebuilder obeys this on macOS too.
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "kubebuilder", "plugins"), nil
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "kubebuilder", "plugins"), err
}
