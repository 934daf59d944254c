package replay

import (
	"context"
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// trial is one experiment: an object to store under the old CRD, and to check again under the new one.
type trial struct {
	history specimen.History
	// updates are applied to the stored object as dry runs, each by itself.
	updates []specimen.Applied
}

func (t *trial) text() string {
	var text []byte
	for _, applied := range slices.Concat(t.history, t.updates) {
		text = append(text, jsonobj.Encode(applied.Fields)...)
	}
	return string(text)
}

// storedTrial holds the applies of a trial that the old CRD has accepted, and the server's answers.
type storedTrial struct {
	box *sandbox
	// name is the stored object's name. freshName is for a second object, created under the new CRD.
	name, freshName string
	history         specimen.History
	// contents has what the server held after each of those applies.
	contents []jsonobj.Object
	updates  []update
}

func (s *storedTrial) content() jsonobj.Object { return s.contents[len(s.contents)-1] }

// update is a dry-run apply to a stored object, and its result under the old CRD.
type update struct {
	specimen.Applied
	content jsonobj.Object
}

func (box *sandbox) apply(ctx context.Context, name string, applied specimen.Applied) (jsonobj.Object, error) {
	answer, err := box.Apply(ctx, box.Named(name, applied.Fields), applied.How)
	return jsonobj.Content(answer.Object), err
}

// store runs the trial under the old CRD. It returns nil if that refuses the object.
func (t *trial) store(ctx context.Context, box *sandbox, name string) (*storedTrial, error) {
	s := &storedTrial{box: box, name: name}
	for _, applied := range t.history {
		accepted, err := s.add(ctx, applied)
		if err != nil {
			return nil, err
		}
		if !accepted {
			break
		}
	}
	if len(s.history) == 0 {
		return nil, nil
	}
	if len(t.updates) > 0 {
		return s, s.addUpdates(ctx, t.updates)
	}
	// The updates to try are the same applies again. Even those may be refused, by a transition rule.
	repeats := slices.Clone(s.history)
	if s.history[len(s.history)-1].How.Manager == specimen.First {
		if err := s.addSecondManager(ctx); err != nil {
			return nil, err
		}
	}
	last := s.history[len(s.history)-1]
	if !slices.ContainsFunc(repeats, func(a specimen.Applied) bool { return sameFields(a, last) }) {
		repeats = append(repeats, last)
	}
	return s, s.addUpdates(ctx, repeats)
}

func sameFields(a, b specimen.Applied) bool { return reflect.DeepEqual(a.Fields, b.Fields) }

func (s *storedTrial) add(ctx context.Context, applied specimen.Applied) (accepted bool, err error) {
	content, err := s.box.apply(ctx, s.name, applied)
	if cluster.IsRefusal(err) {
		return false, nil
	}
	if err == nil {
		s.history = append(s.history, applied)
		s.contents = append(s.contents, content)
	}
	return err == nil, err
}

// addSecondManager lets a second manager apply the same fields as the first, so that both own them. If a default makes
// that a conflict even under the old CRD, it sends the defaulted values too, as a real manager would have to.
func (s *storedTrial) addSecondManager(ctx context.Context) error {
	second := s.history[len(s.history)-1]
	second.How.Manager = specimen.Second
	accepted, err := s.add(ctx, second)
	if accepted || err != nil {
		return err
	}
	withDefaults := jsonobj.Object{}
	for name := range second.Fields {
		withDefaults[name] = s.content()[name]
	}
	_, err = s.add(ctx, specimen.Applied{Fields: withDefaults, How: second.How})
	return err
}

func (s *storedTrial) addUpdates(ctx context.Context, updates []specimen.Applied) error {
	for _, applied := range updates {
		applied.How.DryRun = true
		content, err := s.box.apply(ctx, s.name, applied)
		if err == nil {
			s.updates = append(s.updates, update{Applied: applied, content: content})
		} else if !cluster.IsRefusal(err) {
			return err
		}
	}
	return nil
}
