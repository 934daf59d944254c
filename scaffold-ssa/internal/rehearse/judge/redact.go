package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Redactor hides what may come from a Secret in a text from a run. A manager can put a Secret's value into a name,
// a path, a value or a message. So each text goes through the filter, with what the control runs had in its place.
type Redactor struct {
	filter *secret.Filter
	// These are from the control runs. names is by Kind, and the elements of paths by Kind and parent path.
	names     map[string][]string
	elements  map[run.Location][]string
	revisions map[run.ID][]*run.Object
	messages  []string
	// lines are those of their logs, by their forms.
	lines map[string][]string
	// shown remembers what the filter has made of a text in a place, since most come again in every step.
	shown map[placedText]string
	// ofSamples are the names that the user has chosen.
	ofSamples []string
}

func (j *Judgement) newRedactor() *Redactor {
	r := &Redactor{
		filter:    j.Filter,
		lines:     map[string][]string{},
		shown:     map[placedText]string{},
		names:     map[string][]string{},
		elements:  map[run.Location][]string{},
		revisions: map[run.ID][]*run.Object{},
	}
	for _, sample := range j.Samples {
		r.ofSamples = append(r.ofSamples, sample.Object.GetName(), sample.Object.GetNamespace())
	}
	for _, control := range j.Controls {
		r.messages = addOnce(r.messages, control.Halted)
		for _, log := range control.Logs {
			for line := range strings.Lines(log.Text) {
				const enough = 30
				if form := formOf(line); len(r.lines[form]) < enough {
					r.lines[form] = addOnce(r.lines[form], line)
				}
			}
		}
		for _, step := range control.Steps {
			r.learn(step, j.outcomes[step])
		}
	}
	return r
}

func addOnce(list []string, texts ...string) []string {
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

func (r *Redactor) learn(step *run.Step, outcomes []Outcome) {
	for id, object := range step.After {
		if object != step.Before[id] {
			r.revisions[id] = append(r.revisions[id], object)
			r.learnPaths(id, run.Changed(step.Before[id], object)...)
		}
	}
	r.messages = addOnce(r.messages, step.Name)
	for _, refusal := range step.Refusals {
		r.messages = addOnce(r.messages, refusal.Reason)
	}
	for _, request := range step.Requests {
		r.learnPaths(request.Object, request.Changed...)
		r.messages = addOnce(r.messages, request.Message, request.Manager)
	}
	for _, outcome := range outcomes {
		r.learnPaths(outcome.Object, outcome.Path)
		r.messages = addOnce(r.messages, outcome.Detail)
	}
}

func (r *Redactor) learnPaths(id run.ID, paths ...run.Path) {
	r.names[id.Kind] = addOnce(r.names[id.Kind], id.Name, id.Namespace)
	for _, path := range paths {
		for ; path != ""; path = path.Parent() {
			at := inKind(id, path.Parent())
			r.elements[at] = addOnce(r.elements[at], path.LastElement())
		}
	}
}

func inKind(id run.ID, path run.Path) run.Location {
	return run.Location{Object: run.ID{Kind: id.Kind}, Path: path}
}

type placedText struct {
	// sort tells messages, names, elements of paths and values apart.
	sort string
	at   run.Location
	text string
}

// show filters a text. inControl returns what the control runs had in its place.
func (r *Redactor) show(text placedText, inControl func() []string) string {
	shown, isKnown := r.shown[text]
	if !isKnown {
		shown = r.filter.Show(text.text, inControl())
		r.shown[text] = shown
	}
	return shown
}

// Message redacts an error or a refusal, and cuts it off.
func (r *Redactor) Message(text string, longest int) string {
	return report.Clip(r.show(placedText{sort: "message", text: text}, func() []string { return r.messages }), longest)
}

// Log redacts what a manager has printed. Each line is held to the control runs' lines of the same form.
func (r *Redactor) Log(text string) string {
	var shown strings.Builder
	for line := range strings.Lines(text) {
		shown.WriteString(r.filter.Show(line, r.lines[formOf(line)]))
	}
	return shown.String()
}

var word = regexp.MustCompile(`\w+`)

// formOf is a line's punctuation.
func formOf(line string) string { return word.ReplaceAllLiteralString(line, "") }

// Object redacts an object, and lists it with a line for each leaf.
func (r *Redactor) Object(in run.State, id run.ID) string {
	var text strings.Builder
	text.WriteString(r.ID(id).String() + "\n")
	for _, owner := range in[id].Owners("") {
		fmt.Fprintf(&text, "  field manager %q, applies: %v\n", r.FieldManager(owner.Manager), owner.Applies)
	}
	for _, path := range run.Paths(in[id]) {
		fmt.Fprintf(&text, "  %s: %s\n", r.path(id, path), r.value(in, run.Location{Object: id, Path: path}))
	}
	return text.String()
}

// FieldManager redacts the name of one. The server allows no longer name.
func (r *Redactor) FieldManager(name string) string { return r.Message(name, 128) }

// ID redacts an object's name and namespace.
func (r *Redactor) ID(id run.ID) run.ID {
	names := func() []string { return slices.Concat(r.names[id.Kind], r.ofSamples) }
	id.Namespace = r.show(placedText{"name", inKind(id, ""), id.Namespace}, names)
	id.Name = r.show(placedText{"name", inKind(id, ""), id.Name}, names)
	return id
}

// Location redacts an object's name, and the keys in a path.
func (r *Redactor) Location(at run.Location) run.Location {
	return run.Location{Object: r.ID(at.Object), Path: r.path(at.Object, at.Path)}
}

func (r *Redactor) path(id run.ID, path run.Path) run.Path {
	if path == "" {
		return ""
	}
	element := path.LastElement()
	if !path.IsIndex() {
		parent := inKind(id, path.Parent())
		element = r.show(placedText{"element", parent, element}, func() []string { return r.elements[parent] })
	}
	return r.path(id, path.Parent()).Append(element)
}

// field is how findings and the config name a location.
func (r *Redactor) field(at run.Location) string {
	return r.path(at.Object, at.Path).In(at.Object.Kind)
}

// Values redacts the values that a location has in two states. Of long ones, it shows the part where they differ.
func (r *Redactor) Values(old, now run.State, at run.Location) (was, is string) {
	const longest, lead = 120, 30
	a, b := []rune(r.value(old, at)), []rune(r.value(now, at))
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > longest-lead && !slices.Equal(a, b) {
		return "…" + report.Clip(string(a[same-lead:]), longest), "…" + report.Clip(string(b[same-lead:]), longest)
	}
	return report.Clip(string(a), longest), report.Clip(string(b), longest)
}

// value shows of a Secret itself at most the type, UID, labels and owners.
func (r *Redactor) value(in run.State, at run.Location) string {
	object := in[at.Object]
	text := object.JSON(at.Path)
	isHarmless := at.Path == run.PathOf("type") || at.Path == run.UID ||
		at.Path.Within(run.PathOf("metadata", "labels")) ||
		at.Path.Within(run.OwnerReferences)
	switch {
	case object != nil && at.Path == "":
		return "present"
	case text == "":
		return "absent"
	case at.Object.IsSecret() && !isHarmless:
		return secret.Hidden
	}
	return r.show(placedText{"value", at, withoutHTMLEscapes.Replace(text)}, func() (inControl []string) {
		for _, revision := range r.revisions[at.Object] {
			inControl = addOnce(inControl, withoutHTMLEscapes.Replace(revision.JSON(at.Path)))
		}
		return inControl
	})
}

var withoutHTMLEscapes = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
