package judge

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// noise is what differs even between runs of one build, and so cannot be held against the other build.
type noise struct {
	// values has the leaves whose values differ, as a password does. Their presence and their changes still count.
	values map[run.Location]bool
	// changes has the leaves that do not even change in the same steps.
	changes map[run.Location]bool
	// presence has the leaves and objects that come and go. They cannot be compared at all.
	presence map[run.Location]bool
}

// learnNoise takes the steps of one build by their names, and compares the first of each name with its repeats.
func learnNoise(steps map[string][]Step) noise {
	n := noise{values: map[run.Location]bool{}, changes: map[run.Location]bool{}, presence: map[run.Location]bool{}}
	for _, repeats := range steps {
		for _, step := range repeats[1:] {
			n.learn(repeats[0], step)
		}
	}
	return n
}

func (n noise) learn(a, b Step) {
	for _, id := range touched(a, b) {
		if (a.After[id] == nil) != (b.After[id] == nil) {
			n.presence[run.Location{Object: id}] = true
			continue
		}
		for _, path := range run.Paths(a.After[id], b.After[id]) {
			at := run.Location{Object: id, Path: path}
			inA, inB := a.Comparable(a.After, at), b.Comparable(b.After, at)
			switch {
			case (inA == "") != (inB == ""):
				n.presence[at] = true
			case inA != inB:
				n.values[at] = true
			}
			if a.Changes(at) != b.Changes(at) {
				n.changes[at] = true
			}
		}
	}
}

// varies reports whether a leaf differs from run to run. For a UID and a cluster IP, no second run need show that.
func (n noise) varies(at run.Location, value string) bool {
	return n.values[at] || at.Path == run.UID || strings.Contains(value, `"`+run.ServicePrefix)
}

// Varies reports whether two runs of one build have left different values in a leaf.
func (j *Judgement) Varies(at run.Location) bool { return j.noise.values[at] }

func (n noise) comesAndGoes(at run.Location) bool {
	return n.presence[at] || n.presence[run.Location{Object: at.Object}]
}

// touched lists the objects that were written to in either step.
func touched(a, b Step) []run.ID {
	all := run.State{}
	for _, m := range []Step{a, b} {
		for _, objects := range []run.State{m.Before, m.After} {
			for id := range objects {
				if m.Before[id] != m.After[id] {
					all[id] = nil
				}
			}
		}
	}
	return all.IDs()
}

var (
	timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)
	uidPattern  = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// anyTime stands for a time in a comparable value.
const anyTime = "<time>"

// IsTime reports whether a leaf holds a time of day.
func (s Step) IsTime(objects run.State, at run.Location) bool {
	return strings.Contains(s.Comparable(objects, at), anyTime)
}

// Comparable returns a leaf with its times and UIDs replaced, or "" if it is missing or means nothing.
func (s Step) Comparable(objects run.State, at run.Location) string {
	object := objects[at.Object]
	text := object.Leaf(at.Path)
	switch {
	case text == "" || s.meansNothing(at, text):
		return ""
	case at.Path.Last() == "observedGeneration":
		// How often the spec was written does not matter, only whether the controller has caught up.
		return strconv.FormatBool(text == strconv.FormatInt(object.GetGeneration(), 10))
	case len(text) < len("2006-01-02T15:04:05"):
		return text
	}
	text = timePattern.ReplaceAllLiteralString(text, anyTime)
	return uidPattern.ReplaceAllStringFunc(text, func(uid string) string {
		if id, isKnown := s.Run.UIDs[uid]; isKnown {
			return "<UID of " + id.String() + ">"
		}
		return uid
	})
}

// meansNothing holds for the zero values that an Update of a Go struct writes into a custom resource unasked.
func (s Step) meansNothing(at run.Location, text string) bool {
	isCustom := strings.Contains(at.Object.Group, ".") && !strings.HasSuffix(at.Object.Group, ".k8s.io")
	isSample := s.Run.IsSample(at.Object)
	switch text {
	case "{}", "[]":
		return isCustom || isSample
	case "false", "0", `""`:
		return isSample && !at.Path.Within(run.Status)
	}
	return false
}
