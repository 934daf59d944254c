package report

import (
	"bytes"
	_ "embed" // for the schema
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Schema is the JSON Schema of a report.
//
//go:embed report.schema.json
var Schema []byte

// Formats lists the names that Render takes.
var Formats = []string{"text", "markdown", "comment", "json", "sarif"}

// Render writes reports in a format. In JSON, one report is an object and
// several are a list.
func Render(w io.Writer, format string, color bool, reports ...*Report) (err error) {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	switch format {
	case "text":
		_, err = io.WriteString(w, renderText(reports, color))
	case "markdown":
		_, err = io.WriteString(w, renderMarkdown(reports))
	case "comment":
		_, err = io.WriteString(w, renderComment(reports))
	case "sarif":
		err = encoder.Encode(toSARIF(reports))
	case "json":
		if len(reports) == 1 {
			return encoder.Encode(reports[0])
		}
		err = encoder.Encode(reports)
	default:
		err = fmt.Errorf("unknown format %q", format)
	}
	return err
}

// Parse reads what Render wrote as JSON.
func Parse(data []byte) ([]*Report, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var reports []*Report
	if err := json.Unmarshal(data, &reports); err != nil {
		return nil, err
	}
	if len(reports) == 0 {
		return nil, errors.New("it holds no report")
	}
	for _, r := range reports {
		switch {
		case r == nil || r.SchemaVersion < 1:
			return nil, errors.New("it has no schemaVersion")
		case r.SchemaVersion > SchemaVersion:
			return nil, fmt.Errorf("its schemaVersion is %d, which needs a newer scaffold-ssa", r.SchemaVersion)
		case !slices.Contains([]Verdict{VerdictPassed, VerdictIncomplete, VerdictFailed}, r.Verdict):
			return nil, fmt.Errorf("its verdict is %q", r.Verdict)
		}
	}
	return reports, nil
}
