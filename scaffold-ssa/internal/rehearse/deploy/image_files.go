package deploy

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file has the project's files that the Dockerfile puts into the image, such as templates.

// copied is one source of a COPY instruction.
type copied struct {
	source, target string
	// isBuilt says that the source is in an earlier stage, and isIntoFolder that a file keeps its name below target.
	isBuilt, isIntoFolder bool
}

var dockerVariable = regexp.MustCompile(`\$\{?(\w+)\}?`)

// copiesIn reads the arguments of a COPY.
func (i image) copiesIn(text string) []copied {
	text = dockerVariable.ReplaceAllStringFunc(text, func(use string) string {
		if value, isSet := i.env[strings.Trim(use, "${}")]; isSet {
			return value
		}
		return use
	})
	isBuilt := strings.Contains(text, "--from=")
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return strings.HasPrefix(word, "--") })
	_ = json.Unmarshal([]byte(strings.Join(words, " ")), &words) // only the form for paths with spaces is JSON
	if len(words) < 2 || strings.Contains(words[len(words)-1], "$") {
		return nil
	}
	sources, target := words[:len(words)-1], words[len(words)-1]
	var copies []copied
	for _, source := range sources {
		copies = append(copies, copied{
			source: source,
			// The manager starts at the top of its file system, so that stands for the WORKDIR too.
			target:       path.Join("/", target),
			isBuilt:      isBuilt,
			isIntoFolder: target == "." || strings.HasSuffix(target, "/"),
		})
	}
	return copies
}

// readFiles takes the copied files from the project. What an earlier stage has under a path that ends as one of the
// project's does is taken to be that. Go source and programs are left out.
func (i *image) readFiles(project *workspace.Workspace) {
	// The files are written anew at each start of the manager.
	const maxSize, maxCount = 1 << 20, 2000
	i.files = map[string][]byte{}
	for _, c := range i.copies {
		source := strings.TrimPrefix(path.Join("/", c.source), "/")
		for c.isBuilt && source != "" && !project.Has(source) {
			_, source, _ = strings.Cut(source, "/")
		}
		if source == "" || path.Base(source) == path.Base(i.program()) {
			continue
		}
		_ = fs.WalkDir(project.FS(), source, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path.Ext(name) == ".go" || len(i.files) == maxCount {
				return nil //nolint:nilerr // the source may be something that only the build makes
			}
			target, mount := path.Join(c.target, strings.TrimPrefix(name, source)), c.target
			if name == source && c.isIntoFolder {
				target = path.Join(c.target, path.Base(name))
			}
			if name == source || mount == "/" {
				mount = target
			}
			if data, err := project.ReadFile(name); err == nil && len(data) <= maxSize {
				i.files[target] = data
				if !slices.Contains(i.mounts, mount) {
					i.mounts = append(i.mounts, mount)
				}
			}
			return nil
		})
	}
}
