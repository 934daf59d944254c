package judge

import (
	"fmt"
	"testing"
)

// A manager that panics in every reconcile has dozens of such findings in one step.
func TestManyRootsOfOneStepShareEachCauseOnce(t *testing.T) {
	findings := make([]Finding, 12)
	for i := range findings {
		findings[i] = Finding{ExplainsStep: true, causes: []string{fmt.Sprint("panic ", i)}}
	}
	noteConsequences(findings)
	for _, f := range findings {
		if len(f.causes) > len(findings)+1 {
			t.Fatalf("a finding has %d causes", len(f.causes))
		}
	}
	if groups := groupByCause(findings); len(groups) != 1 {
		t.Errorf("got %d groups", len(groups))
	}
}
