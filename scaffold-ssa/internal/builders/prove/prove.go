// Package prove owns the checks of generated builders: what they send, and what a
// real API server makes of it. It applies nothing but the JSON that a probe has got
// from them. It must not know how they were generated, or how valid objects are found.
package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// The checks of one Kind. The first three need no server.
const (
	Identity      = "identity"
	OnlySet       = "only-set"
	Setters       = "setters"
	Create        = "create"
	ReadBack      = "read-back"
	Repeat        = "repeat"
	SecondManager = "second-manager"
	Conflict      = "conflict"
	Remove        = "remove"
	TakeOver      = "take-over"
	Status        = "status"
	Empty         = "empty"
	Extract       = "extract"
)

// Proof says what to prove, and with what.
type Proof struct {
	Builders project.Builders
	// Probes is nil if the builders do not compile.
	Probes *Probes
	// Specimens is nil without a server. The proof fits their drafts to builders that have limits.
	Specimens *specimen.Collection
	Explain   generate.Explainer
	// AtRef is nil without a git ref.
	AtRef *Ref
	// WantExtract makes missing Extract functions a failure, but for the Kinds in NoExtract.
	WantExtract bool
	NoExtract   map[*project.Kind]string
	// WrongSchemas fails the Extract functions of a Kind, for these reasons.
	WrongSchemas map[*project.Kind]string
	// Brief stops after the first objects are read back, or at a builder that sends what
	// was not set. It leaves no object behind, so that many can use one server.
	Brief bool
}

// Ref tells what the builders of a git ref had too.
type Ref struct {
	Kinds   []*project.Kind
	Explain generate.Explainer
}

// maxKindsAtOnce keeps the server busy through their second of waiting. More would only hold memory.
const maxKindsAtOnce = 128

// Run proves Kinds side by side, so that they wait for the clock together.
func (proof Proof) Run(ctx context.Context, kinds []*project.Kind) (report.Part, error) {
	parts := make([]report.Part, len(kinds))
	var group errgroup.Group
	group.SetLimit(maxKindsAtOnce)
	for i, k := range kinds {
		group.Go(func() error {
			parts[i] = proof.proveKind(ctx, k)
			return nil
		})
	}
	_ = group.Wait() // what goes wrong is in the parts, or sticks to the server or the probes
	all := report.Join(parts...)
	all.Findings = oncePerField(all.Findings)
	return all, cmp.Or(ctx.Err(), proof.failure())
}

// failure is that of the server or of a probe. The checks cannot tell one from a fault of a builder, and need not.
func (proof Proof) failure() error {
	var failure error
	if proof.Specimens != nil {
		failure = proof.Specimens.Cluster.Failure()
	}
	if proof.Probes != nil {
		failure = cmp.Or(failure, proof.Probes.Failure())
	}
	return failure
}

// oncePerField keeps the first finding for a field that several Kinds have.
func oncePerField(findings []report.Finding) []report.Finding {
	type key struct {
		rule, field string
		at          report.Position
	}
	seen := map[key]bool{}
	var kept []report.Finding
	for _, f := range findings {
		k := key{rule: f.Rule, field: f.Field, at: f.Position}
		if !seen[k] {
			seen[k] = true
			kept = append(kept, f)
		}
	}
	return kept
}

// claimsAbout lists the checks that a Kind is to pass.
func (proof Proof) claimsAbout(k *project.Kind, blanks []blank) []string {
	ids := []string{Identity, OnlySet, Setters}
	if !k.Version.Served {
		return ids // nobody can apply it
	}
	ids = append(ids, Create, ReadBack)
	if proof.Brief {
		return ids
	}
	ids = append(ids, Repeat)
	// A check that needs a kind of field does not apply to a Kind without one.
	everything, _ := specimen.EveryField(k)
	units := everything.Units()
	if everything.CanBeShared() {
		ids = append(ids, SecondManager)
	}
	if slices.ContainsFunc(units, isChangeable) {
		ids = append(ids, Conflict)
	}
	if slices.ContainsFunc(units, isRemovable) {
		ids = append(ids, Remove, TakeOver)
	}
	if k.AppliesStatus() {
		ids = append(ids, Status)
	}
	if len(blanks) > 0 {
		ids = append(ids, Empty)
	}
	if proof.WantExtract || (proof.Probes != nil && proof.Probes.Has(k, ExtractName(k, false))) {
		ids = append(ids, Extract)
	}
	return ids
}

