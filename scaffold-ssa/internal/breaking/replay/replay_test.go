package replay

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision/revisiontest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// replayCases replays a folder of cases, whose Go files are below old/ and new/.
func replayCases(t *testing.T, dir string) ([]fixture.Case[fixture.Want], report.Part) {
	t.Helper()
	cases := fixture.LoadBatch[fixture.Want](t, dir)
	changed := revision.Of(snapshottest.Pair(t, cases, snapshot.Parts{})).Changed
	got, err := Replay{Server: clustertest.Start(t)}.Run(t.Context(), changed)
	fixture.Must(t, err)

	withoutServer, err := Replay{}.Run(t.Context(), changed)
	fixture.Must(t, err)
	assertAll(t, withoutServer, report.Skipped)
	if len(withoutServer.Checks) != len(got.Checks) {
		t.Errorf("%d results without a server, and %d with one", len(withoutServer.Checks), len(got.Checks))
	}
	return cases, got
}

func assertAll(t *testing.T, got report.Part, status report.Status) {
	t.Helper()
	for _, result := range got.Checks {
		if result.Status != status {
			t.Errorf("%s is %s: %s", result.Subject, result.Status, result.Reason)
		}
	}
	if len(got.Checks) == 0 || len(got.Findings) > 0 {
		t.Errorf("got %d results, and findings:%s", len(got.Checks), fixture.Describe(got.Findings))
	}
}

func TestBreakingChanges(t *testing.T) {
	t.Parallel()
	cases, got := replayCases(t, "testdata")
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { c.Header.Assert(t, got) })
	}
	for _, f := range got.Findings {
		if f.Severity != report.Error {
			t.Errorf("it is no error: %+v", f)
		}
		if f.Rule == crdRefused.Name {
			continue
		}
		if len(f.Applies) != 2 {
			t.Fatalf("it does not show its two applies: %+v", f)
		}
		stored, repeated := f.Applies[0], f.Applies[1]
		hasOtherField := bytes.Contains(stored.Object, []byte("kept")) || strings.Contains(f.Witness, "kept")
		if hasOtherField || (f.Rule == conflict.Name && stored.Manager == repeated.Manager) {
			t.Errorf("want only the field in question, and two managers for a conflict: %+v", f)
		}
	}
}

// The changes that package compat calls harmless must be harmless on the server too.
func TestHarmlessChanges(t *testing.T) {
	t.Parallel()
	_, got := replayCases(t, "../compat/testdata/harmless")
	assertAll(t, got, report.Passed)
	fixture.WantCheck{
		ID: "replay", Subject: "enum-grown.example.com/v1 Widget", Status: report.Passed,
		Reason: []string{"objects around 1 changed place"},
	}.Assert(t, got.Checks)
	for _, result := range got.Checks {
		if strings.HasPrefix(result.Subject, "untouched.") || strings.HasPrefix(result.Subject, "described.") {
			t.Errorf("%s has not changed, yet has a result", result.Subject)
		}
	}
}

func TestServerOnSchemas(t *testing.T) {
	t.Parallel()
	server := clustertest.Start(t)
	for _, c := range revisiontest.Load(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			foreseen := compat.Compare(c.Pairs)
			part, err := Replay{Server: server, RuleFindings: foreseen}.Run(t.Context(), c.Pairs)
			fixture.Must(t, err)
			var got []string
			for _, f := range part.Findings {
				isCause := func(c report.Finding) bool { return c.Change == f.Change && report.FactOf(c) == f.Fact }
				if strings.HasPrefix(c.Name, "two-rules") && !slices.ContainsFunc(foreseen, isCause) {
					t.Errorf("%s is joined to another rule's finding", f.Change)
				}
				got = append(got, f.Rule+" "+f.Field)
				if f.Rule != crdRefused.Name {
					followWitness(t, server, c.Pairs[0], f)
				}
				if len(foreseen) > 0 && f.Fact == "" {
					t.Errorf("%s confirms none of the rules' findings", f.Rule)
				}
			}
			if !slices.Equal(got, c.Server) {
				t.Errorf("got %q, want %q\n%+v", got, c.Server, part.Checks)
			}
		})
	}
}

var witnessStep = regexp.MustCompile(
	`(?m)^# (\d+)\. (Old|New) CRD: kubectl (?:get|apply \S+ --field-manager=(\w+)(.*))`)

// followWitness runs the steps in a witness's comments. The result must differ from that without the upgrade.
func followWitness(t *testing.T, server *cluster.Cluster, pair revision.Pair, f report.Finding) {
	t.Helper()
	type step struct {
		match  []string
		object jsonobj.Object
	}
	var steps []step
	for document := range strings.SplitSeq(f.Witness, "---\n") {
		objects, err := jsonobj.DecodeAll([]byte(document))
		fixture.Must(t, err)
		for _, match := range witnessStep.FindAllStringSubmatch(document, -1) {
			steps = append(steps, step{match, objects[0]})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return strings.Compare(a.match[1], b.match[1]) })

	follow := func(upgrade *crdschema.CRD) (content string, err error) {
		_, version, _ := strings.Cut(steps[0].object["apiVersion"].(string), "/")
		old := crdschema.KindVersion{CRD: pair.Old, Version: crdschema.VersionOf(pair.Old, version)}
		box, err := newVersionReplay(Replay{Server: server}, pair, old).installOld(t.Context())
		fixture.Must(t, err)
		for _, s := range steps {
			fixture.Must(t, err) // only the last step may fail
			if s.match[2] == "New" {
				fixture.Must(t, server.Install(t.Context(), box.copyOf(upgrade)))
			}
			name := jsonobj.Get(s.object, "metadata", "name").(string)
			answer, stepErr := box.Get(t.Context(), name)
			if manager := s.match[3]; manager != "" {
				how := cluster.ApplyOptions{Manager: manager, Status: s.match[4] != ""}
				answer, stepErr = box.Apply(t.Context(), box.Named(name, s.object), how)
			}
			content, err = string(jsonobj.Encode(jsonobj.Content(answer.Object))), stepErr
		}
		return content, err
	}
	before, err := follow(pair.Old)
	fixture.Must(t, err)
	after, err := follow(pair.New)
	if isRefused := f.Rule == invalid.Name || f.Rule == conflict.Name; isRefused != cluster.IsRefusal(err) ||
		(!isRefused && before == after) {
		t.Errorf("the witness of %s gives %s, %v:\n%s", f.Rule, after, err, f.Witness)
	}
}

func TestAFindingIsAcceptedWithItsCause(t *testing.T) {
	found := invalid.Found(report.Finding{Field: "A.spec.x"})
	cause := func(rule, field string) report.Finding {
		return report.RuleNamed(rule).Found(report.Finding{Field: field, Change: field})
	}
	settings := config.Config{Accept: []config.Accept{{Rule: "validation-tightened", Reason: "agreed"}}}
	accepted := func(field string) report.Finding { return cause("validation-tightened", field) }
	for name, c := range map[string]struct {
		foreseen []report.Finding
		open     bool
	}{
		"accepted":             {[]report.Finding{accepted("A.spec.x")}, false},
		"accepted above it":    {[]report.Finding{accepted("A.spec")}, false},
		"accepted beside it":   {[]report.Finding{accepted("A.spec.xy")}, true},
		"only one is accepted": {[]report.Finding{accepted("A.spec.x"), cause("type-changed", "A.spec.x")}, true},
	} {
		if got := linkToCause(found, settings.Apply(c.foreseen)); got.IsOpen(report.Error) != c.open {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
