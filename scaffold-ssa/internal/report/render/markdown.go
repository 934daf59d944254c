package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	// commentLimit is the most characters that GitHub takes in a comment. We count bytes, which is on the safe side.
	commentLimit = 65536
	// roomForNotice is reserved for the notice that says what was cut.
	roomForNotice = 1024
)

// section is a list under a heading. To fit a comment, whole items are dropped from its end.
type section struct {
	// head is written before the first item, so a section without items writes nothing.
	head string
	// noun names an item in the notice that says what was cut.
	noun  string
	items []string
}

// asMarkdown returns at most limit bytes.
func asMarkdown(reports []*report.Report, limit int) string {
	var sections []section
	if len(reports) > 1 {
		sections = append(sections, tableSection("## Summary", "summary row", summaryHeader, summaryRows(reports)))
	}
	for _, r := range reports {
		if r.Study == nil {
			sections = append(sections, sectionsOf(r)...)
			continue
		}
		page := studyAsMarkdown(r)
		sections = append(sections, section{noun: "study", items: []string{"\n" + page}})
	}
	return strings.TrimPrefix(fit(sections, limit), "\n")
}

// fit writes as much of the sections as the limit allows, and says what it cut.
func fit(sections []section, limit int) string {
	var out strings.Builder
	var cutNouns []string
	cut := map[string]int{}
	for _, s := range sections {
		// No section may take more than half of what is left, so that a
		// long one does not push out all that follow.
		room := (limit - roomForNotice - out.Len()) / 2
		left := s.write(&out, room)
		if left > 0 && cut[s.noun] == 0 {
			cutNouns = append(cutNouns, s.noun)
		}
		cut[s.noun] += left
	}
	if len(cutNouns) > 0 {
		counts := toStrings(cutNouns, func(noun string) string { return report.Count(cut[noun], noun) })
		const notice = "\n**Cut to fit a comment:** %s. `--format markdown` has all of it.\n"
		fmt.Fprintf(&out, notice, strings.Join(counts, ", "))
	}
	return out.String()
}

// write writes the items that there is room for, and returns how many are left.
func (s section) write(out *strings.Builder, room int) (left int) {
	for i, item := range s.items {
		if i == 0 {
			item = s.head + item
		}
		if len(item) > room {
			return len(s.items) - i
		}
		out.WriteString(item)
		room -= len(item)
	}
	return 0
}

func tableSection(title, noun string, header []string, rows [][]string) section {
	return section{head: "\n" + title + "\n\n" + tableHead(header), noun: noun, items: toStrings(rows, tableRow)}
}

func listSection(title, noun string, lines []string) section {
	bullet := func(line string) string { return "- " + Escape(line) + "\n" }
	return section{head: "\n" + title + "\n\n", noun: noun, items: toStrings(lines, bullet)}
}

func sectionsOf(r *report.Report) []section {
	kindsHeader := []string{"Kind", "Scope", "Result", "Exercised"}
	sections := []section{
		headlineSection(r),
		findingsSection(r),
		listSection("### Mended", "mended finding", toStrings(entriesOf(r.Fixed), fixedLine)),
		hiddenSection(r),
		notPassedSection(r),
		changesSection(r),
		tableSection("### "+Escape(proofTitle(r)), "Kind", kindsHeader, kindRows(r)),
	}
	if r.Rehearsed != nil {
		// These come right after the findings.
		sections = slices.Insert(sections, 2, diffSection(r),
			listSection("### "+unseenTitle, "gap", r.Rehearsed.Unseen))
		sections = append(sections,
			tableSection("### "+Escape(samplesTitle(r)), "sample", sampleHeader, sampleRows(r)),
			listSection("### "+limitsTitle, "limit", r.Rehearsed.Limits))
	}
	if r.Writes != nil {
		sections = append(sections, writesSections(r)...)
	}
	if r.Snippet != "" {
		snippet := section{head: "\n### Use it\n\n", noun: "snippet", items: []string{Fence("go", r.Snippet)}}
		sections = append(sections, snippet)
	}
	tools := "\nTools: " + Escape(toolList(r)) + ".\n"
	return append(sections, section{noun: "tool list", items: []string{tools}})
}

