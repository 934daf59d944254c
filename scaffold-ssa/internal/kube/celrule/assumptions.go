package celrule

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// maxCases limits the cases that are tried for one rule. It is enough for a choice among 14 optional fields.
const maxCases = 1 << 15

// assumptions is one case of the analysis: what has been assumed about the object so far. A question such as "is self.a
// set?" is answered when an evaluation first asks it, and keeps that answer for the rest of the case.
type assumptions struct {
	// choices are the answers, in the order of the questions. asked counts the questions so far.
	choices []choice
	asked   int

	facts map[string]bool
	// stringValues has the strings whose value is decided, and ranges the values that each integer can still have.
	stringValues map[string]string
	ranges       map[string]interval

	// budget is the number of cases that may still be tried. All cases of one analysis share it.
	budget *int
}

// choice is the answer to one question: the index that was taken, of how many possible answers.
type choice struct{ taken, of int }

// interval includes both ends.
type interval struct{ low, high int64 }

var anyNumber = interval{math.MinInt64, math.MaxInt64}

func noAssumptions() *assumptions {
	return &assumptions{
		facts:        map[string]bool{},
		stringValues: map[string]string{},
		ranges:       map[string]interval{},
		budget:       new(maxCases),
	}
}

// always reports whether claim is true in every case that extends the given assumptions. It searches depth first: it
// runs claim, changes the last answer that has an alternative, and runs claim again from the start.
func (given *assumptions) always(claim func(*assumptions) bool) bool {
	var choices []choice
	for ; *given.budget > 0; *given.budget-- {
		tried := &assumptions{
			choices:      choices,
			facts:        maps.Clone(given.facts),
			stringValues: maps.Clone(given.stringValues),
			ranges:       maps.Clone(given.ranges),
			budget:       given.budget,
		}
		if !claim(tried) {
			return false
		}
		choices = nextChoices(tried.choices)
		if choices == nil {
			// If a nested call of always has run out of budget, the questions have changed and cases may be missed.
			return *given.budget > 0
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

// pick returns this case's answer to the next question, as a number below answers. A new question gets 0.
func (given *assumptions) pick(answers int) int {
	if given.asked == len(given.choices) {
		given.choices = append(given.choices, choice{of: answers})
	}
	given.asked++
	return min(given.choices[given.asked-1].taken, answers-1)
}

// isTrue decides a statement that may be either true or false. Its text identifies it.
func (given *assumptions) isTrue(statement string) bool {
	if _, decided := given.facts[statement]; !decided {
		given.facts[statement] = given.pick(2) == 1
	}
	return given.facts[statement]
}

// isString decides whether the named string equals text. allowed is the string's enum, if it has one.
func (given *assumptions) isString(name string, allowed []string, text string) bool {
	if _, known := given.stringValues[name]; !known {
		switch {
		case len(allowed) > 0:
			given.stringValues[name] = allowed[given.pick(len(allowed))]
		case given.isTrue(name + " is " + text):
			given.stringValues[name] = text
		default:
			return false
		}
	}
	return given.stringValues[name] == text
}

// compare decides whether the named integer is below, at or above n, and returns -1, 0 or 1.
func (given *assumptions) compare(name string, allowed interval, n int64) int {
	left, narrowed := given.ranges[name]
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
	if len(parts) > 0 { // empty only if the schema allows no number at all
		left = parts[given.pick(len(parts))]
	}
	given.ranges[name] = left
	return cmp.Compare(left.low, n)
}
