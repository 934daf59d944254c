package apiserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	generic "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/rest"
)

// configuring serialises the set-up of servers, which writes to package-level
// state in the Kubernetes libraries.
var configuring sync.Mutex

func startEmbedded(ctx context.Context) (_ *Server, err error) {
	var cleanups []func() error
	stop := func() (err error) {
		for i := len(cleanups) - 1; i >= 0; i-- {
			err = errors.Join(err, cleanups[i]())
		}
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("start the embedded API server: %w", err), stop())
		}
	}()

	dir, err := os.MkdirTemp("", "scaffold-ssa-etcd")
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, func() error { return os.RemoveAll(dir) })

	etcd, stopEtcd, err := startEtcd(ctx, dir)
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, func() error { stopEtcd(); return nil })

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	// A server that ran has closed the listener already.
	cleanups = append(cleanups, func() error { _ = listener.Close(); return nil })

	server, config, err := newExtensionsServer(listener, etcd)
	if err != nil {
		return nil, err
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	prepared := server.GenericAPIServer.PrepareRun()
	go func() { done <- prepared.RunWithContext(running) }()
	cleanups = append(cleanups, func() error { cancel(); return <-done })

	// The start-up hooks end the process if the server stops under them, so
	// they get to finish even when ctx is cancelled. They offer no event.
	hooks := server.GenericAPIServer.HealthzChecks()
	err = wait.PollUntilContextTimeout(running, 2*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		for _, hook := range hooks {
			if pending := strings.HasPrefix(hook.Name(), "poststarthook/") && hook.Check(nil) != nil; pending {
				return false, nil
			}
		}
		return true, nil
	})
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return newServer(Embedded, config, embeddedVersion(), stop), nil
}

// newExtensionsServer builds the server, and a client configuration that holds
// the only token it accepts.
func newExtensionsServer(listener net.Listener, etcd storagebackend.TransportConfig) (*extensions.CustomResourceDefinitions, *rest.Config, error) {
	configuring.Lock()
	defer configuring.Unlock()

	certPEM, keyPEM, err := loopbackCert()
	if err != nil {
		return nil, nil, err
	}
	cert, err := dynamiccertificates.NewStaticCertKeyContent("loopback", certPEM, keyPEM)
	if err != nil {
		return nil, nil, err
	}
	client := &rest.Config{
		Host:            "https://" + listener.Addr().String(),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: certPEM},
		QPS:             -1,
	}

	config := generic.NewRecommendedConfig(extensions.Codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.ExternalAddress = listener.Addr().String()
	// HTTP/2 makes a graceful shutdown wait a second for idle connections.
	config.SecureServing = &generic.SecureServingInfo{Listener: listener, Cert: cert, DisableHTTP2: true}
	config.LoopbackClientConfig = rest.CopyConfig(client)
	config.Authentication.Authenticator = authenticatorfactory.NewFromTokens(map[string]*user.DefaultInfo{
		client.BearerToken: {Name: "admin", Groups: []string{user.SystemPrivilegedGroup}},
	}, nil)
	config.Authorization.Authorizer = authorizerfactory.NewPrivilegedGroups(user.SystemPrivilegedGroup)
	config.MergedResourceConfig = extensions.DefaultAPIResourceConfigSource()
	config.EnableProfiling, config.EnableMetrics = false, false
	// Field management needs the models; publishing them for every CRD is slow.
	config.OpenAPIV3Config = generic.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, openapinamer.NewDefinitionNamer(extensions.Scheme))
	config.SkipOpenAPIInstallation = true
	// Open watches must not hold up Stop.
	config.ShutdownWatchTerminationGracePeriod = time.Second

	storage := genericoptions.NewEtcdOptions(storagebackend.NewDefaultConfig("/registry", extensions.Codecs.LegacyCodec(apiextensionsv1.SchemeGroupVersion)))
	storage.StorageConfig.Transport = etcd
	storage.StorageConfig.CountMetricPollPeriod = 0
	storage.StorageConfig.DBMetricPollInterval = 0
	storage.EnableWatchCache = false
	storage.SkipHealthEndpoints = true
	if err := storage.ApplyTo(&config.Config); err != nil {
		return nil, nil, err
	}

	complete := (&extensions.Config{
		GenericConfig: config,
		ExtraConfig: extensions.ExtraConfig{
			CRDRESTOptionsGetter: options.NewCRDRESTOptionsGetter(*storage, config.ResourceTransformers, config.StorageObjectCountTracker),
			ServiceResolver:      webhook.NewDefaultServiceResolver(),
			MasterCount:          1,
		},
	}).Complete()
	// In a cluster the aggregator answers /apis. Here the server must do it,
	// or clients could not discover anything.
	complete.GenericConfig.EnableDiscovery = true
	server, err := complete.New(generic.NewEmptyDelegate())
	return server, client, err
}

// embeddedVersion is the Kubernetes release of the linked server library, whose
// v0.N.P is Kubernetes v1.N.P.
func embeddedVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "k8s.io/apiextensions-apiserver" {
				return strings.Replace(dep.Version, "v0.", "v1.", 1)
			}
		}
	}
	return "v" + compatibility.DefaultBuildEffectiveVersion().BinaryVersion().String()
}
