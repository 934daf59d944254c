package prove

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

const (
	namespace = "default"
	// storedAsIs is a storage version that keeps every field. It stands in for a
	// conversion webhook, without which the server would prune one version's
	// fields by another's schema.
	storedAsIs = "stored"
)

// Cluster is a throwaway API server, and what the proof has put on it.
type Cluster struct {
	config  *rest.Config
	http    *http.Client
	crds    *crdclient.ApiextensionsV1Client
	samples Samples

	mutex     sync.Mutex
	installed map[string]*installation
	examples  map[string]*examples
	names     map[string]*sync.Mutex
}

// installation is a CRD on the server.
type installation struct {
	// source is the given CRD without descriptions.
	given, source *project.CRD
	asIs          bool
	revision      int
	created       time.Time
}

// Connect prepares the clients for a server.
func Connect(config *rest.Config, samples Samples) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext, config.QPS, config.DisableCompression = rest.NoWarnings{}, -1, true
	// All Kinds run side by side, and this keeps that from costing memory.
	slots := semaphore.NewWeighted(int64(2 * runtime.GOMAXPROCS(0)))
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return limited{next, slots} })
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	crds, err := crdclient.NewForConfigAndClient(config, client)
	return &Cluster{
		config: config, http: client, crds: crds, samples: samples,
		installed: map[string]*installation{}, examples: map[string]*examples{}, names: map[string]*sync.Mutex{},
	}, err
}

// Close drops the connections, which a server would otherwise wait for.
func (c *Cluster) Close() { net.CloseIdleConnectionsFor(c.http.Transport) }

type limited struct {
	next  http.RoundTripper
	slots *semaphore.Weighted
}

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := l.slots.Acquire(request.Context(), 1); err != nil {
		return nil, err
	}
	defer l.slots.Release(1)
	return l.next.RoundTrip(request)
}

func (l limited) WrappedRoundTripper() http.RoundTripper { return l.next }

// hold keeps others from using an object's name, for Kinds whose rules allow only one.
func (c *Cluster) hold(crd *project.CRD, name string) (release func()) {
	c.mutex.Lock()
	key := crd.Name + "/" + name
	if c.names[key] == nil {
		c.names[key] = &sync.Mutex{}
	}
	lock := c.names[key]
	c.mutex.Unlock()
	lock.Lock()
	return lock.Unlock
}

func (c *Cluster) installation(name string) *installation {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.installed[name]
}

// install creates or updates a CRD, and returns once the server serves that very revision.
func (c *Cluster) install(ctx context.Context, crd *project.CRD) error {
	before := c.installation(crd.Name)
	if before != nil && before.given == crd {
		return nil
	}
	now := &installation{given: crd, source: project.Undescribed(crd)}
	if before != nil {
		if reflect.DeepEqual(before.source.Spec, now.source.Spec) {
			return nil
		}
		now.asIs, now.revision, now.created = before.asIs, before.revision+1, before.created
	}
	now.asIs = now.asIs || project.VersionsDiffer(crd)
	wanted := now.forServer()
	api := c.crds.CustomResourceDefinitions()
	var err error
	if before == nil {
		_, err = api.Create(ctx, wanted, metav1.CreateOptions{})
	} else {
		err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			current, err := api.Get(ctx, crd.Name, metav1.GetOptions{})
			if err == nil {
				current.Spec = wanted.Spec
				_, err = api.Update(ctx, current, metav1.UpdateOptions{})
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	err = c.awaitServed(ctx, wanted, now.mark())
	if before == nil {
		now.created = time.Now()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.installed[crd.Name] = now
	return err
}

// reinstall is install for a CRD that may differ in ways that no update allows.
func (c *Cluster) reinstall(ctx context.Context, crd *project.CRD) error {
	err := c.install(ctx, crd)
	if !apierrors.IsInvalid(err) || c.installation(crd.Name) == nil {
		return err
	}
	if err := c.uninstall(ctx, crd.Name); err != nil {
		return err
	}
	return c.install(ctx, crd)
}

func (c *Cluster) uninstall(ctx context.Context, name string) error {
	api := c.crds.CustomResourceDefinitions()
	if err := api.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	c.mutex.Lock()
	delete(c.installed, name)
	c.mutex.Unlock()
	return poll(ctx, func(ctx context.Context) (bool, error) {
		_, err := api.Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	})
}

func (i *installation) mark() string { return fmt.Sprintf("revision %d", i.revision) }

// forServer is the CRD with what the proof needs: none of it touches a served schema.
func (i *installation) forServer() *project.CRD {
	crd := i.source.DeepCopy()
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	// Projects in Kubernetes' own groups often add this with a patch.
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, "unapproved, on a throwaway server")
	for j := range crd.Spec.Versions {
		// The warning comes from the same handler as the schema, so it tells which one is served.
		v := &crd.Spec.Versions[j]
		v.Deprecated, v.DeprecationWarning, v.Storage = true, new(i.mark()), v.Storage && !i.asIs
	}
	if i.asIs {
		crd.Spec.Versions = append(crd.Spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{
			Name: storedAsIs, Storage: true,
			Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &project.Schema{Type: "object", XPreserveUnknownFields: new(true)}},
		})
	}
	return crd
}

func (c *Cluster) awaitServed(ctx context.Context, crd *project.CRD, mark string) error {
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served })
	if i < 0 {
		return nil
	}
	tries := 0
	return poll(ctx, func(ctx context.Context) (bool, error) {
		result := c.crds.RESTClient().Get().AbsPath("/apis", crd.Spec.Group, crd.Spec.Versions[i].Name, crd.Spec.Names.Plural).Do(ctx)
		if result.Error() == nil {
			return slices.ContainsFunc(result.Warnings(), func(w net.WarningHeader) bool { return strings.Contains(w.Text, mark) }), nil
		}
		if tries++; tries%20 != 0 {
			return false, nil
		}
		current, err := c.crds.CustomResourceDefinitions().Get(ctx, crd.Name, metav1.GetOptions{})
		for _, condition := range current.Status.Conditions {
			if condition.Type == apiextensionsv1.NamesAccepted && condition.Status == apiextensionsv1.ConditionFalse {
				return false, apierrors.NewBadRequest(condition.Message)
			}
		}
		return false, err
	})
}

// poll is for states of a server's caches, which no watch reports.
func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	backoff := wait.Backoff{Duration: 3 * time.Millisecond, Factor: 1.3, Steps: 1 << 20, Cap: 200 * time.Millisecond}
	return backoff.DelayFunc().Until(ctx, true, true, done)
}

func sleepUntil(ctx context.Context, when time.Time) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(when)):
	}
}
