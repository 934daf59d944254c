// Package prove tests generated builders against a real API server. What it
// applies is the JSON of the generated code, built by a probe in the staged
// module. It does not know how that code was generated.
package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The checks of one Kind. The first three need no server.
const (
	checkIdentity = "identity"
	checkOnlySet  = "only-set"
	checkSetters  = "setters"
	checkCreate   = "create"
	checkReadBack = "read-back"
	checkRepeat   = "repeat"
	checkCoOwner  = "second-manager"
	checkConflict = "conflict"
	checkRemove   = "remove"
	checkTakeOver = "take-over"
	checkStatus   = "status"
	checkExtract  = "extract"
)

// NoServer is the reason of the checks that are skipped without a backend.
const NoServer = "--backend none runs no API server"

// Explainer says which known limit of the generator lies behind a fault, if one does.
type Explainer func(*project.Kind, project.Fault, project.Path) (project.Limit, bool)

// Proof says what to prove, and where.
type Proof struct {
	// Builders is nil if they do not compile, and Cluster without a server.
	Builders *Builders
	Cluster  *Cluster
	Explain  Explainer
	// WantExtract makes missing Extract functions a failure, but for the Kinds in NoExtract.
	WantExtract bool
	NoExtract   map[string]string
	// Brief stops after the first objects are read back, and sends them even with a wrong identity.
	Brief bool
}

// Outcome is a part of a report.
type Outcome struct {
	Kinds    []report.Kind
	Checks   []report.Check
	Findings []report.Finding
}

// Run proves the Kinds side by side, so that they wait for the clock together.
func (proof Proof) Run(ctx context.Context, kinds []*project.Kind) (Outcome, error) {
	proofs := make([]*kindProof, len(kinds))
	var group sync.WaitGroup
	for i, k := range kinds {
		proofs[i] = &kindProof{Proof: proof, kind: k, summary: k.Report(), checks: map[string]report.Check{}}
		group.Go(func() { proofs[i].run(ctx) })
	}
	group.Wait()

	var outcome Outcome
	for _, p := range proofs {
		failed := false
		for _, c := range p.checks {
			outcome.Checks, failed = append(outcome.Checks, c), failed || c.Status == report.Failed
		}
		p.summary.Proven = !failed && p.holds(checkReadBack)
		outcome.Kinds = append(outcome.Kinds, p.summary)
		for _, f := range p.findings {
			// One field is one finding, however many Kinds have it.
			if !slices.ContainsFunc(outcome.Findings, func(o report.Finding) bool { return o.Rule == f.Rule && o.Position == f.Position && o.Field == f.Field }) {
				outcome.Findings = append(outcome.Findings, f)
			}
		}
	}
	return outcome, ctx.Err()
}

// kindProof is the proof of one Kind.
type kindProof struct {
	Proof
	kind    *project.Kind
	summary report.Kind
	// limits are the fields that the generator cannot express, and bypassed the
	// paths that had to be set without a setter.
	limits   []string
	bypassed []string

	mutex    sync.Mutex
	checks   map[string]report.Check
	findings []report.Finding
}

func (p *kindProof) run(ctx context.Context) {
	p.summary.Fields = countFields(p.kind)
	ids := []string{checkIdentity, checkOnlySet, checkSetters, checkCreate, checkReadBack}
	if !p.Brief {
		ids = append(ids, checkRepeat, checkCoOwner, checkConflict, checkRemove, checkTakeOver)
		if _, ok := p.kind.Schema().Properties["status"]; ok && p.kind.HasStatus() {
			ids = append(ids, checkStatus)
		}
		if p.WantExtract || p.Builders != nil && p.kind.Builders != "" && p.Builders.hasExtract(p.kind, "") {
			ids = append(ids, checkExtract)
		}
	}
	// A check starts as not passed: whatever has no result in the end is skipped.
	reason := p.prove(ctx)
	for _, id := range ids {
		if _, done := p.checks[id]; !done {
			p.set(id, report.Skipped, reason)
		}
	}
}

