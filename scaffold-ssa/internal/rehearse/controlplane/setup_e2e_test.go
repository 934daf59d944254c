//go:build e2e

package controlplane

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// testCluster has its objects in the namespace default.
type testCluster struct {
	client.Client
	t      *testing.T
	server *apiserver.Server
	// process is nil for a cluster that has other controllers.
	process *Process
}

func newCluster(t *testing.T) *testCluster {
	flags := map[string]string{
		"service-cluster-ip-range":  "239.96.0.0/16",
		"disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition",
	}
	server, err := apiserver.StartEnvtest(t.Context(), apiserver.EnvtestOptions{Flags: flags})
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, server.Stop()) })
	server.Config.QPS = -1
	all, err := client.New(server.Config, client.Options{})
	fixture.Must(t, err)
	return &testCluster{Client: client.NewNamespacedClient(all, "default"), t: t, server: server}
}

func (c *testCluster) withControllers() *testCluster {
	program, err := Build(c.t.Context())
	fixture.Must(c.t, err)
	config := c.server.Config
	c.process, err = Start(context.WithoutCancel(c.t.Context()), program, protocol.Settings{
		Host: config.Host, CA: config.CAData, Cert: config.CertData, Key: config.KeyData,
		Version: c.server.Version, Etcd: c.server.Etcd,
	})
	fixture.Must(c.t, err)
	c.t.Cleanup(c.process.Stop)
	return c
}

// settle takes turns until one changes nothing, and returns that one's reply.
func (c *testCluster) settle(turn protocol.Turn) protocol.Reply {
	c.t.Helper()
	for {
		reply, err := c.process.Take(turn)
		fixture.Must(c.t, err)
		if reply.IsRestless {
			c.t.Fatal("the controllers do not come to rest")
		}
		if len(reply.Changes) == 0 {
			return reply
		}
	}
}

func (c *testCluster) create(manifests string) {
	c.t.Helper()
	objects, err := jsonobj.DecodeAll([]byte(manifests))
	fixture.Must(c.t, err)
	for _, object := range objects {
		fixture.Must(c.t, c.Create(c.t.Context(), &unstructured.Unstructured{Object: object}))
	}
}

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1",
	"ControllerRevision": "apps/v1", "Job": "batch/v1", "EndpointSlice": "discovery.k8s.io/v1", "Endpoints": "v1",
	"Pod": "v1", "PersistentVolumeClaim": "v1", "PersistentVolume": "v1", "Service": "v1", "Node": "v1",
	"ConfigMap": "v1",
}

func named(kind, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: jsonobj.Object{"apiVersion": apiVersions[kind], "kind": kind}}
	o.SetName(name)
	return o
}

func (c *testCluster) patch(kind, name, patch string) {
	c.t.Helper()
	strategic := client.RawPatch(types.StrategicMergePatchType, []byte(patch))
	fixture.Must(c.t, c.Patch(c.t.Context(), named(kind, name), strategic))
}

func (c *testCluster) delete(kind, name string, policy metav1.DeletionPropagation) {
	c.t.Helper()
	fixture.Must(c.t, c.Delete(c.t.Context(), named(kind, name), client.PropagationPolicy(policy)))
}

func (c *testCluster) list(kind string) []unstructured.Unstructured {
	c.t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersions[kind])
	list.SetKind(kind + "List")
	fixture.Must(c.t, c.List(c.t.Context(), list))
	return list.Items
}
