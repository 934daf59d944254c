package makefile

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// rules is an approximate reading of a Makefile and the files that it includes. Asking make itself
// would run the project's $(shell …) calls. So this goes through the lines once, follows includes and
// records assignments. It evaluates no condition, and no function but the $(wildcard …) of an include.
type rules struct {
	files fs.FS
	read  []string
	// lines have their comments removed and their continuation lines joined.
	lines     []string
	variables map[string]string
	// conditions counts the open ifeq, ifneq, ifdef and ifndef directives.
	conditions int
}

// unknown stands for a value that only make could work out.
const unknown = "$(?)"

var (
	makeComment  = regexp.MustCompile(`(^|[^\\])#.*`)
	shellComment = regexp.MustCompile(`(^[\s@+-]*|\s)#[^"']*$|^[\s@+-]*#.*`)
	include      = regexp.MustCompile(`^ *[-s]?include\s+(.*)`)
	assignment   = regexp.MustCompile(`^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,2}|[?+!])=\s*(.*)`)
	reference    = regexp.MustCompile(`\$\(([\w.-]+)\)|\$\{([\w.-]+)\}`)
	wildcard     = regexp.MustCompile(`\$\(wildcard ([^()]*)\)`)
	condition    = regexp.MustCompile(`^\s*(ifn?eq|ifn?def|endif)\b`)
)

func (f File) readRules(files fs.FS) *rules {
	r := &rules{files: files, read: []string{f.Path}, variables: map[string]string{"CURDIR": ".", "PWD": "."}}
	r.add(f.WithoutBlock())
	return r
}

func (r *rules) add(text string) {
	text = strings.ReplaceAll(change.ToLF(strings.TrimPrefix(text, change.BOM)), "\\\n", " ")
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "\t") {
			r.lines = append(r.lines, shellComment.ReplaceAllString(line, ""))
			continue
		}
		line = makeComment.ReplaceAllString(line, "$1")
		r.lines = append(r.lines, line)
		if match := include.FindStringSubmatch(line); match != nil {
			r.include(match[1])
		} else if match := assignment.FindStringSubmatch(line); match != nil {
			r.assign(match[1], match[2], strings.TrimSpace(match[3]))
		} else if match := condition.FindStringSubmatch(line); match != nil && match[1] == "endif" {
			r.conditions--
		} else if match != nil {
			r.conditions++
		}
	}
}

func (r *rules) include(patterns string) {
	for pattern := range strings.FieldsSeq(wildcard.ReplaceAllString(r.expand(patterns), "$1")) {
		names, _ := fs.Glob(r.files, path.Clean(pattern)) // a missing file is fine: a rule may make it
		for _, name := range names {
			data, err := fs.ReadFile(r.files, name)
			if err == nil && !slices.Contains(r.read, name) {
				r.read = append(r.read, name)
				r.add(string(data))
			}
		}
	}
}

func (r *rules) assign(name, operator, value string) {
	old, isSet := r.variables[name]
	switch {
	case operator == "?" && isSet:
	case operator == "!":
		r.variables[name] = unknown
	case operator == "+", isSet && r.conditions > 0: // under a condition, keep both values
		r.variables[name] = old + " " + value
	case strings.HasPrefix(operator, ":"):
		r.variables[name] = r.expand(value)
	default:
		r.variables[name] = value
	}
}

// expand replaces references to variables with their values. Function calls and unset variables stay as written.
func (r *rules) expand(text string) string {
	// A variable may refer to itself, even several times, so both the depth and the length need a limit.
	const maxDepth, maxLength = 10, 1 << 16
	for depth := 0; depth < maxDepth && len(text) < maxLength; depth++ {
		text = reference.ReplaceAllStringFunc(text, func(use string) string {
			if value, ok := r.variables[use[2:len(use)-1]]; ok {
				return value
			}
			return use
		})
	}
	return text
}
