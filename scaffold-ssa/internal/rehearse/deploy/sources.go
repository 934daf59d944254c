package deploy

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// sources has what a container's variables and volumes can refer to.
type sources struct {
	configMaps, secrets map[string]entries
	// fields are the Pod's, by their paths.
	fields  map[string]string
	volumes []corev1.Volume
}

// entries are the data of a ConfigMap or a Secret.
type entries = map[string][]byte

func newSources(objects []*unstructured.Unstructured, owner *workload, c Container) (sources, error) {
	s := sources{
		configMaps: map[string]entries{},
		secrets:    map[string]entries{},
		volumes:    owner.Spec.Template.Spec.Volumes,
		fields: map[string]string{
			"metadata.name":           c.PodName,
			"metadata.namespace":      c.Namespace,
			"metadata.uid":            "00000000-0000-0000-0000-000000000000",
			"spec.serviceAccountName": c.ServiceAccount,
			"spec.nodeName":           "localhost",
			"status.podIP":            "127.0.0.1",
			"status.hostIP":           "127.0.0.1",
		},
	}
	for name, value := range owner.Spec.Template.Labels {
		s.fields["metadata.labels['"+name+"']"] = value
	}
	for name, value := range owner.Spec.Template.Annotations {
		s.fields["metadata.annotations['"+name+"']"] = value
	}
	configMaps, configErr := ofKind[corev1.ConfigMap](objects, "ConfigMap")
	for _, configMap := range configMaps {
		s.configMaps[configMap.Name] = joinEntries(configMap.BinaryData, configMap.Data)
	}
	secrets, secretErr := ofKind[corev1.Secret](objects, "Secret")
	for _, secret := range secrets {
		s.secrets[secret.Name] = joinEntries(secret.Data, secret.StringData)
	}
	return s, errors.Join(configErr, secretErr)
}

func joinEntries(binary entries, texts map[string]string) entries {
	all := entries{}
	maps.Copy(all, binary)
	for name, text := range texts {
		all[name] = []byte(text)
	}
	return all
}

// environment resolves a container's variables. It leaves out one whose source is not among the manifests.
func (s sources) environment(container corev1.Container) map[string]string {
	env := map[string]string{}
	for _, from := range container.EnvFrom {
		var data entries
		switch {
		case from.ConfigMapRef != nil:
			data = s.configMaps[from.ConfigMapRef.Name]
		case from.SecretRef != nil:
			data = s.secrets[from.SecretRef.Name]
		}
		for name, value := range data {
			env[from.Prefix+name] = string(value)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = expand(variable.Value, env)
		} else if value, found := s.lookUp(container, variable.ValueFrom); found {
			env[variable.Name] = value
		}
	}
	return env
}

func (s sources) lookUp(container corev1.Container, from *corev1.EnvVarSource) (value string, found bool) {
	var data []byte
	switch {
	case from.FieldRef != nil:
		return s.fields[from.FieldRef.FieldPath], true
	case from.ResourceFieldRef != nil:
		return amountOf(container, from.ResourceFieldRef)
	case from.ConfigMapKeyRef != nil:
		data, found = s.configMaps[from.ConfigMapKeyRef.Name][from.ConfigMapKeyRef.Key]
	case from.SecretKeyRef != nil:
		data, found = s.secrets[from.SecretKeyRef.Name][from.SecretKeyRef.Key]
	}
	return string(data), found
}

// amountOf returns a resource limit or request, rounded up to the selector's unit as the kubelet does.
func amountOf(container corev1.Container, selector *corev1.ResourceFieldSelector) (value string, found bool) {
	which, name, _ := strings.Cut(selector.Resource, ".")
	list := container.Resources.Limits
	if which == "requests" {
		list = container.Resources.Requests
	}
	amount, found := list[corev1.ResourceName(name)]
	unit := cmp.Or(selector.Divisor.MilliValue(), 1000) // the default divisor is 1
	return strconv.FormatInt((amount.MilliValue()+unit-1)/unit, 10), found
}

// mount fills in the files of c.
func (s sources) mount(container corev1.Container, c *Container) {
	for _, mount := range container.VolumeMounts {
		at := path.Join("/", mount.MountPath)
		c.Mounts = append(c.Mounts, at)
		for _, volume := range s.volumes {
			if volume.Name != mount.Name {
				continue
			}
			files := s.filesOf(volume)
			// A certificate that the manifests have is for the Service's name, and not for our address.
			if volume.Secret != nil && (len(files) == 0 || files[corev1.TLSCertKey] != nil) && mount.SubPath == "" {
				c.CertDirs = append(c.CertDirs, at)
			}
			for name, data := range files {
				switch mount.SubPath {
				case "":
					c.Files[path.Join(at, name)] = data
				case name:
					c.Files[at] = data
				}
			}
		}
	}
}

func (s sources) filesOf(volume corev1.Volume) entries {
	var data entries
	var items []corev1.KeyToPath
	switch {
	case volume.ConfigMap != nil:
		data, items = s.configMaps[volume.ConfigMap.Name], volume.ConfigMap.Items
	case volume.Secret != nil:
		data, items = s.secrets[volume.Secret.SecretName], volume.Secret.Items
	}
	if len(items) == 0 {
		return data
	}
	files := entries{}
	for _, item := range items {
		if value, found := data[item.Key]; found {
			files[item.Path] = value
		}
	}
	return files
}

// initDirs returns the folders that are empty but for what an init container puts there.
func initDirs(pod corev1.PodSpec, container corev1.Container) []string {
	var dirs []string
	for _, mount := range container.VolumeMounts {
		isEmpty := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
			return v.Name == mount.Name && v.EmptyDir != nil
		})
		isShared := slices.ContainsFunc(pod.InitContainers, func(init corev1.Container) bool {
			isSame := func(other corev1.VolumeMount) bool { return other.Name == mount.Name }
			return slices.ContainsFunc(init.VolumeMounts, isSame)
		})
		if isEmpty && isShared {
			dirs = append(dirs, path.Join("/", mount.MountPath))
		}
	}
	return dirs
}
