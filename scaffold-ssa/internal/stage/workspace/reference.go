package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// samplesDir is where Kubebuilder puts a project's sample objects.
const samplesDir = "config/samples"

// reference is a path in one file that names other files, such as a go:embed pattern or a Makefile's include. Those
// files are copied even if git ignores them or they are outside the project.
type reference struct {
	// pattern is relative to the referring file's folder, and may have wildcards.
	pattern string
	// wants selects files when pattern matches a folder, by their paths in that folder. If nil, none is selected.
	wants func(name string) bool
	// isEmbedded is true for go:embed. The program needs the real content, so a placeholder will not do.
	isEmbedded bool
}

// addReferencesIn adds the files and modules that a file refers to.
func (inv *inventory) addReferencesIn(name string, f walkedFile) error {
	dir, base := filepath.Dir(name), filepath.Base(name)
	_, inside := below(inv.root, name)
	var find func(data []byte) []reference
	switch {
	case filepath.Ext(base) == ".go":
		find = embedReferences
	case !inside:
		return nil
	case base == "go.mod" || base == "go.work":
		return inv.addModulesNamedIn(inv.relative(name))
	case makeRules.MatchString(base):
		find = makefileReferences
	case kustomization.MatchString(base):
		find = kustomizeReferences
	default:
		return nil
	}
	data, _ := os.ReadFile(f.path) // an error is reported when the file is copied
	for _, ref := range find(data) {
		if filepath.IsAbs(ref.pattern) || ref.pattern == "" {
			continue
		}
		if err := inv.addReferenced(dir, ref); err != nil {
			return err
		}
	}
	return nil
}

// addReferenced adds the files that ref matches, relative to dir.
func (inv *inventory) addReferenced(dir string, ref reference) error {
	for _, name := range glob(dir, path.Clean(ref.pattern)) {
		resolved, ok := inv.follow(dir, name)
		if !ok {
			continue
		}
		if rel, inside := below(inv.root, dir); inside {
			inv.levelsAbove = max(inv.levelsAbove, levelsUp(path.Join(rel, name)))
		}
		files, err := walk(resolved, noLimit, func(sub string) bool {
			return ref.wants == nil || filepath.Base(sub) == ".git"
		})
		if err != nil {
			return err
		}
		for _, f := range files {
			rel, _ := below(resolved, f.path)
			if rel != "." && (ref.wants == nil || !ref.wants(rel)) {
				continue
			}
			if err := inv.addReferencedFile(filepath.Join(dir, name, rel), f, ref.isEmbedded); err != nil {
				return err
			}
		}
	}
	return nil
}

// glob lists the paths that match a pattern, relative to dir. Unlike for [fs.Glob], the pattern may start with "..".
func glob(dir, pattern string) []string {
	if exists(filepath.Join(dir, pattern)) {
		return []string{pattern}
	}
	up := strings.Repeat("../", levelsUp(pattern))
	names, _ := fs.Glob(os.DirFS(filepath.Join(dir, up)), strings.TrimPrefix(pattern, up)) // a bad one has no match
	for i, name := range names {
		names[i] = up + name
	}
	return names
}

// addReferencedFile adds one file that a reference matched. An untracked secret becomes an empty placeholder unless it
// is embedded, since make and kustomize only need it to exist.
func (inv *inventory) addReferencedFile(name string, f walkedFile, isEmbedded bool) error {
	resolved, ok := inv.follow(filepath.Dir(f.path), filepath.Base(f.path))
	info, err := os.Stat(resolved)
	if !ok || err != nil {
		return nil //nolint:nilerr // a build could not read it either
	}
	if isEmbedded && inv.git.statusOf(resolved) == ignored {
		inv.embeddedIgnored[resolved] = true
	}
	if inv.entries[resolved].kind == copiedFile {
		return nil
	}
	f = walkedFile{path: resolved, info: info}
	// The size limit does not apply to embedded files.
	if ok, err := inv.canCopy(name, f); !ok && (!isEmbedded || !info.Mode().IsRegular()) {
		return err
	}
	inv.entries[resolved] = entry{kind: copiedFile}
	if !isEmbedded && !inv.git.tracked.Has(resolved) && isSecret(name, f) {
		inv.entries[resolved] = entry{kind: emptyFile}
	}
	return nil
}

var (
	embedLine    = regexp.MustCompile(`(?m)^[ \t]*//go:embed[ \t](.*)`)
	embedPattern = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")
	includeLine  = regexp.MustCompile(`(?m)^ *[-s]?include[ \t]+([^#\n]*)`)
	headerFlag   = regexp.MustCompile(`(?:headerFile=|--go-header-file[= ])["']?([\w./+-]+)`)
)

// embedReferences finds the go:embed patterns of a Go file, whatever its build tags.
func embedReferences(data []byte) []reference {
	if !bytes.Contains(data, []byte("//go:embed")) {
		return nil
	}
	var refs []reference
	for _, line := range embedLine.FindAllSubmatch(data, -1) {
		for _, word := range embedPattern.FindAllString(string(line[1]), -1) {
			if unquoted, err := strconv.Unquote(word); err == nil {
				word = unquoted
			}
			pattern, all := strings.CutPrefix(word, "all:")
			wants := func(name string) bool { return all || !slices.ContainsFunc(strings.Split(name, "/"), isHidden) }
			if fs.ValidPath(pattern) {
				refs = append(refs, reference{pattern: pattern, wants: wants, isEmbedded: true})
			}
		}
	}
	return refs
}

// makefileReferences finds the files that a Makefile includes, and the licence headers that it passes to generators.
func makefileReferences(data []byte) []reference {
	var refs []reference
	for _, re := range []*regexp.Regexp{includeLine, headerFlag} {
		for _, match := range re.FindAllSubmatch(data, -1) {
			for word := range strings.FieldsSeq(string(match[1])) {
				refs = append(refs, reference{pattern: word})
			}
		}
	}
	return refs
}

// kustomizeReferences finds the files with which a kustomization may change a CRD.
func kustomizeReferences(data []byte) []reference {
	type withPath struct{ Path string }
	var k struct {
		Transformers, Configurations []string
		Patches, Replacements        []withPath
		StrategicMerge               []string   `yaml:"patchesStrategicMerge"`
		JSON                         []withPath `yaml:"patchesJson6902"`
	}
	_ = yaml.Unmarshal(data, &k) // a syntax error is reported when the kustomization is built
	var refs []reference
	for _, name := range slices.Concat(k.Transformers, k.Configurations, k.StrategicMerge) {
		refs = append(refs, reference{pattern: name})
	}
	for _, patch := range slices.Concat(k.Patches, k.Replacements, k.JSON) {
		refs = append(refs, reference{pattern: patch.Path})
	}
	return refs
}
