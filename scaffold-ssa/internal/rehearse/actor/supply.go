package actor

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has the user supply what a sample's spec refers to. A name in a spec may as well be that of an object
// which the manager is to create. So an object is supplied only once the manager or a Pod has looked for it, and
// it has stayed missing.

// Settle runs the manager until it is idle, and supplies each object that a sample names and that is missed.
func (u User) Settle(ctx context.Context) error {
	if err := u.Manager.Settle(ctx); err != nil {
		return err
	}
	tried := map[world.Miss]bool{}
	for {
		supplied := 0
		for _, miss := range u.Manager.Misses() {
			if tried[miss] {
				continue
			}
			tried[miss] = true
			isSupplied, err := u.supply(ctx, miss)
			if err != nil {
				return err
			}
			if isSupplied {
				supplied++
			}
		}
		if supplied == 0 {
			return nil
		}
		// The manager may not watch such objects, and may now go on to miss the next one.
		if err := u.Manager.Resync(ctx); err != nil {
			return err
		}
	}
}

func (u User) supply(ctx context.Context, miss world.Miss) (isSupplied bool, err error) {
	id := run.ID{Group: miss.Kind.Group, Kind: miss.Kind.Kind, Namespace: miss.Namespace, Name: miss.Name}
	samples := u.Cluster.LiveSamples()
	i := slices.IndexFunc(samples, func(s *world.Sample) bool { return Refers(s, miss.Name) })
	// A sample or a child may be missing for the moment, since an actor has deleted it.
	if _, isKnown := u.Run.SampleOf[id]; i < 0 || (isKnown && !u.Run.Inputs[id]) {
		return false, nil
	}
	content, sample := u.contentFor(miss.Kind, samples[i]), samples[i].Object.Sample
	if content == nil {
		return false, nil
	}
	if miss.Kind.Group != "" {
		sample = "" // it gets children of its own, which must not count as the sample's
	}
	object := (&unstructured.Unstructured{Object: content}).DeepCopy()
	if object.GetKind() == "" {
		object.SetGroupVersionKind(miss.Kind)
	}
	object.SetNamespace(miss.Namespace)
	object.SetName(miss.Name)
	_, err = u.Cluster.Create(ctx, userName, object, sample)
	if world.IsRefusal(err) {
		return false, nil
	}
	return err == nil, err
}

// Refers reports whether a text in a sample's spec is a name, by itself or after a namespace.
func Refers(s *world.Sample, name string) bool {
	refers := false
	run.Walk(jsonobj.Content(s.Applied()), func(at run.Node) bool {
		values, isList := at.Value.(jsonobj.List)
		if !isList {
			values = jsonobj.List{at.Value}
		}
		refers = refers || slices.ContainsFunc(values, func(v jsonobj.Value) bool {
			text, _ := v.(string)
			return text == name || strings.HasSuffix(text, "/"+name)
		})
		return !refers
	})
	return refers
}

// contentFor returns nil for a Kind of which the user has no idea.
func (u User) contentFor(kind schema.GroupVersionKind, referrer *world.Sample) jsonobj.Object {
	data := jsonobj.Object{}
	put := func(keys ...string) {
		for _, key := range keys {
			if len(validation.IsConfigMapKey(key)) == 0 {
				data[key] = world.SuppliedSecret + "-" + key // so that it shows which one the manager has read
			}
		}
	}
	put(keysIn(referrer.Applied())...)
	switch kind.GroupKind() {
	case schema.GroupKind{Kind: "Secret"}:
		put(append([]string{"username", "password", "token"}, u.Input.SecretKeys...)...)
		certificate, key := world.KeyPair()
		data["tls.crt"], data["ca.crt"], data["tls.key"] = string(certificate), string(certificate), string(key)
		return jsonobj.Object{"stringData": data}
	case schema.GroupKind{Kind: "ConfigMap"}:
		put(append([]string{"value"}, u.Input.ConfigMapKeys...)...)
		return jsonobj.Object{"data": data}
	case schema.GroupKind{Kind: "ServiceAccount"}:
		return jsonobj.Object{}
	case schema.GroupKind{Kind: "PersistentVolumeClaim"}:
		size := jsonobj.Object{"requests": jsonobj.Object{"storage": "1Gi"}}
		return jsonobj.Object{"spec": jsonobj.Object{"accessModes": jsonobj.List{"ReadWriteMany"}, "resources": size}}
	}
	for _, s := range u.Input.Spare {
		if s.Object.GroupVersionKind().GroupKind() == kind.GroupKind() && s.Kind.CRD != referrer.Given.Kind.CRD {
			return s.Object.Object
		}
	}
	return nil
}

var keyField = regexp.MustCompile(`^(key|file)$|Key$`)

// keysIn lists the values of a sample's fields that may name an entry of a Secret or a ConfigMap.
func keysIn(content jsonobj.Object) []string {
	var keys []string
	run.Walk(jsonobj.Content(content), func(at run.Node) bool {
		if text, isText := at.Value.(string); isText && keyField.MatchString(at.Path.Last()) {
			keys = append(keys, text)
		}
		return true
	})
	return keys
}
