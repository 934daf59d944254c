package report

import "fmt"

// Rehearsed says how much of a controller a rehearsal covered.
type Rehearsed struct {
	Samples []Sample `json:"samples"`
	// Runs counts the scripts that were played from an empty cluster.
	Runs int `json:"runs"`
	// Writes counts the calls in the manager's source that write to the cluster.
	// WritesRan counts those of which the server has accepted a request.
	Writes    int `json:"writes"`
	WritesRan int `json:"writesRan"`
	// ChangedWrites counts the writes that the change touches, and ChangedWritesRan those that ran in both builds.
	// Without a git ref, all writes count.
	ChangedWrites    int `json:"changedWrites"`
	ChangedWritesRan int `json:"changedWritesRan"`
	// Unseen has a sentence for each thing that has changed and was not seen. Any makes the verdict incomplete.
	// It is nil only in a report of a release that did not have it.
	Unseen []string `json:"unseen,omitzero"`
	// ExpectsChanges says that the run had --expect-changes, and Changes is then the diff to review.
	ExpectsChanges bool         `json:"expectsChanges,omitempty"`
	Changes        []Difference `json:"changes,omitempty"`
	// FailsOnlyOnChanges says that no error would be left with --expect-changes.
	FailsOnlyOnChanges bool `json:"failsOnlyOnChanges,omitempty"`
	// Limits has a sentence for each thing that the run had to do without.
	Limits []string `json:"limits"`
}

// Difference is a field, or a whole object, that the builds leave differently on an empty cluster.
type Difference struct {
	// These four are as in [Observation].
	Object string `json:"object"`
	Path   string `json:"path,omitempty"`
	Old    string `json:"old"`
	New    string `json:"new"`
	// When says which sample shows it, as in "in a new sample with spec.tls set".
	When string `json:"when"`
}

// Sample is a custom resource that a rehearsal gave the manager to reconcile.
type Sample struct {
	// Subject is the name that checks use for the sample.
	Subject string `json:"subject"`
	// File is empty for a sample that the tool generated.
	File string `json:"file,omitempty"`
	// Children counts the objects that the new build created for the sample on an empty cluster.
	Children int `json:"children"`
	// NoOps counts the writes that change nothing in one reconcile of the sample, once the cluster has settled.
	NoOps int `json:"noOps"`
}

// Observation is what a rehearsal saw of one field, or of a whole object.
type Observation struct {
	Object string `json:"object,omitempty"`
	Path   string `json:"path,omitempty"`
	// Old and New are the values under each build: JSON, "absent", "present" or "<secret>".
	Old      string    `json:"old,omitempty"`
	New      string    `json:"new,omitempty"`
	Requests []Request `json:"requests,omitempty"`
	// Cause is empty unless the evidence shows it.
	Cause string `json:"cause,omitempty"`
	// Seen has every place where the same cause has shown. The first is that of the finding itself.
	Seen []Sighting `json:"seen,omitempty"`
	// Command is the command line that shows the finding again.
	Command string `json:"command,omitempty"`
}

// Sighting is what one check has made of a cause at one field.
type Sighting struct {
	Check string `json:"check"`
	// These are as in [Finding]. An accept entry must match them, for each sighting that is an error.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Field    string   `json:"field,omitempty"`
	Change   string   `json:"change,omitempty"`
	// Subjects are the samples that showed it.
	Subjects []string `json:"subjects"`
}

// Request is a request that the manager sent, as the audit log recorded it.
type Request struct {
	// Verb is the audit log's verb, or the more specific "apply" or "hand-over".
	Verb   string `json:"verb"`
	Object string `json:"object"`
	// Manager is the field manager.
	Manager string `json:"manager"`
	Code    int    `json:"code"`
	// Result describes the effect of the request.
	Result string `json:"result"`
	// Stack lists the project's frames of the call stack that sent the request, the innermost first.
	Stack []Position `json:"stack,omitempty"`
}

func (r Request) String() string {
	line := fmt.Sprintf("%s of %s as %q", r.Verb, r.Object, r.Manager)
	lead := ", at "
	for _, at := range r.Stack[:min(len(r.Stack), 3)] {
		line, lead = line+lead+at.String(), " from "
	}
	return fmt.Sprintf("%s: %d, %s", line, r.Code, r.Result)
}
