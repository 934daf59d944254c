package manager

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Event is what a probe notes.
type Event int

const (
	// Started is the event of a statement, of a function's body, and of a clause that was chosen.
	Started Event = iota
	// WasTrue and WasFalse are the events of each test in a condition: see [Tests].
	WasTrue
	WasFalse
)

// Probe is an event at a place in the source, as it was before any edit.
type Probe struct {
	File string
	// Offset is that of the first byte of the statement, the clause, the body or the test.
	Offset int
	Event  Event
}

// Tests returns the parts of a condition that &&, || and ! join.
func Tests(condition ast.Expr) []ast.Expr {
	switch e := ast.Unparen(condition).(type) {
	case nil:
		return nil
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return append(Tests(e.X), Tests(e.Y)...)
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return Tests(e.X)
		}
	}
	return []ast.Expr{ast.Unparen(condition)}
}

// prober collects the probes of one package, and the edits that insert them. No edit moves a line.
type prober struct {
	probes []Probe
	edits  []change.Edit
	file   *gosource.File
	// isProbed has the tests that have their probes, since a condition is met again in each of its parts.
	isProbed map[ast.Expr]bool
}

func (p *prober) addFile(file *gosource.File) {
	if file.SyntaxError() != nil || ast.IsGenerated(file.AST()) {
		return
	}
	p.file, p.isProbed = file, map[ast.Expr]bool{}
	ast.Inspect(file.AST(), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			return node.Tok == token.VAR // a constant must stay one
		case *ast.FuncDecl:
			p.body(node.Body)
		case *ast.FuncLit:
			p.body(node.Body)
		case *ast.BlockStmt:
			p.statements(node.List)
		case *ast.CaseClause:
			p.insert(node.Colon+1, p.call(node, Started)+";")
			p.statements(node.Body)
		case *ast.CommClause:
			p.insert(node.Colon+1, p.call(node, Started)+";")
			p.statements(node.Body)
		case *ast.IfStmt:
			p.condition(node.Cond)
			if next, ok := node.Else.(*ast.IfStmt); ok {
				p.insert(next.Pos(), "{"+p.call(next, Started)+";")
				p.insert(next.End(), "}")
			}
		case *ast.ForStmt:
			p.condition(node.Cond)
		case *ast.SwitchStmt:
			p.cases(node)
		case *ast.BinaryExpr:
			if node.Op == token.LAND || node.Op == token.LOR {
				p.condition(node)
			}
		}
		return true
	})
}

func (p *prober) body(body *ast.BlockStmt) {
	if body != nil {
		p.insert(body.Lbrace+1, p.call(body, Started)+";")
	}
}

func (p *prober) statements(list []ast.Stmt) {
	for _, statement := range list {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause:
		default:
			p.insert(statement.Pos(), p.call(statement, Started)+";")
		}
	}
}

// cases probes the conditions of a switch that has no value to compare with.
func (p *prober) cases(choice *ast.SwitchStmt) {
	if choice.Tag != nil {
		return
	}
	for _, clause := range choice.Body.List {
		for _, condition := range clause.(*ast.CaseClause).List {
			p.condition(condition)
		}
	}
}

func (p *prober) condition(condition ast.Expr) {
	for _, test := range Tests(condition) {
		if p.isProbed[test] {
			continue
		}
		p.isProbed[test] = true
		// A comparison has no type of its own, so this also fits a test whose type is not bool itself.
		p.insert(test.Pos(), "((")
		p.insert(test.End(), ") && "+p.call(test, WasTrue)+" == 0 || "+p.call(test, WasFalse)+" != 0)")
	}
}

// call adds a probe, and returns the call that sets it.
func (p *prober) call(node ast.Node, event Event) string {
	p.probes = append(p.probes, Probe{File: p.file.Path, Offset: p.file.Offset(node.Pos()), Event: event})
	return fmt.Sprintf("scaffoldSSAProbe(%d)", len(p.probes)-1)
}

func (p *prober) insert(at token.Pos, text string) {
	offset := p.file.Offset(at)
	p.edits = append(p.edits, change.Edit{Path: p.file.Path, Start: offset, End: offset, Text: text})
}
