package makefile

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file reads the options that the project's own rules give controller-gen.
// genall.FromOptions parses such options, but from a finished command line. Here
// they are spread over recipes and variables, and the Makefile is never run.

var (
	headerFile = regexp.MustCompile(`object:headerFile=["']?([\w./+-]+)`)
	maxDescLen = regexp.MustCompile(`maxDescLen=(\d+)`)
	// makesCRDs matches a command that runs the generator of CRDs.
	makesCRDs   = regexp.MustCompile(`(?i)controller[-_]gen\S*\s(.*\s)?["']?crd(["':\s]|$)`)
	pathsOption = regexp.MustCompile(`\bpaths=("[^"]*"|'[^']*'|\S+)`)
	changeDir   = regexp.MustCompile(`(?:^|[\s(@;&])(?:cd|pushd)\s+["']?([^\s;&"']+)`)
	pinned      = regexp.MustCompile(`cmd/controller-gen["']?[@,]\s*["']?(v\d[\w.+-]*)`)
)

const embedsObjectMeta = "generateEmbeddedObjectMeta=true"

// HeaderFiles lists the licence headers that the rules name, relative to the project.
// The block records the choice, so this must stay the same for the same Makefile.
func (f File) HeaderFiles() []string {
	var names []string
	for _, match := range headerFile.FindAllStringSubmatch(f.Own(), -1) {
		// A recipe may name it from a folder below, as ../hack/boilerplate.go.txt.
		names = append(names, strings.TrimPrefix(path.Clean("/"+match[1]), "/"))
	}
	return names
}

// CRDOptions are those with which the project makes its CRDs.
type CRDOptions struct {
	// Version is controller-gen's, if the rules pin one.
	Version string
	// MaxDescLen is the length to which descriptions are cut, or nil.
	MaxDescLen *int
	// EmbedsObjectMeta says whether a nested ObjectMeta gets a schema. SeemsToEmbed is what
	// the Makefile's bare text says, on which a committed openapi.json may rest.
	EmbedsObjectMeta, SeemsToEmbed bool
	// Paths are patterns for folders of the project, or import paths. Nil is every package.
	Paths []string
}

// CRDOptions reads them from the Makefile, and from those of the project's files that it includes.
func (f File) CRDOptions(files fs.FS) CRDOptions {
	r := f.readRules(files)
	var all, commands []string
	for _, line := range r.lines {
		expanded := r.expand(line)
		all = append(all, expanded)
		// The variable's name may be all that says which program it is.
		if strings.HasPrefix(line, "\t") && makesCRDs.MatchString(r.expand(keepProgramName.Replace(line))) {
			commands = append(commands, expanded)
		}
	}
	options := CRDOptions{Paths: pathsOf(commands), SeemsToEmbed: strings.Contains(f.Own(), embedsObjectMeta)}
	if match := pinned.FindStringSubmatch(strings.Join(all, "\n")); match != nil {
		options.Version = match[1]
	}
	if len(commands) == 0 {
		commands = all // a script may run it, with options from here
	}
	text := strings.Join(commands, "\n")
	options.EmbedsObjectMeta = strings.Contains(text, embedsObjectMeta)
	if match := maxDescLen.FindStringSubmatch(text); match != nil {
		if n, err := strconv.Atoi(match[1]); err == nil {
			options.MaxDescLen = &n
		}
	}
	return options
}

var keepProgramName = strings.NewReplacer("$(CONTROLLER_GEN)", "controller-gen", "${CONTROLLER_GEN}", "controller-gen")

// pathsOf returns nil unless it understands the paths of every command.
func pathsOf(commands []string) []string {
	var patterns []string
	for _, command := range commands {
		options := pathsOption.FindAllStringSubmatch(command, -1)
		dirs := changeDir.FindAllStringSubmatch(command, -1)
		if len(options) == 0 || len(dirs) > 1 {
			return nil
		}
		dir := "."
		if len(dirs) == 1 {
			dir = dirs[0][1]
		}
		for _, option := range options {
			if strings.ContainsAny(dir+option[1], "$`*") {
				return nil
			}
			isSeparator := func(r rune) bool { return strings.ContainsRune(`"'{},; \()`, r) }
			for pattern := range strings.FieldsFuncSeq(option[1], isSeparator) {
				if strings.HasPrefix(pattern, ".") {
					pattern = path.Join(dir, pattern)
				}
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// Covers reports whether the project makes CRDs of a package.
func (o CRDOptions) Covers(dir, importPath string) bool {
	matches := func(pattern string) bool {
		tree, isTree := strings.CutSuffix(pattern, "...")
		tree = strings.TrimSuffix(tree, "/")
		isBelow := tree == "" || strings.HasPrefix(dir, tree+"/") || strings.HasPrefix(importPath, tree+"/")
		return tree == dir || tree == importPath || (isTree && isBelow)
	}
	return o.Paths == nil || slices.ContainsFunc(o.Paths, matches)
}
