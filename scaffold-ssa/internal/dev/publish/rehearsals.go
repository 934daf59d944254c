package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// rehearsals records the results of rehearse on the sample's converted controller, and on two broken variants of it.
type rehearsals struct {
	Date       string    `json:"date"`
	Right      rehearsal `json:"right"`
	NoHandOver rehearsal `json:"noHandOver"`
	TakesAll   rehearsal `json:"takesAll"`
}

type rehearsal struct {
	Verdict report.Verdict `json:"verdict"`
	// A check is in both lists if it passes for one sample and fails for another.
	Passed []string `json:"passed"`
	Failed []string `json:"failed,omitempty"`
}

func recordRehearsals(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "rehearsals")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	project := folderAt(filepath.Join(dir, "project"))
	if err := os.CopyFS(project.Dir, os.DirFS("testdata/project-v4")); err != nil {
		return err
	}
	if err := project.commit(ctx); err != nil {
		return err
	}
	converted, err := filepath.Abs("testdata/project-v4-ssa")
	if err != nil {
		return err
	}

	const controller = "internal/controller/web/"
	record := rehearsals{Date: today()}
	for _, c := range []struct {
		name, file, old, replacement string
		result                       *rehearsal
	}{
		{"as it is", "handover.go", "Paths: paths", "Paths: paths", &record.Right},
		{"without a hand-over", "site_controller.go", "r.handOver(ctx, site)", "error(nil)", &record.NoHandOver},
		{"with a hand-over of the whole status", "handover.go",
			"return statusOwner.HandOver", `return owning("status").HandOver`, &record.TakesAll},
	} {
		log.Print("rehearsing the sample ", c.name)
		err := errors.Join(
			project.run(ctx, []string{"cp", "-R", converted + "/.", "."}),
			project.replace(controller+c.file, c.old, c.replacement),
		)
		if err != nil {
			return err
		}
		r, err := project.scaffoldSSA(ctx, "rehearse", "--against=HEAD")
		if err != nil {
			return err
		}
		*c.result = rehearsal{r.Verdict, checksWithStatus(r, report.Passed), checksWithStatus(r, report.Failed)}
	}
	return save(rehearsalsFile, record)
}
