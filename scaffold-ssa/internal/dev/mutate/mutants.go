package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// This file lists the faults that can be put into a Go file.

// operator is a kind of fault.
type operator string

const (
	dropAssignment  operator = "drop an assignment"
	dropWrite       operator = "drop a write"
	dropWatch       operator = "drop a watch"
	dropOwner       operator = "drop an owner reference"
	negateCondition operator = "negate a condition"
	changeConstant  operator = "change a constant"

	misreadReadiness operator = "misread readiness"
	swapWrites       operator = "swap two writes"
)

func (o operator) isAboutTiming() bool { return o == misreadReadiness || o == swapWrites }

// mutant is one edit of one file. It keeps the number of lines, so a report's lines are those of the original.
type mutant struct {
	Operator operator `json:"operator"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Offset   int      `json:"offset"`
	Old      string   `json:"old"`
	New      string   `json:"new"`
}

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

func (m mutant) applyTo(source string) string {
	source = source[:m.Offset] + m.New + source[m.Offset+len(m.Old):]
	if strings.Contains(m.New, ignoresStatus) {
		end := packageClause.FindStringIndex(source)[1]
		source = source[:end] + importsOfIgnoresStatus + source[end:]
	}
	return source
}

// These match by name, so a few mutants are of another call than they seem to be. They are faults all the same.
var (
	writeName = regexp.MustCompile(`^(Create|Update|Patch|Apply|Delete|DeleteAllOf)$`)
	// upsertName is for the writes that return a result with their error.
	upsertName = regexp.MustCompile(`^CreateOr(Update|Patch|Apply)$`)
	watchName  = regexp.MustCompile(`^(Owns|Watches|WatchesMetadata|WatchesRawSource)$`)
	ownerName  = regexp.MustCompile(`^Set(Controller|Owner)Reference$`)
	// The arguments of these only go into a log, an Event or an error's text.
	reportName = regexp.MustCompile(`^(Info|Infof|Error|Errorf|V|WithValues|WithName|Event|Eventf|Wrap|Wrapf|Printf)$`)
)

type finder struct {
	name, source string
	fset         *token.FileSet
	mutants      []mutant
}

// mutantsOf lists the mutants of a file, in order. Some of them do not compile.
func mutantsOf(name, source string) ([]mutant, error) {
	f := &finder{name: name, source: source, fset: token.NewFileSet()}
	file, err := parser.ParseFile(f.fset, name, source, parser.ParseComments)
	if err != nil || ast.IsGenerated(file) {
		return nil, err
	}
	ast.Inspect(file, f.visit)
	return f.mutants, nil
}

func (f *finder) text(from, to token.Pos) string {
	return f.source[f.fset.Position(from).Offset:f.fset.Position(to).Offset]
}

func (f *finder) add(op operator, from, to token.Pos, replacement string) {
	at, old := f.fset.Position(from), f.text(from, to)
	replacement += strings.Repeat("\n", max(0, strings.Count(old, "\n")-strings.Count(replacement, "\n")))
	f.mutants = append(f.mutants, mutant{op, f.name, at.Line, at.Offset, old, replacement})
}

// A fault must leave no dead code behind, since a rehearsal would report that as not run, and so could never pass.
// These two keep the operands in use all the same, so that more of the mutants compile.

func (f *finder) discardValues(op operator, assignment *ast.AssignStmt) {
	blanks := strings.Repeat(", _", len(assignment.Lhs))[2:] + " = "
	if f.text(assignment.Rhs[0].Pos(), assignment.End()) == "nil" {
		f.add(op, assignment.Pos(), assignment.End(), "")
	} else {
		f.add(op, assignment.Pos(), assignment.Rhs[0].Pos(), blanks)
	}
}

func (f *finder) skipCall(op operator, call *ast.CallExpr, results, values string) {
	f.add(op, call.Pos(), call.Lparen, fmt.Sprintf("func(...any) %s { return %s }", results, values))
}

func (f *finder) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec, *ast.Field:
		return false // their texts are paths and tags
	case *ast.BlockStmt:
		f.statements(node.List)
	case *ast.CaseClause:
		f.statements(node.Body)
	case *ast.KeyValueExpr:
		if key, ok := node.Key.(*ast.Ident); ok {
			op := map[bool]operator{false: dropAssignment, true: dropOwner}[key.Name == "OwnerReferences"]
			if strings.HasPrefix(f.text(node.End(), node.End()+1), ",") {
				f.add(op, node.Pos(), node.End()+1, "")
			}
		}
	case *ast.IfStmt:
		// To negate the test of an error only breaks the reconcile at once, which any test would show.
		condition := f.text(node.Cond.Pos(), node.Cond.End())
		if !strings.HasSuffix(strings.ToLower(condition), "err != nil") {
			f.add(negateCondition, node.Cond.Pos(), node.Cond.End(), "!("+condition+")")
		}
	case *ast.CallExpr:
		return f.call(node)
	case *ast.SelectorExpr:
		f.readiness(node)
	case *ast.BasicLit:
		f.literal(node)
	case *ast.Ident:
		if other := map[string]string{"true": "false", "false": "true"}[node.Name]; other != "" {
			f.add(changeConstant, node.Pos(), node.End(), other)
		}
	}
	return true
}

func (f *finder) statements(list []ast.Stmt) {
	f.swaps(list)
	for _, statement := range list {
		assignment, ok := statement.(*ast.AssignStmt)
		if !ok || assignment.Tok == token.DEFINE {
			continue
		}
		switch target := f.text(assignment.Lhs[0].Pos(), assignment.Lhs[len(assignment.Lhs)-1].End()); {
		case strings.HasSuffix(target, ".OwnerReferences"):
			f.discardValues(dropOwner, assignment)
		case target != "_" && !strings.HasSuffix(target, "err"):
			f.discardValues(dropAssignment, assignment)
		}
	}
}

func (f *finder) call(call *ast.CallExpr) (descend bool) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return true
	}
	switch name := selector.Sel.Name; {
	case writeName.MatchString(name) && len(call.Args) >= 2:
		f.skipCall(dropWrite, call, "error", "nil")
	case upsertName.MatchString(name):
		f.skipCall(dropWrite, call, "(controllerutil.OperationResult, error)", `"unchanged", nil`)
	case ownerName.MatchString(name):
		f.skipCall(dropOwner, call, "error", "nil")
	case watchName.MatchString(name):
		f.watchOfWorkload(call)
		// From the name to the dot that leads to the chain's next call.
		if end := call.End() + 1; f.text(call.End(), end) == "." {
			f.add(dropWatch, selector.Sel.Pos(), end, "")
		}
	case reportName.MatchString(name) || f.text(selector.Pos(), selector.End()) == "errors.New":
		return false
	}
	return true
}

func (f *finder) literal(literal *ast.BasicLit) {
	switch literal.Kind {
	case token.INT:
		if number, err := strconv.ParseInt(literal.Value, 0, 64); err == nil {
			f.add(changeConstant, literal.Pos(), literal.End(), fmt.Sprint(number+1))
		}
	case token.STRING:
		f.add(changeConstant, literal.End()-1, literal.End()-1, "x")
	}
}
