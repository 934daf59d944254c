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

// aboutContent matches the answers with status 500 that are about what was sent: it does not
// fit the schema's types, what is stored no longer does, or it is too large to store.
var aboutContent = regexp.MustCompile(`failed to (create (typed|manager for existing)|convert|merge|prune|` +
	`update ManagedFields|compare objects)|corrupt object|request is too large|larger than max`)

// IsRefusal reports whether err is the server's verdict on what it was sent. A server that
// cannot be reached, is unwell or does not let the tool in has refused nothing.
func IsRefusal(err error) bool {
	status, isAnswer := statusOf(err)
	switch status.Code {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	case http.StatusNotFound:
		// It names the object that is missing, as after an apply under a wrong name. Otherwise the whole Kind is.
		return !apierrors.IsUnexpectedServerError(err) && status.Details != nil && status.Details.Name != ""
	}
	return isAnswer && aboutContent.MatchString(status.Message)
}

// Failure is the first request that went wrong for a reason of the server's own, or nil. After
// one, no result of the run means anything, whatever became of that request's error.
func (c *Cluster) Failure() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failure
}

// watch passes on the error of a request, and keeps it if it is the server's failure.
func (c *Cluster) watch(err error) error {
	_, isAnswer := statusOf(err)
	_, isUnreachable := errors.AsType[*url.Error](err)
	// The client itself objects to an object of another Kind, which is no fault of the server.
	isServers := isAnswer || isUnreachable || errors.Is(err, context.DeadlineExceeded) || isCutOff(err)
	if !isServers || IsRefusal(err) || errors.Is(err, context.Canceled) {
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
