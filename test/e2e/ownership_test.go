//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// owned lists the leaf fields that a manager owns, such as .spec.routes[path="/"].page.
func owned(obj metav1.Object, manager string) []string {
	GinkgoHelper()
	var paths []string
	for _, entry := range obj.GetManagedFields() {
		if entry.Manager != manager {
			continue
		}
		set := &fieldpath.Set{}
		Expect(set.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes()))).To(Succeed())
		for path := range set.Leaves().All() {
			paths = append(paths, path.String())
		}
	}
	return paths
}

// managers lists the entries of managedFields, such as "alice Apply" or "bob Update status".
func managers(obj metav1.Object) []string {
	var names []string
	for _, entry := range obj.GetManagedFields() {
		name := entry.Manager + " " + string(entry.Operation)
		if entry.Subresource != "" {
			name += " " + entry.Subresource
		}
		names = append(names, name)
	}
	return names
}

// conflicts lists the conflicting fields in the error of an apply. It is empty for any other error, and for nil.
func conflicts(err error) []string {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsConflict(err) || status.ErrStatus.Details == nil {
		return nil
	}
	var fields []string
	for _, cause := range status.ErrStatus.Details.Causes {
		if cause.Type == metav1.CauseTypeFieldManagerConflict {
			fields = append(fields, cause.Field)
		}
	}
	return fields
}

// awaitNextSecond waits until a new write would get a later time than any in obj's managedFields.
// Those times are whole seconds, so a second write within the same second would not show.
func awaitNextSecond(ctx context.Context, obj metav1.Object) {
	GinkgoHelper()
	for _, entry := range obj.GetManagedFields() {
		Eventually(ctx, time.Now).Should(BeTemporally(">", entry.Time.Add(time.Second)))
	}
}
