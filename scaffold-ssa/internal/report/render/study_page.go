package render

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// commentMark starts a study's comment, so that hack/post-report.sh can find the comment again.
const commentMark = "<!-- scaffold-ssa:report -->"

func studyComment(r *report.Report) string {
	recommended, policy := recommendation(r.Study)
	text := fmt.Sprintf("%s\n**Recommendation.** %s %s\n\n", commentMark, Escape(recommended), Escape(policy))
	for _, q := range issueQuestions {
		text += fmt.Sprintf("**%s) %s** %s\n\n", q.letter, q.text, Escape(report.Clip(q.answer(r.Study), 2000)))
	}
	return text + fmt.Sprintf("From `scaffold-ssa study` on %s, with %s.\n", Escape(r.Project), Escape(toolList(r)))
}

// studyAsMarkdown writes the page for a study of any project. This repository's REPORT.md comes from dev/publish.
func studyAsMarkdown(r *report.Report) string {
	p := &studyPage{report: r, study: r.Study}
	p.recommendation()
	for _, q := range issueQuestions {
		p.paragraph("## %s) %s", q.letter, q.text)
		p.paragraph("%s", Escape(q.answer(r.Study)))
		p.evidence(q.letter)
	}
	p.matrix()
	p.paragraph("## The change")
	p.paragraph("<details><summary>The diff, without generated files</summary>")
	p.paragraph("%s\n</details>", Fence("diff", r.Study.Diff))
	p.limits()
	p.tools()
	return p.String()
}

type studyPage struct {
	strings.Builder
	report *report.Report
	study  *report.Study
}

func (p *studyPage) paragraph(format string, args ...any) {
	p.WriteString(fmt.Sprintf(format, args...) + "\n\n")
}

func (p *studyPage) bullet(format string, args ...any) {
	p.WriteString("- " + fmt.Sprintf(format, args...) + "\n")
}

func (p *studyPage) table(header []string, rows [][]string) {
	p.WriteString(Table(header, rows) + "\n")
}

func (p *studyPage) recommendation() {
	const issue = "[kubernetes-sigs/kubebuilder issue 3692](https://github.com/kubernetes-sigs/kubebuilder/issues/3692)"
	recommended, policy := recommendation(p.study)
	p.paragraph("# Can Kubebuilder's default scaffold move to Server-Side Apply?")
	p.paragraph("This answers %s from a study of %s. It was written by a program from that study's results.",
		issue, Escape(p.report.Project))
	p.paragraph("A builder is a generated apply configuration. A type mapping tells a generator " +
		"which builder a type from another package has.")
	p.paragraph("## Recommendation")
	p.paragraph("%s", Escape(recommended))
	p.paragraph("%s", Escape(policy))
	p.table(conclusionTable(p.study))
}

// evidence writes the details behind the answer to a question, and says where its evidence is.
func (p *studyPage) evidence(letter string) {
	const matrix = "the [matrix](#matrix)"
	var evidence string
	switch letter {
	case "a":
		p.groupNameUses()
		evidence = "the source lines above, and the doc.go row of " + matrix
	case "b":
		evidence = "the row of " + matrix + " in which nothing is left out"
	case "c":
		evidence = "the same row"
		if len(p.study.NextSteps) > 0 {
			p.nextSteps()
			evidence += ", and the table above"
		}
	case "d":
		evidence = "the last column of " + matrix
	case "e":
		evidence = "the doc.go and rename rows of " + matrix
	case "f":
		p.otherEdits()
		evidence = "the other rows of " + matrix + ", and the Makefile in [the diff](#the-change)"
	}
	p.paragraph("Evidence: %s.", evidence)
}

func (p *studyPage) groupNameUses() {
	for _, link := range p.study.GroupNameUses {
		p.bullet("%s %s", Link(link), Escape(string(link.Role)))
	}
	p.WriteString("\n")
}

func (p *studyPage) nextSteps() {
	p.table(nextStepsTable(p.study))
	p.paragraph("Each command is followed by `make generate manifests` and `go build ./...`. " +
		"The last column is whether that alone gives the new Kind a builder.")
	if lines := nextStepErrors(p.study); len(lines) > 0 {
		p.paragraph("%s", Fence("text", strings.Join(toStrings(lines, oneLine), "\n")))
	}
}

func (p *studyPage) otherEdits() {
	p.bullet("The +genclient marker: %s.", Escape(verdictOn(p.study, report.EditGenclient)))
	p.bullet("The scope marker: %s.", Escape(verdictOn(p.study, report.EditScope)))
	p.bullet("The type mapping: %s.", Escape(verdictOn(p.study, report.EditMapping)))
	p.WriteString("\n")
}

func (p *studyPage) matrix() {
	p.paragraph("## Matrix")
	p.paragraph("Each row is one staged migration. ✅ holds, ❌ does not, – was not tried, as after a fault. " +
		"controller-gen's rows always have its `+kubebuilder:ac:generate` markers.")
	for _, generator := range p.study.Generators() {
		p.paragraph("### %s", Escape(generator.String()))
		p.paragraph("%s", strings.TrimSpace(Matrix(p.study, generator)))
		if problem, ok := p.study.Row(generator, report.Nothing).FirstProblem(); ok {
			p.paragraph("With every edit that it can take, %s.", Escape(problem))
		}
	}
}

func (p *studyPage) limits() {
	p.paragraph("## Limits")
	p.bullet("The matrix is of one project, with %s.", report.Count(len(p.report.Kinds), "Kind version"))
	p.bullet(`"Stored as sent" means that the smallest and the fullest valid object were applied and read back. ` +
		"No controller or webhook ran for it.")
	for _, g := range notPassedGroups(p.report) {
		p.bullet("Check %s is %s: %s.", Escape(g.title()), g.status, Escape(g.reason))
	}
	p.WriteString("\n")
}

func (p *studyPage) tools() {
	p.paragraph("## Tools")
	if server := p.report.Server; server != nil {
		backend, version := Escape(server.Backend), Escape(server.Version)
		p.WriteString("The API server was the " + backend + " one, Kubernetes " + version + ". ")
	}
	p.WriteString("The tools were " + Escape(toolList(p.report)) + ".\n")
}
