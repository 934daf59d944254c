package judge

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// shown is the way of every text from a run into a report. A manager can put a Secret's value into a name, a
// path, a value or a message, so each goes through the filter, with what the control runs have had in its place.
type shown struct {
	filter *secret.Filter
	// These are of the control runs. names and steps are by Kind, and steps also by the path before them.
	names     map[string]texts
	steps     map[state.Spot]texts
	revisions map[state.ID]map[*state.Object]bool
	messages  texts
	// ofSamples are the names that the user has chosen.
	ofSamples []string
}

// texts has each once.
type texts []string

func (t texts) with(text string) texts {
	if slices.Contains(t, text) {
		return t
	}
	return append(t, text)
}

func newShown(evidence Evidence) *shown {
	s := &shown{
		filter:    evidence.Filter,
		names:     map[string]texts{},
		steps:     map[state.Spot]texts{},
		revisions: map[state.ID]map[*state.Object]bool{},
	}
	for _, sample := range evidence.Samples {
		s.ofSamples = append(s.ofSamples, sample.Object.GetName(), sample.Object.GetNamespace())
	}
	for _, run := range evidence.Controls {
		s.messages = s.messages.with(run.Halted)
		for _, refusal := range run.Refused {
			s.messages = s.messages.with(refusal)
		}
		for _, step := range run.Steps {
			s.learn(step)
		}
	}
	return s
}

func (s *shown) learn(step *recording.Step) {
	for id, object := range step.After {
		if s.revisions[id] == nil {
			s.revisions[id] = map[*state.Object]bool{}
		}
		if !s.revisions[id][object] {
			s.revisions[id][object] = true
			s.learnPaths(id, state.Paths(object)...)
		}
	}
	for _, request := range step.Requests {
		s.learnPaths(request.Object, request.Changed...)
		s.messages = s.messages.with(request.Message).with(request.Manager)
	}
	for _, trial := range step.Trials {
		s.learnPaths(trial.Object, trial.Path)
		s.messages = s.messages.with(trial.Detail)
	}
}

func (s *shown) learnPaths(id state.ID, paths ...state.Path) {
	s.names[id.Kind] = s.names[id.Kind].with(id.Name).with(id.Namespace)
	for _, path := range paths {
		for ; path != ""; path = path.Parent() {
			at := inKind(id, path.Parent())
			s.steps[at] = s.steps[at].with(path.LastStep())
		}
	}
}

func inKind(id state.ID, path state.Path) state.Spot {
	return state.Spot{Object: state.ID{Kind: id.Kind}, Path: path}
}

// message is for an error, a refusal or a field manager's name.
func (s *shown) message(text string, longest int) string {
	return report.Clip(s.filter.Show(text, s.messages), longest)
}

func (s *shown) id(id state.ID) state.ID {
	names := slices.Concat(s.names[id.Kind], s.ofSamples)
	id.Namespace, id.Name = s.filter.Show(id.Namespace, names), s.filter.Show(id.Name, names)
	return id
}

func (s *shown) spot(at state.Spot) state.Spot {
	return state.Spot{Object: s.id(at.Object), Path: s.path(at.Object, at.Path)}
}

func (s *shown) path(id state.ID, path state.Path) state.Path {
	if path == "" {
		return ""
	}
	step := path.LastStep()
	if !path.IsIndex() {
		step = s.filter.Show(step, s.steps[inKind(id, path.Parent())])
	}
	return s.path(id, path.Parent()).WithStep(step)
}

// field is how findings and the config name a spot.
func (s *shown) field(at state.Spot) string { return s.path(at.Object, at.Path).In(at.Object.Kind) }

// value is that at a spot. Of a Secret itself, only its type, labels and owners have one.
func (s *shown) value(in state.State, at state.Spot) string {
	object := in[at.Object]
	text := object.JSON(at.Path)
	isHarmless := at.Path == state.PathOf("type") || at.Path == state.UID ||
		at.Path.Within(state.PathOf("metadata", "labels")) ||
		at.Path.Within(state.PathOf("metadata", "ownerReferences"))
	switch {
	case object != nil && at.Path == "":
		return "present"
	case text == "":
		return "absent"
	case at.Object.IsSecret() && !isHarmless:
		return secret.Hidden
	}
	var inControl texts
	for revision := range s.revisions[at.Object] {
		inControl = inControl.with(withoutHTMLEscapes.Replace(revision.JSON(at.Path)))
	}
	return report.Clip(s.filter.Show(withoutHTMLEscapes.Replace(text), inControl), 120)
}

var withoutHTMLEscapes = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
