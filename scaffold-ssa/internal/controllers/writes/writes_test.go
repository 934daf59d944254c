package writes

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Each top folder of a case is a program by itself. Every call that writes has its verdict in a comment:
//
//	// want GROUP[,GROUP...] VERDICT[: part of the reason]
//
// A line "// GROUP has TEXT" gives a group's old managers, paths and open paths, then any create-only or unknown paths.
var (
	wantCall  = regexp.MustCompile(`// want (\S+) (\w+)(?:: (.*))?`)
	wantGroup = regexp.MustCompile(`// (\S+) has (\[.*)`)
)

func TestVerdicts(t *testing.T) {
	files := fixture.Files{}
	for _, c := range fixture.LoadAll[struct{}](t, "testdata") {
		maps.Copy(files, c.Files)
	}
	// All programs share one load, which takes longer than analysing them.
	ws := workspace.InPlace(fixture.New(t, fixture.Objects(), files.WithImports()))
	tree, err := project.Scan(ws, nil)
	fixture.Must(t, err)
	tree.Modules = tree.Modules[:1] // the other module stands for a dependency
	loaded, err := typecheck.Load(t.Context(), ws, tree.Modules[0], []string{"./..."})
	fixture.Must(t, err)
	programs := map[string][]*typecheck.Package{}
	for _, pkg := range loaded {
		if !pkg.Builds() {
			t.Fatal(pkg.Problems)
		}
		top, _, _ := strings.Cut(strings.TrimPrefix(pkg.PkgPath, fixture.Module+"/"), "/")
		programs[top] = append(programs[top], pkg)
	}
	delete(programs, "api")

	for name, program := range programs {
		t.Run(name, func(t *testing.T) {
			inventory := calls.Find(t.Context(), tree, [][]*typecheck.Package{program}, (*typecheck.Package).Position)
			production := Production{Names: []string{"manager"}, Has: func(string) bool { return true }}
			assertAsCommented(t, Judge(inventory).Describe(production), files.Under(name), name)
			if isCut := len(inventory.Truncated) > 0; isCut != (name == "endless") {
				t.Errorf("cut: %v", inventory.Truncated)
			}
		})
	}
}

func TestIncompleteInventoryDoesNotPass(t *testing.T) {
	resolved := []*calls.Request{{Verb: calls.Delete, Kind: calls.Kind{Name: "Pod"}}}
	for reason, c := range map[string]struct {
		inventory calls.Inventory
		want      report.Status
	}{
		"of 1 call":     {calls.Inventory{Requests: resolved}, report.Passed},
		"no budget":     {calls.Inventory{Requests: resolved, OverBudget: "no budget"}, report.Limited},
		"too often":     {calls.Inventory{Requests: resolved, Truncated: []string{"f"}}, report.Limited},
		"a panic":       {calls.Inventory{Requests: resolved, Failure: "a panic"}, report.Skipped},
		"does not show": {calls.Inventory{Requests: []*calls.Request{{Verb: calls.UnknownVerb}}}, report.Limited},
		"no call":       {calls.Inventory{}, report.Skipped},
	} {
		checks := Judge(&c.inventory).Checks(fixture.Module, &c.inventory, Production{})
		fixture.WantCheck{ID: "resolved", Status: c.want, Reason: []string{reason}}.Assert(t, checks)
	}
}

func assertAsCommented(t *testing.T, got *report.Writes, files fixture.Files, dir string) {
	found := map[string]report.Write{}
	groups := map[string]string{}
	for _, g := range got.Groups {
		groups[g.Subject()] = fmt.Sprint(g.OldManagers, g.Paths, g.OpenPaths)
		if len(g.CreatePaths) > 0 {
			groups[g.Subject()] += fmt.Sprint(", creates ", g.CreatePaths)
		}
		if unknown := g.UnknownPaths; unknown != nil {
			place, _, _ := strings.Cut(unknown.Reason, " ")
			groups[g.Subject()] += fmt.Sprint(", saw ", unknown.Seen, " but for ", place)
		}
		for _, call := range g.Calls {
			found[call.String()+" "+g.Subject()] = call
		}
	}
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			if match := wantGroup.FindStringSubmatch(line); match != nil && groups[match[1]] != match[2] {
				t.Errorf("%s has %s, want %s", match[1], groups[match[1]], match[2])
			}
			match := wantCall.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			for group := range strings.SplitSeq(match[1], ",") {
				key := fmt.Sprintf("%s/%s:%d %s", dir, name, i+1, group)
				if call := found[key]; string(call.Verdict) != match[2] || !strings.Contains(call.Reason, match[3]) {
					t.Errorf("%s is %q (%s), want %s (%s)", key, call.Verdict, call.Reason, match[2], match[3])
				}
				delete(found, key)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		t.Errorf("unwanted: %s: %s: %s", key, found[key].Verdict, found[key].Reason)
	}
}
