package judge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
)

func TestOneCauseIsOneFinding(t *testing.T) {
	const labelled, plainly = "{kind: %s, metadata: {labels: {a: b, tier: web}}}\n---\n",
		"{kind: %s, metadata: {labels: {a: b}}}\n---\n"
	three := func(format string) string {
		return fmt.Sprintf(format, "Service") + fmt.Sprintf(format, "Job") + fmt.Sprintf(format, "Role")
	}
	for name, c := range map[string]struct {
		old, current string
		want         []string
	}{
		"one label in three children": {
			three(labelled), three(plainly), []string{"same-result same-result same-result upgrade upgrade upgrade"},
		},
		"two fields of one call": {
			"{a: 1, b: 1}", "{a: 2, b: 3}", []string{"same-result same-result upgrade upgrade"},
		},
		"two children, two mistakes": {
			"a: 1\n---\n{kind: Job, b: 1}", "a: 2\n---\n{kind: Job, b: 2}",
			[]string{"same-result upgrade", "same-result upgrade"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range judged(
				runtest.Run(t, old, c.old, c.old), runtest.Run(t, fresh, c.current),
				runtest.Run(t, upgraded, c.old, c.current),
			).Findings {
				var checks []string
				for _, seen := range f.Observed.Seen {
					checks = append(checks, seen.Check)
				}
				got = append(got, strings.Join(checks, " "))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestWhatFollowsFromAKeyOrAnOwnerIsNoCauseOfItsOwn(t *testing.T) {
	const job, owned = "{kind: Job, metadata: {labels: {a: b}}}",
		"{kind: Job, metadata: {labels: {a: b}, ownerReferences: [{name: w}]}}"
	for name, all := range map[string]runs{
		"an item with another name": {
			runtest.Run(t, old, "{kind: Job, env: [{name: a}]}"),
			runtest.Run(t, fresh, "{kind: Job, env: [{name: b}]}"),
		},
		"a child that stays for want of an owner": {
			runtest.Run(t, old, owned, ""), runtest.Run(t, fresh, job), runtest.Run(t, upgraded, owned, job),
		},
	} {
		if got := judged(all...).Findings; len(got) != 1 || len(got[0].Observed.Seen) < 2 {
			t.Errorf("%s:%s", name, fixture.Describe(got))
		}
	}
}

func TestACauseIsStatedOnlyWithEvidence(t *testing.T) {
	causeWith := func(requests ...run.Request) string {
		after := runtest.Run(t, fresh, "a: 1")
		for i := range requests {
			requests[i].Sample, requests[i].Object, requests[i].Code = subject, runtest.Child, http.StatusOK
		}
		after.Steps[0].Requests = requests
		return judged(runtest.Run(t, old, "{a: 1, b: 1}"), after).Findings[0].Observed.Cause
	}
	apply, patch := run.Request{IsApply: true}, run.Request{Verb: "patch", Changed: []run.Path{run.PathOf("b")}}
	if byApply, byPatch := causeWith(apply), causeWith(apply, patch); !strings.Contains(byApply, "apply") ||
		byPatch != "" {
		t.Errorf("an apply alone gives %q, and one with a patch that removes the field %q", byApply, byPatch)
	}
}

func TestWhatIsUnseen(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1"), runtest.Run(t, fresh, "a: 1")
	unseen := func(hasChanged bool) string {
		return strings.Join(judge.Of(runtest.Evidence(plain(), before, after)).Unseen(hasChanged), "; ")
	}
	if got := unseen(true); got != "" {
		t.Errorf("got %q", got)
	}
	after.Uncontrolled = "a controller runs freely"
	if unseen(false) != "" || unseen(true) != after.Uncontrolled {
		t.Errorf("it matters only if something has changed: %q, %q", unseen(false), unseen(true))
	}
	after.Steps[0].Rests[subject] = run.Rest{}
	if got := unseen(false); !strings.Contains(got, "has waited or failed") {
		t.Errorf("got %q", got)
	}
	after.Steps[0].Rests, before.Steps[0].Rests = nil, nil
	if got := unseen(false); got != "" {
		t.Errorf("a Kind without a controller is no reason: %q", got)
	}
}
