package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// Container is the one that runs the manager, with its references looked up.
type Container struct {
	Binary Binary
	Args   []string
	Env    map[string]string

	Namespace, ServiceAccount string
	// PodName and Labels are those of its Pod.
	PodName string
	Labels  map[string]string

	// Files are by their paths in the container. Mounts are the paths that lead to them, or to empty folders.
	Files  map[string][]byte
	Mounts []string
	// CertDirs are the mounts of Secrets that the manifests do not have.
	CertDirs []string
}

// workload has what a Deployment, a StatefulSet and a DaemonSet share.
type workload = appsv1.Deployment

func findContainer(
	ws *workspace.Workspace, objects []*unstructured.Unstructured, settings config.Rehearse,
) (Container, error) {
	entrypoint := readEntrypoint(ws, settings.Main)
	var owner *workload
	var chosen corev1.Container
	best := -1
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		workloads, err := ofKind[workload](objects, kind)
		if err != nil {
			return Container{}, err
		}
		for _, w := range workloads {
			for _, container := range w.Spec.Template.Spec.Containers {
				if score := likeness(w, container, settings.Binary, entrypoint); score > best {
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
		ServiceAccount: cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default"),
		PodName:        owner.Name + "-0",
		Labels:         pod.Labels,
	}
	sources, err := newSources(objects, owner, c)
	if err != nil {
		return Container{}, err
	}
	c.Env = sources.environment(chosen)
	maps.Copy(c.Env, settings.Env)
	sources.mount(chosen, &c)

	command := chosen.Command
	if len(command) == 0 {
		command = entrypoint
	}
	program, args := programOf(command, chosen.Args)
	c.Binary = binaryOf(program, settings)
	for _, arg := range slices.Concat(args, settings.Args) {
		c.Args = append(c.Args, expand(arg, c.Env))
	}
	return c, nil
}

// Binary is the name of the manager's program. IsGuessed says that nothing has given it.
type Binary struct {
	Name      string
	IsGuessed bool
}

// FindBinary renders no more than the manifests that the config names. Without a
// Deployment in those or in config/manager, it goes by the Dockerfile.
func FindBinary(ws, today *workspace.Workspace, settings config.Rehearse) Binary {
	objects, _ := ReadNamed(ws, today, settings.Manifests)
	if len(settings.Manifests) == 0 {
		objects, _ = readFiles(ws, filepath.Join(ws.Dir(), managerDir))
	}
	if container, err := findContainer(ws, objects, settings); err == nil {
		return container.Binary
	}
	program, _ := programOf(readEntrypoint(ws, settings.Main), nil)
	return binaryOf(program, settings)
}

func binaryOf(program string, settings config.Rehearse) Binary {
	return Binary{path.Base(cmp.Or(settings.Binary, program, defaultBinary)), settings.Binary == "" && program == ""}
}

// programOf splits a command line. The program is empty if the command does not show it.
func programOf(command, args []string) (program string, all []string) {
	switch {
	case len(command) == 0:
		return "", args
	case slices.Contains([]string{"tini", "dumb-init"}, path.Base(command[0])):
		// These start the program that follows their own flags.
		rest := slices.Concat(command[1:], args)
		start := slices.IndexFunc(rest, func(word string) bool { return !strings.HasPrefix(word, "-") })
		if start < 0 {
			return "", nil
		}
		return programOf(rest[start:], nil)
	case isScript(command[0]):
		return "", nil // what it would pass on is not known, but the config can say
	}
	return command[0], slices.Concat(command[1:], args)
}

func isScript(program string) bool {
	return slices.Contains([]string{"sh", "bash"}, path.Base(program)) || strings.HasSuffix(program, ".sh")
}

// likeness is higher for a container that is more likely the manager than a proxy or another program.
func likeness(owner *workload, container corev1.Container, named string, entrypoint []string) int {
	ofImage := path.Base(cmp.Or(entrypoint...))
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

// defaultBinary is Kubebuilder's.
const defaultBinary = "manager"

var entrypointLine = regexp.MustCompile(`(?im)^\s*(ENTRYPOINT|CMD)\s+(.+?)\s*$`)

// readEntrypoint is what the image runs when a manifest has no command, or nil. main may be empty.
func readEntrypoint(ws *workspace.Workspace, main string) []string {
	usual := []string{"Dockerfile", "Containerfile", "build/Dockerfile", "docker/Dockerfile"}
	for _, name := range append([]string{path.Join(main, "Dockerfile")}, usual...) {
		text, _ := ws.ReadFile(name) // each is optional
		found := map[string][]string{}
		for _, match := range entrypointLine.FindAllSubmatch(text, -1) {
			var words []string
			if json.Unmarshal(match[2], &words) != nil {
				words = strings.Fields(string(match[2]))
			}
			found[strings.ToUpper(string(match[1]))] = words
		}
		for _, words := range [][]string{found["ENTRYPOINT"], found["CMD"]} {
			if len(words) > 0 && !strings.Contains(words[0], "$") {
				return words
			}
		}
	}
	return nil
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
