package report

// Rehearsed says how much of a controller a rehearsal covered.
type Rehearsed struct {
	Samples []Sample `json:"samples"`
	// Runs counts the scripts that were played from an empty cluster.
	Runs int `json:"runs"`
	// Writes counts the calls in the manager's source that write to the cluster.
	// WritesRan counts how many of them sent a request during the rehearsal.
	Writes    int `json:"writes"`
	WritesRan int `json:"writesRan"`
	// Limits has a sentence for each thing that the run had to do without.
	Limits []string `json:"limits"`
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
	// Cause is the likely cause of what was seen.
	Cause string `json:"cause,omitempty"`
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
