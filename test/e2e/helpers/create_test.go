//go:build e2e

package helpers

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	webbetav1ac "example.com/project-v4/api/applyconfiguration/web-beta/v1"
	webv1ac "example.com/project-v4/api/applyconfiguration/web/v1"
	webbetav1 "example.com/project-v4/api/web-beta/v1"
	webv1 "example.com/project-v4/api/web/v1"
	"example.com/project-v4/internal/controller/ssa"
	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
)

var (
	seed    = flag.Uint64("seed", 1, "that of the first object")
	objects = flag.Uint64("objects", 25, "how many of each Kind")
)

// kind makes random objects, and their builders.
type kind struct {
	random    func(dice) client.Object
	toBuilder func(client.Object) (runtime.ApplyConfiguration, error)
}

func kindOf[O client.Object, B any](random func(dice) O, newBuilder func(name, namespace string) *B) kind {
	return kind{
		random: func(d dice) client.Object { return random(d) },
		toBuilder: func(obj client.Object) (runtime.ApplyConfiguration, error) {
			builder, err := ssa.ToBuilder(newBuilder(obj.GetName(), obj.GetNamespace()), obj)
			return any(builder).(runtime.ApplyConfiguration), err
		},
	}
}

var kinds = map[string]kind{
	"Deployment": kindOf(dice.deployment, appsv1ac.Deployment),
	"Service":    kindOf(dice.service, corev1ac.Service),
	"Secret":     kindOf(dice.secret, corev1ac.Secret),
	"Site":       kindOf(dice.site, webv1ac.Site),
	"beta Site":  kindOf(dice.betaSite, webbetav1ac.Site),
	"Region": kindOf(dice.region, func(name, _ string) *webv1ac.RegionApplyConfiguration {
		return webv1ac.Region(name)
	}),
}

func TestAppliesStoreWhatCreateDoes(t *testing.T) {
	c := startServer(t)
	for name, k := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n := *seed; n < *seed+*objects; n++ {
				t.Run(fmt.Sprint("seed ", n), func(t *testing.T) {
					compareWithCreate(t, c, k, k.random(dice{rand.New(rand.NewPCG(n, 0))}), n)
				})
			}
		})
	}
}

func compareWithCreate(t *testing.T, c client.Client, k kind, desired client.Object, n uint64) {
	g, ctx := NewWithT(t), t.Context()
	named := func(way string) client.Object {
		obj := desired.DeepCopyObject().(client.Object)
		obj.SetName(fmt.Sprint(way, "-", n))
		return obj
	}
	owner := ssa.Owner{Name: "test"}

	created := named("created")
	g.Expect(c.Create(ctx, created)).To(Succeed())

	typed, again := named("typed"), named("typed")
	g.Expect(owner.Apply(ctx, c, typed)).To(Succeed())
	g.Expect(owner.Apply(ctx, c, again)).To(Succeed())
	// An object with only a name gets no managedFields, and the server starts them at the next apply.
	if len(typed.GetManagedFields()) > 0 {
		g.Expect(again.GetResourceVersion()).To(Equal(typed.GetResourceVersion()), "the same apply has written again")
	}

	built := named("built")
	builder, err := k.toBuilder(built)
	g.Expect(err).To(Succeed())
	g.Expect(c.Apply(ctx, builder, client.FieldOwner(owner.Name))).To(Succeed())
	g.Expect(c.Get(ctx, client.ObjectKeyFromObject(built), built)).To(Succeed())

	// The server has few addresses for Services.
	for _, obj := range []client.Object{created, typed, built} {
		g.Expect(c.Delete(ctx, obj)).To(Succeed())
		forgetIdentity(obj)
	}
	g.Expect(typed).To(BeComparableTo(created), "Owner.Apply")
	g.Expect(built).To(BeComparableTo(created), "ToBuilder")
}

// forgetIdentity clears what the server gives each object for itself, but not that it has given it.
func forgetIdentity(obj client.Object) {
	obj.SetName("")
	obj.SetUID("")
	obj.SetResourceVersion("")
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetManagedFields(nil)
	if service, ok := obj.(*corev1.Service); ok && service.Spec.ClusterIP != corev1.ClusterIPNone {
		service.Spec.ClusterIP = ""
		clear(service.Spec.ClusterIPs)
		for i, port := range service.Spec.Ports {
			service.Spec.Ports[i].NodePort = min(port.NodePort, 1)
		}
	}
}

func startServer(t *testing.T) client.Client {
	g := NewWithT(t)
	log.SetLogger(logr.Discard())
	server, err := apiserver.Start(t.Context(), apiserver.Envtest)
	g.Expect(err).To(Succeed())
	t.Cleanup(func() { g.Expect(server.Stop()).To(Succeed()) })
	crds := envtest.CRDInstallOptions{Paths: []string{"../../../testdata/project-v4-ssa/config/crd/bases"}}
	g.Expect(envtest.InstallCRDs(server.Config, crds)).To(HaveLen(3))

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, webv1.AddToScheme, webbetav1.AddToScheme)
	g.Expect(builder.AddToScheme(scheme)).To(Succeed())
	c, err := client.New(server.Config, client.Options{Scheme: scheme})
	g.Expect(err).To(Succeed())
	return c
}
