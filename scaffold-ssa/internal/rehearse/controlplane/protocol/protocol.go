// Package protocol is what the tool and the program with Kubernetes' own controllers exchange: one line of JSON
// with the [Settings], and then one for each [Turn] and one for its [Reply]. It is compiled into that program, so it
// must not import more than the standard library.
package protocol

import "encoding/json"

// Settings are fixed for the life of the program.
type Settings struct {
	// Host is that of the API server, and the rest of the line is what its administrator has.
	Host          string
	CA, Cert, Key []byte
	// Version is the API server's, and Etcd the URL of its storage.
	Version, Etcd string
}

// MaxPods is how many Pods one workload gets. More are refused, as by a quota.
const MaxPods = 12

// Turn has the controllers work until nothing is left to do. Between two turns they do nothing.
type Turn struct {
	// Pods is how far those that can start are brought. None is taken back.
	Pods Stage
	// Jobs is how the running Pods of Jobs end. They do so only in a turn that has nothing else to do, so that the
	// manager has seen them run.
	Jobs Ending
	// Spared are the UIDs of objects that the garbage collector leaves as they are, while it takes their dependents.
	Spared []string
	// SkipsEndpoints and SkipsEndpointSlices save the requests for what nobody will read.
	SkipsEndpoints, SkipsEndpointSlices bool
}

// Stage is how far a Pod has come.
type Stage int

const (
	Ready Stage = iota
	// Running is a Pod whose readiness probes fail.
	Running
	Pending
)

// Ending is what becomes of a Job's Pod.
type Ending int

const (
	Succeeds Ending = iota
	Fails
	KeepsRunning
)

// Reply says what a turn has done.
type Reply struct {
	// Changes has one entry for each object that was written to, with owners before their dependents.
	Changes []Change
	// Stuck has the Pods that cannot start.
	Stuck []Stuck
	// HasRefusedPods says that a workload wanted more than MaxPods.
	HasRefusedPods bool
	// IsRestless says that the turn was ended, since the controllers would have gone on for ever.
	IsRestless bool
}

// Change is the last revision that an object has had in a turn.
type Change struct {
	Group, Version, Resource string
	// Object is all of a Pod or a claim but its managedFields. Of other Kinds it has only the metadata.
	Object json.RawMessage
	// IsCreated says that it did not exist before the turn, and IsDeleted that it is gone.
	IsCreated, IsDeleted bool
	// HasNewRevision is false if its deletion is the only write.
	HasNewRevision bool
}

// Stuck is a Pod, with the first thing in its namespace that it needs and that is missing.
type Stuck struct {
	Namespace, Pod string
	// Kind and Name are those of a Secret, a ConfigMap or a claim. Key is set if only that entry of it is missing.
	Kind, Name, Key string
}
