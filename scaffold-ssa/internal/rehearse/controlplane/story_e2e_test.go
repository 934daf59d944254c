//go:build e2e

package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// One story is told to our program and to the real kube-controller-manager, which runs freely.
func TestRealControllerManagerAgrees(t *testing.T) {
	program, err := exec.LookPath(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"))
	if err != nil {
		t.Skip("KUBEBUILDER_ASSETS has no kube-controller-manager; conda-forge's kubernetes-server has one")
	}
	ours, theirs := newCluster(t).withControllers(), newCluster(t)
	theirs.runControllerManager(program)
	for _, chapter := range []struct {
		name string
		tell func(*testCluster)
	}{
		{"create", func(c *testCluster) { c.create(fixture.Read(t, "testdata", "story.yaml")) }},
		{"roll out", func(c *testCluster) {
			const image = `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"next:2"}]}}}}`
			c.patch("Deployment", "web", image)
			c.patch("StatefulSet", "store", image)
			c.patch("DaemonSet", "agent", image)
		}},
		{"scale down", func(c *testCluster) {
			c.patch("Deployment", "web", `{"spec":{"replicas":1}}`)
			c.patch("StatefulSet", "store", `{"spec":{"replicas":2}}`)
		}},
		{"delete", func(c *testCluster) {
			c.delete("Deployment", "web", metav1.DeletePropagationForeground)
			c.delete("StatefulSet", "store", metav1.DeletePropagationOrphan)
			c.delete("DaemonSet", "agent", metav1.DeletePropagationBackground)
			c.delete("Job", "once", metav1.DeletePropagationBackground)
		}},
	} {
		chapter.tell(ours)
		chapter.tell(theirs)
		ours.settle(protocol.Turn{})
		got, difference := ours.workloads(), ""
		_ = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true,
			func(context.Context) (bool, error) {
				theirs.actAsKubelet()
				difference = cmp.Diff(theirs.workloads(), got)
				return difference == "", nil
			})
		if difference != "" || len(got) < 5 {
			t.Fatalf("after %q, of %d objects (-theirs +ours):\n%s", chapter.name, len(got), difference)
		}
		t.Logf("after %q, %d objects agree", chapter.name, len(got))
	}
}

func (c *testCluster) runControllerManager(program string) {
	config, file := c.server.Config, filepath.Join(c.t.TempDir(), "kubeconfig")
	cluster := &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	user := &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
	fixture.Must(c.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"c": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"c": user},
		Contexts:       map[string]*clientcmdapi.Context{"c": {Cluster: "c", AuthInfo: "c"}},
		CurrentContext: "c",
	}, file))
	cmd := gotool.Runner{Dir: "/"}.Command(c.t.Context(), program,
		"--kubeconfig="+file, "--leader-elect=false", "--secure-port=0",
		"--controllers=deployment,replicaset,statefulset,daemonset,job,endpointslice,endpoint,garbagecollector")
	fixture.Must(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() }) // the test's end has killed it
}

// actAsKubelet shares no code with the program's stand-in. A write that fails is sent again the next time.
func (c *testCluster) actAsKubelet() {
	ctx := c.t.Context()
	var pods corev1.PodList
	fixture.Must(c.t, c.List(ctx, &pods))
	for i, pod := range pods.Items {
		switch {
		case pod.DeletionTimestamp != nil:
			_ = c.Delete(ctx, &pod, client.GracePeriodSeconds(0))
		case pod.Spec.NodeName == "":
			binding := &corev1.Binding{Target: corev1.ObjectReference{Name: "node"}}
			_ = c.SubResource("binding").Create(ctx, &pod, binding)
		case pod.Status.Phase == corev1.PodPending:
			pod.Status.Phase, pod.Status.PodIP = corev1.PodRunning, fmt.Sprint("239.1.1.", i+1)
			pod.Status.Conditions = []corev1.PodCondition{{
				Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Unix(1, 0),
			}}
			if pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
				pod.Status.Phase, pod.Status.Conditions = corev1.PodSucceeded, nil
			}
			_ = c.Status().Update(ctx, &pod)
		}
	}
}

var (
	// handedOut matches UIDs, times and addresses.
	handedOut = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]+Z|239(\.\d+){3}`)
	// hashes matches that of a template, and the end of a generated name.
	hashes = regexp.MustCompile(`\b(web|store|agent|once)(-[0-9a-z]{5,10})+\b|(hash): \S+`)
)

// uncompared has what a kubelet or a provisioner writes, and what tells of the number or the time of the writes.
var uncompared = map[string][]string{
	"Pod":                   {"status", "metadata.generation"},
	"PersistentVolumeClaim": {"status", "spec.volumeName"},
	"ReplicaSet":            {"metadata.generation", "status.observedGeneration"},
	"EndpointSlice":         {"metadata.generation", "metadata.annotations"},
	"Endpoints":             {"metadata.annotations"},
}

// workloads has the YAML of each object, without what may rightly differ.
func (c *testCluster) workloads() []string {
	var all []string
	for _, kind := range []string{
		"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision", "Job", "Pod",
		"PersistentVolumeClaim", "EndpointSlice", "Endpoints",
	} {
		for _, o := range c.list(kind) {
			if o.GetName() == "kubernetes" {
				continue
			}
			for _, path := range append(uncompared[kind], "metadata.managedFields", "metadata.resourceVersion") {
				unstructured.RemoveNestedField(o.Object, strings.Split(path, ".")...)
			}
			all = append(all, masked(sortedEndpoints(o.Object)))
		}
	}
	slices.Sort(all)
	return all
}

func masked(v jsonobj.Value) string {
	text, _ := yaml.Marshal(v) // it came from JSON
	return hashes.ReplaceAllString(handedOut.ReplaceAllString(string(text), "*"), "$1$3-*")
}

func sortedEndpoints(object jsonobj.Object) jsonobj.Object {
	lists := []jsonobj.Value{object["endpoints"]}
	subsets, _ := object["subsets"].(jsonobj.List)
	for _, subset := range subsets {
		lists = append(lists, subset.(jsonobj.Object)["addresses"])
	}
	for _, v := range lists {
		list, _ := v.(jsonobj.List)
		slices.SortFunc(list, func(a, b jsonobj.Value) int { return strings.Compare(masked(a), masked(b)) })
	}
	return object
}
