package report

type Study struct{}

func (w *textWriter) study(r *Report) {}
func studyMarkdown(r *Report) string  { return "" }
func studyComment(r *Report) string   { return "" }
