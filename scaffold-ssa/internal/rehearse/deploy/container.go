package deploy

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

// Container is the manager's container, with its references to Secrets, ConfigMaps and fields resolved.
type Container struct {
	Binary Binary
	Args   []string
	Env    map[string]string
	// LeftOutArgs are the flags that name a file which only an init container would make.
	LeftOutArgs []string

	Namespace, ServiceAccount string
	// PodName and Labels are those of its Pod.
	PodName string
	Labels  map[string]string

	// Files are by their paths in the container. Mounts are the paths that lead to them, or to empty folders.
	Files  map[string][]byte
	Mounts []string
	// CertDirs are the mounts of Secrets that hold a certificate, or that the manifests do not have.
	CertDirs []string
}

// workload has what a Deployment, a StatefulSet and a DaemonSet share.
type workload = appsv1.Deployment

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

func isWorkload(object *unstructured.Unstructured) bool {
	return slices.Contains(workloadKinds, object.GetKind())
}

func findContainer(objects []*unstructured.Unstructured, image image, settings config.Rehearse) (Container, error) {
	var owner *workload
	var chosen corev1.Container
	var best []int
	for _, kind := range workloadKinds {
		workloads, err := ofKind[workload](objects, kind)
		if err != nil {
			return Container{}, err
		}
		for _, w := range workloads {
			for _, container := range w.Spec.Template.Spec.Containers {
				// One image may run as the manager and as a webhook. The manager then has more rights.
				rights := len(rulesOf(objects, serviceAccountOf(w)))
				score := []int{likeness(w, container, settings.Binary, image), rights}
				if slices.Compare(score, best) > 0 {
					owner, chosen, best = w, container, score
				}
			}
		}
	}
	if owner == nil {
		return Container{}, errors.New("there is no Deployment, which would say how the manager runs")
	}

	pod := owner.Spec.Template
	c := Container{
		Namespace:      cmp.Or(owner.Namespace, corev1.NamespaceDefault),
		ServiceAccount: serviceAccountOf(owner),
		PodName:        owner.Name + "-0",
		Labels:         pod.Labels,
	}
	sources, err := newSources(objects, owner, c)
	if err != nil {
		return Container{}, err
	}
	c.Env = map[string]string{}
	for _, variables := range []map[string]string{image.env, sources.environment(chosen), settings.Env} {
		maps.Copy(c.Env, variables)
	}
	c.Files, c.Mounts = map[string][]byte{}, slices.Clone(image.mounts)
	maps.Copy(c.Files, image.files)
	sources.mount(chosen, &c)

	program, args := programOf(image.commandOf(chosen))
	c.Binary = binaryOf(program, settings)
	for i, arg := range slices.Concat(args, settings.Args) {
		isMissing := func(dir string) bool { return strings.Contains(arg, "="+dir+"/") && path.Ext(arg) != "" }
		if i < len(args) && slices.ContainsFunc(initDirs(pod.Spec, chosen), isMissing) {
			c.LeftOutArgs = append(c.LeftOutArgs, arg)
			continue
		}
		c.Args = append(c.Args, expand(arg, c.Env))
	}
	return c, nil
}

// likeness scores how likely a container is the manager. Each sign outweighs all the later ones together.
func likeness(owner *workload, container corev1.Container, named string, image image) int {
	ofImage := path.Base(image.program())
	program := path.Base(cmp.Or(cmp.Or(container.Command...), ofImage))
	signs := []bool{
		named != "" && (program == named || container.Name == named),
		!strings.Contains(container.Name, "proxy"),
		owner.Spec.Template.Annotations["kubectl.kubernetes.io/default-container"] == container.Name,
		container.Name == defaultBinary,
		program == ofImage,
		strings.Contains(owner.Name, "controller") || strings.Contains(owner.Name, "operator"),
	}
	score := 0
	for _, holds := range signs {
		score *= 2
		if holds {
			score++
		}
	}
	return score
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// expand replaces $(NAME) as the kubelet does.
func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, isSet := env[match[2:len(match)-1]]; isSet {
			return value
		}
		return match
	})
}

// Paths lists the container's files, and the folders that its image has from the project. It leaves out the folders
// of volumes, since the Pods that an operator makes often mount theirs at the same places.
func (install *Install) Paths() []string {
	paths := slices.Concat(slices.Collect(maps.Keys(install.Container.Files)), install.image.mounts)
	for _, dir := range install.Container.CertDirs {
		paths = append(paths, dir+"/tls.crt", dir+"/tls.key", dir+"/ca.crt")
	}
	return paths
}
