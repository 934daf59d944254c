package makefile

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

// This file reads the options that the project's own rules give controller-gen.
// genall.FromOptions parses such options, but from a finished command line. Here
// they are spread over recipes and variables, and the Makefile is never run.

var (
	headerFile = regexp.MustCompile(`object:headerFile=["']?([\w./+-]+)`)
	maxDescLen = regexp.MustCompile(`maxDescLen=(\d+)`)
)

// HeaderFiles lists the licence headers that the rules name, relative to the project.
func (f File) HeaderFiles() []string {
	var names []string
	for _, match := range headerFile.FindAllStringSubmatch(f.Own(), -1) {
		// A recipe may name it from a folder below, as ../hack/boilerplate.go.txt.
		names = append(names, strings.TrimPrefix(path.Clean("/"+match[1]), "/"))
	}
	return names
}

// MaxDescLen is the length to which descriptions are cut, or nil.
func (f File) MaxDescLen() *int {
	match := maxDescLen.FindStringSubmatch(f.Own())
	if match == nil {
		return nil
	}
	n, err := strconv.Atoi(match[1])
	if err != nil {
		return nil
	}
	return &n
}

// EmbedsObjectMeta reports whether a nested ObjectMeta gets a schema.
func (f File) EmbedsObjectMeta() bool {
	return strings.Contains(f.Own(), "generateEmbeddedObjectMeta=true")
}
