package replay

import (
	"context"
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// trial is one object to store under the old CRD.
type trial struct {
	history specimen.History
	// updates are each tried on it without being stored.
	updates []specimen.Applied
}

func (t *trial) text() string {
	var text []byte
	for _, applied := range slices.Concat(t.history, t.updates) {
		text = append(text, jsonobj.Encode(applied.Fields)...)
	}
	return string(text)
}

// storedTrial is the part of a trial that the old CRD has accepted.
type storedTrial struct {
	// name is the object's, and freshName that of one which is made anew under the new CRD.
	name, freshName string
	history         specimen.History
	// contents has what the server held after each of those applies.
	contents []jsonobj.Object
	updates  []update
}

func (s *storedTrial) content() jsonobj.Object { return s.contents[len(s.contents)-1] }

// update is an apply to a stored object, and what the old CRD made of it.
type update struct {
	specimen.Applied
	content jsonobj.Object
}

func (in *sandbox) apply(ctx context.Context, name string, applied specimen.Applied) (jsonobj.Object, error) {
	answer, err := in.Apply(ctx, in.Named(name, applied.Fields), applied.How)
	return jsonobj.Content(answer.Object), err
}

// store returns nil if the old CRD refuses the object.
func (t *trial) store(ctx context.Context, in *sandbox, name string) (*storedTrial, error) {
	s := &storedTrial{name: name}
	for _, applied := range t.history {
		accepted, err := s.add(ctx, in, applied)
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
		return s, s.addUpdates(ctx, in, t.updates)
	}
	// Not even a repeat can be taken for granted: a rule about updates may refuse it.
	repeats := slices.Clone(s.history)
	if s.history[len(s.history)-1].How.Manager == specimen.First {
		if err := s.addEcho(ctx, in); err != nil {
			return nil, err
		}
	}
	if last := s.history[len(s.history)-1]; !slices.ContainsFunc(repeats, sameFields(last)) {
		repeats = append(repeats, last)
	}
	return s, s.addUpdates(ctx, in, repeats)
}

func sameFields(a specimen.Applied) func(specimen.Applied) bool {
	return func(b specimen.Applied) bool { return reflect.DeepEqual(a.Fields, b.Fields) }
}

func (s *storedTrial) add(ctx context.Context, in *sandbox, applied specimen.Applied) (accepted bool, err error) {
	content, err := in.apply(ctx, s.name, applied)
	if cluster.IsRefusal(err) {
		return false, nil
	}
	if err == nil {
		s.history = append(s.history, applied)
		s.contents = append(s.contents, content)
	}
	return err == nil, err
}

// addEcho has a second manager apply what the first has. If old defaults make that a conflict
// already, it sends those too, as a manager does who has learnt to avoid it.
func (s *storedTrial) addEcho(ctx context.Context, in *sandbox) error {
	echo := s.history[len(s.history)-1]
	echo.How.Manager = specimen.Second
	accepted, err := s.add(ctx, in, echo)
	if accepted || err != nil {
		return err
	}
	withDefaults := jsonobj.Object{}
	for name := range echo.Fields {
		withDefaults[name] = s.content()[name]
	}
	_, err = s.add(ctx, in, specimen.Applied{Fields: withDefaults, How: echo.How})
	return err
}

func (s *storedTrial) addUpdates(ctx context.Context, in *sandbox, updates []specimen.Applied) error {
	for _, applied := range updates {
		applied.How.DryRun = true
		content, err := in.apply(ctx, s.name, applied)
		if err == nil {
			s.updates = append(s.updates, update{Applied: applied, content: content})
		} else if !cluster.IsRefusal(err) {
			return err
		}
	}
	return nil
}
