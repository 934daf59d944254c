// Package cli owns the commands and flags, progress, the exit status and the
// Kubebuilder plugin protocol. It must not know the steps of a command: package
// pipeline has those.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitError  = 2
)

// errFailed is how a command says that its report has said all.
var errFailed = errors.New("a check failed")

// Main runs the program and returns its exit status.
func Main() int {
	paceCollector()
	gotool.LeaveGitHook()
	// The server libraries log much that is of no use to someone who reads a report.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	// A reader that goes away, such as head, must not keep the run from tidying up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	err := newRoot().ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "scaffold-ssa: interrupted")
	case errors.Is(err, errFailed):
		return exitFailed
	default:
		fmt.Fprintln(os.Stderr, "scaffold-ssa:", printable(withDiskAdvice(err, fullDisk())))
	}
	return exitError
}

// fullDisk looks at the folders that a run writes to. It has removed its own files by now, so the limit is generous.
func fullDisk() error {
	cache, _ := gotool.CacheDir() // a run that has none has said so
	goCache, _ := os.UserCacheDir()
	return gotool.FullDisk(256<<20, os.TempDir(), cache, cmp.Or(os.Getenv("GOCACHE"), goCache), ".")
}

// withDiskAdvice names a disk that is nearly full, since any failure may be its doing.
func withDiskAdvice(err, fullDisk error) string {
	text := err.Error()
	isFull := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	if fullDisk != nil && !strings.Contains(text, " MiB free") {
		where, _, _ := strings.Cut(fullDisk.Error(), ": "+syscall.ENOSPC.Error())
		text += "\n  " + where + ", which may be too little"
	}
	if (isFull || fullDisk != nil) && !strings.Contains(text, gotool.MachineAdvice) {
		text += "\n  " + gotool.MachineAdvice
	}
	return text
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "scaffold-ssa",
		Short: "Move a Kubebuilder project to Server-Side Apply, and prove that nothing broke",
		Long: `scaffold-ssa moves a Kubebuilder project to Server-Side Apply, and proves on a
real API server that nothing broke.

Exit status: 0 no check failed; 1 a check failed or a change is breaking; 2 the
job could not be done.`,
		Example: `  scaffold-ssa assess                   # what would change, and does it hold?
  scaffold-ssa migrate                  # the same, then write it
  scaffold-ssa check --against main     # in CI
  scaffold-ssa writes                   # which of the controllers' calls can become applies?
  scaffold-ssa rehearse --against main  # after converting a controller`,
		// Main prints an error, and the usage would bury it.
		SilenceUsage:  true,
		SilenceErrors: true,
		// Kubebuilder runs a plugin without arguments.
		RunE: servePlugin,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newAssess(), newMigrate(), newCheck(), newWrites(), newRehearse(), newStudy())
	root.AddCommand(newReport(), newUpstream(), newPlugin(), newVersion(), newSchema())
	addCompletion(root)
	return root
}

// addCompletion adds cobra's own command, with the examples that every command has.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(scaffold-ssa completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = "  scaffold-ssa completion " + shell.Name() + " > scaffold-ssa." + shell.Name()
	}
}
