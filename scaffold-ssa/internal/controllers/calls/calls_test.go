package calls

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// programs is a module in which each top folder is a program by itself. They share one load, which is the slow part.
type programs struct {
	tree  *project.Tree
	byDir map[string][]*typecheck.Package
}

func load(t *testing.T, files fixture.Files) programs {
	ws := workspace.InPlace(fixture.New(t, fixture.Objects(), files.WithImports()))
	tree, err := project.Scan(ws, nil)
	fixture.Must(t, err)
	loaded, err := typecheck.Load(t.Context(), ws, tree.Modules[0], []string{"./..."})
	fixture.Must(t, err)
	p := programs{tree, map[string][]*typecheck.Package{}}
	for _, pkg := range loaded {
		if !pkg.Builds() {
			t.Fatal(pkg.Problems)
		}
		top, _, _ := strings.Cut(strings.TrimPrefix(pkg.PkgPath, fixture.Module+"/"), "/")
		p.byDir[top] = append(p.byDir[top], pkg)
	}
	return p
}

func (p programs) find(ctx context.Context, dir string) *Inventory {
	return Find(ctx, p.tree, [][]*typecheck.Package{p.byDir[dir]}, (*typecheck.Package).Position)
}

// describe writes a request as testdata/facts.txtar explains.
func describe(r *Request) string {
	when := func(holds bool, text string) string { return map[bool]string{true: text}[holds] }
	text := string(r.Verb) + " " + cmp.Or(r.Kind.Name, "?") + when(r.Kind.Group != "", "."+r.Kind.Group) +
		when(r.Subresource != "", "/"+r.Subresource) + when(r.Kind.IsOwn, " own") + when(r.IsFetched, " fetched")
	if r.Lookup != nil {
		text += fmt.Sprint(" after line ", r.Lookup.Position.Line)
	}
	if len(r.Manager.Constants) > 0 {
		text += " as " + r.Manager.Constants[0]
	}
	var edits []string
	for _, f := range r.Edits() {
		owned, uncertainty := f.AssignedPath()
		_, changes := f.From(flow.Clock, flow.Random)
		edits = append(edits, owned.Path+when(uncertainty != nil, "?")+when(owned.IsOpen, "(open)")+
			when(f.IsPartial, "(partial)")+when(changes, "(changes)"))
	}
	edits = slices.DeleteFunc(edits, func(edit string) bool { return edit == "" })
	slices.Sort(edits)
	return text + when(len(edits) > 0, ": "+strings.Join(slices.Compact(edits), " "))
}

func TestFacts(t *testing.T) {
	files := fixture.Load[struct{}](t, "testdata/facts.txtar").Files
	p := load(t, files)
	found := map[string][]string{}
	for dir := range p.byDir {
		inventory := p.find(t.Context(), dir)
		if inventory.Failure != "" {
			t.Errorf("%s: %s", dir, inventory.Failure)
		}
		note := func(at fmt.Stringer, fact string) { found[at.String()] = append(found[at.String()], fact) }
		for _, r := range inventory.Requests {
			note(r.Position, describe(r))
		}
		for _, selector := range inventory.CacheSelectors {
			note(selector.Position, "selects "+selector.Kind.Name)
		}
		for _, rename := range inventory.ClientManagers {
			note(rename.Position, "names "+rename.Manager())
		}
	}
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			_, want, _ := strings.Cut(line, "// want ")
			at := fmt.Sprintf("%s:%d", name, i+1)
			if got := strings.Join(found[at], " | "); got != want {
				t.Errorf("%s:\n got %s\nwant %s", at, got, want)
			}
		}
	}

	// Other steps read the same syntax trees, so skipping the helpers' bodies must have left those alone.
	for _, pkg := range p.byDir["helped"] {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				if function, ok := decl.(*ast.FuncDecl); ok && function.Body == nil {
					t.Errorf("%s has lost its body", function.Name)
				}
			}
		}
	}
}
