package vary

import (
	"slices"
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
		sets := &setter{kind: k, group: g}
		sets.visitRoot(s.content, g.schema)
		sets.linkMounts()
		for _, e := range append(k.givenEdits(s.content, g.schema), sets.edits...) {
			if e.progress = k.progressOf(e); s.edits[e.key()] == nil {
				s.edits[e.key()] = e
				all = append(all, e)
			}
		}
	}
	isDealt := map[string]bool{}
	all = slices.DeleteFunc(all, func(e *edit) bool {
		// A given value is edited once in a group. A new one is tried once for the Kind, unless it is urgent.
		key, dealt := e.key(), k.isDealt
		if e.isLatestTag {
			key = "latest"
		} else if e.isOfGiven || k.hints.worthOf(e.path) == urgent {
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
			if !first.isOfGiven && first.depth() > 1 {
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
