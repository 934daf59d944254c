package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	if first := c.failure.Load(); first != nil {
		return *first
	}
	return nil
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
	c.failure.CompareAndSwap(nil, &err)
	return err
}

// isCutOff reports whether the connection broke while an answer was being read.
func isCutOff(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err)
}

func statusOf(err error) (metav1.Status, bool) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		return metav1.Status{}, false
	}
	return answer.Status(), true
}

// Objection is one thing that the server found wrong with an object.
type Objection struct {
	// Field is as the server writes it, such as spec.ports[0].name.
	Field, Message string
}

// IsAboutSkippedRules reports whether the objection only says that CEL rules were skipped because of other errors.
func (o Objection) IsAboutSkippedRules() bool {
	return strings.Contains(o.Message, "some validation rules were not checked")
}

// For some errors, the server names the field only in the message.
var (
	// quotedField matches the field in an error of oneOf, anyOf or not.
	quotedField = regexp.MustCompile(`"([^" ]+)" must `)
	// mergeError matches one line of the error for an apply whose values do not have the schema's types.
	mergeError = regexp.MustCompile(`(?m)(?:^|: +)\.([^\s:]+): (.*)`)
)

// Objections lists the validation errors in err. It is empty for nil and for any other kind of error.
func Objections(err error) []Objection {
	status, _ := statusOf(err)
	var objections []Objection
	if !apierrors.IsInvalid(err) || status.Details == nil {
		for _, match := range mergeError.FindAllStringSubmatch(status.Message, -1) {
			objections = append(objections, Objection{Field: match[1], Message: match[2]})
		}
		return objections
	}

	for _, cause := range status.Details.Causes {
		const topOfObject = "<nil>"
		field := strings.TrimPrefix(cause.Field, topOfObject)
		if match := quotedField.FindStringSubmatch(cause.Message); match != nil && field == "" {
			field = match[1]
		}
		objections = append(objections, Objection{Field: field, Message: cause.Message})
	}
	// The server's order varies between runs, and the objects and findings that are derived from it must not.
	slices.SortFunc(objections, func(a, b Objection) int {
		return strings.Compare(a.Field+" "+a.Message, b.Field+" "+b.Message)
	})
	return objections
}

// Conflicts lists the fields that another manager owns, if err is an apply conflict.
func Conflicts(err error) (conflicts []Objection, isConflict bool) {
	status, _ := statusOf(err)
	if !apierrors.IsConflict(err) || status.Details == nil {
		return nil, false
	}
	for _, cause := range status.Details.Causes {
		conflicts = append(conflicts, Objection{Field: cause.Field, Message: cause.Message})
	}
	return conflicts, true
}
