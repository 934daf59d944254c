package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// noise is what differs even between runs of one build, and so cannot be held against the other build.
type noise struct {
	// values has the leaves whose values differ, as a password does. Their presence and their changes still count.
	values map[run.Location]bool
	// givenValues has those among them of which even a value that a user has written comes and goes. Such is an item
	// of a list without keys, if the list has another order in each run.
	givenValues map[run.Location]bool
	// changes has the leaves that do not even change in the same steps.
	changes map[run.Location]bool
	// presence has the leaves and objects that come and go. They cannot be compared at all.
	presence map[run.Location]bool
	// ofCreations has the leaves whose values differ between two creations of a sample by one build. They may follow
	// what else is on the cluster, so they are noise only where a sample is held to its creation.
	ofCreations map[run.Location]bool
}

// learnNoise takes the steps of one build by their names, and compares the first of each name with its repeats.
func learnNoise(steps map[string][]Step, creations map[creation][]Step) noise {
	type set = map[run.Location]bool
	n := noise{values: set{}, givenValues: set{}, changes: set{}, presence: set{}, ofCreations: set{}}
	for _, repeats := range steps {
		for _, step := range repeats[1:] {
			n.learn(repeats[0], step)
		}
	}
	for key, repeats := range creations {
		for _, step := range repeats[1:] {
			n.learnFromCreations(key, repeats[0], step)
		}
	}
	return n
}

// learnFromCreations also takes a Secret's data for random, so that a generated password costs no further run.
func (n noise) learnFromCreations(key creation, a, b Step) {
	for _, id := range objectsOf(key.sample, a) {
		for _, path := range run.Changed(a.After[id], b.After[id]) {
			at := run.Location{Object: id, Path: path}
			if inA, inB := a.Comparable(a.After, at), b.Comparable(b.After, at); inA != inB && inA != "" && inB != "" {
				n.ofCreations[at] = true
				if !key.byNew && id.IsSecret() && path.Within(run.PathOf("data")) {
					n.values[at] = true
				}
			}
		}
	}
}

func (n noise) learn(a, b Step) {
	for _, id := range touched(a, b) {
		if (a.After[id] == nil) != (b.After[id] == nil) {
			if !followsWorkload(a, b, id) {
				n.presence[run.Location{Object: id}] = true
			}
			continue
		}
		changes := slices.Concat(run.Changed(a.Before[id], a.After[id]), run.Changed(b.Before[id], b.After[id]))
		if a.Before[id] == nil && b.Before[id] == nil {
			changes = nil
		}
		for _, path := range slices.Concat(run.Changed(a.After[id], b.After[id]), a.After[id].Generations(), changes) {
			at := run.Location{Object: id, Path: path}
			inA, inB := a.Comparable(a.After, at), b.Comparable(b.After, at)
			switch {
			case (inA == "") != (inB == ""):
				n.presence[at] = true
			case inA != inB:
				n.values[at] = true
				n.givenValues[at] = n.givenValues[at] || a.isGiven(at, inA) || b.isGiven(at, inB)
			}
			if a.Changes(at) != b.Changes(at) {
				n.changes[at] = true
			}
		}
	}
}

// isGiven reports whether a value is one that a sample's user has written, and so is no noise in this step,
// even if the manager makes one up for a sample that lacks it.
func (s Step) isGiven(at run.Location, value string) bool {
	const shortest = len(`"abc"`)
	return len(value) >= shortest && strings.Contains(s.Contents[s.Run.SampleOf[at.Object]], ":"+value)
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
	ipPattern   = regexp.MustCompile(`\b\d+\.\d+\.\d+\.\d+\b`)
)

// These stand in a comparable value for a time, and for what the server has handed out.
const anyTime, handedOut = "<time>", "<handed out to "

// isHandedOut reports whether a leaf has a UID, a cluster IP or a node port that the server has chosen.
func (s Step) isHandedOut(at run.Location) bool {
	// A reference follows the object that it names, which has a UID of its own to show that it is new.
	return at.Path == run.UID || (at.Object.Kind == "Service" && strings.Contains(s.Comparable(s.After, at), handedOut))
}

// IsTime reports whether a leaf holds a time of day.
func (s Step) IsTime(objects run.State, at run.Location) bool {
	return strings.Contains(s.Comparable(objects, at), anyTime)
}

// Comparable returns a leaf without what differs in every run: times, and what the server has handed out in this one.
// It is empty if the leaf is missing.
func (s Step) Comparable(objects run.State, at run.Location) string {
	object := objects[at.Object]
	text := object.Leaf(at.Path)
	switch {
	case text == "":
		return ""
	case at.Path.IsGeneration():
		// How often the spec was written does not matter, only whether the controller has caught up.
		return strconv.FormatBool(text == strconv.FormatInt(object.GetGeneration(), 10))
	case at.Path == run.UID, isNodePort(at) && len(object.Owners(at.Path)) == 0:
		return handedOut + at.Object.String() + ">"
	case len(text) < len(`"10.0.0.1"`):
		return text
	}
	text = run.AnyUID.ReplaceAllStringFunc(text, func(uid string) string {
		if id, isKnown := s.Run.UIDs[uid]; isKnown {
			return handedOut + id.String() + ">"
		}
		return uid
	})
	text = ipPattern.ReplaceAllStringFunc(text, func(address string) string {
		id, isKnown := s.Run.Addresses[address]
		if !isKnown {
			return address
		}
		for other, service := range objects { // in a long run, the server hands some out twice
			if service.Leaf(clusterIP) == strconv.Quote(address) && other.Kind == "Service" {
				id = other
			}
		}
		return handedOut + id.String() + ">"
	})
	return timePattern.ReplaceAllLiteralString(text, anyTime)
}

var clusterIP = run.PathOf("spec", "clusterIP")

func isNodePort(at run.Location) bool {
	return at.Object.Kind == "Service" && (at.Path.Last() == "nodePort" || at.Path.Last() == "healthCheckNodePort")
}
