package main

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// standIns do the work of the scheduler, the kubelet and a volume provisioner, without running or storing anything.
// They look at all objects each time, and so need no queue.
type standIns struct {
	server *clients
	core   coreinformers.Interface
	// tried has the resourceVersion at which a write to an object was refused, as by a webhook.
	tried map[types.UID]string
}

// doNext sends one request, and reports whether there was one to send.
func (s *standIns) doNext(ctx context.Context, stage protocol.Stage, jobs protocol.Ending) bool {
	return s.nextForVolumes(ctx) || slices.ContainsFunc(s.pods(metav1.NamespaceAll), func(pod *corev1.Pod) bool {
		return s.try(pod, s.nextForPod(ctx, pod, stage, jobs))
	})
}

// try sends a request, unless it is nil or this revision of its object has been tried in vain.
func (s *standIns) try(o object, request func() error) bool {
	if request == nil || s.tried[o.GetUID()] == o.GetResourceVersion() {
		return false
	}
	// A write that the server drops has no error either, so any that leaves the revision counts.
	s.tried[o.GetUID()] = o.GetResourceVersion()
	_ = request()
	return true
}

func (s *standIns) nextForPod(
	ctx context.Context, pod *corev1.Pod, stage protocol.Stage, jobs protocol.Ending,
) func() error {
	client := s.server.kubelet.CoreV1().Pods(pod.Namespace)
	node, _ := s.core.Nodes().Lister().Get(pod.Spec.NodeName) // it is nil if there is none
	grace := pod.DeletionGracePeriodSeconds
	next := pod.DeepCopy()
	switch {
	case pod.Spec.NodeName == "" && (pod.DeletionTimestamp != nil || hasGivenStatus(pod) || s.nodeFor(pod) == ""):
		return nil
	case pod.Spec.NodeName == "":
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}}
		binding.Target = corev1.ObjectReference{Kind: "Node", Name: s.nodeFor(pod)}
		return func() error { return client.Bind(ctx, binding, metav1.CreateOptions{}) }
	case pod.DeletionTimestamp != nil && len(pod.Finalizers) > 0 && !hasEnded(pod):
		next.Status = statusOf(pod, node, failed) // whoever holds it will see that
	case grace != nil && *grace > 0, grace == nil && node == nil && isLost(pod):
		return func() error { return client.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)) }
	case hasEnded(pod) || node == nil || hasGivenStatus(pod):
		return nil
	default:
		next.Status = statusOf(pod, node, s.nextState(pod, stage, jobs))
	}
	if equality.Semantic.DeepEqual(next.Status, pod.Status) {
		return nil
	}
	return func() error {
		_, err := client.UpdateStatus(ctx, next, metav1.UpdateOptions{})
		return err
	}
}

// isLost is for a Pod whose Node does not exist. One that has never started was given a Node by name, and is left
// alone, since its workload would make it again without end.
func isLost(pod *corev1.Pod) bool { return pod.Status.StartTime.Equal(&pod.CreationTimestamp) }

// hasGivenStatus is for a Pod that a project lists among its objects, with the status that its manager is to find.
func hasGivenStatus(pod *corev1.Pod) bool {
	isUntouched := pod.Status.Phase == corev1.PodPending && pod.Status.PodIP == ""
	return !isUntouched && !pod.Status.StartTime.Equal(&pod.CreationTimestamp)
}

func (s *standIns) nextState(pod *corev1.Pod, stage protocol.Stage, jobs protocol.Ending) podState {
	state, owner := stateOf(pod), metav1.GetControllerOfNoCopy(pod)
	if state == pending && s.lacks(pod) != nil {
		return pending
	}
	state = max(state, map[protocol.Stage]podState{protocol.Running: running, protocol.Ready: ready}[stage])
	if owner == nil || owner.Kind != "Job" || state != ready {
		return state
	}
	return map[protocol.Ending]podState{
		protocol.KeepsRunning: ready, protocol.Succeeds: succeeded, protocol.Fails: failed,
	}[jobs]
}

// nodeFor takes the first Node, or the one that a DaemonSet names. It ignores selectors, affinity, taints and
// resources, so that any sample gets its Pods. It returns "" for a Pod that has to wait.
func (s *standIns) nodeFor(pod *corev1.Pod) string {
	nodes := sorted(s.core.Nodes().Lister().List(labels.Everything()))
	if len(nodes) == 0 || len(pod.Spec.SchedulingGates) > 0 {
		return ""
	}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		required := cmp.Or(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
		for _, term := range required.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) > 0 {
					return field.Values[0]
				}
			}
		}
	}
	return nodes[0].Name
}

func (s *standIns) pods(namespace string) []*corev1.Pod {
	return sorted(s.core.Pods().Lister().Pods(namespace).List(labels.Everything()))
}

// sorted takes the result of a lister, which never fails.
func sorted[T object](objects []T, _ error) []T {
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}
