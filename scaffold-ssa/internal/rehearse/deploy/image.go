package deploy

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// image is what the last stage of a Dockerfile says about running it.
type image struct {
	entrypoint, cmd []string
	env             map[string]string
	// ignoresArgs is true for an ENTRYPOINT in shell form.
	ignoresArgs bool
	copies      []copied
	// files and mounts are as in [Container]. They are empty until [image.readFiles].
	files  map[string][]byte
	mounts []string
}

// commandOf is the command line that the kubelet makes for a container. Its program is empty if that is not known.
func (i image) commandOf(container corev1.Container) []string {
	switch {
	case len(container.Command) > 0:
		return slices.Concat(container.Command, container.Args)
	case i.ignoresArgs:
		return i.entrypoint
	case len(container.Args) == 0:
		return withProgram(slices.Concat(i.entrypoint, i.cmd))
	case len(i.entrypoint) > 0:
		return slices.Concat(i.entrypoint, container.Args)
	case len(i.cmd) > 0 && container.Args[0] != i.cmd[0]:
		return append(i.cmd[:1:1], container.Args...) // args would replace the program too, which no project means
	case len(i.cmd) > 0:
		return container.Args
	}
	return append([]string{""}, container.Args...)
}

// withProgram puts an unknown program in front of a CMD that has only flags, for a base image's entrypoint.
func withProgram(command []string) []string {
	if len(command) == 0 || strings.HasPrefix(command[0], "-") {
		return append([]string{""}, command...)
	}
	return command
}

// program is what the image runs by itself, or empty.
func (i image) program() string { return i.commandOf(corev1.Container{})[0] }

// readImage takes the first Dockerfile that names a program. main may be empty.
func readImage(ws *workspace.Workspace, main string) image {
	usual := []string{"Dockerfile", "Containerfile", "build/Dockerfile", "docker/Dockerfile"}
	// A project with several images has the name of each in that of its Dockerfile.
	for _, program := range []string{"manager", "operator", "controller"} {
		usual = append(usual, "Dockerfile."+program, program+".Dockerfile")
	}
	for _, name := range append([]string{path.Join(main, "Dockerfile")}, usual...) {
		text, _ := ws.ReadFile(name) // each is optional
		if found := parseDockerfile(change.ToLF(string(text))); len(found.entrypoint)+len(found.cmd) > 0 {
			return found
		}
	}
	return image{}
}

var (
	dockerComment = regexp.MustCompile(`(?m)^[ \t]*#.*\n`)
	continuation  = regexp.MustCompile(`\\[ \t]*\n`)
	instruction   = regexp.MustCompile(`(?im)^[ \t]*(FROM|ENTRYPOINT|CMD|ENV|COPY)[ \t]+(.+?)[ \t]*$`)
	assignment    = regexp.MustCompile(`(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))`)
	stageName     = regexp.MustCompile(`(?i)^(?:--\S+\s+)*(\S+)(?:\s+AS\s+(\S+))?`)
)

func parseDockerfile(text string) image {
	text = strings.TrimPrefix(text, change.BOM)
	text = continuation.ReplaceAllString(dockerComment.ReplaceAllString(text, ""), "")
	stages := map[string]image{}
	stage := ""
	current, hasOwnCmd := image{env: map[string]string{}}, false
	for _, match := range instruction.FindAllStringSubmatch(text, -1) {
		switch rest := match[2]; strings.ToUpper(match[1]) {
		case "FROM":
			stages[stage] = current
			names := stageName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(rest)) + " scratch")
			base := stages[names[1]]
			stage, current, hasOwnCmd = names[2], base, false
			current.env = map[string]string{}
			maps.Copy(current.env, base.env)
		case "ENTRYPOINT":
			current.entrypoint, current.ignoresArgs = commandWords(rest)
			if !hasOwnCmd {
				current.cmd = nil
			}
		case "CMD":
			current.cmd, _ = commandWords(rest)
			hasOwnCmd = true
		case "ENV":
			current.setEnv(rest)
		case "COPY":
			current.copies = slices.Concat(current.copies, current.copiesIn(rest))
		}
	}
	return current
}

// commandWords splits an ENTRYPOINT or a CMD. The program is empty if a variable names it.
func commandWords(text string) (words []string, isShellForm bool) {
	if json.Unmarshal([]byte(text), &words) != nil {
		words = strings.Fields(strings.TrimPrefix(text, "exec "))
		// Such as "$@", which passes the arguments on.
		words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "$@") })
		isShellForm = len(words) > 0 && !strings.Contains(text, "$@")
	}
	if len(words) > 0 && strings.Contains(words[0], "$") && !strings.HasPrefix(words[0], "-") {
		words[0] = ""
	}
	return words, isShellForm
}

// setEnv reads an ENV line. It leaves out values that only a build knows, and PATH, which is for the image's files.
func (i image) setEnv(text string) {
	if name, value, _ := strings.Cut(text, " "); !strings.Contains(name, "=") {
		text = name + `="` + strings.Trim(value, ` "`) + `"`
	}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if value := match[2] + match[3] + match[4]; !strings.Contains(value, "$") && match[1] != "PATH" {
			i.env[match[1]] = value
		}
	}
}
