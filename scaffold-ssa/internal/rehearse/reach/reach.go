// Package reach works out what a change to a manager's source touches, and how much of that a rehearsal has seen. It
// must not know the server or the scripts: its caller says what has run.
//
//  1. [Load] type-checks a build, and turns each function that the manager can reach into a tree of steps. A step is a
//     statement, the head of an if, a loop or a clause, or a function's signature (functions.go, step.go).
//  2. It notes which steps assign to each variable, also through pointers and in calls (assignments.go), and which
//     steps matter to more than a log line or an error's way up (matters.go).
//  3. [Compare] pairs the steps of two builds by their syntax (diff.go). The change touches a write if a changed step
//     is among those that feed it (touch.go, feeds.go).
//  4. [Change.Result] holds the touched writes and the changed steps against the coverage (unseen.go), and finds the
//     condition that kept each from running (obstacle.go).
//
// The analysis follows no path through a function. Where it is in doubt, it counts a step as changed or as feeding.
package reach

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Source is the code of one build that its manager can reach. Nothing changes it once it is loaded.
type Source struct {
	*checked
	// functions has those with a name, and the package-level variables. all also has the function literals.
	functions, all []*function
	declared       map[types.Object]*function
	literals       map[*ast.FuncLit]*function
	calls          map[*ast.CallExpr]*call
	// parameters has the function of each parameter and receiver.
	parameters map[*types.Var]*function
	// assignments are by variable. They are also listed under each field of the project's own state that they set.
	assignments map[*types.Var][]*assignment
	matters     map[*step]bool
	writes      []*call
	watches     []*call
	// outside has the calls to other systems.
	outside []*call
}

// Ran is what one build has done in all runs of a rehearsal.
type Ran struct {
	Sent     map[report.Position]run.Sent
	Coverage manager.Coverage
}

func (s *Source) position(pos token.Pos) report.Position {
	at := s.fset.PositionFor(pos, false)
	return report.Position{File: filepath.ToSlash(at.Filename), Line: at.Line}
}

func (s *Source) probe(pos token.Pos, event manager.Event) manager.Probe {
	return manager.Probe{File: s.position(pos).File, Offset: s.fset.File(pos).Offset(pos), Event: event}
}

// steps yields all steps, in the order of their functions.
func (s *Source) steps(yield func(*step) bool) {
	for _, f := range s.all {
		for _, st := range f.steps {
			if !yield(st) {
				return
			}
		}
	}
}
