package reach

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// diff pairs the steps of two builds.
type diff struct {
	// twins has each step's counterpart in the other build, which is the same or has replaced it.
	twins map[*step]*step
	// isSame has the steps of both builds that have not changed.
	isSame map[*step]bool
	// renamed gives the texts of the old build the names that the functions have now.
	renamed *strings.Replacer
	trees   map[*step]string
}

func newDiff(old, today *Source) *diff {
	d := &diff{twins: map[*step]*step{}, isSame: map[*step]bool{}, trees: map[*step]string{}}
	before, after := byKey(old), byKey(today)
	d.renamed = strings.NewReplacer(d.findRenamed(before, after)...)
	d.trees = map[*step]string{}
	for key, roots := range before {
		d.align(roots, after[key], 0)
	}
	return d
}

// byKey groups the roots of the functions. A package may have several init functions.
func byKey(s *Source) map[string][]*step {
	roots := map[string][]*step{}
	for _, f := range s.functions {
		roots[f.key] = append(roots[f.key], f.root)
	}
	for _, list := range roots {
		slices.SortStableFunc(list, func(a, b *step) int { return len(a.in.steps) - len(b.in.steps) })
	}
	return roots
}

// findRenamed gives a function of the old build the key of one that differs only by its name or its package. It returns
// pairs of the old and the new name.
func (d *diff) findRenamed(before, after map[string][]*step) []string {
	d.renamed = strings.NewReplacer()
	added := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if before[key] == nil {
			added[withoutLocalNames(d.tree(after[key][0]))] = key
		}
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(before)) {
		now := added[withoutLocalNames(d.tree(before[key][0]))]
		if after[key] == nil && now != "" && before[now] == nil {
			before[now] = before[key]
			delete(before, key)
			names = append(names, functionMark+key+functionMark, functionMark+now+functionMark)
		}
	}
	return names
}

func (d *diff) text(st *step) string { return d.renamed.Replace(st.text) }

// tree returns the text of a step with all that is inside it.
func (d *diff) tree(st *step) string {
	if d.trees[st] == "" {
		var text strings.Builder
		text.WriteString(d.text(st))
		for _, block := range st.children() {
			for _, child := range block {
				text.WriteString(d.tree(child) + ";")
			}
			text.WriteString("}")
		}
		d.trees[st] = text.String()
	}
	return d.trees[st]
}

func (st *step) children() [3][]*step {
	var roots []*step
	for _, literal := range st.literals {
		roots = append(roots, literal.root)
	}
	return [3][]*step{st.blocks[0], st.blocks[1], roots}
}

var localName = regexp.MustCompile(localMark + "[^" + localMark + "]*" + localMark)

// withoutLocalNames numbers the local variables of a function's text in the order of their first use.
func withoutLocalNames(text string) string {
	numbers := map[string]string{}
	return report.Digest(localName.ReplaceAllStringFunc(text, func(name string) string {
		if numbers[name] == "" {
			numbers[name] = fmt.Sprint("$", len(numbers))
		}
		return numbers[name]
	}))
}

// align pairs the steps of two blocks in order. It first takes those that are the same with all inside them. Each later
// round asks for less, and looks only between the pairs of the round before.
func (d *diff) align(old, today []*step, round int) {
	rounds := []func(*step) string{d.tree, d.text, sortOf, func(st *step) string { return fmt.Sprintf("%T", st.node) }}
	if round == len(rounds) {
		return
	}
	i, j := 0, 0
	for _, match := range commonSubsequence(old, today, rounds[round]) {
		d.align(old[i:match[0]], today[j:match[1]], round+1)
		a, b := old[match[0]], today[match[1]]
		d.pair(a, b, a.above() == nil && withoutLocalNames(d.tree(a)) == withoutLocalNames(d.tree(b)))
		i, j = match[0]+1, match[1]+1
	}
	d.align(old[i:], today[j:], round+1)
}

// sortOf is the same for steps that are likely to have replaced each other: they start alike, and both write or not.
func sortOf(st *step) string {
	start, _, _ := strings.Cut(st.text, ",")
	if i := slices.IndexFunc(st.calls, func(c *call) bool { return c.isWrite }); i >= 0 {
		return "write " + st.calls[i].kind
	}
	return start
}

func (d *diff) pair(old, today *step, isOnlyRenamed bool) {
	d.twins[old], d.twins[today] = today, old
	if isOnlyRenamed || d.text(old) == d.text(today) {
		d.isSame[old], d.isSame[today] = true, true
	}
	for i, block := range old.children() {
		if !isOnlyRenamed {
			d.align(block, today.children()[i], 0)
			continue
		}
		for j, child := range block {
			d.pair(child, today.children()[i][j], true)
		}
	}
}

// commonSubsequence returns the indexes of the most pairs with equal keys that keep the order of both lists.
func commonSubsequence(a, b []*step, keyOf func(*step) string) [][2]int {
	keys := map[*step]string{}
	for _, st := range slices.Concat(a, b) {
		keys[st] = keyOf(st)
	}
	// longest[i][j] counts the pairs of a[i:] and b[j:].
	longest := make([][]int, len(a)+1)
	for i := len(a); i >= 0; i-- {
		longest[i] = make([]int, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			if keys[a[i]] == keys[b[j]] {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	var pairs [][2]int
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case keys[a[i]] == keys[b[j]]:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
