package world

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
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// auditPolicy records the requests of ServiceAccounts, of which only the manager's is at work. It keeps the bodies
// of writes, except for Events, Leases, tokens and access reviews, which are no part of an operator's result.
const auditPolicy = `apiVersion: audit.k8s.io/v1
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

// auditEntry is one request in the audit log.
type auditEntry struct {
	// Request has what the log alone can tell. [Cluster.observe] fills in the rest.
	run.Request
	id  string
	ref resourceRef
	// isWrite is false for a read, a dry run, and a write whose bodies the policy leaves out.
	isWrite bool
	// response is the object afterwards, if the server returned it. sent is the request's object, for Secrets only.
	response, sent jsonobj.Object
}

// auditLog follows the server's audit log as it grows.
type auditLog struct {
	file   *os.File
	reader *bufio.Reader
	// partial is the start of a line that the server is still writing.
	partial []byte
	// size is how many bytes have been read since the log was last emptied.
	size int64
	// answered is how far the server had written when the observer last replied.
	answered int64
}

func openAuditLog(name string) (*auditLog, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &auditLog{file: file, reader: bufio.NewReaderSize(file, 64<<10)}, nil
}

// empty truncates the log to free the disk. The manager must be idle, or entries would be lost.
func (l *auditLog) empty() error {
	l.size, l.answered = 0, 0
	l.partial = nil
	l.reader.Reset(l.file)
	_, err := l.file.Seek(0, io.SeekStart)
	return errors.Join(err, l.file.Truncate(0))
}

// end is how far the server has written.
func (l *auditLog) end() (int64, error) {
	info, err := l.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// read returns all requests but the reads that RBAC has allowed,
// from where the last call has stopped up to an [auditLog.end].
func (l *auditLog) read(end int64) ([]auditEntry, error) {
	var entries []auditEntry
	for l.size < end {
		rest, err := l.reader.ReadBytes('\n')
		l.size += int64(len(rest))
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
		if entry := entryOf(&event); entry.Forbidden || !slices.Contains([]string{"get", "list", "watch"}, event.Verb) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// rbacRefusal matches the authorizer's two messages: for a verb that a user lacks, and for a role that grants more
// than its creator has. A webhook or a policy could say the same, but the server puts its name in front of that.
var rbacRefusal = regexp.MustCompile(`^\S+(?: "[^"]*")? is forbidden: [Uu]ser "([^"]+)" ` +
	`(?:cannot (\w+) resource|\(groups=.*\) is attempting to grant RBAC permissions)`)

func entryOf(event *auditv1.Event) auditEntry {
	at := event.ObjectRef
	_, rawQuery, _ := strings.Cut(event.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery) // the server has parsed it already
	program, _, _ := strings.Cut(event.UserAgent, "/")
	resource := schema.GroupVersionResource{Group: at.APIGroup, Version: at.APIVersion, Resource: at.Resource}
	e := auditEntry{
		id:  string(event.AuditID),
		ref: resourceRef{Resource: resource, Namespace: at.Namespace, Name: at.Name},
		Request: run.Request{
			Verb:        event.Verb,
			Resource:    resource.GroupResource(),
			Subresource: at.Subresource,
			Manager:     cmp.Or(query.Get("fieldManager"), program),
			Code:        int(event.ResponseStatus.Code),
			Message:     event.ResponseStatus.Message,
		},
		isWrite: event.Level == auditv1.LevelRequestResponse && !query.Has("dryRun"),
	}
	e.IsDryRun = query.Has("dryRun")
	e.IsHelpersPatch = strings.HasSuffix(e.Manager, "/patch")
	if at.Resource == "namespaces" {
		e.ref.Namespace = "" // the log puts a Namespace into itself
	}
	if match := rbacRefusal.FindStringSubmatch(e.Message); match != nil && e.Code == http.StatusForbidden {
		e.Forbidden = match[1] == event.User.Username
		if match[2] == "create" {
			e.Verb = "create" // which an apply needs too, for a new object
		}
	}
	if event.ResponseObject != nil && e.Succeeded() {
		response, _ := jsonobj.Decode(event.ResponseObject.Raw) // a response that is no object is of no use
		if jsonobj.Has(response, "metadata", "uid") {
			e.response = response
			e.ref.Name, _ = jsonobj.Get(response, "metadata", "name").(string)
		}
	}
	if event.RequestObject != nil {
		e.readBody(event.Verb, event.RequestObject.Raw, query)
	}
	return e
}

func (e *auditEntry) target() wire.Target {
	return wire.Target{
		Group: e.Resource.Group, Resource: e.Resource.Resource, Namespace: e.ref.Namespace, Name: e.ref.Name,
		Subresource: e.Subresource,
	}
}

// readBody tells the kinds of patch apart, since the log has no content type. Only an apply names its Kind.
func (e *auditEntry) readBody(verb string, body []byte, query url.Values) {
	if e.Resource.Resource == "secrets" {
		e.sent = sentIn(body)
	}
	if verb != "patch" {
		return
	}
	var object struct{ Kind string }
	_ = json.Unmarshal(body, &object) // a JSON patch is a list
	e.IsApply = object.Kind != "" && query.Has("fieldManager")
	// A merge patch has the null, which the server ignores, if the code has replaced all of an object's metadata.
	e.IsHandOver = !e.IsApply && strings.Contains(string(body), "managedFields") &&
		!strings.Contains(string(body), `"managedFields":null`)
}

// sentIn returns the object in a request's body, or nil. The helpers send theirs in a JSON patch that replaces all.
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
