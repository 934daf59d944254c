package flow

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// toy is the model of testdata's library. It records what each call of see or seeFields finds, by line.
type toy struct {
	fset *token.FileSet
	seen map[int][]string
}

func (*toy) Wants(callee types.Object) bool { return strings.HasPrefix(callee.Name(), "see") }
func (*toy) Skipped(*Call)                  {}
func (*toy) IsInline(*types.Var) bool       { return false }

func (m *toy) Call(c *Call) (Value, bool) {
	var found []string
	switch c.Callee.Name() {
	case "get":
		c.AddInput(c.Args[0].Cells, Server, "get")
		return Value{}, true
	case "see":
		found = describe(c.Args[0].Value)
	case "seeFields":
		c.Walk(c.Args[0].Cells, func(a Assignment) {
			var path []string
			for _, cell := range a.Path {
				path = append(path, cell.Step.Name)
			}
			for _, value := range describe(c.Content(a)) {
				found = append(found, strings.Join(path, ".")+"="+value)
			}
		})
	case "seeGuards":
		for _, g := range c.Guards(nil) {
			found = append(found, fmt.Sprint(g.Holds, describe(g.Value)))
		}
	default:
		return Value{}, false
	}
	slices.Sort(found)
	line := m.fset.Position(c.Pos()).Line
	m.seen[line] = append(m.seen[line], strings.Join(found, " "))
	return Value{}, true
}

// describe lists a value's constants and sources. A tilde marks what the value is only computed from.
func describe(v Value) []string {
	marks := map[bool]string{true: "~"}
	var all []string
	for _, s := range v.Strings {
		all = append(all, marks[v.IsComputed]+s)
	}
	for _, s := range v.Sources {
		all = append(all, marks[s.IsComputed]+"<"+s.Name+s.Path+">")
	}
	return all
}

// run interprets the library and a program, which is given without its package clause.
func run(ctx context.Context, t *testing.T, program string) (seen map[int][]string, gaps Gaps, err error) {
	pkg := &packages.Package{Fset: token.NewFileSet(), TypesInfo: &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}}
	for _, source := range []string{fixture.Read(t, "testdata", "library.go"), "package toy; " + program} {
		file, err := parser.ParseFile(pkg.Fset, "toy.go", source, 0)
		fixture.Must(t, err)
		pkg.Syntax = append(pkg.Syntax, file)
	}
	pkg.Types, err = new(types.Config).Check("toy", pkg.Fset, pkg.Syntax, pkg.TypesInfo)
	fixture.Must(t, err)
	model := &toy{fset: pkg.Fset, seen: map[int][]string{}}
	gaps, err = Run(ctx, []*packages.Package{pkg}, model)
	return model.seen, gaps, err
}

// Each file of the case is a program. A line that is reached says what it sees: "// want A | B" for two calls.
func TestValues(t *testing.T) {
	for name, program := range fixture.Load[struct{}](t, "testdata/values.txtar").Files {
		t.Run(name, func(t *testing.T) {
			seen, _, err := run(t.Context(), t, program)
			fixture.Must(t, err)
			for i, line := range strings.Split(program, "\n") {
				_, want, isWanted := strings.Cut(line, "// want")
				calls, isReached := seen[i+1]
				if got := strings.Join(calls, " | "); got != strings.TrimSpace(want) || isReached != isWanted {
					t.Errorf("got %q at: %s", calls, line)
				}
			}
		})
	}
}

func TestGaps(t *testing.T) {
	// Each function calls the next twice, so the last is called 2^levels times.
	doubling := func(levels int) string {
		program := fmt.Sprintf("func f%d() { see(``) }\n", levels)
		for i := range levels {
			program += fmt.Sprintf("func f%d() { f%d(); f%[2]d() }\n", i, i+1)
		}
		return program
	}
	for name, c := range map[string]struct {
		program                  string
		isUnreached, isTruncated bool
	}{
		"a dead branch":  {program: "func f() { on := false; if on { see(``) } }", isUnreached: true},
		"many calls":     {program: doubling(10)},
		"too many calls": {program: doubling(14), isTruncated: true},
	} {
		_, gaps, err := run(t.Context(), t, c.program)
		if err != nil || (len(gaps.Unreached) > 0) != c.isUnreached || (len(gaps.Truncated) > 0) != c.isTruncated {
			t.Errorf("%s: got %+v, %v", name, gaps, err)
		}
	}
}

func TestCancelledRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if seen, _, err := run(ctx, t, "func f() { see(``) }"); len(seen) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", seen, err)
	}
}
