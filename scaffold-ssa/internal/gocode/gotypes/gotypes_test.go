package gotypes

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestJSONView(t *testing.T) {
	c := fixture.Load[struct{}](t, "testdata/types.txtar")
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "types.go", c.Files["types.go"], 0)
	fixture.Must(t, err)
	pkg, err := new(types.Config).Check("example.com/shop", fset, []*ast.File{file}, nil)
	fixture.Must(t, err)
	typeOf := func(name string) types.Type { return pkg.Scope().Lookup(name).Type() }

	for name, want := range map[string][]string{
		"name":  {"Spec.Name"}, // the outer field wins, as in encoding/json
		"count": {"Spec.Inline", "Inline.Count"},
		"-":     nil,
	} {
		var got []string
		for _, f := range new(Index).Find(typeOf("Spec"), name) {
			got = append(got, f.Label())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	part := Innermost(typeOf("Parts"))
	if Qualified(part) != "example.com/shop.Part" || !WritesOwnJSON(part) || WritesOwnJSON(typeOf("Spec")) {
		t.Errorf("the innermost type is %s", part)
	}
	if Innermost(typeOf("Endless")) != typeOf("Endless") {
		t.Error("a list of itself is not its own innermost type")
	}
}
