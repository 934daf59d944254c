//go:build go1.23

package main

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// listSetter matches the setter of a list that has markEmpty, up to the name of its field.
var listSetter = regexp.MustCompile(`(?s)(` + markEmpty + `\(values \.\.\.\*?([^\n]+)\) \*\S+ \{\n.*?)` +
	`(\tfor i := range values \{.*?\t(b\.\S+) = append)`)

// restore puts the real names and import paths into the generator's output, and makes the edits that the marks ask for.
func (c *copier) restore(generated files) (files, error) {
	pairs := []string{
		markEmpty + `,omitempty"`, `,omitzero"`,
		markEmpty + " == nil && len(entries) > 0", " == nil",
		markString + `,omitempty"`, `,omitempty,string"`,
		markEmpty, "",
		markPlain, "",
	}
	for _, d := range c.structs {
		if kind, isMarked := strings.CutSuffix(d.name, markKind); isMarked {
			pairs = append(pairs, strings.ToLower(kind[:1])+d.name[1:], "object")
		}
	}
	pairs = append(pairs, markKind, "")
	c.realPaths[c.pathInCopy(c.outPackage())+"/internal"] = c.outPackage() + "/internal"
	// In reverse order, so that a path is replaced before any prefix of it.
	for _, copyPath := range slices.Backward(slices.Sorted(maps.Keys(c.realPaths))) {
		importPath := c.realPaths[copyPath]
		pairs = append(pairs, strconv.Quote(copyPath), strconv.Quote(importPath))
		pairs = append(pairs, schemaName(copyPath)+".", schemaName(importPath)+".")
	}
	replacer := strings.NewReplacer(pairs...)

	restored := files{}
	for name, data := range generated {
		if input := c.inputGeneratedAt(path.Dir(name)); input != nil {
			name = path.Join(input.folder, strings.Replace(path.Base(name), markKind, "", 1))
		}
		data = listSetter.ReplaceAll(data, []byte("${1}if $4 == nil {\n$4 = []$2{}\n}\n$3"))
		data = []byte(replacer.Replace(string(standardFirst(data))))
		if name != schemaFile {
			var err error
			if data, err = format.Source(data); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		restored[path.Join(c.out, name)] = data
	}
	return restored, nil
}

var standardImport = regexp.MustCompile(`(?m)^\t\S+ "` + standardPrefix + `.*\n`)

// standardFirst gives the imports of the standard library a group of their own, as goimports would.
func standardFirst(file []byte) []byte {
	standard := bytes.Join(standardImport.FindAll(file, -1), nil)
	const start = "\nimport (\n"
	return bytes.Replace(standardImport.ReplaceAll(file, nil), []byte(start), []byte(start+string(standard)+"\n"), 1)
}
