package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Writes are the calls of a project that write to a cluster.
type Writes struct {
	Totals WriteTotals `json:"totals"`
	// Groups are only in a report of the writes command.
	Groups []WriteGroup `json:"groups,omitempty"`
}

// WriteTotals counts each call once, in however many groups it is.
type WriteTotals struct {
	// Convert, Rehearse and Leave count the calls of each verdict, but for deletes.
	Convert  int `json:"convert"`
	Rehearse int `json:"rehearse"`
	Leave    int `json:"leave"`
	// Applies and Unresolved are among those to leave alone.
	Applies    int `json:"applies"`
	Unresolved int `json:"unresolved"`
	Deletes    int `json:"deletes"`
}

// Conversion is the verdict on a call, or on a group of them.
type Conversion string

// The verdicts, from the boldest to the most careful.
const (
	Convert            Conversion = "convert"
	ConvertAndRehearse Conversion = "rehearse"
	LeaveAlone         Conversion = "leave"
)

// Words is the verdict for people.
func (c Conversion) Words() string {
	words := map[Conversion]string{ConvertAndRehearse: "convert and rehearse", LeaveAlone: "leave alone"}
	return cmp.Or(words[c], string(c))
}

// IsMoreCareful compares two verdicts.
func (c Conversion) IsMoreCareful(than Conversion) bool {
	order := []Conversion{Convert, ConvertAndRehearse, LeaveAlone}
	return slices.Index(order, c) > slices.Index(order, than)
}

// WriteGroup is the calls that write one Kind, or one subresource of it. They convert together or not at all.
type WriteGroup struct {
	// Kind is empty for the calls whose Kind the source does not show. Group is nil if it does not show that.
	Kind        string     `json:"kind"`
	Group       *string    `json:"group,omitempty"`
	Subresource string     `json:"subresource,omitempty"`
	Verdict     Conversion `json:"verdict"`
	// OldManagers are the names under which the calls write today.
	OldManagers []string `json:"oldManagers"`
	// Paths are those to hand over. OpenPaths are shared maps and lists whose own keys the source does not show.
	Paths     []string `json:"paths"`
	OpenPaths []string `json:"openPaths"`
	// CreatePaths are set only when the object is created.
	CreatePaths []string `json:"createPaths,omitempty"`
	// UnknownPaths is set if the source does not show all paths. Paths is then empty.
	UnknownPaths *UnknownPaths `json:"unknownPaths,omitempty"`
	// Lacks is what an apply needs, and the project's RBAC does not grant.
	Lacks []Permission `json:"lacks"`
	Calls []Write      `json:"calls"`
}

// UnknownPaths says why a group's paths are not known, and has those that the source shows.
type UnknownPaths struct {
	Reason string   `json:"reason"`
	Seen   []string `json:"seen"`
}

// Subject names the group, as in "Site.web.example.com/status".
func (g WriteGroup) Subject() string {
	name := cmp.Or(g.Kind, "Unresolved")
	if g.Group != nil && *g.Group != "" {
		name += "." + *g.Group
	}
	return strings.TrimSuffix(name+"/"+g.Subresource, "/")
}

// Write is a call in the source.
type Write struct {
	Position
	// Call is as in r.Status().Update, and In names the function that has it.
	Call    string     `json:"call"`
	In      string     `json:"in"`
	Verb    string     `json:"verb"`
	Verdict Conversion `json:"verdict"`
	Reason  string     `json:"reason"`
	// Callers are the calls of that function from which the group's Kind reaches it.
	Callers []Position `json:"callers,omitempty"`
}

// Permission is one verb on one resource.
type Permission struct {
	Group    string `json:"group"`
	Resource string `json:"resource"`
	Verb     string `json:"verb"`
}

// Markers has the +kubebuilder:rbac comments that grant permissions, one for each resource.
func Markers(permissions []Permission) []string {
	var markers []string
	for i, p := range permissions {
		if i > 0 && permissions[i-1].Resource == p.Resource {
			markers[len(markers)-1] += ";" + p.Verb
			continue
		}
		const form = "// +kubebuilder:rbac:groups=%s,resources=%s,verbs=%s"
		markers = append(markers, fmt.Sprintf(form, cmp.Or(p.Group, `""`), p.Resource, p.Verb))
	}
	return markers
}
