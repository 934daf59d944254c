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

// describeKinds makes the schema that Extract functions need. It is nil in a project without those.
var describeKinds func(*copier) ([]byte, error)

// runCodeGenerator has applyconfiguration-gen write the builders of a copy of the types.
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
		c.input(api.types) // first, so that they keep their names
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

	aside, err := os.MkdirTemp("", "applyconfiguration")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(aside) }()
	generated, err := c.generate(aside)
	if err != nil {
		return nil, err
	}
	return c.mend(generated)
}

// generate returns the generator's files, by their paths in its output.
func (c *copier) generate(aside string) (files, error) {
	for copyPath, pkg := range c.copies {
		if err := writeFile(filepath.Join(aside, "src", copyPath, "doc.go"), []byte(pkg.text())); err != nil {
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
			err = writeFile(filepath.Join(aside, schemaFile), schema)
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
	if err := c.pass(filepath.Join(aside, "all"), flags, inputs, generated); err != nil {
		return nil, err
	}
	const utils = "utils.go"
	switch forUtils := c.inputsOfUtils(); len(forUtils) {
	case len(inputs):
	case 0:
		delete(generated, utils)
	default:
		again := files{}
		err := c.pass(filepath.Join(aside, "utils"), flags, forUtils, again)
		generated[utils] = again[utils]
		return generated, err
	}
	return generated, nil
}

// pass runs the generator once. A GOPATH lets the copy have any import paths, without a go.mod for each.
func (c *copier) pass(outDir string, flags, inputs []string, into files) error {
	aside := filepath.Dir(outDir)
	// An empty GOFLAGS would leave what go env -w has set in force, so it has a flag that does no harm.
	inCopy := runner{dir: aside, env: []string{
		"GO111MODULE=off", "GOPATH=" + aside, "GOFLAGS=-e", "GOWORK=off", "GOPACKAGESDRIVER=off", "GOTOOLCHAIN=local",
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

// inputsOfUtils are the packages that ForKind can list. It names the SchemeGroupVersion
// of each, tells them apart by that, and needs client-go v0.31.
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

// offerBuilders lets later trees use those of this one's API packages.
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
