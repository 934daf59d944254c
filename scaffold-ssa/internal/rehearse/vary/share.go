package vary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// prepare fills the queues of the groups that have none yet. That waits for the first variation, so that it knows
// what the samples of all groups set.
func (k *kind) prepare() {
	for _, g := range k.groups {
		if !g.isPrepared {
			g.isPrepared = true
			k.deal(g)
		}
	}
}

// deal gives each edit to one of the samples of a group that can make it.
func (k *kind) deal(g *group) {
	var all []*edit
	for _, s := range g.samples {
		sets := &setter{kind: k}
		sets.visitRoot(s.content, g.schema)
		sets.linkMounts()
		for _, e := range append(givenEdits(s.content, g.schema), sets.edits...) {
			if e.progress = k.progressOf(e); s.edits[e.key()] == nil {
				s.edits[e.key()] = e
				all = append(all, e)
			}
		}
	}
	isDealt := map[string]bool{}
	all = slices.DeleteFunc(all, func(e *edit) bool {
		// A drop or a change is made once in a group. A new value is tried once for the Kind.
		key, dealt := e.key(), k.isDealt
		if e.isLatestTag {
			key = "latest"
		} else if e.verb == dropped || e.verb == changed {
			dealt = isDealt
		}
		wasDealt := dealt[key]
		dealt[key] = true
		return wasDealt
	})
	homes := map[string]*sample{}
	for _, batch := range k.batches(all) {
		for len(batch) > 0 {
			first := batch[0]
			// A choice is tried where its struct was filled in, which then has been done before.
			home := ""
			if first.verb != dropped && first.verb != changed && first.after != nil {
				home = first.top()
			}
			s := homes[home]
			if home == "" || s == nil || s.edits[first.key()] == nil {
				s = g.leastBusyWith(first)
				homes[home] = s
			}
			s.enqueue(k.newTrial(s.own(batch)))
			batch = slices.DeleteFunc(batch, func(e *edit) bool { return s.edits[e.key()] != nil })
		}
	}
}

func (g *group) leastBusyWith(e *edit) *sample {
	able := slices.DeleteFunc(slices.Clone(g.samples), func(s *sample) bool { return s.edits[e.key()] == nil })
	return slices.MinFunc(able, func(a, b *sample) int { return len(a.queue) - len(b.queue) })
}

// own returns the sample's edits that do the same as the given ones, which may be another sample's.
func (s *sample) own(edits []*edit) []*edit {
	var own []*edit
	for _, e := range edits {
		if twin := s.edits[e.key()]; twin != nil {
			own = append(own, twin)
		}
	}
	return own
}

// batches decides which edits are first tried together. An edit shows more alone, since a manager that overlooks one
// field may still write because of another. So drops, changes and choices only go together where a phase has more of
// them than its share of the budget.
func (k *kind) batches(edits []*edit) [][]*edit {
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.phase, b.phase) })
	counts := map[phase]int{}
	for _, e := range edits {
		if e.batch == "" && k.hints.worthOf(e.path) < unread && (e.verb != dropped || e.depth() <= 2) {
			counts[e.phase]++
		}
	}
	var batches [][]*edit
	open := map[string]int{}
	rounds := map[string]int{}
	for _, e := range edits {
		// Edits in different rounds cannot go together: they are values of one field, or drops inside one another.
		round := len(e.tokens)
		if e.verb != dropped {
			round = rounds[fmt.Sprint(e.phase, e.name)]
			rounds[fmt.Sprint(e.phase, e.name)]++
		}
		name, size := k.batchOf(e, (counts[e.phase]+shares[e.phase]-1)/shares[e.phase])
		if e.batch != "" {
			round = 0
		}
		name = fmt.Sprint(name, e.phase, e.verb, round)
		if i, isOpen := open[name]; isOpen && len(batches[i]) < size {
			batches[i] = append(batches[i], e)
		} else {
			open[name] = len(batches)
			batches = append(batches, []*edit{e})
		}
	}
	return batches
}

// batchOf names the batch for an edit, and says how large that may grow. With batches of the size crowd, the edit's
// phase would keep to its share.
func (k *kind) batchOf(e *edit, crowd int) (name string, size int) {
	const unlimited = 1 << 30
	worth := k.hints.worthOf(e.path)
	isImmutable := slices.ContainsFunc(e.schema.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return strings.Contains(rule.Rule, "oldSelf")
	})
	switch {
	case isImmutable || e.isLatestTag || (e.verb == set && e.batch == ""):
		return e.key(), 1
	case worth == unread && e.batch != "false":
		return "unread", unlimited
	case e.batch != "":
		return e.batch, unlimited
	case worth == urgent || e.value0() == int64(0):
		return e.key(), 1
	case e.verb == dropped && e.depth() > 2:
		return e.top(), unlimited
	case e.verb == dropped && e.depth() == 1:
		return e.key(), 1
	}
	return "crowd", crowd
}

func (e *edit) value0() jsonobj.Value {
	if len(e.values) == 0 {
		return nil
	}
	return e.values[0]
}
