package rehearse

import (
	"context"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var notRehearsed = report.Define(report.Rule{
	Name:     "not-rehearsed",
	Topic:    report.Rehearsal,
	Severity: report.Note,
	Summary:  "A call that writes to the cluster sent no request in any scenario.",
})

// Write is a call in the manager's source that writes to the cluster.
type Write struct {
	// Position is the line that a stack trace shows for the call.
	report.Position
	// Call is as in r.Status().Update, and In names the function that has it.
	Call, In string
}

var writeNames = []string{
	"Create", "Update", "Patch", "Apply", "Delete", "DeleteAllOf", "CreateOrUpdate", "CreateOrPatch", "HandOver",
	"CreateOrApply", "UpdateStatus", "UpdateScale", "ApplyStatus", "ApplyScale", "DeleteCollection", "Evict", "EvictV1",
}

// FindWrites lists the writes in the project's packages that the manager is built from.
func (o *Operator) FindWrites(ctx context.Context) ([]Write, error) {
	var patterns []string
	for _, file := range o.main.Files {
		mayWrite := slices.ContainsFunc(writeNames, func(name string) bool { return file.Contains("." + name + "(") })
		if mayWrite && !slices.Contains(patterns, file.ImportPath()) {
			patterns = append(patterns, file.ImportPath())
		}
	}
	packages, err := typecheck.Load(ctx, o.ws, o.main.Module, patterns)
	var writes []Write
	for _, pkg := range packages {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				if !ast.IsGenerated(file) {
					writes = append(writes, writesIn(pkg, decl)...)
				}
			}
		}
	}
	return writes, err
}

func writesIn(pkg *typecheck.Package, decl ast.Decl) []Write {
	var writes []Write
	in := pkg.Name
	if function, ok := decl.(*ast.FuncDecl); ok {
		in = function.Name.Name
	}
	for node := range ast.Preorder(decl) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		callee, _ := typeutil.Callee(pkg.TypesInfo, call).(*types.Func)
		if at, isOwn := pkg.Position(call.Lparen); isOwn && callee != nil && calls.IsWrite(callee) {
			writes = append(writes, Write{Position: at, Call: types.ExprString(call.Fun), In: in})
		}
	}
	return writes
}

// Unsent returns a finding for each write whose line was in no request's stack.
func Unsent(writes []Write, sent map[report.Position]bool) []report.Finding {
	var findings []report.Finding
	for _, write := range writes {
		if sent[write.Position] {
			continue
		}
		findings = append(findings, notRehearsed.Found(report.Finding{
			Position: write.Position,
			Field:    write.In,
			Message:  write.Call + " in " + write.In + " has sent no request, so it was not rehearsed",
			Fix:      "add a sample that leads to it, or test it by other means",
			Fact:     report.Digest(notRehearsed.Name),
		}))
	}
	return findings
}
