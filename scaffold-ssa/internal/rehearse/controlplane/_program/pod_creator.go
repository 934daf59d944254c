package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// podCreator stands between the controllers and the Pods that they create. It takes chance out of their names, which
// operators copy into their own objects, and it bounds their number, since a sample may ask for hundreds.
type podCreator struct {
	standIns *standIns

	// mutex is for the ReplicaSet controller and its kin, which create several Pods at a time.
	mutex sync.Mutex
	// created has those that the caches do not have yet.
	created    []*corev1.Pod
	hasRefused bool
}

func (c *podCreator) forgetCreations() { c.created = nil }

// nameSuffix is as long as the random one that the server would append.
const nameSuffix, suffixLength = "%05d", 5

// complete gives a Pod the lowest number that is free, and a Node, which saves the scheduler's request.
func (c *podCreator) complete(pod *corev1.Pod) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	others := slices.Concat(c.created, c.standIns.pods(pod.Namespace))
	siblings := slices.DeleteFunc(slices.Clone(others), func(other *corev1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(other)
		return owner == nil || owner.UID != pod.OwnerReferences[len(pod.OwnerReferences)-1].UID
	})
	if len(siblings) >= protocol.MaxPods {
		c.hasRefused = true
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name,
			fmt.Errorf("a workload gets at most %d Pods in a rehearsal", protocol.MaxPods))
	}
	for number := 1; pod.Name == ""; number++ {
		name := pod.GenerateName[:min(len(pod.GenerateName), names.MaxGeneratedNameLength)] +
			fmt.Sprintf(nameSuffix, number)
		if !slices.ContainsFunc(others, func(other *corev1.Pod) bool { return other.Name == name }) {
			pod.Name = name
		}
	}
	if pod.Spec.NodeName == "" {
		pod.Spec.NodeName = c.standIns.nodeFor(pod)
	}
	c.created = append(c.created, pod)
	return nil
}

// withDeletionCost has a ReplicaSet delete its highest numbers first. It would otherwise go by the Pods' UIDs.
func withDeletionCost(o object) object {
	pod, isPod := o.(*corev1.Pod)
	if !isPod {
		return o
	}
	number, _ := strconv.Atoi(pod.Name[max(0, len(pod.Name)-suffixLength):]) // an adopted Pod has none
	ranked := *pod
	ranked.Annotations = map[string]string{corev1.PodDeletionCost: strconv.Itoa(-number)}
	maps.Copy(ranked.Annotations, pod.Annotations)
	return &ranked
}

func (c *podCreator) inFrontOf(client kubernetes.Interface) kubernetes.Interface {
	return creatingClient{client, c}
}

type creatingClient struct {
	kubernetes.Interface
	creator *podCreator
}

func (c creatingClient) CoreV1() typedcorev1.CoreV1Interface {
	return creatingCore{c.Interface.CoreV1(), c.creator}
}

type creatingCore struct {
	typedcorev1.CoreV1Interface
	creator *podCreator
}

func (c creatingCore) Pods(namespace string) typedcorev1.PodInterface {
	return creatingPods{c.CoreV1Interface.Pods(namespace), c.creator, namespace}
}

type creatingPods struct {
	typedcorev1.PodInterface
	creator   *podCreator
	namespace string
}

func (c creatingPods) Create(ctx context.Context, pod *corev1.Pod, o metav1.CreateOptions) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	pod.Namespace = c.namespace
	if err := c.creator.complete(pod); err != nil {
		return nil, err
	}
	return c.PodInterface.Create(ctx, pod, o)
}
