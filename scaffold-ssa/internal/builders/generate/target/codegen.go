//go:build go1.23

package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
)

func init() { generators["applyconfiguration-gen"] = runCodeGenerator }

// describeKinds makes the schema that Extract functions need. It is nil unless the project was migrated with --extract.
var describeKinds func(*copier) ([]byte, error)

// runCodeGenerator copies a tree's types, runs applyconfiguration-gen on the copy, and returns the builders.
func runCodeGenerator(ctx context.Context, t *tree) (files, error) {
	c := &copier{
		tree:      t,
		ctx:       ctx,
		copies:    map[string]*packageCopy{},
		inputs:    map[string]*packageCopy{},
		structs:   map[string]declaration{},
		mapped:    map[string]bool{},
		realPaths: map[string]string{},
	}
	for _, api := range t.api {
		c.input(api.types) // first, so that no other package takes their paths in the copy
	}
	for _, api := range t.api {
		for _, kind := range api.kinds {
			c.structOf(kind, field{})
		}
	}
	c.offerBuilders()
	if t.err() != nil || dryRun || len(t.api) == 0 {
		return nil, t.err()
	}

	tempDir, err := os.MkdirTemp("", "applyconfiguration")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	generated, err := c.generate(tempDir)
	if err != nil {
		return nil, err
	}
	return c.restore(generated)
}

// generate writes the copy to tempDir and runs the generator. It returns the files by their paths in the output.
func (c *copier) generate(tempDir string) (files, error) {
	for copyPath, pkg := range c.copies {
		if err := writeFile(filepath.Join(tempDir, "src", copyPath, "doc.go"), []byte(pkg.text())); err != nil {
			return nil, err
		}
	}
	generated := files{}
	flags := []string{"--output-pkg=" + c.pathInCopy(c.outPackage())}
	if c.header != "" {
		flags = append(flags, "--go-header-file="+absolute(c.header))
	}
	for entry := range c.mapped {
		flags = append(flags, "--external-applyconfigurations="+entry)
	}
	if c.extract && describeKinds == nil {
		return nil, fmt.Errorf("this program was not written for -extract; run scaffold-ssa migrate --extract")
	} else if c.extract {
		schema, err := describeKinds(c)
		if err == nil {
			err = writeFile(filepath.Join(tempDir, schemaFile), schema)
		}
		if err != nil {
			return nil, err
		}
		generated[schemaFile] = schema
		flags = append(flags, "--openapi-schema="+schemaFile)
	}

	var inputs []string
	for _, input := range c.inputs {
		inputs = append(inputs, input.path)
	}
	if err := c.pass(filepath.Join(tempDir, "all"), flags, inputs, generated); err != nil {
		return nil, err
	}
	const utils = "utils.go"
	switch forUtils := c.inputsOfUtils(); len(forUtils) {
	case len(inputs):
	case 0:
		delete(generated, utils)
	default:
		again := files{}
		err := c.pass(filepath.Join(tempDir, "utils"), flags, forUtils, again)
		generated[utils] = again[utils]
		return generated, err
	}
	return generated, nil
}

// pass runs the generator once. A GOPATH lets the copy have any import paths, without a go.mod for each.
func (c *copier) pass(outDir string, flags, inputs []string, into files) error {
	tempDir := filepath.Dir(outDir)
	// GOFLAGS holds a harmless flag, since an empty value would leave a setting from go env -w in force.
	inCopy := runner{dir: tempDir, env: []string{
		"GO111MODULE=off", "GOPATH=" + tempDir, "GOFLAGS=-e", "GOWORK=off", "GOPACKAGESDRIVER=off", "GOTOOLCHAIN=local",
	}}
	args := slices.Concat(flags, []string{"--output-dir=" + outDir}, inputs)
	if _, err := inCopy.run(c.ctx, absolute(c.generator), args...); err != nil {
		return err
	}
	found, err := c.readGenerated(outDir)
	for name, data := range found {
		rel, _ := below(outDir, name)
		into[rel] = data
	}
	return err
}

// inputsOfUtils lists the packages that ForKind in utils.go can cover. ForKind refers to each
// package's SchemeGroupVersion, which must all differ, and it needs client-go v0.31.
func (c *copier) inputsOfUtils() []string {
	var inputs []string
	listed := map[string]bool{}
	for _, api := range c.api {
		switch {
		case c.kubernetesMinor() < 31 || listed[api.group+"/"+api.version]:
			return nil
		case api.types.Scope().Lookup("SchemeGroupVersion") == nil:
			const next = "declare var SchemeGroupVersion = GroupVersion there"
			fmt.Fprintf(os.Stderr, "ForKind leaves out %s: %s\n", relative(api.Dir), next)
		default:
			inputs = append(inputs, c.inputs[api.ImportPath].path)
			listed[api.group+"/"+api.version] = true
		}
	}
	return inputs
}

// offerBuilders records the builders of this tree's API packages, so that later trees can use them.
func (c *copier) offerBuilders() {
	for _, api := range c.api {
		builders := path.Join(c.outPackage(), c.inputs[api.ImportPath].folder)
		for _, name := range api.types.Scope().Names() {
			if typeName := api.ImportPath + "." + name; c.structs[typeName].name == name {
				c.offered[api.Dir+"."+name] = builders
			}
		}
	}
}
