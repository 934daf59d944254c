// Package replay owns the check of old objects under new CRDs: two managers store
// an object under the old CRD, the new one replaces it, and they read and apply
// again. It must not know builders, or judge a schema itself: package compat does that.
package replay

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

// Kinds lists those of an earlier project whose objects are replayed.
func Kinds(old *project.Project) []*project.Kind {
	return slices.DeleteFunc(slices.Clone(old.Kinds), func(k *project.Kind) bool {
		return k.Skip == project.SkippedByUser
	})
}

// Run replays specimens that were found for [Kinds] of before, or skips them all if
// there is no collection. It leaves the CRDs of after installed.
func Run(ctx context.Context, specimens *specimen.Collection, before, after *snapshot.Snapshot) (report.Part, error) {
	kinds := Kinds(before.Project)
	if specimens == nil {
		return skip(kinds, cluster.NoServer), nil
	}
	if after.Manifests.CRDs == nil {
		return skip(kinds, "controller-gen made no CRDs after the change"), nil
	}
	perCRD := project.GroupByCRD(kinds)
	parts := make([]report.Part, len(perCRD))
	group, ctx := errgroup.WithContext(ctx)
	for i, versions := range perCRD {
		group.Go(func() (err error) {
			parts[i], err = replayCRD(ctx, specimens, versions, after)
			if err != nil {
				return fmt.Errorf("replay %s: %w", versions[0].CRD.Name, err)
			}
			return nil
		})
	}
	err := group.Wait()
	return report.Join(parts...), err
}

func claimAbout(k *project.Kind) report.Claim {
	return report.Claim{ID: "replay", Subject: k.Subject()}
}

func skip(kinds []*project.Kind, reason string) report.Part {
	var part report.Part
	for _, k := range kinds {
		part.Checks = append(part.Checks, claimAbout(k).Skipped(reason))
	}
	return part
}

func replayCRD(
	ctx context.Context, specimens *specimen.Collection, versions []*project.Kind, after *snapshot.Snapshot,
) (report.Part, error) {
	name := versions[0].CRD.Name
	newCRD := crdschema.Find(after.Manifests.CRDs, name)
	var part report.Part
	var replays []*replay
	for _, k := range versions {
		r := &replay{kind: k, specimens: specimens.Of(k), today: after.Project}
		if reason := r.whyImpossible(newCRD, replays); reason != "" {
			part.Checks = append(part.Checks, claimAbout(k).Skipped(reason))
		} else {
			replays = append(replays, r)
		}
	}
	if newCRD == nil {
		return part, specimens.Cluster.Uninstall(ctx, name) // its names may be another CRD's now
	}
	if len(replays) == 0 {
		return part, nil
	}

	if err := upgrade(ctx, specimens.Cluster, newCRD, replays); err != nil {
		return report.Part{}, err
	}
	for _, r := range replays {
		const evidence = "what two managers stored under the old CRD reads and applies the same under the new one"
		part = report.Join(part, check.Judge(claimAbout(r.kind), evidence, r.findings, after.Project.Config))
	}
	return part, nil
}

// upgrade replaces the CRD under the stored objects of its versions, and has each replay look at its own.
func upgrade(ctx context.Context, server *cluster.Cluster, newCRD *crdschema.CRD, replays []*replay) error {
	for _, r := range replays {
		if !r.specimens.OneName {
			continue
		}
		// The search had to give this name back, and the proof needs it next.
		giveBack := r.specimens.Borrow(ctx, r.specimens.Name)
		defer giveBack()
		if err := r.restore(ctx); err != nil {
			return err
		}
	}

	oldRevision := server.Revision(newCRD.Name)
	err := server.Install(ctx, newCRD)
	if cluster.IsRefusal(err) {
		for _, r := range replays {
			r.reportRefusedCRD(err)
		}
		return nil
	}
	if err != nil {
		return err
	}
	crdChanged := server.Revision(newCRD.Name) != oldRevision
	for _, r := range replays {
		if err := r.run(ctx, crdChanged); err != nil {
			return err
		}
	}
	return nil
}
