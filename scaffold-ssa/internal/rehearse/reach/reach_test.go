package reach

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// header is that of a case in testdata/cases. Each of a case's Go files is a case of its own, and takes the place of
// op/op.go in testdata/operator.txtar. A line that starts with - is only in the old build, and one with + only in the
// new one. All code has run, every condition both ways, and each write was accepted, unless a line's comment says:
//
//	never          nothing on the line has run
//	true, false    its tests have only had this value
//	idle, refused  its write had nothing to send, or the server refused it
//	no-op          its write has never changed an object
//
// With "old" in front, that holds for the old build only. The comment also says what is wanted of the new build's line:
//
//	touched        the change touches its write; it must touch no other
//	want "a" "b"   a warning with these texts; there must be no other
type header struct {
	// NoOld leaves the old build out.
	NoOld     bool
	Manifests Manifests
	// Unset has fields, as in Widget.spec.size, that no input has set or that have never changed. Unedited has Kinds.
	Unset, Unedited []string
	// Missing has the Kinds and the environment variables that were never there.
	Missing []string
}

const caseFile = "op/op.go"

func load(t *testing.T, dir string, other *Source) *Source {
	ws := workspace.InPlace(dir)
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	main, err := manager.FindMain(tree.Sources, "cmd", "manager")
	fixture.Must(t, err)
	source, err := Load(t.Context(), ws, main, other)
	fixture.Must(t, err)
	return source
}

// side returns one build's text of a case. The other's lines are left empty, so both have the same line numbers.
func side(text, mark string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, mark); ok {
			lines[i] = rest
		} else if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// with returns a source that has another text in place of the case's file, without a run of the go command.
func with(t *testing.T, base *Source, text string) *Source {
	data := []byte(fixture.Files{caseFile: text}.WithImports()[caseFile])
	list := base.listing
	list.own = slices.Clone(list.own)
	for i, pkg := range list.own {
		if pkg.files[caseFile] != nil {
			list.own[i].files = maps.Clone(pkg.files)
			list.own[i].files[caseFile] = data
		}
	}
	source, err := newSource(list)
	fixture.Must(t, err)
	return source
}

func ranOf(source *Source, isOld bool) Ran {
	ran := Ran{Sent: map[report.Position]run.Sent{}, Coverage: manager.Coverage{}}
	for _, pkg := range source.own {
		for name, data := range pkg.files {
			file, lines := &gosource.File{Path: name, Data: data}, strings.Split(string(data), "\n")
			says := func(line int, word string) bool {
				return regexp.MustCompile(`(//|,) `+word).MatchString(comment(lines[line-1])) ||
					isOld && strings.Contains(comment(lines[line-1]), "old "+word)
			}
			for _, probe := range manager.ProbesOf(file) {
				line := file.At(probe.Offset).Line
				ran.Coverage[probe] = !says(line, "never") &&
					(probe.Event != manager.WasTrue || !says(line, "false")) &&
					(probe.Event != manager.WasFalse || !says(line, "true"))
				if at := file.At(probe.Offset); says(line, "refused") {
					ran.Sent[at] = run.Refused
				} else if says(line, "no-op") {
					ran.Sent[at] = run.NoOp
				} else if !says(line, "never") && !says(line, "idle") {
					ran.Sent[at] = run.Effective
				}
			}
		}
	}
	return ran
}

// comment returns a line's comment, without the texts that it wants.
func comment(line string) string {
	_, text, _ := strings.Cut(line, " // ")
	text, _, _ = strings.Cut(text, "want ")
	return "// " + text
}

func TestCases(t *testing.T) {
	operator := fixture.Load[struct{}](t, "testdata/operator.txtar").Files
	dir := fixture.New(t, fixture.Objects(), operator)
	base := load(t, dir, nil)
	for _, c := range fixture.LoadAll[header](t, "testdata/cases") {
		for name, text := range c.Files {
			t.Run(c.Name+"/"+name, func(t *testing.T) { checkCase(t, base, c.Header, text) })
		}
	}
	t.Run("hints", func(t *testing.T) { checkHints(t, base) })
	t.Run("the log of a Pod", func(t *testing.T) { checkPodLog(t, base) })
	t.Run("inputs of a build", func(t *testing.T) { checkLoads(t, dir, base) })
}

