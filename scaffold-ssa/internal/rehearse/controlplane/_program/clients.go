package main

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// clients write under the field managers that a cluster's objects have.
type clients struct {
	controllers, kubelet kubernetes.Interface
	metadata             metadata.Interface
	mapper               meta.ResettableRESTMapper
	// hasWritten is set by each request that may have changed something.
	hasWritten atomic.Bool
}

func connect(settings protocol.Settings) (*clients, error) {
	c := &clients{}
	as := func(fieldManager string) *rest.Config {
		config := &rest.Config{Host: settings.Host, UserAgent: fieldManager, QPS: -1, DisableCompression: true}
		config.CAData, config.CertData, config.KeyData = settings.CA, settings.Cert, settings.Key
		config.ContentType = runtime.ContentTypeProtobuf
		config.WarningHandlerWithContext = rest.NoWarnings{}
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{next, &c.hasWritten} })
		return config
	}
	var errs [3]error
	c.controllers, errs[0] = kubernetes.NewForConfig(as("kube-controller-manager"))
	c.metadata, errs[1] = metadata.NewForConfig(as("kube-controller-manager"))
	c.kubelet, errs[2] = kubernetes.NewForConfig(as("kubelet"))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.controllers.Discovery()))
	return c, nil
}

type transport struct {
	next       http.RoundTripper
	hasWritten *atomic.Bool
}

// RoundTrip refuses Events, which a goroutine of each controller would send at any time.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if parts := strings.Split(request.URL.Path, "/"); len(parts) > 5 && parts[1] == "api" && parts[5] == "events" {
		return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody, Request: request}, nil
	}
	if request.Method != http.MethodGet {
		defer t.hasWritten.Store(true)
	}
	return t.next.RoundTrip(request)
}
