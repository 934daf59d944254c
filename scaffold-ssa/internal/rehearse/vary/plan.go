package vary

import (
	"cmp"
	"slices"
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

// isGood is false for what has worked too, if one of its fields may have hidden the others.
func (r Result) isGood() bool { return r > Idle }

// Plan chooses the variations of all samples. The same calls in the same order give the same variations.
// It is safe for concurrent use.
type Plan struct {
	mutex   sync.Mutex
	hints   []Hint
	kinds   map[string]*kind
	samples map[run.Subject]*sample
}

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

func (s *sample) play(t *trial) {
	t.made = t.edits
	if t.hasSiblings {
		t.made = append(s.siblingsOf(t.edits), t.edits...)
	}
	t.variation = describe(t.edits)
	t.variation.Content = edited(s.content, t.made)
	s.played = append(s.played, t)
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
	if t.result = result; result.hasWorked() {
		for _, e := range withNeeded(t.made) {
			e.hasWorked = true
		}
	}
	switch {
	case t.phase == combining:
		s.combination.record(t, reason)
	case result < Works:
		s.retry(t, reason)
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

// WasSet reports whether a sample as given, or a variation that has worked, had a value other than zero at or below
// a path.
func (p *Plan) WasSet(kindName string, path crdschema.Path) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, k := range p.kinds {
		if k.name == kindName && hasValue(k.inputs(), append(crdschema.Path{crdschema.Each}, path...)) {
			return true
		}
	}
	return false
}

// Untried returns the topmost fields of a sample's Kind that no input that worked has had, those that matter most to
// the manager first. cut counts the variations of this sample for which the budget had no room.
func (p *Plan) Untried(subject run.Subject) (fields []string, cut int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.samples[subject]
	if s == nil {
		return nil, 0
	}
	inputs := s.kind.inputs()
	var paths []crdschema.Path
	var visit func(at crdschema.Path, schema *crdschema.Schema)
	visit = func(at crdschema.Path, schema *crdschema.Schema) {
		switch {
		case schema == nil || (len(at) == 1 && (jsonobj.IsEnvelope(at[0]) || at[0] == "status")):
		case !jsonobj.Reaches(inputs, append(crdschema.Path{crdschema.Each}, at...)):
			paths = append(paths, at)
		default:
			for _, name := range crdschema.PropertyNames(schema) {
				visit(at.To(name), crdschema.Property(schema, name))
			}
			visit(at.To(crdschema.Each), crdschema.Items(schema))
		}
	}
	visit(nil, s.group.schema)
	slices.SortStableFunc(paths, func(a, b crdschema.Path) int {
		return cmp.Or(cmp.Compare(s.kind.hints.worthOf(a), s.kind.hints.worthOf(b)), len(a)-len(b))
	})
	for _, path := range paths {
		fields = append(fields, path.String())
	}
	return fields, s.cut
}
