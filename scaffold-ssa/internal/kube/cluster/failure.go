package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// aboutContent matches the errors with status 500 that are really about the object: it does not fit the schema's types,
// the stored object no longer does, or it is too large to store.
var aboutContent = regexp.MustCompile(`failed to (create (typed|manager for existing)|convert|merge|prune|` +
	`update ManagedFields|compare objects)|corrupt object|request is too large|larger than max`)

// IsRefusal reports whether err is the server's verdict on what it was sent. It is false if the server is unreachable,
// is overloaded or broken, or denies the tool access.
func IsRefusal(err error) bool {
	status, isAnswer := statusOf(err)
	switch status.Code {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	case http.StatusNotFound:
		// A 404 that names an object, as after an apply under a wrong name, is a refusal. Any other means that the
		// server does not serve the Kind.
		return !apierrors.IsUnexpectedServerError(err) && status.Details != nil && status.Details.Name != ""
	}
	return isAnswer && aboutContent.MatchString(status.Message)
}

// Failure returns the first error for which the server itself was to blame, or nil. After such an error no result of
// the run can be trusted, even if the caller of that request has handled or ignored it.
func (c *Cluster) Failure() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failure
}

// recordFailure returns a request's error. If that is a failure of the server, it adds advice and remembers it.
func (c *Cluster) recordFailure(err error) error {
	_, isAnswer := statusOf(err)
	_, isUnreachable := errors.AsType[*url.Error](err)
	// Other errors come from the client, which for example rejects an object of another Kind.
	isFromServer := isAnswer || isUnreachable || errors.Is(err, context.DeadlineExceeded) || isCutOff(err)
	if !isFromServer || IsRefusal(err) || errors.Is(err, context.Canceled) {
		return err
	}
	err = fmt.Errorf("the API server has failed, which says nothing of the project: %w\n  "+
		"run again; if it stays so, see that the machine has disk and memory to spare, or try another --backend", err)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.failure == nil {
		c.failure = err
	}
	return err
}

// isCutOff reports whether the connection broke while an answer was being read.
func isCutOff(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err)
}
