package world

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/cert"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has what a control run needs: the values that Secrets have had, and an input with other values.

// These are the values that actors put into Secrets. They need not be hidden.
const (
	EditedSecret   = "edited in a rehearsal"
	AddedSecret    = "added in a rehearsal"
	SuppliedSecret = "supplied-in-a-rehearsal"
)

// KeyPair returns a certificate and its key, for a Secret that an actor supplies. They are good for nothing else.
var KeyPair = sync.OnceValues(func() (certificate, key []byte) {
	certificate, key, _ = cert.GenerateSelfSignedCertKey("rehearsal.invalid", nil, nil) // it fails only without entropy
	return certificate, key
})

func isSecret(object *unstructured.Unstructured) bool {
	return object.GetKind() == "Secret" && object.GroupVersionKind().Group == ""
}

// mapValues replaces each value of a Secret, or of a patch of one.
func mapValues(secret jsonobj.Object, replace func(string) string) {
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret[field].(jsonobj.Object)
		for key, value := range entries {
			text, isText := value.(string)
			plain, err := base64.StdEncoding.DecodeString(text)
			switch {
			case isText && field == "data" && err == nil:
				entries[key] = base64.StdEncoding.EncodeToString([]byte(replace(string(plain))))
			case isText:
				entries[key] = replace(text)
			}
		}
	}
}

// noteSecret adds the values of a Secret, or of a patch of one, to [Server.SecretValues].
func (s *Server) noteSecret(secret jsonobj.Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret[field].(jsonobj.Object)
		mapValues(jsonobj.Object{field: maps.Clone(entries)}, func(value string) string {
			if !isActors(value) {
				s.secrets.Insert(value)
			}
			return value
		})
	}
}

func isActors(value string) bool {
	if strings.HasPrefix(value, "-----BEGIN") {
		certificate, key := KeyPair()
		return value == string(certificate) || value == string(key)
	}
	return value == EditedSecret || value == AddedSecret || strings.HasPrefix(value, SuppliedSecret)
}

// SecretValues lists the values that any Secret has had on this server.
func (s *Server) SecretValues() []string { return s.secrets.UnsortedList() }

// OpenAPI returns the server's OpenAPI document, as a source of the words that Kubernetes itself uses.
func (s *Server) OpenAPI(ctx context.Context) (string, error) {
	client, err := discovery.NewDiscoveryClientForConfig(s.running.Config)
	if err != nil {
		return "", err
	}
	document, err := client.RESTClient().Get().AbsPath("/openapi/v2").DoRaw(ctx)
	return string(document), err
}

// Another starts a server like this one, which has never seen its Secrets.
func (s *Server) Another(ctx context.Context) (*Server, error) {
	other, err := Start(ctx, s.assets)
	if err != nil || !s.HasControllers() {
		return other, err
	}
	if err := other.StartControllers(ctx, s.program); err != nil {
		other.Stop()
		return nil, err
	}
	return other, nil
}

// Objects lists everything that the input puts on a server, except CRDs.
func (input Input) Objects() []*unstructured.Unstructured {
	objects := slices.Concat(input.Needed, input.Others, input.New.Install.Objects)
	if input.Old != nil {
		objects = append(objects, input.Old.Install.Objects...)
	}
	for _, sample := range input.Samples {
		objects = append(objects, sample.Object)
	}
	return objects
}

// WithOtherSecrets returns the input of a control run, for [Server.Another].
func (input Input) WithOtherSecrets(replace func(value string) string) (Input, error) {
	var oldErr, newErr error
	input.Needed = WithOtherSecrets(input.Needed, replace)
	input.Others = WithOtherSecrets(input.Others, replace)
	input.New, newErr = input.New.withOtherSecrets(replace)
	if input.Old != nil {
		input.Old, oldErr = input.Old.withOtherSecrets(replace)
	}
	return input, errors.Join(oldErr, newErr)
}

func (build *Build) withOtherSecrets(replace func(string) string) (*Build, error) {
	install, err := build.Install.WithObjects(WithOtherSecrets(build.Install.Objects, replace))
	return &Build{
		Name:        build.Name,
		Install:     install,
		Program:     build.Program,
		NoAdmission: build.NoAdmission,
		HelpersDir:  build.HelpersDir,
		Sent:        map[report.Position]run.Sent{},
	}, err
}

// WithOtherSecrets returns the objects with each Secret replaced by a copy that has other values.
func WithOtherSecrets(objects []*unstructured.Unstructured, replace func(string) string) []*unstructured.Unstructured {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if isSecret(object) {
			objects[i] = object.DeepCopy()
			mapValues(objects[i].Object, replace)
			// A Secret that was saved from a cluster has its values in this annotation too.
			annotations, _ := jsonobj.Get(objects[i].Object, "metadata", "annotations").(jsonobj.Object)
			delete(annotations, corev1.LastAppliedConfigAnnotation)
		}
	}
	return objects
}
