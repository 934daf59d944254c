package vary

import (
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Variation is a sample as its user has edited it.
type Variation struct {
	// Content is the whole object. All callers share it, so none may change it.
	Content jsonobj.Object
	// When describes the edit, as in "after spec.hosts is dropped", and Back the edit that undoes it. With describes
	// a new object that has the content, as in "without spec.hosts".
	When, Back, With string
	IsDrop           bool
	// Decides says that it gives one field a value with which the manager's source compares it.
	Decides bool
}

// Result is how a variation has fared.
type Result int

const (
	// Refused says that the server does not let an object with the content be created.
	Refused Result = iota + 1
	// Fails says that the reconcile ends in an error, or the server refuses a child, unlike for the sample as given.
	Fails
	// Idle says that it works, but that the manager makes fewer objects than for the sample as given.
	Idle
	// OnlyAsNew says that it works as a new object, but that the sample or a child cannot be edited into it.
	OnlyAsNew
	Works
	// Grows says that it works, and that the manager makes more objects than for the sample as given.
	Grows
)

func (r Result) hasWorked() bool { return r >= Idle }

// isGood leaves out [Idle], since such a field would hide all others with which it is combined.
func (r Result) isGood() bool { return r > Idle }

// Plan chooses the variations of all samples. The same calls in the same order give the same variations.
// It is safe for concurrent use.
type Plan struct {
	mutex   sync.Mutex
	hints   []Hint
	kinds   map[string]*kind
	samples map[run.Subject]*sample
}

func NewPlan(hints []Hint) *Plan {
	return &Plan{hints: hints, kinds: map[string]*kind{}, samples: map[run.Subject]*sample{}}
}

// Share adds samples of one Kind and version that make children of the same shape, and so can share their variations.
// schema is the new build's. The fields that no sample sets go to the Kind's first group, and to the next where they
// fail. So the group with the most children should come first.
func (p *Plan) Share(alike []run.Sample, schema *crdschema.Schema) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(alike) == 0 {
		return
	}
	k, g := p.kindOf(alike[0].Kind), &group{schema: schema}
	k.groups = append(k.groups, g)
	for _, given := range alike {
		s := &sample{kind: k, group: g, content: given.Object.DeepCopy().Object, edits: map[string]*edit{}}
		g.samples = append(g.samples, s)
		p.samples[given.Subject()] = s
	}
}

func (p *Plan) kindOf(version crdschema.KindVersion) *kind {
	if p.kinds[version.Subject()] == nil {
		k := &kind{
			inventor: inventor{scalars: specimen.NewScalars(), serials: map[string]int{}},
			name:     version.CRD.Spec.Names.Kind,
			hints:    &hintTree{},
			progress: map[string]*progress{},
			isDealt:  map[string]bool{},
		}
		for _, h := range p.hints {
			if h.Kind == k.name && len(h.Path) > 0 && h.Path[0] != "status" {
				k.hints.add(h)
			}
		}
		p.kinds[version.Subject()] = k
	}
	return p.kinds[version.Subject()]
}

// At returns a sample's variation number n, counted from 0. Once returned, it never changes. If ok is false, there is
// none, and none will come.
func (p *Plan) At(subject run.Subject, n int) (v Variation, ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.samples[subject]
	if s == nil {
		return Variation{}, false
	}
	s.kind.prepare()
	for n >= len(s.played) && !s.hasEnded {
		t := s.next()
		if t == nil {
			t = s.nextCombination()
		}
		if s.hasEnded = t == nil; !s.hasEnded {
			s.play(t)
		}
	}
	if n >= len(s.played) {
		return Variation{}, false
	}
	return s.played[n].variation, true
}

// Report says how a variation has fared, which decides the later ones. Only the first report for it counts. reason is
// the text of the refusal or the error, if there is one. It helps to find the field at fault, and is not kept.
func (p *Plan) Report(subject run.Subject, n int, result Result, reason string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.samples[subject]
	if s == nil || n >= len(s.played) || s.played[n].result != 0 {
		return
	}
	t := s.played[n]
	t.result = result
	for _, e := range withNeeded(t.made) {
		e.record(result)
	}
	if t.phase == combining {
		s.combination.record(t, reason)
	} else {
		s.followUp(t, reason)
	}
}

// Fullest returns the sample's variation with the largest combination of set fields that has worked.
func (p *Plan) Fullest(subject run.Subject) (v Variation, ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if s := p.samples[subject]; s != nil && s.fullest() != nil {
		return s.fullest().variation, true
	}
	return Variation{}, false
}
