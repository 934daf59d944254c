package cluster_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

func TestServerThatFailsHasRefusedNothing(t *testing.T) {
	_, crd, _ := widgets(t)
	for _, status := range []int{401, 403, 404, 500, 503, clustertest.Unreachable} {
		for _, method := range []string{http.MethodPost, http.MethodPatch, http.MethodDelete} {
			if status == http.StatusNotFound && method == http.MethodDelete {
				continue // a delete that finds nothing has succeeded
			}
			c := clustertest.StartFailing(t, status, func(r *http.Request) bool { return r.Method == method })
			resource, err := c.Resource(crdschema.Served(crd)[0])
			fixture.Must(t, err)
			err = c.Install(t.Context(), crd)
			if err == nil {
				err = resource.ApplyFields(t.Context(), "a", jsonobj.Object{}, asFirst)
				resource.Delete(t.Context(), "a")
			}
			if cluster.IsRefusal(err) || c.Failure() == nil || !strings.Contains(c.Failure().Error(), "\n  run again") {
				t.Errorf("%d to a %s gives %v, and the failure %v", status, method, err, c.Failure())
			}
		}
	}
}
