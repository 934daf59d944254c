package world

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// TakeOver says which build replaces the running one. In a run of one build, each is a restart of that build.
type TakeOver int

const (
	Upgrade TakeOver = iota
	RollBack
	// UpgradeButCRDs is what helm upgrade does: it leaves the CRDs as they are.
	UpgradeButCRDs
)

// errNotInstalled ends a run in which a build's CRDs cannot replace those of the other.
var errNotInstalled = errors.New("the server refuses the CRDs")

// BeginTakeOver begins a step in which a build's manifests are installed over the last one's, and its manager
// replaces the running one. It returns when that has settled.
func (w *World) BeginTakeOver(ctx context.Context, name string, how TakeOver) error {
	build, when := w.First, "after a restart"
	switch {
	case w.Run.Builds == run.OldAlone || w.Run.Builds == run.NewAlone:
	case how == RollBack:
		build, w.builds, when = w.Input.Old, run.NewThenOld, "after the rollback"
	case w.builds == run.NewThenOld:
		build, w.builds, when = w.Input.New, run.OldThenNew, "after the upgrade is rolled back and made again"
	default:
		build, w.builds, when = w.Input.New, run.OldThenNew, "after the upgrade"
	}
	step := w.Begin(name)
	step.IsTakeOver, step.IsTrial = true, how == UpgradeButCRDs
	w.DescribeAll(when)
	w.Manager.stop()

	incidents, err := w.server.installOver(ctx, build, how == UpgradeButCRDs)
	step.Incidents = incidents
	if err == nil {
		err = w.Manager.Start(ctx, build)
	}
	if err == nil {
		err = w.removeDeadWebhooks(ctx, build)
	}
	if err != nil {
		return err
	}
	w.Cluster.rereadCustomResources()
	return w.Manager.Settle(ctx)
}

// removeDeadWebhooks tries the webhooks that only the last build has, since kubectl apply does not delete them.
// If they now fail, that is an incident. They are then removed, so that the run can go on.
func (w *World) removeDeadWebhooks(ctx context.Context, build *Build) error {
	isLeft := func(ref resourceRef) bool { return isAdmission(ref) && !build.wanted[ref] }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(w.server.installed)), isLeft) {
		return nil
	}
	for _, o := range w.Cluster.Objects(func(*Object) bool { return true }) {
		failure := w.server.callWebhooks(ctx, o)
		if failure == nil {
			continue
		}
		if err := w.server.uninstall(ctx, isLeft); err != nil {
			return err
		}
		// The server reads its webhooks through a cache. If the failure lasts, it is that of another webhook.
		if retry(ctx, func() error { return w.server.callWebhooks(ctx, o) }) == nil {
			at := run.Location{Object: o.ID}
			w.Manager.record(run.Incident{Kind: run.LeavesWebhook, Location: at, Detail: failure.Error()})
		}
		break
	}
	return nil
}

// callWebhooks sends a dry run of a patch that changes nothing. It returns an error if a webhook cannot be called.
func (s *Server) callWebhooks(ctx context.Context, o *Object) error {
	dryRun := metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := s.clientFor(o.ref).Patch(ctx, o.ref.Name, types.MergePatchType, []byte("{}"), dryRun)
	if err != nil && strings.Contains(err.Error(), "failed calling webhook") {
		return err
	}
	return nil
}
