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

// samplesDir is where Kubebuilder keeps a project's own objects.
const samplesDir = "config/samples"

// reference is a path by which one file needs others, wherever they lie and whatever git says of them.
type reference struct {
	// pattern is relative, and may have wildcards.
	pattern string
	// wants chooses among the files below a folder that matches, by their paths in it. If it is nil, none is wanted.
	wants func(name string) bool
	// isEmbedded says that the files become part of a program, which would behave otherwise without their content.
	isEmbedded bool
}

// addReferences takes what a file names.
func (inv *inventory) addReferences(name string, f found) error {
	dir, base := filepath.Dir(name), filepath.Base(name)
	_, isOwn := below(inv.home, name)
	var find func(data []byte) []reference
	switch {
	case filepath.Ext(base) == ".go":
		find = embedded
	case !isOwn:
		return nil
	case base == "go.mod" || base == "go.work":
		return inv.addModulesNamedIn(inv.relative(name))
	case makeRules.MatchString(base):
		find = included
	case kustomization.MatchString(base):
		find = patches
	default:
		return nil
	}
	data, _ := os.ReadFile(f.path) // copying it reports that
	for _, ref := range find(data) {
		if filepath.IsAbs(ref.pattern) || ref.pattern == "" {
			continue
		}
		if err := inv.addNamed(dir, ref); err != nil {
			return err
		}
	}
	return nil
}

// addNamed takes the files that a reference leads to from a folder.
func (inv *inventory) addNamed(dir string, ref reference) error {
	for _, name := range matches(dir, path.Clean(ref.pattern)) {
		end, ok := inv.reach(dir, name)
		if !ok {
			continue
		}
		if rel, isOwn := below(inv.home, dir); isOwn {
			inv.levels = max(inv.levels, levelsOf(path.Join(rel, name)))
		}
		files, err := walk(end, noLimit, func(sub string) bool {
			return ref.wants == nil || filepath.Base(sub) == ".git"
		})
		if err != nil {
			return err
		}
		for _, f := range files {
			rel, _ := below(end, f.path)
			if rel != "." && (ref.wants == nil || !ref.wants(rel)) {
				continue
			}
			if err := inv.addWanted(filepath.Join(dir, name, rel), f, ref.isEmbedded); err != nil {
				return err
			}
		}
	}
	return nil
}

// matches lists the paths that a pattern stands for.
func matches(dir, pattern string) []string {
	if exists(filepath.Join(dir, pattern)) {
		return []string{pattern}
	}
	up := strings.Repeat("../", levelsOf(pattern))
	names, _ := fs.Glob(os.DirFS(filepath.Join(dir, up)), strings.TrimPrefix(pattern, up)) // a bad one matches nothing
	for i, name := range names {
		names[i] = up + name
	}
	return names
}

// addWanted takes a file that another names. Make and kustomize need no more of a secret than that it is there.
func (inv *inventory) addWanted(name string, f found, isEmbedded bool) error {
	end, ok := inv.reach(filepath.Dir(f.path), filepath.Base(f.path))
	info, err := os.Stat(end)
	if !ok || err != nil {
		return nil //nolint:nilerr // a build could not read it either
	}
	if isEmbedded && inv.git.standingOf(end) == ignored {
		inv.embeddedIgnored[end] = true
	}
	if inv.entries[end].kind == copiedFile {
		return nil
	}
	f = found{path: end, info: info}
	// No size limit holds for what a program embeds.
	if fits, err := inv.fits(name, f); !fits && (!isEmbedded || !info.Mode().IsRegular()) {
		return err
	}
	inv.entries[end] = entry{kind: copiedFile}
	if !isEmbedded && !inv.git.tracked[end] && isSecret(name, f) {
		inv.entries[end] = entry{kind: emptyFile}
	}
	return nil
}

var (
	embedLine    = regexp.MustCompile(`(?m)^[ \t]*//go:embed[ \t](.*)`)
	embedPattern = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")
	includeLine  = regexp.MustCompile(`(?m)^ *[-s]?include[ \t]+([^#\n]*)`)
	headerFlag   = regexp.MustCompile(`(?:headerFile=|--go-header-file[= ])["']?([\w./+-]+)`)
)

// embedded finds the go:embed patterns of a Go file, whatever its build tags.
func embedded(data []byte) []reference {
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

// included finds the files that a Makefile includes, and its licence headers.
func included(data []byte) []reference {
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

// patches finds the files by which a kustomization may change a CRD.
func patches(data []byte) []reference {
	type withPath struct{ Path string }
	var k struct {
		Transformers, Configurations []string
		Patches, Replacements        []withPath
		StrategicMerge               []string   `yaml:"patchesStrategicMerge"`
		JSON                         []withPath `yaml:"patchesJson6902"`
	}
	_ = yaml.Unmarshal(data, &k) // building it reports one that does not parse
	var refs []reference
	for _, name := range slices.Concat(k.Transformers, k.Configurations, k.StrategicMerge) {
		refs = append(refs, reference{pattern: name})
	}
	for _, patch := range slices.Concat(k.Patches, k.Replacements, k.JSON) {
		refs = append(refs, reference{pattern: patch.Path})
	}
	return refs
}