// kindProof is the proof of one Kind.
type kindProof struct {
	Proof
	kind  *project.Kind
	sheet *check.Sheet
	// fields counts the leaves of the Kind's schema.
	fields int
	blanks []blank
}

// progress is how far the proof of a Kind has got.
type progress struct {
	findings []report.Finding
	// exercised counts the fields that went through a setter to the server and came back.
	exercised int
	// stoppedBy is the reason of the checks that have no result.
	stoppedBy string
}

func (proof Proof) proveKind(ctx context.Context, k *project.Kind) report.Part {
	var blanks []blank
	if !proof.Brief && k.Version.Served {
		blanks = blanksOf(k)
	}
	p := &kindProof{
		Proof:  proof,
		kind:   k,
		sheet:  check.NewSheet(k.Subject(), proof.claimsAbout(k, blanks)...),
		blanks: blanks,
		fields: countFields(k),
	}
	reached := p.run(ctx)
	results := p.sheet.Results(reached.stoppedBy)
	anyFailed := slices.ContainsFunc(results, func(r report.Result) bool { return r.Status == report.Failed })

	summary := k.Summary()
	summary.Builders = proof.Builders.Of(k)
	summary.Fields = p.fields
	summary.Exercised = reached.exercised
	summary.Proven = !anyFailed && p.sheet.Holds(ReadBack)
	return report.Part{Kinds: []report.Kind{summary}, Checks: results, Findings: reached.findings}
}

// run goes through the checks as far as it can.
func (p *kindProof) run(ctx context.Context) progress {
	if skip := p.Builders.Skip(p.kind); skip != project.NotSkipped {
		return progress{stoppedBy: skip.String()}
	}
	if p.Probes == nil {
		return progress{stoppedBy: snapshot.NotCompiled}
	}
	findings := p.checkIdentity()
	if !p.sheet.Holds(Identity) {
		return progress{findings: findings, stoppedBy: "the builder's identity is wrong"}
	}
	inspected := p.inspect()
	findings = slices.Concat(findings, inspected.findings, p.unsentFindings(inspected.blanks.unsent))
	if p.Brief && p.hasFailed(OnlySet) {
		return progress{findings: findings, stoppedBy: "the builder sends fields that were not set"}
	}
	if p.Specimens == nil {
		return progress{findings: findings, stoppedBy: cluster.NoServer}
	}
	specimens := p.Specimens.Of(p.kind)
	if specimens.Skip != "" {
		return progress{findings: findings, stoppedBy: specimens.Skip}
	}
	onServer := &serverProof{kindProof: p, specimens: specimens, inspected: inspected}
	reached := onServer.run(ctx)
	reached.findings = append(findings, reached.findings...)
	return reached
}

// ExampleName is that of the objects which go to no server.
var ExampleName = Name{Name: "example", Namespace: cluster.Namespace}

func (p *kindProof) buildExample(fields jsonobj.Object) (Built, error) {
	return p.Probes.Build(p.kind, ExampleName, fields)
}

func (p *kindProof) hasFailed(id string) bool { return p.sheet.Status(id) == report.Failed }

// missing lists what want holds and got does not.
func (p *kindProof) missing(want, got jsonobj.Object) []jsonobj.Difference {
	return jsonobj.Missing(want, got, p.kind.Schema())
}

func countFields(k *project.Kind) int {
	count := 0
	for at, schema := range crdschema.All(k.Schema()) {
		if len(at) > 0 && !jsonobj.IsEnvelope(at[0]) && crdschema.IsLeaf(schema) {
			count++
		}
	}
	return count
}

// during adds to a problem what was being done. Without a problem it returns nil.
func during(what string, problem error) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, problem)
}
