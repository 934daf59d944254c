package pipeline

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// outcome is a report, with assertions.
type outcome struct {
	*report.Report
	t *testing.T
}

func options(command, dir string, changes ...func(*Options)) Options {
	o := Options{Command: command, Dir: dir, Backend: apiserver.Embedded, Write: command == Migrate}
	for _, change := range changes {
		change(&o)
	}
	return o
}

func recording(change func(*project.Options)) func(*Options) {
	return func(o *Options) { o.Override = change }
}

func noServer(o *Options) { o.Backend = NoBackend }

// do runs the pipeline, which must get to a report. Every report of every test is held to the schema.
func do(t *testing.T, command, dir string, changes ...func(*Options)) outcome {
	t.Helper()
	result, err := Run(t.Context(), options(command, dir, changes...))
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	conforms(t, result.Report)
	return outcome{result.Report, t}
}

func conforms(t *testing.T, r *report.Report) {
	t.Helper()
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(report.Schema))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("report.json", schema); err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(r)
	instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err := compiler.MustCompile("report.json").Validate(instance); err != nil {
		t.Errorf("the report does not fit its schema: %v", err)
	}
}

// refused runs migrate, which must stop with an error that holds all of want, and leave the tree alone.
func refused(t *testing.T, dir string, want []string, changes ...func(*Options)) {
	t.Helper()
	before := fixture.Snapshot(t, dir)
	_, err := Run(t.Context(), options(Migrate, dir, append(changes, noServer)...))
	if err == nil {
		t.Fatal("migrate gave no error")
	}
	for _, part := range append(want, "\n  ") { // the last is the next step
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
	fixture.Same(t, dir, before)
}

func (o outcome) in(t *testing.T) outcome { return outcome{o.Report, t} }

func (o outcome) String() string {
	var text strings.Builder
	_ = report.Render(&text, "text", false, o.Report)
	return text.String()
}

func (o outcome) is(verdict report.Verdict) outcome {
	o.t.Helper()
	if o.Verdict != verdict {
		o.t.Fatalf("the verdict is %s, want %s:\n%s", o.Verdict, verdict, o)
	}
	return o
}

// has asserts a check's status, and parts of its reason. An empty subject is the project.
func (o outcome) has(id, subject string, status report.Status, reason ...string) outcome {
	o.t.Helper()
	if subject == "" {
		subject = o.Project
	}
	i := slices.IndexFunc(o.Checks, func(c report.Check) bool { return c.ID == id && c.Subject == subject })
	if i < 0 {
		o.t.Errorf("no check %s of %s:\n%s", id, subject, o)
	} else if c := o.Checks[i]; c.Status != status || !holdsAll(c.Reason, reason) {
		o.t.Errorf("%s of %s is %s (%s), want %s %q", id, subject, c.Status, c.Reason, status, reason)
	}
	return o
}

func holdsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

// matching lists a rule's findings whose place, message and fix hold all parts.
func (o outcome) matching(rule string, parts ...string) []report.Finding {
	return slices.DeleteFunc(slices.Clone(o.Findings), func(f report.Finding) bool {
		return f.Rule != rule || !holdsAll(f.Position.String()+": "+f.Message+"\n"+f.Fix, parts)
	})
}

func (o outcome) finds(rule string, parts ...string) outcome {
	o.t.Helper()
	if len(o.matching(rule, parts...)) == 0 {
		o.t.Errorf("no %s finding with %q among %#v", rule, parts, o.matching(rule))
	}
	return o
}

func (o outcome) lacks(rule string, parts ...string) outcome {
	o.t.Helper()
	if found := o.matching(rule, parts...); len(found) > 0 {
		o.t.Errorf("unwanted finding: %#v", found)
	}
	return o
}

// allProven asserts that so many Kinds were applied and read back.
func (o outcome) allProven(kinds int) outcome {
	o.t.Helper()
	if len(o.Kinds) != kinds || slices.ContainsFunc(o.Kinds, func(k report.Kind) bool { return !k.Proven }) {
		o.t.Errorf("want %d proven Kinds:\n%s", kinds, o)
	}
	return o
}

// settled asserts that neither a second migration nor the Make target changes anything.
func settled(t *testing.T, dir string) {
	t.Helper()
	before := fixture.Snapshot(t, dir)
	if again := do(t, Migrate, dir, noServer); len(again.Changes) > 0 || again.Verdict == report.VerdictFailed {
		t.Errorf("a second migration is not empty:\n%s", again)
	}
	makeGenerate(t, dir)
	fixture.Same(t, dir, before)
}

// makeGenerate runs the Make target with the generator that the tool has installed, to spare a link.
func makeGenerate(t *testing.T, dir string) {
	t.Helper()
	p, err := project.Scan(gotool.Runner{Dir: dir}, nil)
	if err != nil {
		t.Fatal(err)
	}
	tool, err := generate.ToolFor(p)
	if err != nil {
		t.Fatal(err)
	}
	binary, err := tool.Install(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	fixture.Run(t, dir, "mkdir", "-p", "bin")
	fixture.Run(t, dir, "ln", "-sf", binary, "bin/")
	fixture.Run(t, dir, "env", "GOGC=400", "make", "generate-applyconfiguration", "APPLYCONFIGURATION_GEN_DIR=bin")
}
