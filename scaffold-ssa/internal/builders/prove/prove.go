// Package prove tests generated builders: what JSON they send, and what a real API server does
// with it. It must not know how the builders were generated, or how valid objects are found.
//
// The builders are the project's code, so they cannot be linked into scaffold-ssa. A small program, the
// probe, is compiled with them in the staged project. It takes an object as JSON, makes it again by
// calling the constructors and setters, and returns the builder's JSON. Each Kind goes through two rounds:
//  1. Without a server, an object with every field of the schema is built, and compared with what
//     was asked for (identity.go, inspect.go).
//  2. Valid objects are built and applied by two field managers, and their values and owners are
//     read back (server.go, fullest.go, ownership.go, empty.go, extract.go).
//
// A fault that a known limit of the generator explains makes a check "limited". Any other fault fails it.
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

// These are the IDs of a Kind's checks, which docs/proof.md describes. The first three need no server.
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

// Proof holds the inputs for checking a project's builders. It is run after the project has been type-checked.
type Proof struct {
	Builders project.Builders
	// Probes call the builders. It is nil if they do not compile, and every check is then skipped.
	Probes *Probes
	// Specimens has the valid objects, or is nil without a server. The proof changes them to suit limited builders.
	Specimens *specimen.Collection
	// Explain finds the known limit behind a fault.
	Explain generate.Explainer
	// AtRef is the git ref against which findings are marked as new, or nil.
	AtRef *Ref
	// WantExtract fails a Kind without Extract functions, unless NoExtract has a reason to skip it.
	WantExtract bool
	NoExtract   map[*project.Kind]string
	// WrongSchemas has the Kinds whose extract check fails in any case, with the reason.
	WrongSchemas map[*project.Kind]string
	// Brief stops after the read-back check, or as soon as a builder sends what was not set. It
	// leaves no object behind, so that the study's trials can share one server.
	Brief bool
}

// Ref describes the builders at a git ref, to tell which findings they already had.
type Ref struct {
	Kinds   []*project.Kind
	Explain generate.Explainer
}

// maxKindsAtOnce is enough to keep the server busy while each Kind waits a second for its repeat
// check. More would only take memory.
const maxKindsAtOnce = 128

// Run checks the builders of these Kinds, side by side so that their waits overlap.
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
	_ = group.Wait() // the goroutines return no errors: see [Proof.failure]
	all := report.Join(parts...)
	all.Findings = oncePerField(all.Findings)
	return all, cmp.Or(ctx.Err(), proof.failure())
}

// failure returns the first failure of the server or of a probe. To a check, such a failure looks like a fault
// of the builder. That does no harm, since Run returns it as an error and the results are then not used.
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

// oncePerField drops the repeated findings about a field that several Kinds share.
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
func (proof Proof) claimsAbout(k *project.Kind, empties []emptyValue) []string {
	ids := []string{Identity, OnlySet, Setters}
	if !k.Version.Served {
		return ids // nobody can apply it
	}
	ids = append(ids, Create, ReadBack)
	if proof.Brief {
		return ids
	}
	ids = append(ids, Repeat)
	// Leave out the checks for which the Kind has no suitable field.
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
	if len(empties) > 0 {
		ids = append(ids, Empty)
	}
	if proof.WantExtract || (proof.Probes != nil && proof.Probes.hasFunction(k, extractName(k, false))) {
		ids = append(ids, Extract)
	}
	return ids
}

// kindProof is the proof of one Kind.
type kindProof struct {
	Proof
	kind *project.Kind
	// sheet and findings collect the results. Only the sheet is safe for concurrent use.
	sheet    *check.Sheet
	findings []report.Finding
	// fields counts the leaves of the Kind's schema, and exercised those that went through a setter to
	// the server and came back.
	fields, exercised int
	// empties are the Kind's empty values, and emptiesAtRef those that it had at the git ref.
	empties, emptiesAtRef []emptyValue
}

func (proof Proof) proveKind(ctx context.Context, k *project.Kind) report.Part {
	var empties []emptyValue
	if !proof.Brief && k.Version.Served {
		empties = emptyValuesOf(k)
	}
	p := &kindProof{
		Proof:   proof,
		kind:    k,
		sheet:   check.NewSheet(k.Subject(), proof.claimsAbout(k, empties)...),
		empties: empties,
		fields:  countFields(k),
	}
	if proof.AtRef != nil && len(empties) > 0 {
		for _, old := range proof.AtRef.Kinds {
			if old.Subject() == k.Subject() {
				p.emptiesAtRef = append(p.emptiesAtRef, emptyValuesOf(old)...)
			}
		}
	}
	stoppedBy := p.run(ctx)
	results := p.sheet.Results(stoppedBy)
	anyFailed := slices.ContainsFunc(results, func(r report.Result) bool { return r.Status == report.Failed })

	summary := k.Summary()
	summary.Builders = proof.Builders.Of(k)
	summary.Fields = p.fields
	summary.Exercised = p.exercised
	summary.Proven = !anyFailed && p.sheet.Holds(ReadBack)
	return report.Part{Kinds: []report.Kind{summary}, Checks: results, Findings: p.findings}
}

// run goes through the checks as far as it can. It returns the reason with which the rest are skipped.
func (p *kindProof) run(ctx context.Context) (stoppedBy string) {
	if skip := p.Builders.Skip(p.kind); skip != project.NotSkipped {
		return skip.String()
	}
	if p.Probes == nil {
		return snapshot.NotCompiled
	}
	p.checkIdentity()
	if !p.sheet.Holds(Identity) {
		return "the builder's identity is wrong"
	}
	inspected := p.inspect()
	p.reportUnsent(inspected.empties.unsent)
	if p.Brief && p.hasFailed(OnlySet) {
		return "the builder sends fields that were not set"
	}
	if p.Specimens == nil {
		return cluster.NoServer
	}
	specimens := p.Specimens.Of(p.kind)
	if specimens.Skip != "" {
		return specimens.Skip
	}
	onServer := &serverProof{kindProof: p, specimens: specimens, inspected: inspected}
	return onServer.run(ctx)
}

// ExampleName is the name for objects that are built but never applied.
var ExampleName = ObjectName{Name: "example", Namespace: cluster.Namespace}

func (p *kindProof) buildExample(fields jsonobj.Object) (BuiltObject, error) {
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

// during prefixes an error with what was being done. It returns nil for nil.
func during(what string, problem error) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, problem)
}
