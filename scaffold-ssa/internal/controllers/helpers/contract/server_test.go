//go:build e2e

package contract

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// object is a JSON object.
type object = map[string]any

var groupVersion = schema.GroupVersion{Group: "contract.example.com", Version: "v1"}

const (
	// withWebhooks is the namespace whose objects pass the admission webhooks.
	withWebhooks = "webhooks"
	// denied is the text that the validating webhook refuses.
	denied = "denied"
)

type server struct {
	config *rest.Config
	mapper meta.RESTMapper
	// admitted has the names of the objects on which the webhooks act.
	admitted sync.Map
}

func startServer(t *testing.T, crds ...*apiextensionsv1.CustomResourceDefinition) *server {
	log.SetLogger(logr.Discard())
	started, err := apiserver.Start(t.Context(), apiserver.Envtest)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, started.Stop()) })
	s := &server{config: started.Config}
	s.config.WarningHandlerWithContext = rest.NoWarnings{}
	_, err = envtest.InstallCRDs(s.config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: time.Minute})
	fixture.Must(t, err)
	transport, err := rest.HTTPClientFor(s.config)
	fixture.Must(t, err)
	s.mapper, err = apiutil.NewDynamicRESTMapper(s.config, transport)
	fixture.Must(t, err)
	s.installWebhooks(t)
	return s
}

func crdOf(kind string, schema apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + groupVersion.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: groupVersion.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: groupVersion.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema},
				Subresources: &apiextensionsv1.CustomResourceSubresources{
					Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
				},
			}},
		},
	}
}

// schemeWith returns a scheme with Kubernetes' own Kinds and the given ones.
func schemeWith(t *testing.T, kinds map[string]runtime.Object) *runtime.Scheme {
	scheme := runtime.NewScheme()
	fixture.Must(t, clientgoscheme.AddToScheme(scheme))
	fixture.Must(t, apiextensionsv1.AddToScheme(scheme))
	metav1.AddToGroupVersion(scheme, groupVersion)
	for kind, obj := range kinds {
		scheme.AddKnownTypeWithName(groupVersion.WithKind(kind), obj)
	}
	return scheme
}

// configOf returns the config of a binary called manager, which counts its requests.
func (s *server) configOf(requests *atomic.Int64) *rest.Config {
	config := rest.CopyConfig(s.config)
	config.UserAgent = oldName + "/v0.0.0"
	CountRequests(config, requests)
	return config
}

func (s *server) connect(t *testing.T, scheme *runtime.Scheme, requests *atomic.Int64) client.Client {
	c, err := client.New(s.configOf(requests), client.Options{Scheme: scheme, Mapper: s.mapper})
	fixture.Must(t, err)
	return c
}

// admit is the webhook. It denies an object with the text [denied] in its spec or data, and defaults spec.derived. It
// is not registered for the status subresource.
func (s *server) admit(_ context.Context, request admission.Request) admission.Response {
	if _, isOn := s.admitted.Load(request.Name); !isOn {
		return admission.Allowed("")
	}
	var obj object
	if err := utiljson.Unmarshal(request.Object.Raw, &obj); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if strings.Contains(asJSON([]any{obj["spec"], obj["data"]}), `"`+denied+`"`) {
		return admission.Denied("it has the text " + denied)
	}
	spec, isCustom := obj["spec"].(object)
	if isCustom && request.Kind.Group == groupVersion.Group && spec["derived"] == nil {
		spec["derived"] = fmt.Sprint("from ", len(asJSON(spec["source"])))
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, []byte(asJSON(obj)))
}

func (s *server) installWebhooks(t *testing.T) {
	hooks := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(s.admit)})
	t.Cleanup(hooks.Close)
	c := s.connect(t, schemeWith(t, nil), &atomic.Int64{})
	fixture.Must(t, c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: withWebhooks}}))
	all := []string{"*"}
	fixture.Must(t, c.Create(t.Context(), &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "contract"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:                    "admit.contract.example.com",
			AdmissionReviewVersions: []string{"v1"},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			NamespaceSelector: metav1.SetAsLabelSelector(map[string]string{
				corev1.LabelMetadataName: withWebhooks,
			}),
			ClientConfig: admissionv1.WebhookClientConfig{
				URL:      &hooks.URL,
				CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hooks.Certificate().Raw}),
			},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
			}},
		}},
	}))

	s.admitted.Store("probe", true)
	eventually(t, "the webhook is called", func() bool {
		probe := &corev1.ConfigMap{Data: map[string]string{"a": denied}}
		probe.Name, probe.Namespace = "probe", withWebhooks
		err := c.Create(t.Context(), probe, client.DryRunAll)
		return err != nil && strings.Contains(err.Error(), "it has the text")
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	isDone := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, isDone) != nil {
		t.Fatalf("it never holds that %s", what)
	}
}

// stored reads an object as unstructured, so that its Go type hides nothing. It returns nil for a missing object.
func stored(ctx context.Context, c client.Client, like client.Object) (*unstructured.Unstructured, error) {
	kind, err := c.GroupVersionKindFor(like)
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	if err := c.Get(ctx, client.ObjectKeyFromObject(like), obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj, nil
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