func headlineSection(r *report.Report) section {
	last := lastLineOf(r)
	text := fmt.Sprintf("\n## scaffold-ssa %s: %s\n\nIn short: %s.\n\nProject %s",
		Escape(string(r.Command)), Escape(last.outcome), Escape(last.next), Escape(r.Project))
	if r.Against != "" {
		text += ", against " + Escape(r.Against)
	}
	text += ": " + headline(r) + ".\n"
	if ids := passedOverall(r); ids != "" && r.Rehearsed == nil {
		text += "Passed for the whole project: " + Escape(ids) + ".\n"
	}
	if r.Reused {
		text += Escape(reusedNotice) + "\n"
	}
	return section{noun: "headline", items: []string{text}}
}

func notPassedSection(r *report.Report) section {
	var rows [][]string
	for _, g := range notPassedGroups(r) {
		row := []string{string(g.status), strings.Join(g.ids, ", "), strings.Join(g.subjects, ", "), g.reason}
		rows = append(rows, row)
	}
	return tableSection("### Not passed", "check", []string{"Status", "Check", "Subject", "Reason"}, rows)
}

func changesSection(r *report.Report) section {
	var rows [][]string
	for _, c := range changesToReview(r) {
		rows = append(rows, []string{c.Path, c.Action, lineCounts(c)})
	}
	title := "### " + changesTitle(r) + "\n\n" + changesTotal(r) + "."
	return tableSection(title, "changed file", []string{"File", "Change", "Lines"}, rows)
}

func findingsSection(r *report.Report) section {
	entries := shownEntries(r)
	s := section{head: "\n### " + findingsTitle(entries) + "\n", noun: "finding"}
	for _, group := range byRule(entries) {
		for i, e := range group {
			var heading string
			if i == 0 {
				rule, severity := Escape(e[0].Rule), Escape(severityLabel(e[0]))
				heading = fmt.Sprintf("\n**%s** (%s, %d)\n\n", rule, severity, len(group))
			}
			s.items = append(s.items, heading+entryItem(e, showsAdvice(group, i)))
		}
	}
	return s
}

// maxInlineWitness is the longest witness to show, in bytes. A longer one would push other findings out of a comment.
const maxInlineWitness = 8 << 10

func entryItem(e entry, withAdvice bool) string {
	item := fmt.Sprintf("- At %s: %s\n", Escape(e[0].Position.String()), Escape(e[0].Message))
	point := func(text string) { item += "  - " + Escape(strings.ToUpper(text[:1])+text[1:]) + "\n" }
	code := func(language, text string) {
		for line := range strings.Lines(Fence(language, text)) {
			item += "    " + oneLine(strings.TrimSuffix(line, "\n")) + "\n"
		}
	}
	if others := e.otherPlaces(); len(others) > 0 {
		const most = 100
		point("also at " + report.ListFirst(others, most))
	}
	for _, line := range e.evidence() {
		point(line)
	}
	switch witness := e.witness(); {
	case len(witness) > maxInlineWitness:
		point("the witness is long; the text and JSON formats have it")
	case witness != "":
		point("witness:")
		code("yaml", witness)
	}
	if withAdvice {
		point("next: " + e.advice())
	}
	if entries := e.acceptEntries(); entries != "" {
		point(acceptIntro + ":")
		code("yaml", entries)
	}
	if command := e.command(); command != "" {
		point(againIntro + ":")
		code("sh", command+"\n")
	}
	return item
}

func hiddenSection(r *report.Report) section {
	s := section{noun: "count"}
	if line := hiddenLine(r); line != "" {
		s.items = []string{"\n" + Escape(line) + "\n"}
	}
	return s
}