// prove runs the checks as far as it can, and returns why it went no further.
func (p *kindProof) prove(ctx context.Context) string {
	switch {
	case p.kind.Skip != "":
		return p.kind.Skip
	case p.Builders == nil:
		return "the builders were not generated, or do not compile"
	}
	if p.identity(); !p.holds(checkIdentity) && !p.Brief {
		return "the builder's identity is wrong"
	}
	p.inspect()
	if p.Cluster == nil {
		return NoServer
	}
	e := p.Cluster.examplesOf(p.kind)
	if e.skip != "" {
		return e.skip
	}
	return (&serverProof{kindProof: p, examples: e}).run(ctx)
}

func (p *kindProof) set(id string, status report.Status, reason string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.checks[id] = report.Check{ID: id, Subject: p.kind.Subject(), Status: status, Reason: report.Clip(reason, 700)}
}

// skipped is an error that leaves a check undecided.
type skipped struct{ error }

// record passes a check on its evidence, unless there is an error.
func (p *kindProof) record(id, evidence string, err error) {
	switch {
	case err == nil:
		p.set(id, report.Passed, evidence)
	case errors.As(err, &skipped{}):
		p.set(id, report.Skipped, err.Error())
	default:
		p.set(id, report.Failed, err.Error())
	}
}

func (p *kindProof) status(id string) report.Status {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.checks[id].Status
}

func (p *kindProof) holds(id string) bool {
	return p.status(id) == report.Passed || p.status(id) == report.Limited
}

func (p *kindProof) failed(id string) bool { return p.status(id) == report.Failed }

func countFields(k *project.Kind) (n int) {
	project.WalkSchema(k.Schema(), nil, func(path project.Path, s *project.Schema) bool {
		if len(path) == 1 && len(content(object{path[0]: nil})) == 0 {
			return false
		}
		if len(path) > 0 && isLeaf(s) {
			n++
		}
		return true
	})
	return n
}

func (p *kindProof) identity() {
	k := p.kind
	made, err := p.Builders.build(k, "example", object{})
	if err != nil {
		p.record(checkIdentity, "", err)
		return
	}
	name, _ := fieldOf(made.object, "metadata", "name")
	sentNamespace, _ := fieldOf(made.object, "metadata", "namespace")
	version, _ := made.object["apiVersion"].(string)
	fix := "generate the builders again"
	switch {
	case version != k.APIVersion():
		err = fmt.Errorf("the builder of %s sends apiVersion %q, and the CRD has %q", k.Name, version, k.APIVersion())
		if fix = "put +groupName in doc.go, and " + fix; strings.HasPrefix(version, k.Package.Group+"/") && !strings.HasSuffix(k.Package.Dir, "/"+k.Package.Version) {
			fix = "the generator takes the version from the folder's name, so rename " + k.Package.Dir + " to end in " + k.Package.Version + "; or go on without the Kind: --skip-kind " + k.Name
		}
	case made.object["kind"] != k.Name:
		err = fmt.Errorf("the builder of %s sends kind %q", k.Name, made.object["kind"])
	case name != "example":
		err = fmt.Errorf("the constructor of %s does not set the name", k.Name)
	case k.Namespaced() && sentNamespace != namespace:
		err, fix = fmt.Errorf("%s is namespaced, but its constructor sets no namespace", k.Name), "remove +genclient:nonNamespaced, and "+fix
	case !k.Namespaced() && (made.Namespaced || sentNamespace != nil):
		err, fix = fmt.Errorf("%s is cluster-scoped, but its constructor takes a namespace", k.Name), "add +genclient:nonNamespaced, and "+fix
	}
	if err != nil {
		p.findings = append(p.findings, report.WrongIdentity.At(k.Decl.Position(), k.Name, fix, "%v", err))
	}
	p.record(checkIdentity, fmt.Sprintf("the constructor sends %s %s with %s scope", version, k.Name, k.CRD.Spec.Scope), err)
}
