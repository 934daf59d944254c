package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// defaultBinary is Kubebuilder's.
const defaultBinary = "manager"

// Binary is the name of the manager's program. IsGuessed says that no manifest, Dockerfile or config names it.
type Binary struct {
	Name      string
	IsGuessed bool
}

// FindBinary is a quicker way than [Read] to learn the name alone. It looks in the manifests that the
// config names, or else in config/manager. Without a Deployment there, it goes by the Dockerfile.
func FindBinary(ws *workspace.Workspace, settings config.Rehearse) Binary {
	objects, _ := ReadNamed(ws, settings.Manifests)
	if len(settings.Manifests) == 0 {
		objects, _ = readFiles(ws, managerDir)
	}
	image := readImage(ws, settings.Main)
	if container, err := findContainer(objects, image, settings); err == nil {
		return container.Binary
	}
	program, _ := programOf(image.commandOf(corev1.Container{}))
	return binaryOf(program, settings)
}

func binaryOf(program string, settings config.Rehearse) Binary {
	return Binary{path.Base(cmp.Or(settings.Binary, program, defaultBinary)), settings.Binary == "" && program == ""}
}

// programOf splits a command line. The program is empty if the command does not show it.
func programOf(command []string) (program string, args []string) {
	program, args = command[0], command[1:]
	switch {
	case slices.Contains([]string{"tini", "dumb-init"}, path.Base(program)):
		// These start the program that follows their own flags.
		start := slices.IndexFunc(args, func(word string) bool { return !strings.HasPrefix(word, "-") })
		if start < 0 {
			return "", nil
		}
		return programOf(args[start:])
	case slices.Contains([]string{"sh", "bash"}, path.Base(program)) || strings.HasSuffix(program, ".sh"):
		return "", nil // what it would pass on is not known, but the config can say
	}
	return program, args
}
