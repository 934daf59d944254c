package vary

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// verb is what an edit does to its field.
type verb string

const (
	dropped verb = "dropped"
	changed verb = "changed"
	set     verb = "set"
	// chosen sets a switch or a choice to one of its values, which the description shows.
	chosen verb = "chosen"
)

// edit drops, changes or sets one field of one sample. A variation makes one edit, or several together.
type edit struct {
	place
	verb  verb
	phase phase
	// values are the candidates for the field, the likeliest to work first. A drop has none.
	values []jsonobj.Value
	*progress

	// batch is the same for edits that are first tried together. It is empty for one that is tried alone.
	batch string
	// after comes before this edit, to make the struct that holds the field, or to switch that struct on.
	after *edit
	// needs are the edits without which this one is not valid, such as those for the required members of a struct.
	needs []*edit
	// isOfGiven marks an edit of a value that the sample has.
	isOfGiven bool
	// isLatestTag marks an edit that gives an image the tag latest. One such is enough for a Kind.
	isLatestTag bool
}

// progress is what has been learnt about an edit. The samples of a Kind share it.
type progress struct {
	// candidate is the index of the value that has worked, or that is tried next.
	candidate int
	hasWorked bool
	// setbacks weighs the variations with the edit that have not simply worked, and hasSucceeded says that one has.
	setbacks     int
	hasSucceeded bool
}

func (p *progress) record(result Result) {
	p.hasWorked = p.hasWorked || result.hasWorked()
	switch {
	case result >= Works:
		p.hasSucceeded = true
	case result == Refused:
		p.setbacks++
	default:
		p.setbacks += costlySetback
	}
}

// key is the same for the edits of two samples that do the same.
func (e *edit) key() string {
	if e.verb == chosen {
		return fmt.Sprint(e.id(), " ", e.values[0])
	}
	return fmt.Sprint(e.verb, e.id())
}

// value is the present candidate, or nil for a drop.
func (e *edit) value() jsonobj.Value {
	if e.verb == dropped {
		return nil
	}
	return e.values[min(e.candidate, len(e.values)-1)]
}

// advance moves on to the next candidate, if there is one and the present one has never worked.
func (e *edit) advance() bool {
	if e.hasWorked || e.candidate+1 >= len(e.values) {
		return false
	}
	e.candidate++
	return true
}

// withNeeded returns the edits with all that they need, in the order in which they must be made.
func withNeeded(edits []*edit) []*edit {
	var all []*edit
	isAdded := map[*edit]bool{nil: true}
	var add func(*edit)
	add = func(e *edit) {
		if isAdded[e] {
			return
		}
		if add(e.after); isAdded[e] {
			return // the struct has brought its required member along
		}
		isAdded[e] = true
		all = append(all, e)
		for _, needed := range e.needs {
			add(needed)
		}
	}
	for _, e := range edits {
		add(e)
	}
	return all
}

// edited returns a copy of a sample's content in which the edits are made.
func edited(content jsonobj.Object, edits []*edit) jsonobj.Object {
	content = runtime.DeepCopyJSON(content)
	for _, e := range withNeeded(edits) {
		put(content, e.tokens, runtime.DeepCopyJSONValue(e.value()))
	}
	return content
}

// put writes v at a place below holder, or removes what is there if v is nil. It returns the holder.
func put(holder jsonobj.Value, tokens []string, v jsonobj.Value) jsonobj.Value {
	if len(tokens) == 0 {
		return v
	}
	switch holder := holder.(type) {
	case jsonobj.Object:
		if holder[tokens[0]] = put(holder[tokens[0]], tokens[1:], v); holder[tokens[0]] == nil {
			delete(holder, tokens[0])
		}
	case jsonobj.List:
		index, _ := strconv.Atoi(tokens[0])
		if index >= len(holder) {
			index, holder = len(holder), append(holder, nil)
		}
		if holder[index] = put(holder[index], tokens[1:], v); holder[index] == nil {
			return slices.Delete(holder, index, index+1)
		}
		return holder
	}
	return holder
}

// isEmpty reports whether an edit only makes a struct, a list or a map, for other edits to fill.
func (e *edit) isEmpty() bool {
	switch v := e.value().(type) {
	case jsonobj.Object:
		return len(v) == 0
	case jsonobj.List:
		return len(v) == 0
	}
	return false
}
