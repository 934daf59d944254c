package observer

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestOnlyTheCAOfACRDIsKeptFromTheServer(t *testing.T) {
	const crd, ca = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/a", `{"caBundle":"QQ=="}`
	for _, c := range []struct{ method, path, body, want string }{
		{"PATCH", crd + "?force=true", ca, " {}"},
		{"PATCH", crd, `[{"path":"/spec/conversion/webhook/clientConfig/caBundle"}]`, " {}"},
		{"PUT", crd, ca, "dryRun=All " + ca},
		{"PUT", crd, `{"caBundle":{"type":"string"}}`, ` {"caBundle":{"type":"string"}}`},
		{"PATCH", "/apis/shop.example.com/v1/widgets/a", ca, " " + ca},
	} {
		request := httptest.NewRequest(c.method, c.path, strings.NewReader(c.body))
		fixture.Must(t, keepConversion(request))
		body, err := io.ReadAll(request.Body)
		fixture.Must(t, err)
		got := request.URL.RawQuery + " " + string(body)
		if got != c.want || request.ContentLength != int64(len(body)) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
