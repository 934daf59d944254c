package main

import (
	"hash/crc32"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// This file has the status that a kubelet would write. It depends on nothing but the Pod and its state.

// podState only ever goes forward.
type podState int

const (
	pending podState = iota
	running
	ready
	succeeded
	failed
)

var phases = map[podState]corev1.PodPhase{
	pending: corev1.PodPending, running: corev1.PodRunning, ready: corev1.PodRunning,
	succeeded: corev1.PodSucceeded, failed: corev1.PodFailed,
}

func hasEnded(pod *corev1.Pod) bool { return podutil.IsPodTerminal(pod) }

// stateOf is for a Pod that has not ended.
func stateOf(pod *corev1.Pod) podState {
	switch {
	case podutil.IsContainersReadyConditionTrue(pod.Status):
		return ready
	case pod.Status.Phase == corev1.PodRunning:
		return running
	}
	return pending
}

// statusOf keeps the conditions of others, such as those for readiness gates. node may be nil.
func statusOf(pod *corev1.Pod, node *corev1.Node, state podState) corev1.PodStatus {
	status := *pod.Status.DeepCopy()
	status.Phase, status.StartTime = phases[state], &pod.CreationTimestamp
	if node != nil && len(node.Status.Addresses) > 0 {
		status.HostIP = node.Status.Addresses[0].Address
		status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	}
	if state != pending {
		status.PodIP = addressOf(pod)
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
	if pod.Spec.HostNetwork && status.HostIP != "" {
		status.PodIP, status.PodIPs = status.HostIP, []corev1.PodIP{{IP: status.HostIP}}
	}

	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for _, container := range pod.Spec.InitContainers {
		own := state
		if state != pending && !podutil.IsRestartableInitContainer(&container) {
			own = succeeded
		}
		status.InitContainerStatuses = append(status.InitContainerStatuses, containerStatus(pod, container, own))
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, containerStatus(pod, container, state))
	}

	isGated := slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		_, condition := podutil.GetPodCondition(&status, gate.ConditionType)
		return condition == nil || condition.Status != corev1.ConditionTrue
	})
	// The conditions are dated a day back, so that no workload has to sit out its minReadySeconds.
	since := metav1.NewTime(pod.CreationTimestamp.Add(-24 * time.Hour))
	setCondition(&status, corev1.PodScheduled, true, since)
	setCondition(&status, corev1.PodInitialized, state != pending, since)
	setCondition(&status, corev1.ContainersReady, state == ready, since)
	setCondition(&status, corev1.PodReady, state == ready && !isGated, since)
	return status
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, isTrue bool, since metav1.Time) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: since}
	if isTrue {
		condition.Status = corev1.ConditionTrue
	}
	if i, _ := podutil.GetPodCondition(status, kind); i >= 0 {
		status.Conditions[i] = condition
		return
	}
	status.Conditions = append(status.Conditions, condition)
}

func containerStatus(pod *corev1.Pod, container corev1.Container, state podState) corev1.ContainerStatus {
	status := corev1.ContainerStatus{
		Name: container.Name, Image: container.Image, Ready: state == ready,
		Started: new(state == running || state == ready),
	}
	at := pod.CreationTimestamp
	switch state {
	case pending:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	case running, ready:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: at}
	case succeeded:
		status.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: at, FinishedAt: at}
	case failed:
		status.State.Terminated = &corev1.ContainerStateTerminated{
			Reason: "Error", ExitCode: 1, StartedAt: at, FinishedAt: at,
		}
	}
	return status
}

// addressOf returns one in 239.128.0.0/10. That is a multicast range: an EndpointSlice takes it, and the kernel refuses
// a TCP connection to it before it sends anything. It follows from the name, so it is the same in every run.
func addressOf(pod *corev1.Pod) string {
	sum := crc32.ChecksumIEEE([]byte(pod.Namespace + "/" + pod.Name))
	return netip.AddrFrom4([4]byte{239, 128 | byte(sum>>16)&63, byte(sum >> 8), byte(sum)}).String()
}
