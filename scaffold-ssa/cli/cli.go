// Package cli is the command line of scaffold-ssa: its commands, flags, progress display and exit status, and the
// Kubebuilder plugin protocol. It must not know the steps of a command, which are in package pipeline.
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

const (
	exitOK     = 0
	exitFailed = 1
	exitError  = 2
)

// errFailed makes Main exit with status 1 and print nothing more, since the report has said what failed.
var errFailed = errors.New("a check failed")

// Main runs the program and returns its exit status.
func Main() int {
	tuneGC()
	gotool.UnsetGitHookEnv()
	// The logs of the API server's libraries are of no use to someone who reads a report.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	// Catch SIGPIPE, so that a run still cleans up when its output is piped to a program such as head.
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

// fullDisk returns an error if a folder that a run writes to is nearly full. The limit is generous, because the run has
// already removed its own files.
func fullDisk() error {
	cache, _ := gotool.CacheDir() // the run has reported this error already
	goCache, _ := os.UserCacheDir()
	return gotool.CheckFreeSpace(256<<20, os.TempDir(), cache, cmp.Or(os.Getenv("GOCACHE"), goCache), ".")
}

// diskFullError is an error from [gotool.CheckFreeSpace], or from package apiserver when etcd has no room.
type diskFullError interface {
	error
	// SpaceLeft returns a phrase such as "the disk of /tmp has 3 MiB free".
	SpaceLeft() string
}

// withDiskAdvice returns the text of err. It adds which disk is nearly full, if fullDisk is not nil, and how to make
// room, since a full disk can cause almost any error. It adds nothing that err already says.
func withDiskAdvice(err, fullDisk error) string {
	text := err.Error()
	isFull := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	_, namesDisk := errors.AsType[diskFullError](err)
	if disk, ok := errors.AsType[diskFullError](fullDisk); ok && !namesDisk {
		text += "\n  " + disk.SpaceLeft() + ", which may be too little"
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
		// Main prints errors itself, and the usage text would bury them.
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

// addCompletion adds cobra's completion command, and gives it examples like every other command.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(scaffold-ssa completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = "  scaffold-ssa completion " + shell.Name() + " > scaffold-ssa." + shell.Name()
	}
}
