package report

import (
	"fmt"
	"math"
	"strings"
)

// commentLimit is GitHub's limit in characters. Counting bytes stays under it.
const commentLimit = 65536

// section is a list under a heading. A comment may cut its items, but never half of one.
type section struct {
	head  string
	noun  string
	items []string
}

func renderMarkdown(reports []*Report) string { return markdownWithin(reports, math.MaxInt) }

func renderComment(reports []*Report) string {
	if len(reports) == 1 && reports[0].Study != nil {
		return studyComment(reports[0])
	}
	return markdownWithin(reports, commentLimit)
}

func markdownWithin(reports []*Report, limit int) string {
	var sections []section
	if len(reports) > 1 {
		sections = append(sections, tableSection("## Summary", "summary row", summaryHeader, summaryRows(reports)))
	}
	for _, r := range reports {
		if r.Study != nil {
			sections = append(sections, section{noun: "study", items: []string{"\n" + studyMarkdown(r)}})
		} else {
			sections = append(sections, r.sections()...)
		}
	}

	const roomForNotice = 1024
	var out strings.Builder
	cut, nouns := map[string]int{}, []string{}
	for _, s := range sections {
		// No section may take more than half of what is left, so that a
		// long one does not push out all that follow.
		room, head := (limit-roomForNotice-out.Len())/2, s.head
		for i, item := range s.items {
			if room -= len(head) + len(item); room < 0 {
				if cut[s.noun] == 0 {
					nouns = append(nouns, s.noun)
				}
				cut[s.noun] += len(s.items) - i
				break
			}
			out.WriteString(head + item)
			head = ""
		}
	}
	if len(nouns) > 0 {
		counts := mapCells(nouns, func(noun string) string { return Count(cut[noun], noun) })
		fmt.Fprintf(&out, "\n**Cut to fit a comment:** %s. `--format markdown` has all of it.\n", strings.Join(counts, ", "))
	}
	return strings.TrimPrefix(out.String(), "\n")
}

func tableSection(title, noun string, header []string, rows [][]string) section {
	s := section{head: "\n" + title + "\n\n" + tableHead(header), noun: noun}
	for _, row := range rows {
		s.items = append(s.items, tableRow(row))
	}
	return s
}

func (r *Report) sections() []section {
	top := fmt.Sprintf("\n## scaffold-ssa %s: %s\n\nProject %s", Escape(r.Command), Escape(string(r.Verdict)), Escape(r.Project))
	if r.Against != "" {
		top += ", against " + Escape(r.Against)
	}
	top += ": " + r.headline() + ".\n"
	if ids := r.passedOverall(); ids != "" {
		top += "Passed for the whole project: " + Escape(ids) + ".\n"
	}

	var gaps, changes [][]string
	for _, g := range r.gaps() {
		gaps = append(gaps, []string{string(g.status), strings.Join(g.ids, ", "), strings.Join(g.subjects, ", "), g.reason})
	}
	byHand, total := r.reviewable()
	for _, c := range byHand {
		changes = append(changes, []string{c.Path, c.Action, fmt.Sprintf("+%d -%d", c.Added, c.Removed)})
	}
	sections := []section{
		{noun: "headline", items: []string{top}},
		tableSection("### Not passed", "check", []string{"Status", "Check", "Subject", "Reason"}, gaps),
		r.findingsSection(),
		tableSection("### "+r.changesTitle()+"\n\n"+total+".", "changed file", []string{"File", "Change", "Lines"}, changes),
		tableSection("### "+Escape(r.proofTitle()), "Kind", []string{"Kind", "Scope", "Result", "Exercised"}, r.kindRows()),
	}
	if r.Snippet != "" {
		sections = append(sections, section{head: "\n### Use it\n\n", noun: "snippet", items: []string{Fence("go", r.Snippet)}})
	}
	return append(sections, section{noun: "tool list", items: []string{"\nTools: " + Escape(r.toolList()) + ".\n"}})
}

func (r *Report) toolList() string {
	var tools []string
	for _, t := range r.Tools {
		tools = append(tools, t.String())
	}
	return strings.Join(tools, ", ")
}

func (r *Report) findingsSection() section {
	s := section{head: "\n### " + r.findingsTitle() + "\n", noun: "finding"}
	for _, group := range r.findingGroups() {
		for i, f := range group {
			var item string
			if i == 0 {
				item = fmt.Sprintf("\n**%s** (%s, %d)\n\n", Escape(f.Rule), Escape(f.standing()), len(group))
			}
			item += fmt.Sprintf("- At %s: %s\n", Escape(f.Position.String()), Escape(f.Message))
			for _, a := range f.Applies {
				item += "  - Manager " + Escape(a.line()) + "\n"
			}
			if i == len(group)-1 || group[i+1].advice() != f.advice() {
				item += "  - Next: " + Escape(f.advice()) + "\n"
			}
			s.items = append(s.items, item)
		}
	}
	return s
}
