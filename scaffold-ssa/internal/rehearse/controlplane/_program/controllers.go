package main

import (
	"context"
	"errors"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/flowcontrol"
	sliceutil "k8s.io/endpointslice/util"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/endpoint"
	"k8s.io/kubernetes/pkg/controller/endpointslice"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/statefulset"
)

// This file starts upstream's controllers with our queues and informers.

// emulate has the controllers behave as those of the server's release, which would drop their newer fields.
func emulate(serverVersion string) error {
	gates := feature.DefaultMutableFeatureGate
	release, err := version.ParseMajorMinor(serverVersion)
	if err == nil && release.LessThan(gates.EmulationVersion()) {
		err = gates.SetEmulationVersion(release)
	}
	for name := range gates.GetAll() {
		// These have a sync fail until the cache has the controller's own writes, which here it always has.
		if strings.HasPrefix(string(name), "StaleControllerConsistency") && gates.Enabled(name) {
			err = errors.Join(err, gates.SetFromMap(map[string]bool{string(name): false}))
		}
	}
	return err
}

// caches has the informers of the built-in Kinds that the controllers and the stand-ins read.
type caches struct {
	informers.SharedInformerFactory
	// forReplicaSets has only Pods, in a copy that says in which order they are to go.
	forReplicaSets informers.SharedInformerFactory
	byKind         map[schema.GroupVersionKind][]*informer
}

func newCaches() *caches {
	c := &caches{
		SharedInformerFactory: informers.NewSharedInformerFactory(nil, 0),
		forReplicaSets:        informers.NewSharedInformerFactory(nil, 0),
		byKind:                map[schema.GroupVersionKind][]*informer{},
	}
	for _, example := range []runtime.Object{
		&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{},
		&appsv1.ControllerRevision{}, &batchv1.Job{}, &discoveryv1.EndpointSlice{},
		&corev1.Pod{}, &corev1.Node{}, &corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{},
		&corev1.PersistentVolumeClaim{}, &corev1.PersistentVolume{},
		&corev1.Endpoints{}, //nolint:staticcheck // operators still read them
	} {
		c.add(c.SharedInformerFactory, example)
	}
	c.add(c.forReplicaSets, &corev1.Pod{}).transform = withDeletionCost
	return c
}

func (c *caches) add(factory informers.SharedInformerFactory, example runtime.Object) *informer {
	ours := newInformer(example)
	factory.InformerFor(example, func(kubernetes.Interface, time.Duration) cache.SharedIndexInformer { return ours })
	kinds, _, _ := scheme.Scheme.ObjectKinds(example) // it is built in
	c.byKind[kinds[0]] = append(c.byKind[kinds[0]], ours)
	return ours
}

func (c *caches) deliver(e event) {
	for _, ours := range c.byKind[e.kind()] {
		ours.deliver(e)
	}
}

// startWorkloads returns the queues in the order in which they get their turn. Those that manage Pods come before the
// Deployment's, which so writes fewer statuses on the way.
func startWorkloads(ctx context.Context, client kubernetes.Interface, c *caches) ([]worker, error) {
	apps, core := c.Apps().V1(), c.Core().V1()
	job.DefaultJobPodFailureBackOff = 0
	jobs, jobErr := job.NewController(ctx, client, core.Pods(), c.Batch().V1().Jobs(), nil, nil)
	replicaSets := replicaset.NewReplicaSetController(ctx,
		apps.ReplicaSets(), c.forReplicaSets.Core().V1().Pods(), client, replicaset.BurstReplicas)
	statefulSets := statefulset.NewStatefulSetController(ctx,
		core.Pods(), apps.StatefulSets(), core.PersistentVolumeClaims(), apps.ControllerRevisions(), client)
	daemonSets, daemonErr := daemon.NewDaemonSetsController(ctx,
		apps.DaemonSets(), apps.ControllerRevisions(), core.Pods(), core.Nodes(), client, flowcontrol.NewBackOff(0, 0))
	deployments, deploymentErr := deployment.NewDeploymentController(ctx,
		apps.Deployments(), apps.ReplicaSets(), core.Pods(), client)
	if err := errors.Join(jobErr, daemonErr, deploymentErr); err != nil {
		return nil, err
	}
	queues := []worker{replaceQueue(daemonSets, "nodeUpdateQueue", strings.Compare)}
	for _, controller := range []runnable{jobs, replicaSets, statefulSets, daemonSets, deployments} {
		queues = append(queues, replaceQueue(controller, "queue", strings.Compare))
		go controller.Run(ctx, 1)
	}
	return queues, nil
}

type runnable interface {
	Run(ctx context.Context, workers int)
}

func startEndpointSlices(ctx context.Context, client kubernetes.Interface, c *caches) []worker {
	const perSlice = 100 // kube-controller-manager's default
	core := c.Core().V1()
	controller := endpointslice.NewController(ctx,
		core.Pods(), core.Services(), core.Nodes(), c.Discovery().V1().EndpointSlices(), perSlice, client, 0)
	queues := []worker{
		replaceQueue[*sliceutil.PodProjectionKey](controller, "podQueue", nil),
		replaceQueue(controller, "topologyQueue", strings.Compare),
		replaceQueue(controller, "serviceQueue", strings.Compare),
	}
	go controller.Run(ctx, 1)
	return queues
}

func startEndpoints(ctx context.Context, client kubernetes.Interface, c *caches) []worker {
	core := c.Core().V1()
	controller := endpoint.NewEndpointController(ctx, core.Pods(), core.Services(), core.Endpoints(), client, 0)
	queues := []worker{
		replaceQueue[*sliceutil.PodProjectionKey](controller, "podQueue", nil),
		replaceQueue(controller, "queue", strings.Compare),
	}
	go controller.Run(ctx, 1)
	return queues
}
