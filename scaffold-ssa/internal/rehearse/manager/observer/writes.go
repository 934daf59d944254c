package observer

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file lets the tool fail a reconcile's write, or end the manager right after one.

// resourcePath matches a URL with its group, namespace, resource, name and subresource.
var resourcePath = regexp.MustCompile(
	`^/(?:api|apis/([^/]+))/[^/]+(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/([^/]+))?`)

// isNoResult matches the groups of Events, Leases and access reviews.
var isNoResult = regexp.MustCompile(`^(events|coordination|authentication|authorization)\.k8s\.io$`)

// targetOf is zero for a URL that names no resource.
func targetOf(request *http.Request) wire.Target {
	parts := resourcePath.FindStringSubmatch(request.URL.Path)
	if parts == nil {
		return wire.Target{}
	}
	return wire.Target{Group: parts[1], Namespace: parts[2], Resource: parts[3], Name: parts[4], Subresource: parts[5]}
}

func isWrite(request *http.Request, target wire.Target) bool {
	return request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") &&
		target.Resource != "events" && target.Subresource != "token" && !isNoResult.MatchString(target.Group)
}

func (r *reconciling) write(
	request *http.Request, target wire.Target, send func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	pause := wire.Pause{Reason: wire.WillWrite, Target: target, Creates: request.Method == http.MethodPost}
	if r.command.PausesAtWrites {
		pause.Stack = ownStack()
	}
	if r.pauseAt(pause) {
		traffic.noteConflict()
		return conflict(request, target), nil
	}
	response, err := send(request)
	if err != nil || !r.command.PausesAtWrites {
		return response, err
	}
	// The request is in the audit log once its answer has ended.
	text, err := io.ReadAll(response.Body)
	_ = response.Body.Close() // it has been read
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(text))
	r.pauseAt(wire.Pause{Reason: wire.HasWritten})
	return response, nil
}

// conflict is the server's answer to a write that was made from an old revision.
func conflict(request *http.Request, target wire.Target) *http.Response {
	if request.Body != nil {
		_ = request.Body.Close() // it is not sent
	}
	message := fmt.Sprintf("Operation cannot be fulfilled on %s %q: the object has been modified; "+
		"please apply your changes to the latest version and try again",
		strings.TrimSuffix(target.Resource+"."+target.Group, "."), target.Name)
	const status = `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Conflict","code":409,"message":%q}`
	return answer(request, http.StatusConflict, "application/json", fmt.Sprintf(status, message))
}

func answer(request *http.Request, code int, contentType, text string) *http.Response {
	return &http.Response{
		StatusCode: code, Request: request, Header: http.Header{"Content-Type": {contentType}},
		Body: io.NopCloser(strings.NewReader(text)),
	}
}
