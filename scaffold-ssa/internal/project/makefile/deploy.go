package makefile

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	ruleLine = regexp.MustCompile(`^([^\s:=][^:=]*)::?([^=].*|)$`)
	// kustomizes matches a command that renders a kustomization, and captures its arguments.
	kustomizes = regexp.MustCompile(
		`(?i)(?:kustomize\S*\s+build|(?:kubectl|\boc)\S*\s+kustomize|\s-k|\s--kustomize)\b=?([^|;&>]*)`)
	applies = regexp.MustCompile(`\s(apply|create|replace)\s`)
	// keepKustomize keeps the program's name from being expanded away, since it may be the only sign of what runs.
	keepKustomize = strings.NewReplacer("$(KUSTOMIZE)", "kustomize", "${KUSTOMIZE}", "kustomize")
)

// Kustomizations lists the folders that a target gives to kustomize build or kubectl -k: first those of its own recipe,
// and then those that the targets it needs apply. A folder that is not among the files is left out.
func (f File) Kustomizations(files fs.FS, target string) []string {
	r := f.readRules(files)
	var dirs []string
	targets := []string{target}
	for i := 0; i < len(targets); i++ {
		recipe, needed := r.ruleOf(targets[i])
		for _, command := range recipe {
			// Another target may build a kustomization just to write a file, as for a release.
			if i == 0 || applies.MatchString(command) {
				dirs = appendNew(dirs, kustomizationsIn(files, command))
			}
		}
		targets = appendNew(targets, needed)
	}
	return dirs
}

func appendNew(list, items []string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// ruleOf returns the commands of a target, and the words that may name the targets that it needs.
func (r *rules) ruleOf(target string) (recipe, needed []string) {
	isInRule := false
	for _, line := range r.lines {
		if match := ruleLine.FindStringSubmatch(line); match != nil && !assignment.MatchString(line) {
			isInRule = slices.Contains(strings.Fields(r.expand(match[1])), target)
			if isInRule {
				needed = append(needed, strings.Fields(r.expand(match[2]))...)
			}
		} else if isInRule && strings.HasPrefix(line, "\t") {
			command := r.expand(keepKustomize.Replace(line))
			recipe = append(recipe, command)
			if _, arguments, runsMake := strings.Cut(command, "$(MAKE) "); runsMake {
				needed = append(needed, strings.Fields(arguments)...)
			}
		}
	}
	return recipe, needed
}

func kustomizationsIn(files fs.FS, command string) []string {
	var dirs []string
	for _, match := range kustomizes.FindAllStringSubmatchIndex(command, -1) {
		from := "."
		for _, change := range changeDir.FindAllStringSubmatch(command[:match[0]], -1) {
			from = path.Join(from, change[1])
		}
		// Without a folder among its arguments, kustomize builds the one that it runs in.
		for _, word := range append(strings.Fields(command[match[2]:match[3]]), ".") {
			dir := path.Join(from, strings.Trim(word, `"')`))
			if found, _ := fs.Glob(files, path.Join(dir, "[kK]ustomization*")); len(found) > 0 {
				dirs = append(dirs, dir)
				break
			}
		}
	}
	return dirs
}
