//go:build e2e

package controlplane

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// deployment has some more fields in the spec of its Pods, and in its container.
func deployment(name string, replicas int, pod, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: %[2]d,
		selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}},
		spec: {%[3]s containers: [{%[4]s name: main, image: main}]}}}}`, name, replicas, pod, container)
}

// want compares a field of all objects of a Kind whose names have a prefix.
func (c *testCluster) want(kind, prefix, field, want string) {
	c.t.Helper()
	var values []string
	for _, o := range c.list(kind) {
		if strings.HasPrefix(o.GetName(), prefix) {
			values = append(values, fmt.Sprint(jsonobj.Get(o.Object, strings.Split(field, ".")...)))
		}
	}
	if got := strings.Join(values, " "); got != want {
		c.t.Errorf("%s of each %s %s* is %q, want %q", field, kind, prefix, got, want)
	}
}

func TestRealControllersAndStandIns(t *testing.T) {
	c := newCluster(t).withControllers()
	c.create(`{apiVersion: v1, kind: Node, metadata: {name: node}}`)
	for _, one := range []struct {
		name string
		test func(*testCluster)
	}{
		{"stages", testStages}, {"needs", testNeeds}, {"gates", testGates}, {"jobs", testJobs},
		{"volumes", testVolumes}, {"too many Pods", testTooManyPods}, {"custom owner", testCustomOwner},
	} {
		t.Run(one.name, func(t *testing.T) {
			own := *c
			own.t = t
			one.test(&own)
		})
	}
}

func testStages(c *testCluster) {
	c.create(deployment("staged", 3, "nodeSelector: {no: where},", ""))
	c.want("Pod", "staged", "status.phase", "") // nothing happens between turns
	c.settle(protocol.Turn{Pods: protocol.Pending})
	c.want("Pod", "staged", "status.phase", "Pending Pending Pending")
	c.settle(protocol.Turn{Pods: protocol.Running})
	c.want("Pod", "staged", "status.phase", "Running Running Running")
	c.want("Deployment", "staged", "status.readyReplicas", "<nil>")
	c.settle(protocol.Turn{})
	c.settle(protocol.Turn{Pods: protocol.Pending})
	c.want("Deployment", "staged", "status.availableReplicas", "3")

	c.patch("Deployment", "staged", `{"spec":{"replicas":1}}`)
	c.settle(protocol.Turn{})
	pods := c.list("Pod")
	address, err := netip.ParseAddr(fmt.Sprint(jsonobj.Get(pods[0].Object, "status", "podIP")))
	if len(pods) != 1 || !strings.HasSuffix(pods[0].GetName(), "-00001") || err != nil || !address.IsMulticast() {
		c.t.Errorf("%d Pods are left, and the first is %s at %v", len(pods), pods[0].GetName(), address)
	}
}

func testNeeds(c *testCluster) {
	c.create(deployment("needy", 1, "volumes: [{name: a, secret: {secretName: login}}, "+
		"{name: b, configMap: {name: never, optional: true}}],",
		"env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}],"))
	for _, step := range []struct {
		lacks  protocol.Stuck
		supply func()
	}{
		{protocol.Stuck{Kind: "Secret", Name: "login"}, func() {
			c.create(`{apiVersion: v1, kind: Secret, metadata: {name: login}}`)
		}},
		{protocol.Stuck{Kind: "ConfigMap", Name: "settings"}, func() {
			c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
		}},
		{protocol.Stuck{Kind: "ConfigMap", Name: "settings", Key: "mode"}, func() {
			c.patch("ConfigMap", "settings", `{"data":{"mode":"on"}}`)
		}},
	} {
		stuck := c.settle(protocol.Turn{}).Stuck
		if len(stuck) != 1 ||
			(protocol.Stuck{Kind: stuck[0].Kind, Name: stuck[0].Name, Key: stuck[0].Key}) != step.lacks {
			c.t.Errorf("got %+v, want %+v", stuck, step.lacks)
		}
		c.want("Pod", "needy", "status.phase", "Pending")
		step.supply()
	}
	c.settle(protocol.Turn{})
	c.want("Deployment", "needy", "status.readyReplicas", "1")
}

func testGates(c *testCluster) {
	c.create(deployment("gated", 1, "readinessGates: [{conditionType: example.org/open}],", ""))
	c.settle(protocol.Turn{})
	c.want("Deployment", "gated", "status.readyReplicas", "<nil>")
	pod := c.list("Pod")[0] // its name comes first
	open := []byte(`{"status":{"conditions":[{"type":"example.org/open","status":"True"}]}}`)
	fixture.Must(c.t, c.Status().Patch(c.t.Context(), &pod, client.RawPatch(types.StrategicMergePatchType, open)))
	c.settle(protocol.Turn{})
	c.want("Deployment", "gated", "status.readyReplicas", "1")
}

func testJobs(c *testCluster) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: %s},
		spec: {backoffLimit: 2, template: {spec: {restartPolicy: Never, containers: [{name: main, image: main}]}}}}`
	c.create(fmt.Sprintf(job, "job-a"))
	_, err := c.process.Take(protocol.Turn{})
	fixture.Must(c.t, err)
	c.want("Pod", "job-a", "status.phase", "Running") // the manager is to see that first
	c.settle(protocol.Turn{})
	c.want("Job", "job-a", "status.succeeded", "1")

	c.create(fmt.Sprintf(job, "job-b"))
	c.settle(protocol.Turn{Jobs: protocol.Fails})
	c.want("Pod", "job-b", "status.phase", "Failed Failed Failed")
	c.want("Job", "job-b", "status.failed", "3")
}

