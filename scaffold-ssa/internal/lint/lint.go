// Package lint has the rules that find what will go wrong in a project under Server-Side Apply. The migration causes
// none of it, so the findings are warnings and notes, never errors. Each rule is one file that is named after it, with
// its case in testdata. The package reads a snapshot, and must not know workspaces, generators or servers.
package lint

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// rule is a kind of finding, and the function that looks for it.
type rule struct {
	report.Rule
	run func(*pass)
}

// rules is filled by the init function of each rule's file.
var rules []rule

func register(definition report.Rule, run func(*pass)) {
	rules = append(rules, rule{Rule: report.Define(definition), run: run})
}

// Options tell the rules what else this run does, so that they do not report what it is about to fix.
type Options struct {
	ConvertsSchemeBuilder bool
}

// pass holds what one rule can look at, and what it has found so far.
type pass struct {
	project  *project.Project
	builders project.Builders
	options  Options
	calls    *calls.Inventory
	grants   func() rbac.Grants

	rule  report.Rule
	found report.Part
}

// noField is the field of a finding that is about a line, and not about a Kind or one of its fields.
const noField = ""

// report adds a finding. A rule about controller code reports each line and field once, since many call stacks can
// reach one call.
func (p *pass) report(at report.Position, field, message, fix string) {
	f := report.Finding{Position: at, Field: field, Message: message, Fix: fix}
	isSame := func(other report.Finding) bool {
		return other.Position == f.Position && other.Field == f.Field && p.rule.Topic == report.ControllerCode
	}
	if !slices.ContainsFunc(p.found.Findings, isSame) {
		p.found.Findings = append(p.found.Findings, p.rule.Found(f))
	}
}

// skip records that something was not checked.
func (p *pass) skip(claim report.Claim, reason string) {
	p.found.Checks = append(p.found.Checks, claim.Skipped(reason))
}

// Rules returns the check that runs every rule on the later snapshot. The inventory must be that snapshot's.
func Rules(inventory *calls.Inventory, options Options) check.Check {
	return func(_ context.Context, _, after *snapshot.Snapshot) (report.Part, error) {
		return run(after, inventory, options, func(report.Rule) bool { return true }), nil
	}
}

// ControllerMistakes runs only the rules about mistakes in controller code. They work without the project's Kinds and
// CRDs.
func ControllerMistakes(s *snapshot.Snapshot, inventory *calls.Inventory) report.Part {
	return run(s, inventory, Options{}, func(r report.Rule) bool {
		return r.Topic == report.ControllerCode && r.Name != updateToConvert
	})
}

func run(
	s *snapshot.Snapshot, inventory *calls.Inventory, options Options, isWanted func(report.Rule) bool,
) report.Part {
	shared := pass{project: s.Project, builders: s.Builders, options: options, calls: inventory}
	shared.grants = sync.OnceValue(func() rbac.Grants { return rbac.Read(&s.Project.Tree) })
	parts := []report.Part{unloadedCode(s.Code)}
	if failure := cmp.Or(inventory.Failure, inventory.OverBudget); failure != "" {
		parts = append(parts, report.PartOf(report.Claim{ID: "lint", Subject: s.Project.Name()}.Skipped(failure)))
	}
	for _, r := range rules {
		if isWanted(r.Rule) {
			p := shared
			p.rule = r.Rule
			r.run(&p)
			parts = append(parts, p.found)
		}
	}
	return report.Join(parts...)
}

// unloadedCode returns a skipped check for each module or package that the rules could not look at.
func unloadedCode(code snapshot.Code) report.Part {
	var part report.Part
	for module, err := range code.Unloaded {
		claim := report.Claim{ID: "lint", Subject: module}
		part.Checks = append(part.Checks, claim.Skipped(report.Clip(err.Error(), 300)))
	}
	for _, pkg := range snapshot.Broken(code.Controllers) {
		claim := report.Claim{ID: "lint", Subject: pkg.PkgPath}
		part.Checks = append(part.Checks, claim.Skipped("it does not build: "+report.Clip(pkg.Problems[0], 300)))
	}
	return part
}
