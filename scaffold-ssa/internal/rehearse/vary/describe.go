package vary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// describe puts a trial into words. It shows no values but those of switches and choices, which come from the CRD or
// the manager's source. Any other may be a secret.
func (t *trial) describe() Variation {
	var names []string
	for _, e := range t.edits {
		name := e.name.String()
		switch {
		case e.verb == chosen && len(t.edits) > 1:
			name += "=" + fmt.Sprint(e.value())
		case e.verb == set && e.batch != "" && !t.isRetry:
			name = outermostSet(e).name.String()
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	fields, is, did := listed(names), " is ", string(set)
	if len(names) > 1 {
		is = " are "
	}
	switch e := t.edits[0]; {
	case t.phase == combining:
		fields, is, did = "many fields", " are ", "set together"
	case e.verb == dropped:
		return Variation{
			When: "after " + fields + is + "dropped", Back: "after " + fields + is + "put back",
			With: "without " + fields, IsDrop: true,
		}
	case e.verb == changed:
		did = string(changed)
	case e.isLatestTag:
		did = "given the tag latest"
	case e.verb == chosen && len(t.edits) == 1:
		did = "set to " + string(jsonobj.Encode(e.value()))
	}
	if len(t.made) > len(t.edits) {
		did += " among other new fields"
	}
	return Variation{
		When: "after " + fields + is + did, Back: "after " + fields + is + "taken back",
		With: "with " + fields + " " + did,
	}
}

// outermostSet is the edit that makes the outermost of the structs around a field that the sample lacks.
func outermostSet(e *edit) *edit {
	outermost := e
	for ; e != nil; e = e.after {
		if outermost.isWithin(e.tokens) {
			outermost = e
		}
	}
	return outermost
}

func listed(names []string) string {
	const most = 3
	if len(names) > most {
		names = append(slices.Clip(names[:most-1]), fmt.Sprint(len(names)-most+1, " other fields"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}
