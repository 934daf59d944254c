package judge

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// noise is what differs between runs of one build.
type noise struct {
	// values differ, as a password does. It still counts whether such a leaf is there, and when it changes.
	values map[state.Spot]bool
	// changes has those of them that do not even change in the same steps.
	changes map[state.Spot]bool
	// presence has the leaves and objects that come and go. They cannot be compared at all.
	presence map[state.Spot]bool
}

// learnNoise takes the plays of each step by one build.
func learnNoise(steps map[string][]moment) noise {
	n := noise{values: map[state.Spot]bool{}, changes: map[state.Spot]bool{}, presence: map[state.Spot]bool{}}
	for _, plays := range steps {
		var first *moment
		for _, play := range plays {
			switch {
			case play.After == nil || play.TrialsOnly:
			case first == nil:
				first = &play
			default:
				n.learn(*first, play)
			}
		}
	}
	return n
}

func (n noise) learn(a, b moment) {
	for _, id := range touched(a, b) {
		if (a.After[id] == nil) != (b.After[id] == nil) {
			n.presence[state.Spot{Object: id}] = true
			continue
		}
		for _, path := range state.Paths(a.After[id], b.After[id]) {
			at := state.Spot{Object: id, Path: path}
			inA, inB := a.comparable(a.After, at), b.comparable(b.After, at)
			switch {
			case (inA == "") != (inB == ""):
				n.presence[at] = true
			case inA != inB:
				n.values[at] = true
			}
			if a.changes(at) != b.changes(at) {
				n.changes[at] = true
			}
		}
	}
}

// varies reports whether a leaf differs by itself. Of a Service's address, that needs no second run to show.
func (n noise) varies(at state.Spot, value string) bool {
	return n.values[at] || at.Path == state.UID || strings.Contains(value, `"`+recording.ServicePrefix)
}

func (n noise) comesAndGoes(at state.Spot) bool {
	return n.presence[at] || n.presence[state.Spot{Object: at.Object}]
}

// touched lists the objects that either play of a step has written to.
func touched(a, b moment) []state.ID {
	all := state.State{}
	for _, m := range []moment{a, b} {
		for _, objects := range []state.State{m.Before, m.After} {
			for id := range objects {
				if m.Before[id] != m.After[id] {
					all[id] = nil
				}
			}
		}
	}
	return all.IDs()
}

// changes reports whether a leaf that was there before the step has another value after it.
func (m moment) changes(at state.Spot) bool {
	before := m.Before[at.Object].Leaf(at.Path)
	return before != "" && before != m.After[at.Object].Leaf(at.Path)
}

var (
	timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)
	uidPattern  = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// anyTime stands for a time in a comparable value.
const anyTime = "<time>"

// comparable is a leaf without what is sure to differ between runs, or empty.
func (m moment) comparable(objects state.State, at state.Spot) string {
	object := objects[at.Object]
	text := object.Leaf(at.Path)
	switch {
	case text == "" || m.meansNothing(at, text):
		return ""
	case at.Path.Last() == "observedGeneration":
		// How many times a spec was written is no result. Whether the controller has caught up is.
		return strconv.FormatBool(text == strconv.FormatInt(object.GetGeneration(), 10))
	case len(text) < len("2006-01-02T15:04:05"):
		return text
	}
	text = timePattern.ReplaceAllLiteralString(text, anyTime)
	return uidPattern.ReplaceAllStringFunc(text, func(uid string) string {
		if id, isKnown := m.run.UIDs[uid]; isKnown {
			return "<UID of " + id.String() + ">"
		}
		return uid
	})
}

// meansNothing holds for what an Update of a typed custom resource writes unasked.
func (m moment) meansNothing(at state.Spot, text string) bool {
	isCustom := strings.Contains(at.Object.Group, ".") && !strings.HasSuffix(at.Object.Group, ".k8s.io")
	isSample := m.run.IsSample(at.Object)
	switch text {
	case "{}", "[]":
		return isCustom || isSample
	case "false", "0", `""`:
		return isSample && !at.Path.Within(status)
	}
	return false
}

var status = state.PathOf("status")
