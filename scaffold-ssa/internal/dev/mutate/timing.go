package main

import (
	"go/ast"
	"regexp"
	"slices"
)

// This file has the faults that show only while Pods come up, or in a crash.

// mistaken has, for what tells that a workload is ready or done, something of the same type that does not.
var mistaken = map[string]string{
	"ReadyReplicas": "Replicas", "AvailableReplicas": "Replicas", "UpdatedReplicas": "Replicas",
	"NumberReady": "DesiredNumberScheduled", "NumberAvailable": "DesiredNumberScheduled",
	"Succeeded": "Active", "Failed": "Succeeded", "Active": "Failed",
	"PodReady": "PodScheduled", "ContainersReady": "PodScheduled",
	"PodRunning": "PodPending", "PodSucceeded": "PodRunning", "PodFailed": "PodSucceeded",
	"JobComplete": "JobFailed", "JobFailed": "JobComplete",
}

func (f *finder) readiness(selector *ast.SelectorExpr) {
	if other := mistaken[selector.Sel.Name]; other != "" {
		f.add(misreadReadiness, selector.Sel.Pos(), selector.End(), other)
	}
}

const (
	ignoresStatus          = "mutantBuilder.WithPredicates(mutantPredicate.GenerationChangedPredicate{})"
	importsOfIgnoresStatus = `; import mutantBuilder "sigs.k8s.io/controller-runtime/pkg/builder"` +
		`; import mutantPredicate "sigs.k8s.io/controller-runtime/pkg/predicate"`
)

var workloadType = regexp.MustCompile(`\.(Pod|Deployment|StatefulSet|DaemonSet|Job)\{\}$`)

// watchOfWorkload adds a predicate, which replaces any that the watch has.
func (f *finder) watchOfWorkload(watch *ast.CallExpr) {
	if len(watch.Args) > 0 && workloadType.MatchString(f.text(watch.Args[0].Pos(), watch.Args[0].End())) {
		end := watch.Args[len(watch.Args)-1].End()
		f.add(misreadReadiness, end, end, ", "+ignoresStatus)
	}
}

var readName = regexp.MustCompile(`^(?i:get|list|is|has|check|validate)`)

// swaps moves each statement that may write behind the next one of its block.
func (f *finder) swaps(list []ast.Stmt) {
	writes := slices.DeleteFunc(slices.Clone(list), func(statement ast.Stmt) bool { return !f.mayWrite(statement) })
	for i := 1; i < len(writes); i++ {
		first, second := writes[i-1], writes[i]
		moved := f.text(first.End(), second.End()) + "; " + f.text(first.Pos(), first.End())
		f.add(swapWrites, first.Pos(), second.End(), moved)
	}
}

// mayWrite knows `if err := call(ctx, …); err != nil`, unless the call is named like a read.
func (f *finder) mayWrite(statement ast.Stmt) bool {
	test, _ := statement.(*ast.IfStmt)
	if test == nil {
		return false
	}
	assignment, _ := test.Init.(*ast.AssignStmt)
	if assignment == nil {
		return false
	}
	call, _ := assignment.Rhs[0].(*ast.CallExpr)
	if call == nil || len(call.Args) == 0 || f.text(call.Args[0].Pos(), call.Args[0].End()) != "ctx" {
		return false
	}
	name := call.Fun
	if selector, ok := name.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	return !readName.MatchString(f.text(name.Pos(), name.End()))
}
