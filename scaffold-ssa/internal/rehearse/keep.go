package rehearse

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file saves what --keep asks for.

// keptIndex is the first file of a kept folder. It also marks the folder as one that the next rehearsal may replace.
const keptIndex = "scaffold-ssa-runs.txt"

// CheckKeep returns an error if a folder has files that [Rehearsal.Keep] has not written.
func CheckKeep(dir string) error {
	if ws := workspace.InPlace(dir); len(ws.List(".")) > 0 && !ws.Has(keptIndex) {
		return report.InFile(dir).Problemf("--keep would replace what is in this folder").
			Next("name a folder that is empty or does not exist")
	}
	return nil
}

// Keep writes a folder for each run, with the managers' logs and a file for each step: what was done, the manager's
// requests, and then the objects of the samples that the step was about. All of it has the Secrets hidden.
func (r *Rehearsal) Keep(dir string, judgement *judge.Judgement) error {
	ws := workspace.InPlace(dir)
	for _, name := range ws.List(".") {
		if keptRun.MatchString(name) {
			if err := ws.RemoveDir(name); err != nil {
				return err
			}
		}
	}
	redact := judgement.Redact
	var index strings.Builder
	for i, played := range r.Runs {
		folder := fmt.Sprintf("run-%02d-%s", i+1, asFileName(played.Script+" "+string(played.Builds)))
		fmt.Fprintf(&index, "%s: the script %s, with the builds %s\n", folder, played.Script, played.Builds)
		files := map[string]string{}
		for n, log := range played.Logs {
			build := map[bool]string{false: "old", true: "new"}[log.IsOfNew]
			files[fmt.Sprintf("manager-%d-%s.log", n+1, build)] = redact.Log(log.Text)
		}
		for n, step := range played.Steps {
			// The name of a step may have that of a child in it.
			name := fmt.Sprintf("%04d-%s.txt", n+1, asFileName(redact.Message(step.Name, 80)))
			files[name] = keptStep(redact, played, step)
		}
		for name, text := range files {
			if err := ws.WriteFile(folder+"/"+name, []byte(text)); err != nil {
				return err
			}
		}
	}
	return ws.WriteFile(keptIndex, []byte(index.String()))
}

var (
	keptRun   = regexp.MustCompile(`^run-\d\d+-`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

func asFileName(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

func keptStep(redact *judge.Redactor, played *run.Run, step *run.Step) string {
	const longest = 2000
	var text strings.Builder
	line := func(parts ...string) {
		text.WriteString(strings.Join(strings.Fields(strings.Join(parts, ": ")), " ") + "\n")
	}
	for _, sample := range slices.Sorted(maps.Keys(step.Descriptions)) {
		line(string(sample), step.When(sample))
	}
	for _, sample := range slices.Sorted(maps.Keys(step.Refusals)) {
		line(string(sample), "refused "+step.When(sample), redact.Message(step.Refusals[sample].Reason, longest))
	}
	for _, request := range step.Requests {
		line("request", redact.Request(request, run.Location{}).String())
	}
	for _, incident := range step.Incidents {
		line("the manager "+string(incident.Kind), redact.ID(incident.Object).String(),
			redact.Message(incident.Detail, longest))
	}
	for _, id := range step.After.IDs() {
		if _, isAboutIt := step.Descriptions[played.SampleOf[id]]; isAboutIt || step.Before[id] != step.After[id] {
			text.WriteString("\n" + redact.Object(step.After, id))
		}
	}
	return text.String()
}
