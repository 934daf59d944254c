package report

import (
	"fmt"
	"strings"
)

// CommentMark starts a study's comment, so that the comment can be found again.
const CommentMark = "<!-- scaffold-ssa:report -->"

func (w *textWriter) study(r *Report) {
	s := r.Study
	for _, tool := range s.generators() {
		w.title(tool.String())
		w.table(append([][]string{matrixHeader}, s.matrix(tool, func(a Answer) string { return map[Answer]string{Yes: "yes", No: "NO", Untried: "-"}[a] })...))
		for _, c := range s.Conclusions {
			if c.Generator == tool {
				w.line(2, fmt.Sprintf("%s: %s: %s", c.Edit, c.Result, c.Because))
			}
		}
	}
	if len(s.NextSteps) > 0 {
		w.title("What users do next")
		w.table(append([][]string{nextStepsHeader}, s.nextStepRows()...))
	}
	w.gaps(r)
	advice, policy := s.recommendation()
	w.title("Recommendation")
	w.line(2, advice)
	w.line(2, policy)
}

// Supplement is Markdown that a full report adds to what one study knows.
type Supplement struct {
	// Command reruns the study.
	Command string
	// Operators goes under question d, and Sections before the limits.
	Operators, Sections string
}

func studyMarkdown(r *Report) string {
	return StudyMarkdown(r, Supplement{Command: "scaffold-ssa study"})
}

// StudyMarkdown is the report of a study.
func StudyMarkdown(r *Report, extra Supplement) string {
	s := r.Study
	var out strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n\n", args...) }
	table := func(header []string, rows [][]string) { out.WriteString(Table(header, rows) + "\n") }

	advice, policy := s.recommendation()
	say("# Can Kubebuilder's default scaffold move to Server-Side Apply?")
	say("This answers [kubernetes-sigs/kubebuilder issue 3692](https://github.com/kubernetes-sigs/kubebuilder/issues/3692) from a study of %s. It was written by a program from that study's results.", Escape(r.Project))
	say("## Recommendation\n\n%s\n\n%s", Escape(advice), Escape(policy))
	table(s.conclusionTable())

	matrix := "the [matrix](#matrix)"
	evidence := map[string]string{
		"a": "the source lines above, and the doc.go row of " + matrix, "b": "the row of " + matrix + " in which nothing is left out",
		"c": "the same row, and the table above", "d": "the last column of " + matrix,
		"e": "the doc.go and rename rows of " + matrix, "f": "the other rows of " + matrix + ", and the Makefile in [the diff](#the-change)",
	}
	for _, q := range s.questions() {
		say("## %s) %s\n\n%s", q.letter, q.text, Escape(q.answer))
		switch q.letter {
		case "a":
			for _, link := range s.GroupNameUses {
				fmt.Fprintf(&out, "- %s %s\n", link.Markdown(), Escape(link.Role))
			}
			out.WriteString("\n")
		case "c":
			if len(s.NextSteps) == 0 {
				evidence["c"] = "the same row"
				break
			}
			table(nextStepsHeader, s.nextStepRows())
			say("Each command is followed by `make generate manifests` and `go build ./...`. The last column is whether that alone gives the new Kind a builder.")
		case "d":
			out.WriteString(extra.Operators)
		case "f":
			for _, edit := range []string{EditGenclient, EditScope, EditMapping} {
				fmt.Fprintf(&out, "- The %s: %s.\n", Escape(strings.Replace(edit, EditGenclient, "+genclient marker", 1)), Escape(s.verdictOn(s.primary(), edit)))
			}
			out.WriteString("\n")
		}
		say("Evidence: %s. Command: `%s`.", evidence[q.letter], extra.Command)
	}

	say("## Matrix\n\nEach row is one staged migration. ✅ holds, ❌ does not, – was not reached. controller-gen's rows always have its `+kubebuilder:ac:generate` markers.")
	for _, tool := range s.generators() {
		say("### %s", Escape(tool.String()))
		table(matrixHeader, s.matrix(tool, func(a Answer) string { return map[Answer]string{Yes: "✅", No: "❌", Untried: "–"}[a] }))
		if all := s.trial(tool, Nothing); all.Detail() != "" {
			say("With every edit that it can take, %s.", Escape(all.Detail()))
		}
	}
	say("## The change\n\n<details><summary>The diff, without generated files</summary>\n\n%s\n</details>", Fence("diff", s.Diff))
	out.WriteString(extra.Sections)

	say("## Limits")
	fmt.Fprintf(&out, "- The matrix is of one project, with %s.\n", Count(len(r.Kinds), "Kind version"))
	out.WriteString("- \"Server accepts\" means that the smallest and the fullest valid object were applied and read back. No controller or webhook ran for it.\n")
	for _, g := range r.gaps() {
		fmt.Fprintf(&out, "- Check %s is %s: %s.\n", Escape(g.what()), g.status, Escape(g.reason))
	}
	say("\n## Tools")
	if r.Server != nil {
		fmt.Fprintf(&out, "The API server was the %s one, Kubernetes %s. ", Escape(r.Server.Backend), Escape(r.Server.Version))
	}
	fmt.Fprintf(&out, "The tools were %s.\n", Escape(r.toolList()))
	return out.String()
}

// Markdown links to the line. A saved report may have been edited, so only a plain address on GitHub stays a link.
func (link SourceLink) Markdown() string {
	if !strings.HasPrefix(link.URL, "https://github.com/") || strings.ContainsAny(link.URL, " ()<>\\\n\r\t") {
		return "At " + Escape(link.String())
	}
	return "[" + Escape(link.String()) + "](" + link.URL + ")"
}

func studyComment(r *Report) string {
	advice, policy := r.Study.recommendation()
	text := fmt.Sprintf("%s\n**Recommendation.** %s %s\n\n", CommentMark, Escape(advice), Escape(policy))
	for _, q := range r.Study.questions() {
		text += fmt.Sprintf("**%s) %s** %s\n\n", q.letter, q.text, Escape(Clip(q.answer, 2000)))
	}
	return text + fmt.Sprintf("From `scaffold-ssa study` on %s, with %s.\n", Escape(r.Project), Escape(r.toolList()))
}
