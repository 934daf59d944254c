package world

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Kubernetes is the cluster's own controllers, with the stand-ins for its Nodes. They take a turn whenever the manager
// is idle or blocked, and do nothing between their turns.
type Kubernetes struct {
	// Turn says what they may do. A script changes it to hold Pods back, or to have a Job fail.
	protocol.Turn

	// isPaused leaves the manager to itself.
	isPaused bool
	cluster  *Cluster
	// turns counts those that have changed something since the step's first write. An earlier one may only have cleared
	// up after the last run.
	turns int
	// stuck is what the last turn has said.
	stuck []protocol.Stuck
}

// StartControllers runs the program that [controlplane.Build] has made. Without it, a server has no Pods and no garbage
// collector.
func (s *Server) StartControllers(ctx context.Context, program string) (err error) {
	class := &unstructured.Unstructured{Object: jsonobj.Object{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
		"provisioner": "rehearsal.invalid", "allowVolumeExpansion": true,
	}}
	class.SetName("standard")
	class.SetAnnotations(map[string]string{"storageclass.kubernetes.io/is-default-class": "true"})
	classes := schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"}
	_, err = s.client.Resource(classes).Create(ctx, class, metav1.CreateOptions{FieldManager: installerName})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the default StorageClass: %w", err)
	}
	config := s.running.Config
	s.program = program
	s.controllers, err = controlplane.Start(ctx, program, protocol.Settings{
		Host: config.Host, CA: config.CAData, Cert: config.CertData, Key: config.KeyData,
		Version: s.Version, Etcd: s.running.Etcd,
	})
	return err
}

// HasControllers reports whether [Server.StartControllers] has been called.
func (s *Server) HasControllers() bool { return s.controllers != nil }

// Exists is false for a rehearsal that has to do without Kubernetes' controllers.
func (k *Kubernetes) Exists() bool { return k.cluster.server.HasControllers() }

func newKubernetes(cluster *Cluster, input Input) *Kubernetes {
	k := &Kubernetes{cluster: cluster}
	cluster.run.LacksKubernetes = !k.Exists()
	k.SkipsEndpoints, k.SkipsEndpointSlices = !input.MayUse("endpoints"), !input.MayUse("endpointslices")
	return k
}

// Without gives Kubernetes no turn while a function runs.
func (k *Kubernetes) Without(do func() error) error {
	defer func(was bool) { k.isPaused = was }(k.isPaused)
	k.isPaused = true
	return do()
}

// TakeTurn reports whether they have changed anything. The manager learns of that when it next settles.
func (k *Kubernetes) TakeTurn(ctx context.Context) (hasChanged bool, err error) {
	return k.takeTurn(ctx, true)
}

func (k *Kubernetes) takeTurn(ctx context.Context, endsJobs bool) (hasChanged bool, err error) {
	if !k.Exists() || k.isPaused {
		return false, nil
	}
	r, turn := k.cluster.run, k.Turn
	if r.HasNoReadyPods {
		turn.Pods = protocol.Pending
	}
	if !endsJobs || repeatsJob(r.LastStep()) {
		turn.Jobs = protocol.KeepsRunning
	}
	reply, err := k.cluster.server.controllers.Take(turn)
	if err != nil {
		return false, err
	}
	k.stuck = reply.Stuck
	r.HasRefusedPods = r.HasRefusedPods || reply.HasRefusedPods
	if reply.IsRestless {
		r.Uncontrolled, k.isPaused = "Kubernetes' controllers did not come to rest, and were stopped", true
	}
	hasPoint := func(request run.Request) bool { return request.Point != run.Point{} }
	if len(reply.Changes) > 0 && slices.ContainsFunc(r.LastStep().Requests, hasPoint) {
		k.turns++
	}
	return len(reply.Changes) > 0, k.cluster.observeTurn(ctx, reply.Changes)
}

// repeatsJob reports whether the manager makes a Job again each time that it has ended. On a cluster, only the time
// that the Job takes keeps that from being a loop.
func repeatsJob(step *run.Step) bool {
	const often = 3
	created := map[string]int{}
	return slices.ContainsFunc(step.Requests, func(request run.Request) bool {
		name, _, _ := strings.Cut(request.Object.String(), "#")
		if request.Creates() && request.Object.Kind == "Job" {
			created[name]++
		}
		return created[name] == often
	})
}

// Stuck lists, for each workload of the run, the first thing that keeps one of its Pods from starting.
func (k *Kubernetes) Stuck() []run.Stuck {
	var all []run.Stuck
	for _, s := range k.stuck {
		pod := k.cluster.objects[resourceRef{pods, s.Namespace, s.Pod}]
		if pod == nil || pod.Last == nil {
			continue
		}
		workload := cmp.Or(pod.Workload, pod).ID
		if !slices.ContainsFunc(all, func(known run.Stuck) bool { return known.Workload == workload }) {
			lacks := run.ID{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
			all = append(all, run.Stuck{Workload: workload, Lacks: lacks, Key: s.Key})
		}
	}
	return all
}
