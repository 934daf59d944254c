package observer

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// setsCA matches the value of a caBundle in an object, or its path in a JSON patch. A schema's field has an object.
var setsCA = regexp.MustCompile(`"caBundle":\s*"|/caBundle"`)

// keepConversion takes the effect from a request with which a manager puts its own CA into a CRD. That CA is for its
// Service, and the server must go on calling the conversion webhook at our address. The request keeps its verb, so
// that RBAC still judges it.
func keepConversion(request *http.Request) error {
	isEdit := request.Method == http.MethodPatch || request.Method == http.MethodPut
	if !isEdit || request.Body == nil || !strings.Contains(request.URL.Path, "/customresourcedefinitions/") {
		return nil
	}
	text, err := io.ReadAll(request.Body)
	_ = request.Body.Close() // it has been read
	switch {
	case !setsCA.Match(text):
	case request.Method == http.MethodPut:
		request.URL.RawQuery = "dryRun=All"
	default:
		// A dry run would be refused if the patch adds a Service beside our URL.
		text, request.URL.RawQuery = []byte("{}"), ""
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
	return err
}
