//go:build go1.23

// This program generates the builders for Server-Side Apply: make generate runs it.
// It finds the Kinds and the builders that exist for their fields, runs the pinned
// generator aside, and replaces the files that differ only if all went well.
// It needs nothing but the standard library.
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

// options are what the Makefile says. Paths are relative to the project.
type options struct {
	generator, install, header string
	extract                    bool
	trees                      []*tree
	skipKinds, skipPackages    map[string]bool
	// external has the import path of the builders that exist for a package or a type.
	external map[string]string
	// folders places the builders of a package, by its import path.
	folders map[string]string
	// keptFields are named "import/path.Type.Field".
	keptFields map[string]bool
	// offered has the builders that earlier trees have made, by "folder.Type".
	offered map[string]string
	// withKinds has the folders of the packages that have a group and a Kind, be that a skipped one.
	withKinds map[string]bool
}

// files are contents by path.
type files map[string][]byte

// generators write the builders of one tree. The key is the name of the program that they run.
var generators = map[string]func(context.Context, *tree) (files, error){}

// dryRun stops before a generator runs.
var dryRun bool

// refusal is about what lies in an output folder, and says nothing of the types.
type refusal struct{ error }

func main() {
	// A signal ends the programs that this one runs, and cannot cut the swap short.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, parseFlags(), flag.Args())
	stop()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.As(err, &refusal{}) {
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

// run deletes what it no longer generates from outputDirs.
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
	unwanted, err := o.unwanted(outputDirs, all)
	if err != nil {
		return refusal{err}
	}
	if err := o.refuseLoss(outputDirs, unwanted); err != nil {
		return err
	}
	if err := o.swap(all, unwanted); err != nil {
		return refusal{err}
	}
	return nil
}
