// Package upstream writes the two pull requests that would bring apply
// configurations to Kubebuilder's own scaffold: for each, a patch that
// "git am" takes and its description.
//
// The patches are not stored as diffs, since they must apply to several releases. Each step finds its
// place in Kubebuilder's Go source and templates, edits an in-memory copy of HEAD, and fails if the
// layout is not as expected. The package must not know operator projects, and runs nothing but git.
package upstream

import (
	"context"
	"errors"
	"fmt"
)

// File is one file to hand to the user. Name has no directory.
type File struct {
	Name string
	Data []byte
}

// A step makes one change and says what it did, in Markdown for the commit
// message and the description.
type step func(*tree) (summary string, err error)

// unchanged is the summary of a step that edited nothing, because the checkout
// has that change already or does not need it.
const unchanged = ""

type pullRequest struct {
	name    string // base name of the patch, the description and the description's template
	subject string
	reason  string // opens the commit message
	steps   []step
}

var series = []pullRequest{
	{
		name:    "0001-scaffold",
		subject: "(go/v4): Prepare scaffolded APIs for applyconfiguration-gen",
		reason: "applyconfiguration-gen needs +groupName in doc.go, " +
			"a SchemeGroupVersion variable, and +genclient on each Kind.",
		steps: []step{moveGroupName, renameGroupVersion, markKinds, expectGenclient},
	},
	{
		name:    "0002-generate",
		subject: "(go/v4): Generate apply configurations in make generate",
		reason: "Client.Apply takes typed builders, " +
			"which a new project should get without setting up a generator.",
		steps: []step{addMakeTarget, expectSharedOutput, addE2ETest},
	},
}

// Patches returns NAME.patch and NAME.md for each pull request, in the order
// in which they apply to the commit that checkout has at HEAD. A pull request
// whose changes are all there already is left out; it is an error if both are.
//
// The edits are made in memory, so nothing is written anywhere.
func Patches(ctx context.Context, checkout string) ([]File, error) {
	t, err := openTree(ctx, checkout)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, pr := range series {
		made, err := pr.prepare(t)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", checkout, err), ctx.Err())
		}
		files = append(files, made...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: commit %s has the changes of both patches already\n"+
			"  check out a commit from before they were applied", checkout, t.commit)
	}
	return files, nil
}

// prepare runs the steps and returns the patch and its description, or nothing
// if they changed no file. The edits stay in t, for the next pull request to build on.
func (pr pullRequest) prepare(t *tree) ([]File, error) {
	var summaries []string
	for _, run := range pr.steps {
		summary, err := run(t)
		if err != nil {
			return nil, err
		}
		if summary != unchanged {
			summaries = append(summaries, summary)
		}
	}
	changes := t.takeChanges()
	if len(changes) == 0 {
		return nil, nil
	}
	description, err := pr.describe(t, summaries, changes)
	if err != nil {
		return nil, err
	}
	return []File{
		{Name: pr.name + ".patch", Data: pr.mail(t.author, summaries, changes)},
		{Name: pr.name + ".md", Data: description},
	}, nil
}