func checkCase(t *testing.T, base *Source, h header, text string) {
	today := with(t, base, side(text, "+"))
	old := with(t, base, side(text, "-"))
	oldRan := ranOf(old, true)
	if h.NoOld {
		old = nil
	}
	change := Compare(old, today, h.Manifests)
	isThere := func(name string) bool { return !slices.Contains(h.Missing, name) }
	result := change.Result(oldRan, ranOf(today, false), Inputs{
		WasSet:     func(kind string, path crdschema.Path) bool { return !slices.Contains(h.Unset, path.In(kind)) },
		WasEdited:  func(kind string) bool { return !slices.Contains(h.Unedited, kind) },
		HasVaried:  func(kind string, path crdschema.Path) bool { return !slices.Contains(h.Unset, path.In(kind)) },
		HasExisted: isThere, HasVariable: isThere,
	})
	isTouched := map[int]bool{}
	for _, w := range change.writes {
		if w.today != nil {
			isTouched[today.position(w.today.Lparen).Line] = w.isTouched
		} else {
			isTouched[old.position(w.old.Lparen).Line] = w.isTouched
		}
	}
	warnings := slices.DeleteFunc(result.Findings, func(f report.Finding) bool {
		if (f.Severity == report.Note) != f.IsOld() {
			t.Errorf("only a note is old: %+v", f)
		}
		return f.Severity == report.Note
	})
	if (len(warnings) == 0) != (len(result.Unseen) == 0) {
		t.Errorf("%d warnings, and the reasons %q", len(warnings), result.Unseen)
	}
	for i, line := range strings.Split(text, "\n") {
		if isTouched[i+1] != strings.Contains(comment(line), "touched") {
			t.Errorf("line %d: touched is %t: %s", i+1, isTouched[i+1], line)
		}
		for _, wanted := range strings.Split(line, "want ")[1:] {
			at := slices.IndexFunc(warnings, func(f report.Finding) bool {
				texts := strings.Split(strings.Trim(wanted, `", `), `" "`)
				return f.Position == report.Position{File: caseFile, Line: i + 1} &&
					fixture.HasAll(f.Message+f.Fix, texts...)
			})
			if at < 0 {
				t.Errorf("line %d lacks its warning: %s", i+1, line)
			} else {
				warnings = slices.Delete(warnings, at, at+1)
			}
		}
	}
	if len(warnings) > 0 {
		t.Errorf("not wanted:\n%s", fixture.Describe(warnings))
	}
}

func checkHints(t *testing.T, base *Source) {
	c := fixture.Load[struct{ Hints, Secrets, ConfigMaps []string }](t, "testdata/hints.txtar")
	today := with(t, base, side(c.Files[caseFile], "+"))
	old := with(t, base, side(c.Files[caseFile], "-"))
	change := Compare(old, today, Manifests{})
	var got []string
	for _, hint := range change.Hints() {
		text := fmt.Sprintf("%s %v %t", hint.Path.In(hint.Kind), hint.Values, hint.IsUrgent)
		got = append(got, strings.TrimSuffix(text, " false"))
	}
	secrets, configMaps := change.DataKeys()
	if !slices.Equal(got, c.Header.Hints) || !slices.Equal(secrets, c.Header.Secrets) ||
		!slices.Equal(configMaps, c.Header.ConfigMaps) {
		t.Errorf("got\n%s\n%q %q", strings.Join(got, "\n"), secrets, configMaps)
	}
}

func checkPodLog(t *testing.T, base *Source) {
	const code = `type logs struct{}

func (logs) GetLogs() []byte { return nil }

func (r *R) run(ctx context.Context, w *v1.Widget) error {
	var result struct {
		Rows int    ` + "`json:\"rows,omitempty\"`" + `
		Name string ` + "`json:\"name\"`" + `
	}
	return json.Unmarshal(logs{}.GetLogs(), &result)
}`
	readsNoLog := strings.ReplaceAll(code, "GetLogs", "Read")
	for text, want := range map[string]string{code: `{"rows":100}` + "\n", readsNoLog: ""} {
		if got := Compare(nil, with(t, base, text), Manifests{}).PodLog(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// checkLoads changes what is no Go file of the project, and so needs the go command.
func checkLoads(t *testing.T, dir string, base *Source) {
	fixture.Write(t, dir, fixture.Files{"README.md": "no input of the build"})
	if load(t, dir, base) != base {
		t.Error("the same source was loaded again")
	}
	fixture.Write(t, dir, fixture.Files{"op/page.html": "another page"})
	fixture.Replace(t, dir, "_kit/names/names.go", "-a", "-b")
	var touched []string
	for _, w := range Compare(base, load(t, dir, base), Manifests{}).writes {
		if w.isTouched {
			touched = append(touched, w.today.kind)
		}
	}
	if !slices.Equal(touched, []string{"ConfigMap", "Secret"}) {
		t.Errorf("the change touches the writes of %q", touched)
	}
}
