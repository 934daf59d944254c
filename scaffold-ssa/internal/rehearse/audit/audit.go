// Package audit owns the server's audit log: what it records, and its reading. It must not
// know which build has sent a request, or why.
package audit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Policy records what ServiceAccounts do, of which the manager's is the only one at work.
// Bodies are kept for writes, unless those are of what no operator counts as its result.
const Policy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
omitManagedFields: true
rules:
- level: Metadata
  userGroups: [system:serviceaccounts]
  resources:
  - {group: "", resources: [events, serviceaccounts/token]}
  - {group: events.k8s.io}
  - {group: coordination.k8s.io}
  - {group: authentication.k8s.io}
  - {group: authorization.k8s.io}
- level: RequestResponse
  userGroups: [system:serviceaccounts]
  verbs: [create, update, patch, delete, deletecollection]
- level: Metadata
  userGroups: [system:serviceaccounts]
`

// Flags go with the Policy. A log that is never rotated can be followed.
var Flags = map[string]string{"audit-log-maxsize": "100000", "audit-log-mode": "blocking"}

// Ref is where an object is on the server.
type Ref struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// Entry is one request.
type Entry struct {
	ID string
	// Verb is as in RBAC, where an apply is a patch.
	Verb string
	Ref
	Subresource string
	// Manager is the field manager that the server has used.
	Manager string
	Code    int
	// Message is that of a refusal.
	Message string
	// Forbidden says that RBAC has refused it.
	Forbidden bool
	// IsWrite is false for a read, a dry run, and a write without its bodies.
	IsWrite bool
	// IsApply marks an apply, and IsHandOver a patch of managedFields.
	IsApply, IsHandOver bool
	// Response is the object as it is afterwards, if the server has sent that. Sent is kept for Secrets alone.
	Response, Sent jsonobj.Object
}

// Succeeded reports whether the server has done as asked.
func (e Entry) Succeeded() bool { return e.Code < http.StatusMultipleChoices }

// Log follows the file.
type Log struct {
	file   *os.File
	reader *bufio.Reader
	// partial is the start of a line that the server is still writing.
	partial []byte
	// Size is how many bytes have been read since the log was last emptied.
	Size int64
}

// Open starts at the top of a log.
func Open(name string) (*Log, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Log{file: file, reader: bufio.NewReaderSize(file, 64<<10)}, nil
}

// Close leaves the file to whoever owns its folder.
func (l *Log) Close() error { return l.file.Close() }

// Empty frees the disk. It is for a moment in which no manager is at work.
func (l *Log) Empty() error {
	l.Size = 0
	l.partial = nil
	l.reader.Reset(l.file)
	_, err := l.file.Seek(0, io.SeekStart)
	return errors.Join(err, l.file.Truncate(0))
}

// End is how far the server has written.
func (l *Log) End() (int64, error) {
	info, err := l.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Read returns the writes, the refusals of RBAC and the dry runs with a Secret,
// from where the last call has stopped up to an [Log.End].
func (l *Log) Read(end int64) ([]Entry, error) {
	var entries []Entry
	for l.Size < end {
		rest, err := l.reader.ReadBytes('\n')
		l.Size += int64(len(rest))
		l.partial = append(l.partial, rest...)
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		var event auditv1.Event
		if err == nil {
			err = json.Unmarshal(l.partial, &event)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		l.partial = nil
		if event.ObjectRef == nil || event.ResponseStatus == nil {
			continue
		}
		if entry := entryOf(&event); entry.IsWrite || entry.Forbidden || entry.Sent != nil {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// rbacRefusal matches the start of the authorizer's messages: for a verb that a user lacks, and for a role with
// more than its maker has. A webhook or a policy may say anything, but the server puts its name first.
var rbacRefusal = regexp.MustCompile(`^\S+(?: "[^"]*")? is forbidden: [Uu]ser "([^"]+)" ` +
	`(?:cannot (\w+) resource|\(groups=.*\) is attempting to grant RBAC permissions)`)

func entryOf(event *auditv1.Event) Entry {
	at := event.ObjectRef
	_, rawQuery, _ := strings.Cut(event.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery) // the server has taken it
	program, _, _ := strings.Cut(event.UserAgent, "/")
	e := Entry{
		ID:   string(event.AuditID),
		Verb: event.Verb,
		Ref: Ref{
			Resource:  schema.GroupVersionResource{Group: at.APIGroup, Version: at.APIVersion, Resource: at.Resource},
			Namespace: at.Namespace,
			Name:      at.Name,
		},
		Subresource: at.Subresource,
		Manager:     cmp.Or(query.Get("fieldManager"), program),
		Code:        int(event.ResponseStatus.Code),
		Message:     event.ResponseStatus.Message,
		IsWrite:     event.Level == auditv1.LevelRequestResponse && !query.Has("dryRun"),
	}
	if at.Resource == "namespaces" {
		e.Namespace = "" // the log has a Namespace in itself
	}
	if match := rbacRefusal.FindStringSubmatch(e.Message); match != nil && e.Code == http.StatusForbidden {
		e.Forbidden = match[1] == event.User.Username
		if match[2] == "create" {
			e.Verb = "create" // which an apply needs too, for a new object
		}
	}
	if event.ResponseObject != nil && e.Succeeded() {
		response, _ := jsonobj.Decode(event.ResponseObject.Raw) // one that is no object says nothing
		if jsonobj.Has(response, "metadata", "uid") {
			e.Response = response
			e.Name, _ = jsonobj.Get(response, "metadata", "name").(string)
		}
	}
	if event.RequestObject != nil {
		e.readBody(event.Verb, event.RequestObject.Raw, query)
	}
	return e
}

// readBody tells the kinds of patch apart, since the log has no content type. Only an apply names its Kind.
func (e *Entry) readBody(verb string, body []byte, query url.Values) {
	if e.Resource.Resource == "secrets" {
		e.Sent = sentIn(body)
	}
	if verb != "patch" {
		return
	}
	var object struct{ Kind string }
	_ = json.Unmarshal(body, &object) // a JSON patch is a list
	e.IsApply = object.Kind != "" && query.Has("fieldManager")
	e.IsHandOver = !e.IsApply && strings.Contains(string(body), "managedFields")
}

// sentIn is the object of a body, be it in a JSON patch that replaces all of it, as the helpers send. It may be nil.
func sentIn(body []byte) jsonobj.Object {
	var patch []struct {
		Path  string
		Value json.RawMessage
	}
	if json.Unmarshal(body, &patch) == nil && len(patch) == 1 && patch[0].Path == "" {
		body = patch[0].Value
	}
	sent, _ := jsonobj.Decode(body)
	return sent
}
