// Package replay finds breaking CRD changes by experiment: it upgrades a CRD on a real API server while objects are
// stored. It must not know builders, or reason about schemas itself, as package compat does.
//
// For each served version that a change affects:
//  1. A copy of the old CRD is installed in an API group of its own (sandbox.go).
//  2. Objects are chosen: the smallest, the fullest, the samples, and edge cases of each changed field (plan.go).
//  3. One or two field managers apply each object, and the server's answers are recorded (trial.go).
//  4. The new CRD replaces the old one. Each object is read, created again and updated (recheck.go).
//
// An answer that differs from the recorded one is a finding (findings.go). It comes with a witness: YAML and kubectl
// commands that reproduce it (witness.go).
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

type Replay struct {
	// Server is nil without a backend.
	Server *cluster.Cluster
	// Samples are stored as they are, in addition to the generated objects.
	Samples specimen.Samples
	// RuleFindings are the findings of package compat. A finding of the replay that confirms one is linked to it.
	RuleFindings []report.Finding
	Config       config.Config
}

// outcome is the result of replaying one version of one pair.
type outcome struct {
	subject  string
	findings []report.Finding
	// objects counts the stored objects, and changedFields the fields whose schema has changed.
	objects, changedFields int
	// untested says what could not be tried, and why.
	untested string
}

// Run replays each version that a change affects. An unchanged version gets no result. The CRDs are installed in groups
// of their own, so the proof of the builders can use the same server meanwhile.
func (r Replay) Run(ctx context.Context, pairs []revision.Pair) (report.Part, error) {
	perPair := make([][]outcome, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4) // the server holds every CRD that is in use in memory
	for i, pair := range pairs {
		if pair.New == nil {
			continue // package compat reports a removed CRD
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
		part = report.Join(part, r.summarize(subject, bySubject[subject]))
	}
	return part, nil
}

func (r Replay) replayPair(ctx context.Context, pair revision.Pair) ([]outcome, error) {
	var refusal error
	if r.Server != nil {
		refusal = r.Server.Validate(ctx, pair.New)
	}
	switch {
	case refusal != nil && !cluster.IsRefusal(refusal):
		return nil, refusal
	case refusal != nil && pair.Old != nil && cluster.IsRefusal(r.Server.Validate(ctx, pair.Old)):
		untested := "the server refuses the CRD, as it did before: " + report.Clip(refusal.Error(), 400)
		return forEachVersion(pair.New, outcome{untested: untested}), nil
	case refusal != nil:
		return forEachVersion(pair.New, outcome{findings: []report.Finding{refusedCRD(pair, refusal.Error())}}), nil
	case pair.Old == nil && r.Server == nil:
		return forEachVersion(pair.New, outcome{untested: cluster.NoServer}), nil
	case pair.Old == nil:
		return forEachVersion(pair.New, outcome{}), nil
	case crdschema.StorageOf(pair.Old) == nil || crdschema.StorageOf(pair.New) == nil:
		return forEachVersion(pair.New, outcome{untested: "one of the two CRDs has no storage version"}), nil
	}

	var outcomes []outcome
	for _, old := range crdschema.Served(pair.Old) {
		v := newVersionReplay(r, pair, old)
		if !v.isAffected() {
			continue
		}
		if err := v.run(ctx); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, v.outcome)
	}
	return outcomes, nil
}

// forEachVersion repeats an outcome for every version, served or not, so that the CRD always has a result.
func forEachVersion(crd *crdschema.CRD, o outcome) []outcome {
	var outcomes []outcome
	for _, version := range crd.Spec.Versions {
		o.subject = crdschema.KindVersion{CRD: crd, Version: &version}.Subject()
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// summarize merges the outcomes of one version, from all origins of its CRD, into one result. Of findings that repeat
// each other it keeps the first, which has the smallest witness.
func (r Replay) summarize(subject string, outcomes []outcome) report.Part {
	var all outcome
	for _, o := range outcomes {
		for _, f := range o.findings {
			if !slices.ContainsFunc(all.findings, isRepeatOf(f)) {
				all.findings = append(all.findings, linkToCause(f, r.RuleFindings))
			}
		}
		all.objects += o.objects
		all.changedFields += o.changedFields
		all.untested = cmp.Or(all.untested, o.untested)
	}
	evidence := fmt.Sprintf("%s around %s, stored under the old CRD, read and apply the same under the new one",
		report.Count(all.objects, "object"), report.Count(all.changedFields, "changed place"))
	if all.objects == 0 {
		evidence = "the CRD is new, and the server takes it"
	}
	claim := report.Claim{ID: "replay", Subject: subject}
	part := check.Judge(claim, evidence, all.findings, r.Config)
	switch result := &part.Checks[0]; {
	case all.untested == "" || result.Status == report.Failed:
	case all.objects == 0:
		*result = claim.Skipped(all.untested)
	default:
		*result = claim.Limited("tried " + report.Count(all.objects, "object") + ", but " + all.untested)
	}
	return part
}
