package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Writes describes the calls in a project's code that write to a cluster.
type Writes struct {
	Totals WriteTotals `json:"totals"`
	// Groups is filled only by the writes command.
	Groups []WriteGroup `json:"groups,omitempty"`
}

// WriteTotals counts the calls. A call that is in several groups counts once.
type WriteTotals struct {
	// Convert, Rehearse and Leave count the calls with each verdict. They do not include deletes.
	Convert  int `json:"convert"`
	Rehearse int `json:"rehearse"`
	Leave    int `json:"leave"`
	// Applies counts the calls that apply already, and Unresolved the calls of an unknown Kind. Leave includes both.
	Applies    int `json:"applies"`
	Unresolved int `json:"unresolved"`
	Deletes    int `json:"deletes"`
}

// Conversion is the verdict on whether a call, or a group of calls, can be converted to an apply.
type Conversion string

const (
	Convert            Conversion = "convert"
	ConvertAndRehearse Conversion = "rehearse"
	LeaveAlone         Conversion = "leave"
)

// Words returns the verdict as the formats for people show it.
func (c Conversion) Words() string {
	words := map[Conversion]string{ConvertAndRehearse: "convert and rehearse", LeaveAlone: "leave alone"}
	return cmp.Or(words[c], string(c))
}

// IsMoreCareful reports whether c advises more caution than another verdict.
func (c Conversion) IsMoreCareful(than Conversion) bool {
	order := []Conversion{Convert, ConvertAndRehearse, LeaveAlone}
	return slices.Index(order, c) > slices.Index(order, than)
}

// WriteGroup holds the calls that write one Kind, or one subresource of it. They must be converted together.
type WriteGroup struct {
	// Kind is empty, and Group is nil, where the source does not show it. An empty Group is the core group.
	Kind        string     `json:"kind"`
	Group       *string    `json:"group,omitempty"`
	Subresource string     `json:"subresource,omitempty"`
	Verdict     Conversion `json:"verdict"`
	// OldManagers are the field managers under which the calls write today.
	OldManagers []string `json:"oldManagers"`
	// Paths are the fields to hand over from the old managers to the new one. OpenPaths are maps and lists
	// that other managers share, where the source does not show which entries are the controller's.
	Paths     []string `json:"paths"`
	OpenPaths []string `json:"openPaths"`
	// CreatePaths are set only when the object is created.
	CreatePaths []string `json:"createPaths,omitempty"`
	// UnknownPaths is set if the source does not show all paths. Paths is then empty.
	UnknownPaths *UnknownPaths `json:"unknownPaths,omitempty"`
	// Lacks lists the permissions that an apply needs and the project's RBAC does not grant.
	Lacks []Permission `json:"lacks"`
	Calls []Write      `json:"calls"`
}

// UnknownPaths says why a group's paths are not known, and lists the paths that the source does show.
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

// Write is one call in the source that writes to a cluster.
type Write struct {
	Position
	// Call is the called expression, such as r.Status().Update. In names the enclosing function.
	Call    string     `json:"call"`
	In      string     `json:"in"`
	Verb    string     `json:"verb"`
	Verdict Conversion `json:"verdict"`
	Reason  string     `json:"reason"`
	// Callers are the calls of the enclosing function that pass it an object of the group's Kind.
	Callers []Position `json:"callers,omitempty"`
}

// Permission is one verb on one resource.
type Permission struct {
	Group    string `json:"group"`
	Resource string `json:"resource"`
	Verb     string `json:"verb"`
}

// RBACMarkers returns the +kubebuilder:rbac markers that grant permissions.
// Adjacent permissions on the same resource share a marker.
func RBACMarkers(permissions []Permission) []string {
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
