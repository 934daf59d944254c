// Package replay owns the check of old objects under new CRDs. For each place that has
// changed, managers store objects from its edges under the old CRD, the new one replaces it,
// and they read and apply again. What goes wrong is a finding with a witness. The package
// must not know builders, or judge a schema itself: package compat does that.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// Replay says where to replay, and with what.
type Replay struct {
	// Server is nil without a backend.
	Server *cluster.Cluster
	// Samples are stored as they are, besides the objects that are made.
	Samples specimen.Samples
	// Foreseen are the findings of the rules, which a witness may confirm.
	Foreseen []report.Finding
	Config   config.Config
}

// outcome is what came of replaying one version of one pair.
type outcome struct {
	subject  string
	findings []report.Finding
	// objects counts those that were stored, and places those that have changed.
	objects, places int
	// gap says what could not be tried.
	gap string
}

// Run replays each version that a change bears on, in a group of its own, so that the proof
// can use the server meanwhile. A version that is the same as it was has no result.
func (r Replay) Run(ctx context.Context, pairs []revision.Pair) (report.Part, error) {
	perPair := make([][]outcome, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4) // the server holds every CRD that is in use in memory
	for i, pair := range pairs {
		if pair.New == nil {
			continue // which the rules report
		}
		group.Go(func() (err error) {
			perPair[i], err = r.replayPair(ctx, pair)
			if err != nil {
				return fmt.Errorf("replay %s: %w", pair.New.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return report.Part{}, err
	}

	bySubject := map[string][]outcome{}
	for _, o := range slices.Concat(perPair...) {
		bySubject[o.subject] = append(bySubject[o.subject], o)
	}
	var part report.Part
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		part = report.Join(part, r.judge(subject, bySubject[subject]))
	}
	return part, nil
}

func (r Replay) replayPair(ctx context.Context, pair revision.Pair) ([]outcome, error) {
	var refusal error
	if r.Server != nil {
		refusal = r.Server.Validate(ctx, pair.New)
	}
	if refusal != nil && !cluster.IsRefusal(refusal) {
		return nil, refusal
	}
	if refusal != nil && pair.Old != nil && cluster.IsRefusal(r.Server.Validate(ctx, pair.Old)) {
		gap := "the server refuses the CRD, as it did before: " + report.Clip(refusal.Error(), 400)
		return forEachVersion(pair.New, outcome{gap: gap}), nil
	}
	switch {
	case refusal != nil:
		return forEachVersion(pair.New, outcome{findings: []report.Finding{refusedCRD(pair, refusal.Error())}}), nil
	case pair.Old == nil && r.Server == nil:
		return forEachVersion(pair.New, outcome{gap: cluster.NoServer}), nil
	case pair.Old == nil:
		return forEachVersion(pair.New, outcome{}), nil
	case crdschema.StorageOf(pair.Old) == nil || crdschema.StorageOf(pair.New) == nil:
		return forEachVersion(pair.New, outcome{gap: "one of the two CRDs has no storage version"}), nil
	}

	var outcomes []outcome
	for _, old := range crdschema.Served(pair.Old) {
		v := newVersionReplay(r, pair, old)
		if !v.applies() {
			continue
		}
		o, err := v.run(ctx)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// forEachVersion has the unserved ones too, so that a CRD that serves none still has a result.
func forEachVersion(crd *crdschema.CRD, o outcome) []outcome {
	var outcomes []outcome
	for _, version := range crd.Spec.Versions {
		o.subject = crdschema.KindVersion{CRD: crd, Version: &version}.Subject()
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// judge gives one result for all origins of a Kind's CRD.
func (r Replay) judge(subject string, outcomes []outcome) report.Part {
	var all outcome
	for _, o := range outcomes {
		for _, f := range o.findings {
			if !slices.ContainsFunc(all.findings, isRepeatOf(f)) {
				all.findings = append(all.findings, confirming(f, r.Foreseen))
			}
		}
		all.objects += o.objects
		all.places += o.places
		all.gap = cmp.Or(all.gap, o.gap)
	}
	evidence := fmt.Sprintf("%s around %s, stored under the old CRD, read and apply the same under the new one",
		report.Count(all.objects, "object"), report.Count(all.places, "changed place"))
	if all.objects == 0 {
		evidence = "the CRD is new, and the server takes it"
	}
	claim := report.Claim{ID: "replay", Subject: subject}
	part := check.Judge(claim, evidence, all.findings, r.Config)
	switch result := &part.Checks[0]; {
	case all.gap == "" || result.Status == report.Failed:
	case all.objects == 0:
		*result = claim.Skipped(all.gap)
	default:
		*result = claim.Limited("tried " + report.Count(all.objects, "object") + ", but " + all.gap)
	}
	return part
}