func testVolumes(c *testCluster) {
	c.create(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: grows}, provisioner: a.b/c,
		allowVolumeExpansion: true}`)
	c.create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
		spec: {storageClassName: grows, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	c.settle(protocol.Turn{})
	c.want("PersistentVolumeClaim", "data", "status.phase", "Bound")
	c.patch("PersistentVolumeClaim", "data", `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
	c.settle(protocol.Turn{})
	c.want("PersistentVolumeClaim", "data", "status.capacity.storage", "2Gi")
	c.want("PersistentVolume", "pvc", "spec.capacity.storage", "2Gi")
	c.delete("PersistentVolumeClaim", "data", metav1.DeletePropagationBackground)
	c.settle(protocol.Turn{})
	c.want("PersistentVolume", "pvc", "metadata.name", "")
}

func testTooManyPods(c *testCluster) {
	c.create(deployment("many", 500, "", ""))
	reply, err := c.process.Take(protocol.Turn{})
	if err != nil || !reply.HasRefusedPods || reply.IsRestless {
		c.t.Errorf("got %v, refused: %t, restless: %t", err, reply.HasRefusedPods, reply.IsRestless)
	}
	c.want("Deployment", "many", "status.readyReplicas", fmt.Sprint(protocol.MaxPods))
	c.delete("Deployment", "many", metav1.DeletePropagationBackground)
	c.settle(protocol.Turn{})
	c.want("Pod", "many", "metadata.name", "")
}

// The collector must know a CRD that comes after its start, also while that one's conversion webhook is down.
func testCustomOwner(c *testCluster) {
	const schema = "served: true, schema: {openAPIV3Schema: {type: object}}"
	c.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: docks.example.org},
		spec: {group: example.org, scope: Namespaced, names: {plural: docks, kind: Dock},
		versions: [{name: v1, storage: true, ` + schema + `}, {name: v2, storage: false, ` + schema + `}],
		conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1],
		clientConfig: {service: {namespace: default, name: missing}}}}}}`)
	dock := &unstructured.Unstructured{Object: jsonobj.Object{"apiVersion": "example.org/v1", "kind": "Dock"}}
	dock.SetName("east")
	for c.Create(c.t.Context(), dock) != nil { // until the server serves it
		fixture.Must(c.t, c.t.Context().Err())
	}
	c.create(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: chart, ownerReferences:
		[{apiVersion: example.org/v1, kind: Dock, name: east, uid: %s, blockOwnerDeletion: true}]}}`, dock.GetUID()))
	c.settle(protocol.Turn{})
	c.want("ConfigMap", "chart", "metadata.name", "chart")

	fixture.Must(c.t, c.Delete(c.t.Context(), dock, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	c.settle(protocol.Turn{Spared: []string{string(dock.GetUID())}})
	c.want("ConfigMap", "chart", "metadata.name", "")
	fixture.Must(c.t, c.Get(c.t.Context(), client.ObjectKeyFromObject(dock), dock))
	c.settle(protocol.Turn{})
	if err := c.Get(c.t.Context(), client.ObjectKeyFromObject(dock), dock); err == nil {
		c.t.Error("the owner stays")
	}
}
