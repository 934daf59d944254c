package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"go.etcd.io/etcd/client/v3/kubernetes"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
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
	"k8s.io/client-go/util/keyutil"
)

// configuring serialises the set-up of servers, which writes to package-level
// state in the Kubernetes libraries.
var configuring sync.Mutex

// newExtensionsServer builds an apiextensions-apiserver, and a client configuration with the only token that it
// accepts.
func newExtensionsServer(
	listener net.Listener, etcd *kubernetes.Client,
) (*generic.GenericAPIServer, *rest.Config, error) {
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
	admin := &rest.Config{
		Host:            "https://" + listener.Addr().String(),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: certPEM},
		QPS:             unthrottled,
	}

	config := genericConfig(listener, cert, admin)
	storage := storageOptions()
	if err := storage.ApplyTo(&config.Config); err != nil {
		return nil, nil, err
	}
	config.RESTOptionsGetter = sharedEtcd{config.RESTOptionsGetter, etcd}
	crdStorage := options.NewCRDRESTOptionsGetter(
		*storage, config.ResourceTransformers, config.StorageObjectCountTracker)

	extensionsConfig := &extensions.Config{
		GenericConfig: config,
		ExtraConfig: extensions.ExtraConfig{
			CRDRESTOptionsGetter: sharedEtcd{crdStorage, etcd},
			ServiceResolver:      webhook.NewDefaultServiceResolver(),
			MasterCount:          1,
		},
	}
	completed := extensionsConfig.Complete()
	// In a cluster the aggregator answers /apis. Here the server must do it,
	// or clients could not discover anything.
	completed.GenericConfig.EnableDiscovery = true
	server, err := completed.New(generic.NewEmptyDelegate())
	if err != nil {
		return nil, nil, err
	}
	return server.GenericAPIServer, admin, nil
}

// genericConfig configures the server's listener, authentication, authorization and APIs.
func genericConfig(
	listener net.Listener, cert dynamiccertificates.CertKeyContentProvider, admin *rest.Config,
) *generic.RecommendedConfig {
	config := generic.NewRecommendedConfig(extensions.Codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.ExternalAddress = listener.Addr().String()
	// HTTP/2 makes a graceful shutdown wait a second for idle connections.
	config.SecureServing = &generic.SecureServingInfo{Listener: listener, Cert: cert, DisableHTTP2: true}
	// Open watches must not hold up Stop.
	config.ShutdownWatchTerminationGracePeriod = time.Second

	usersByToken := map[string]*user.DefaultInfo{
		admin.BearerToken: {Name: "admin", Groups: []string{user.SystemPrivilegedGroup}},
	}
	config.LoopbackClientConfig = rest.CopyConfig(admin)
	config.Authentication.Authenticator = authenticatorfactory.NewFromTokens(usersByToken, nil)
	config.Authorization.Authorizer = authorizerfactory.NewPrivilegedGroups(user.SystemPrivilegedGroup)

	config.MergedResourceConfig = extensions.DefaultAPIResourceConfigSource()
	config.EnableProfiling = false
	config.EnableMetrics = false
	// Field management needs the OpenAPI models. Do not serve them, as publishing them for every CRD is slow.
	namer := openapinamer.NewDefinitionNamer(extensions.Scheme)
	config.OpenAPIV3Config = generic.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.SkipOpenAPIInstallation = true
	return config
}

// storageOptions leaves out the caches, metrics and health checks that serve
// only a long-lived server with many clients.
func storageOptions() *genericoptions.EtcdOptions {
	codec := extensions.Codecs.LegacyCodec(apiextensionsv1.SchemeGroupVersion)
	storage := genericoptions.NewEtcdOptions(storagebackend.NewDefaultConfig("/registry", codec))
	storage.StorageConfig.CountMetricPollPeriod = 0
	storage.StorageConfig.DBMetricPollInterval = 0
	storage.EnableWatchCache = false
	storage.SkipHealthEndpoints = true
	return storage
}

// loopbackCert makes a self-signed certificate for 127.0.0.1. client-go's helper
// makes two RSA keys, which takes longer than the rest of the server's start.
func loopbackCert() (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return nil, nil, err
	}
	certPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return certPEM, keyPEM, nil
}
