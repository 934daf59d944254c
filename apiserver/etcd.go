package apiserver

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/client/v3/kubernetes"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
)

// startEtcd runs a one-member etcd with its data in dir. The returned client calls it in-process: a port would be open
// to other users of the machine, and gRPC would cost more than the calls themselves.
func startEtcd(ctx context.Context, dir string) (client *kubernetes.Client, stop func() error, err error) {
	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls = nil
	config.ListenPeerUrls = nil
	config.UnsafeNoFsync = true // the data does not outlive the server
	// The only member must still win an election before it serves. Short ticks make that happen at once.
	config.TickMs = 10
	config.ElectionMs = 100
	// In a cluster, the API server requests compaction at this interval. Here etcd does it by itself.
	config.AutoCompactionMode = embed.CompactorModePeriodic
	config.AutoCompactionRetention = storagebackend.DefaultCompactInterval.String()
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop().WithOptions(
		zap.WithPanicHook(panicWithCause{dir}), zap.WithFatalHook(panicWithCause{dir})))

	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, nil, fmt.Errorf("start etcd in %s: %w", dir, err)
	}
	select {
	case <-etcd.Server.ReadyNotify():
	case <-ctx.Done():
		etcd.Close()
		return nil, nil, ctx.Err()
	}

	client = &kubernetes.Client{Client: v3client.New(etcd.Server)}
	client.Kubernetes = client
	stop = func() error {
		_ = client.Close() // it returns its own context's cancellation as an error
		etcd.Close()
		return nil
	}
	return client, stop, nil
}

// panicWithCause is a zap hook for etcd's fatal errors, such as a full disk. etcd cannot return them. By default it
// would exit with status 1 and write the cause only to its log, which is discarded.
type panicWithCause struct{ dir string }

func (w panicWithCause) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	message := "etcd in " + w.dir + ": " + entry.Message
	for _, field := range fields {
		if err, isError := field.Interface.(error); isError {
			message += ": " + err.Error()
		}
	}
	panic(message)
}

// sharedEtcd makes the server store every resource through one etcd client. By default, the server dials a connection
// for each version of each CRD, and each has about a megabyte of buffers.
type sharedEtcd struct {
	generic.RESTOptionsGetter
	client *kubernetes.Client
}

func (e sharedEtcd) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	options, err := e.RESTOptionsGetter.GetRESTOptions(resource, example)
	options.Decorator = e.newStore
	return options, err
}

// newStore makes the same etcd store as a real API server, but without a watch cache.
func (e sharedEtcd) newStore(
	config *storagebackend.ConfigForResource, resourcePrefix string, _ func(runtime.Object) (string, error),
	newObject, newList func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	versioner := storage.APIObjectVersioner{}
	decoder := etcd3.WithCorruptObjErrorHandlingDecoder(etcd3.NewDefaultDecoder(config.Codec, versioner))
	store, err := etcd3.New(e.client, nil, config.Codec, newObject, newList, config.Prefix, resourcePrefix,
		config.GroupResource, identity.NewEncryptCheckTransformer(), config.LeaseManagerConfig, decoder, versioner)
	if err != nil {
		return nil, nil, err
	}
	return etcd3.NewStoreWithUnsafeCorruptObjectDeletion(store, config.GroupResource), store.Close, nil
}
