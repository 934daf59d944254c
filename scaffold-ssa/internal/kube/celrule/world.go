package celrule

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// maxWorlds bounds the cases that one rule is tried in. It is enough for a choice among 14 fields.
const maxWorlds = 1 << 15

// world is one case of a case analysis: what is assumed of an object so far. A
// question is decided when an evaluation first asks it, and has that answer from then on.
type world struct {
	// choices are the answers, in the order of the questions, and asked counts those that have come up.
	choices []choice
	asked   int

	facts map[string]bool
	// texts has the strings that are known, and ranges what is left for each whole number.
	texts  map[string]string
	ranges map[string]interval

	// budget is shared by all worlds of one analysis.
	budget *int
}

type choice struct{ taken, of int }

// interval includes both ends.
type interval struct{ low, high int64 }

var anyNumber = interval{math.MinInt64, math.MaxInt64}

func newWorld() *world {
	return &world{
		facts:  map[string]bool{},
		texts:  map[string]string{},
		ranges: map[string]interval{},
		budget: new(maxWorlds),
	}
}

// always reports whether a claim holds however the questions that w leaves open are answered.
func (w *world) always(claim func(*world) bool) bool {
	var choices []choice
	for ; *w.budget > 0; *w.budget-- {
		tried := &world{
			choices: choices,
			facts:   maps.Clone(w.facts),
			texts:   maps.Clone(w.texts),
			ranges:  maps.Clone(w.ranges),
			budget:  w.budget,
		}
		if !claim(tried) {
			return false
		}
		choices = nextChoices(tried.choices)
		if choices == nil {
			// A claim inside this one that ran out of budget has changed the questions.
			return *w.budget > 0
		}
	}
	return false
}

// nextChoices changes the last answer that has an alternative, or returns nil if none has.
func nextChoices(choices []choice) []choice {
	for i, c := range slices.Backward(choices) {
		if c.taken+1 < c.of {
			choices[i].taken++
			return choices[:i+1]
		}
	}
	return nil
}

// pick answers a question that has so many answers.
func (w *world) pick(answers int) int {
	if w.asked == len(w.choices) {
		w.choices = append(w.choices, choice{of: answers})
	}
	w.asked++
	return min(w.choices[w.asked-1].taken, answers-1)
}

// isTrue decides a statement of which nothing is known.
func (w *world) isTrue(statement string) bool {
	if _, decided := w.facts[statement]; !decided {
		w.facts[statement] = w.pick(2) == 1
	}
	return w.facts[statement]
}

// isText decides whether the string of this name is a given one. allowed is its enum, if it has one.
func (w *world) isText(name string, allowed []string, text string) bool {
	if _, known := w.texts[name]; !known {
		switch {
		case len(allowed) > 0:
			w.texts[name] = allowed[w.pick(len(allowed))]
		case w.isTrue(name + " is " + text):
			w.texts[name] = text
		default:
			return false
		}
	}
	return w.texts[name] == text
}

// compare decides whether the number of this name is below, at or above n.
func (w *world) compare(name string, allowed interval, n int64) int {
	left, narrowed := w.ranges[name]
	if !narrowed {
		left = allowed
	}
	var parts []interval
	if left.low < n {
		parts = append(parts, interval{left.low, min(left.high, n-1)})
	}
	if left.low <= n && n <= left.high {
		parts = append(parts, interval{n, n})
	}
	if n < left.high {
		parts = append(parts, interval{max(left.low, n+1), left.high})
	}
	if len(parts) > 0 { // or the schema allows no number at all
		left = parts[w.pick(len(parts))]
	}
	w.ranges[name] = left
	return cmp.Compare(left.low, n)
}
