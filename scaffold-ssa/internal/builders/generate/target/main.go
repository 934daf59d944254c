//go:build go1.23

// This program generates the builders (apply configurations) for Server-Side Apply. make generate
// runs it, and it needs only the standard library. It works in four steps:
//  1. Find the API packages and their Kinds, and read their types from source.
//  2. Look for builders that exist already for the types of their fields, such as client-go's.
//  3. Run the pinned generator on a temporary copy of the types, and restore the real names in its output.
//  4. If all went well, replace the builders that have changed, and delete those that are no longer generated.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// options are the flags that the Makefile passes, and the state that all trees share. Paths are
// relative to the project.
type options struct {
	generator, install, header string
	extract                    bool
	trees                      []*tree
	skipKinds, skipPackages    map[string]bool
	external                   map[string]string // package or type -> import path of its existing builders
	folders                    map[string]string // import path -> folder of its builders in the output
	keptFields                 map[string]bool   // each is "import/path.Type.Field"

	offered   map[string]string // "folder.Type" -> import path of the builder that an earlier tree has made
	withKinds map[string]bool   // folder of a package with Kinds, skipped or not -> whether it has a group
}

// files are contents by path.
type files map[string][]byte

// generators has a function that returns a tree's builders for each supported generator, by the generator's name.
var generators = map[string]func(context.Context, *tree) (files, error){}

// dryRun stops the program before it runs a generator or writes a file.
var dryRun bool

// outputError is a problem with the files in an output folder, and not with the API types. It gives exit status 3.
type outputError struct{ error }

func main() {
	// Signals are caught: they stop the child processes, but cannot interrupt the replacing of files.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, parseFlags(), flag.Args())
	stop()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.As(err, &outputError{}) {
		os.Exit(3)
	}
	os.Exit(1)
}

func parseFlags() *options {
	o := &options{offered: map[string]string{}, withKinds: map[string]bool{}}
	flag.StringVar(&o.generator, "generator", "", "the generator's `path`")
	flag.StringVar(&o.install, "install", "", "the `package@version` to build it from")
	flag.StringVar(&o.header, "header", "", "the `file` with the licence header")
	flag.BoolVar(&o.extract, "extract", false, "also generate Extract functions")
	flag.Func("api", "`source:output`: a folder of API packages, and that of their builders", o.addRoot)
	o.skipKinds = setFlag("skip-kind", "leave out this `Kind`, Kind.group or Kind.version.group")
	o.skipPackages = setFlag("skip-package", "leave out the package in this `folder`, or those in folder/...")
	o.external = mapFlag("external", "`types:builders`: a package or type, and the package that has its builders")
	o.folders = mapFlag("folder", "`package:folder`: where in the output a package's builders go")
	o.keptFields = setFlag("keep-field", "give the generator this `package.Type.Field` as it is declared")
	flag.Parse()
	return o
}

func setFlag(name, usage string) map[string]bool {
	set := map[string]bool{}
	flag.Func(name, usage, func(value string) error {
		set[value] = true
		return nil
	})
	return set
}

func mapFlag(name, usage string) map[string]string {
	entries := map[string]string{}
	flag.Func(name, usage, func(entry string) error {
		key, value, _ := strings.Cut(entry, ":")
		entries[key] = value
		return nil
	})
	return entries
}

// addRoot handles an -api flag. Roots with the same output folder share a tree.
func (o *options) addRoot(entry string) error {
	root, out, _ := strings.Cut(entry, ":")
	for _, t := range o.trees {
		if t.out == out {
			t.roots = append(t.roots, root)
			return nil
		}
	}
	o.trees = append(o.trees, &tree{options: o, roots: []string{root}, out: out})
	return nil
}

// run generates the builders of all trees, and deletes from outputDirs those that it no longer generates.
func run(ctx context.Context, o *options, outputDirs []string) error {
	generate := generators[filepath.Base(o.generator)]
	if generate == nil {
		return fmt.Errorf("this program was not written for -generator=%s; run scaffold-ssa migrate", o.generator)
	}
	if err := o.findPackages(); err != nil {
		return err
	}
	if err := o.installGenerator(ctx); err != nil {
		return err
	}
	all := files{}
	for _, t := range o.trees {
		if len(t.dirs) == 0 {
			continue
		}
		if err := t.load(ctx); err != nil {
			return err
		}
		generated, err := generate(ctx, t)
		if err != nil {
			return err
		}
		maps.Copy(all, generated)
	}
	if dryRun || ctx.Err() != nil {
		return ctx.Err()
	}
	obsolete, err := o.obsolete(outputDirs, all)
	if err != nil {
		return outputError{err}
	}
	if err := o.refuseLoss(outputDirs, obsolete); err != nil {
		return err
	}
	if err := o.swap(all, obsolete); err != nil {
		return outputError{err}
	}
	return nil
}
