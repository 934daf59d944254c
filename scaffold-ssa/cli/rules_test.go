package cli

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

// The test is here because this package links every rule.
func TestRulesPage(t *testing.T) {
	const (
		name      = "docs/rules.md"
		mark      = "<!-- The rest is generated: go test ./scaffold-ssa/cli -run RulesPage -update -->\n"
		tableHead = "| Rule | Severity | Meaning |\n|---|---|---|\n"
	)
	page := fixture.Read(t, fixture.Repository(), name)
	introduction, _, _ := strings.Cut(page, mark)
	var want strings.Builder
	want.WriteString(introduction + mark)
	rules := report.Rules()
	for i, rule := range rules {
		if i == 0 || rule.Topic != rules[i-1].Topic {
			fmt.Fprintf(&want, "\n## %s\n\n%s", rule.Topic, tableHead)
		}
		fmt.Fprintf(&want, "| `%s` | %s | %s |\n", rule.Name, rule.Severity, rule.Summary)
	}
	if *update {
		fixture.Write(t, fixture.Repository(), fixture.Files{name: want.String()})
	} else if page != want.String() {
		t.Errorf("%s is out of date; run this test with -update", name)
	}
}
