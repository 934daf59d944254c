package vary

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

func (k *kind) samples() []*sample {
	var samples []*sample
	for _, g := range k.groups {
		samples = append(samples, g.samples...)
	}
	return samples
}

// inputs lists the samples as given, and their variations that have worked.
func (k *kind) inputs() jsonobj.List {
	var inputs jsonobj.List
	for _, s := range k.samples() {
		inputs = append(inputs, s.content)
		for _, t := range s.played {
			if t.result.hasWorked() {
				inputs = append(inputs, t.variation.Content)
			}
		}
	}
	return inputs
}

// isGiven reports whether any sample sets a field. Then the others need not, as that one's variations go there.
func (k *kind) isGiven(path crdschema.Path) bool {
	return slices.ContainsFunc(k.samples(), func(s *sample) bool { return hasValue(s.content, path) })
}

func (k *kind) progressOf(e *edit) *progress {
	if k.progress[e.key()] == nil {
		k.progress[e.key()] = &progress{}
	}
	return k.progress[e.key()]
}
