package main

import (
	"context"
	"errors"
	"strconv"

	"go.etcd.io/etcd/api/v3/mvccpb"
	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/cbor"
	"k8s.io/client-go/kubernetes/scheme"
)

// storage follows all objects in the API server's etcd. Watches of the API server could not tell when they have every
// event, since some revisions reach none of them. And those of a CRD end when it changes, and fail while its conversion
// webhook is down. It only reads.
type storage struct {
	client *etcd.Client
	watch  etcd.WatchChan
	// revision is the last one that was read.
	revision int64
	// objects are by their keys in etcd.
	objects map[string]object
}

// object is of a built-in type, or else only metadata. It always names its Kind.
type object interface {
	metav1.Object
	runtime.Object
}

// event is one write. before is nil for a creation, and after for a deletion.
type event struct{ before, after object }

func (e event) last() object {
	if e.after == nil {
		return e.before
	}
	return e.after
}

func (e event) kind() schema.GroupVersionKind { return e.last().GetObjectKind().GroupVersionKind() }

func openStorage(url string) (*storage, error) {
	client, err := etcd.New(etcd.Config{Endpoints: []string{url}, Logger: zap.NewNop()})
	return &storage{client: client, objects: map[string]object{}}, err
}

// read returns the writes since the last call, in order. The first call has a creation for each object.
func (s *storage) read(ctx context.Context) ([]event, error) {
	if s.watch == nil {
		return s.list(ctx)
	}
	now, err := s.client.Get(ctx, "/", etcd.WithCountOnly())
	if err != nil {
		return nil, err
	}
	var events []event
	// The watch has every key, so it brings every revision.
	for s.revision < now.Header.Revision {
		response, isOpen := <-s.watch
		if !isOpen || response.Err() != nil {
			return nil, errors.Join(errors.New("the watch of etcd has ended"), response.Err())
		}
		for _, e := range response.Events {
			s.revision = e.Kv.ModRevision
			events = s.appendEvent(events, e.Kv)
		}
	}
	return events, nil
}

func (s *storage) list(ctx context.Context) ([]event, error) {
	all, err := s.client.Get(ctx, "", etcd.WithPrefix(), etcd.WithSort(etcd.SortByCreateRevision, etcd.SortAscend))
	if err != nil {
		return nil, err
	}
	s.revision = all.Header.Revision
	s.watch = s.client.Watch(ctx, "", etcd.WithPrefix(), etcd.WithRev(s.revision+1))
	var events []event
	for _, entry := range all.Kvs {
		events = s.appendEvent(events, entry)
	}
	return events, nil
}

func (s *storage) appendEvent(events []event, entry *mvccpb.KeyValue) []event {
	key := string(entry.Key)
	e := event{before: s.objects[key], after: decode(entry.Value)}
	switch {
	case e.after != nil:
		e.after.SetResourceVersion(strconv.FormatInt(entry.ModRevision, 10))
		s.objects[key] = e.after
	case e.before != nil:
		delete(s.objects, key)
	default:
		return events
	}
	return append(events, e)
}

var decoder = serializer.NewCodecFactory(scheme.Scheme, serializer.WithSerializer(cbor.NewSerializerInfo)).
	UniversalDeserializer()

// decode returns nil for a deletion, for an Event, and for the server's own records, such as its allocated ports.
func decode(stored []byte) object {
	decoded, kind, err := decoder.Decode(stored, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		custom := &unstructured.Unstructured{}
		_, kind, err = decoder.Decode(stored, nil, custom)
		decoded = meta.AsPartialObjectMetadata(custom)
	}
	o, isObject := decoded.(object)
	if err != nil || !isObject || o.GetUID() == "" || (kind.Kind == "Event" && kind.Group == "") {
		return nil
	}
	o.GetObjectKind().SetGroupVersionKind(*kind)
	return o
}
