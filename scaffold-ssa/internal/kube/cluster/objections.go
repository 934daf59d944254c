package cluster

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
