package vary

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// kind is one version of a Kind. Its samples share a budget.
type kind struct {
	inventor
	name     string
	hints    *hintTree
	groups   []*group
	progress map[string]*progress
	isDealt  map[string]bool
}

// group has the samples of a Kind that make children of the same shape.
type group struct {
	schema     *crdschema.Schema
	samples    []*sample
	isPrepared bool
}

type sample struct {
	kind    *kind
	group   *group
	content jsonobj.Object
	// edits has all that could be done to the sample, by their keys. Its queue only has those that it was dealt.
	edits         map[string]*edit
	queue, played []*trial
	combination   *combination
	// cut counts the trials for which the budget had no room.
	cut      int
	hasEnded bool
}

func (k *kind) samples() []*sample {
	var samples []*sample
	for _, g := range k.groups {
		samples = append(samples, g.samples...)
	}
	return samples
}

func (k *kind) progressOf(e *edit) *progress {
	if k.progress[e.key()] == nil {
		k.progress[e.key()] = &progress{}
	}
	return k.progress[e.key()]
}

func (s *sample) play(t *trial) {
	t.made = t.edits
	if t.hasSiblings {
		t.made = append(s.siblingsOf(t.edits), t.edits...)
	}
	t.variation = t.describe()
	t.variation.Content = edited(s.content, t.made)
	if e := t.edits[0]; len(t.edits) == 1 && e.verb == chosen {
		hint := s.kind.hints.at(e.path)
		t.variation.Decides = hint != nil && slices.Contains(hint.values, e.value())
	}
	s.played = append(s.played, t)
}
