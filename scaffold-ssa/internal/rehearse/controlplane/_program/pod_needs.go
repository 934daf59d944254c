package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

// This file finds what keeps a Pod from starting.

const secret, configMap, claim = "Secret", "ConfigMap", "PersistentVolumeClaim"

func (s *standIns) stuck() []protocol.Stuck {
	var all []protocol.Stuck
	for _, pod := range s.pods(metav1.NamespaceAll) {
		if lacking := s.lacks(pod); lacking != nil && pod.Status.Phase == corev1.PodPending {
			all = append(all, *lacking)
		}
	}
	return all
}

// lacks returns nil if a Pod has all that it needs.
func (s *standIns) lacks(pod *corev1.Pod) *protocol.Stuck {
	for _, need := range needsOf(pod) {
		need.Namespace, need.Pod = pod.Namespace, pod.Name
		exists, hasKey := s.lookUp(need)
		if !exists {
			need.Key = ""
		}
		if !exists || (need.Key != "" && !hasKey) {
			return &need
		}
	}
	return nil
}

func (s *standIns) lookUp(need protocol.Stuck) (exists, hasKey bool) {
	switch need.Kind {
	case secret:
		found, err := s.core.Secrets().Lister().Secrets(need.Namespace).Get(need.Name)
		return err == nil, err == nil && has(found.Data, need.Key)
	case configMap:
		found, err := s.core.ConfigMaps().Lister().ConfigMaps(need.Namespace).Get(need.Name)
		return err == nil, err == nil && (has(found.Data, need.Key) || has(found.BinaryData, need.Key))
	}
	_, err := s.core.PersistentVolumeClaims().Lister().PersistentVolumeClaims(need.Namespace).Get(need.Name)
	return err == nil, false
}

func has[V any](entries map[string]V, key string) bool {
	_, ok := entries[key]
	return ok
}

// needs collects the objects that a Pod refers to, and does not call optional.
type needs []protocol.Stuck

func (n *needs) add(kind, name string, optional *bool, items ...corev1.KeyToPath) {
	if optional != nil && *optional {
		return
	}
	*n = append(*n, protocol.Stuck{Kind: kind, Name: name})
	for _, item := range items {
		*n = append(*n, protocol.Stuck{Kind: kind, Name: name, Key: item.Key})
	}
}

func needsOf(pod *corev1.Pod) needs {
	var n needs
	for _, volume := range pod.Spec.Volumes {
		n.addVolume(volume)
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		n.addVariables(container)
	}
	return n
}

func (n *needs) addVolume(volume corev1.Volume) {
	if v := volume.Secret; v != nil {
		n.add(secret, v.SecretName, v.Optional, v.Items...)
	}
	if v := volume.ConfigMap; v != nil {
		n.add(configMap, v.Name, v.Optional, v.Items...)
	}
	if v := volume.PersistentVolumeClaim; v != nil {
		n.add(claim, v.ClaimName, nil)
	}
	if volume.Projected == nil {
		return
	}
	for _, source := range volume.Projected.Sources {
		if v := source.Secret; v != nil {
			n.add(secret, v.Name, v.Optional, v.Items...)
		}
		// A controller that does not run here publishes the cluster's CA in every namespace.
		if v := source.ConfigMap; v != nil && v.Name != "kube-root-ca.crt" {
			n.add(configMap, v.Name, v.Optional, v.Items...)
		}
	}
}

func (n *needs) addVariables(container corev1.Container) {
	for _, source := range container.EnvFrom {
		if v := source.SecretRef; v != nil {
			n.add(secret, v.Name, v.Optional)
		}
		if v := source.ConfigMapRef; v != nil {
			n.add(configMap, v.Name, v.Optional)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			continue
		}
		if v := variable.ValueFrom.SecretKeyRef; v != nil {
			n.add(secret, v.Name, v.Optional, corev1.KeyToPath{Key: v.Key})
		}
		if v := variable.ValueFrom.ConfigMapKeyRef; v != nil {
			n.add(configMap, v.Name, v.Optional, corev1.KeyToPath{Key: v.Key})
		}
	}
}
