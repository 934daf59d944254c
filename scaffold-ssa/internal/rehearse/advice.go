package rehearse

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// withAdvice completes the error of a manager that does not start, with the end of its log and the config to try.
func withAdvice(err error) error {
	failure, ok := errors.AsType[*world.NotStarted](err)
	if !ok {
		return err
	}
	text := failure.Error() + "; it has printed nothing"
	if lines := endOf(failure.Log, shownLines); len(lines) > 0 {
		text = failure.Error() + "; its log ends:\n    " + strings.Join(lines, "\n    ")
	}
	for _, limit := range failure.Build.Install.Limits {
		text += "\n  " + limit
	}
	for _, f := range failure.Build.Install.Findings {
		text += "\n  " + f.Message + "; " + f.Fix
	}
	lines := strings.Join(configToTry(failure), "\n      ")
	const form = "%s\n  give it what it lacks in %s, for example:\n    rehearse:\n      %s"
	return fmt.Errorf(form, text, config.File, lines)
}

// traceLine matches the two lines of a frame of a stack trace, which would push the cause out of sight.
var traceLine = regexp.MustCompile(`^\t\S.*\.(go|s):\d+|^[\w./*()\[\]-]+(\(.*\))?$|^created by `)

const shownLines = 15

// endOf returns the last lines of a log, without stack traces and usage texts.
func endOf(log string, kept int) []string {
	var lines []string
	hasTrace := strings.Contains(log, "\n\t")
	isInUsage := false
	for line := range strings.SplitSeq(log, "\n") {
		isInUsage = usageStart.MatchString(line) || (isInUsage && usageLine.MatchString(line))
		isOurs := strings.Contains(line, "TLS handshake error") // our probe of its webhook port causes this line
		if strings.TrimSpace(line) != "" && !isOurs && !isInUsage && (!hasTrace || !traceLine.MatchString(line)) {
			lines = append(lines, report.Clip(strings.ReplaceAll(line, "\t", " "), 400))
		}
	}
	return lines[max(0, len(lines)-kept):]
}

var (
	// A usage text has headings, indented lines, and cobra's closing hint.
	usageStart = regexp.MustCompile(`^(?i:usage)( of .*)?:`)
	usageLine  = regexp.MustCompile(`^(\s|$)|^[A-Z][\w -]*:\s*$|^Use ".*" for more`)

	panicLine = regexp.MustCompile(`^(panic|fatal error): `)
	// errorLine matches the level of an error in the formats of zap, slog, logrus, zerolog, klog and cobra.
	errorLine = regexp.MustCompile(`(^|\s)(ERROR|FATAL|ERR|FTL)\s|(?i:level"?[=:]"?(error|fatal))|^[EF]\d{4} |^Error: `)
	infoLine  = regexp.MustCompile(`(^|\s)(INFO|DEBUG|INF|DBG)\s|(?i:level"?[=:]"?(info|debug))|^I\d{4} `)
)

// causeIn returns the line of a log that says why its program has ended or is stuck: a panic, or else the last line
// that is no mere information. Indented lines continue a message, and count as a part of it.
func causeIn(log string) string {
	var messages []string
	for _, line := range endOf(log, 4*shownLines) {
		if last := len(messages) - 1; last >= 0 && strings.HasPrefix(line, " ") {
			messages[last] += line
		} else {
			messages = append(messages, line)
		}
	}
	if i := slices.IndexFunc(messages, panicLine.MatchString); i >= 0 {
		return messages[i]
	}
	for _, message := range slices.Backward(messages) {
		// A program that has failed often goes on to say that it shuts down.
		if errorLine.MatchString(message) || !infoLine.MatchString(message) {
			return message
		}
	}
	return ""
}

var (
	variableName = regexp.MustCompile(`\$\{(\w+)\}|\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b`)
	missingKind  = regexp.MustCompile(`no matches for (?:kind \\?")?([\w./-]+)`)
	flagName     = regexp.MustCompile(`(?i)(--[a-z][\w-]+).*(required|must|missing|empty)|` +
		`required flag\(s\) "([\w-]+)"`)
	unreachable = regexp.MustCompile(`dial (tcp|udp)|connection refused|no such host`)
)

// configToTry guesses from the log what the manager lacks. Failing that, it shows the keys that most often help.
func configToTry(failure *world.NotStarted) []string {
	install, cause := failure.Build.Install, causeIn(failure.Log)
	var lines, variables []string
	for _, match := range variableName.FindAllStringSubmatch(cause, 5) {
		entry := match[1] + match[2] + ": VALUE"
		if install.Container.Env[match[1]+match[2]] == "" && !slices.Contains(variables, entry) {
			variables = append(variables, entry)
		}
	}
	if len(variables) > 0 {
		lines = append(lines, "env: {"+strings.Join(variables, ", ")+"}")
	}
	// Some managers carry on without a Kind, so such a line counts only if it is the cause, or the reason for a wait.
	if match := missingKind.FindStringSubmatch(cause + "\n" + lineWith(failure.Log, world.WaitsForCRD)); match != nil {
		lines = append(lines, "crds: [FILE] # with the CRD of "+match[1]+", or the import path of its YAML or Go types")
	}
	switch match := flagName.FindStringSubmatch(cause); {
	case match != nil:
		lines = append(lines, "args: [--"+strings.TrimPrefix(match[1]+match[3], "--")+"=VALUE]")
	case strings.Contains(cause, "address already in use"):
		lines = append(lines, "args: [--FLAG=127.0.0.1:0] # the flag of the address that is in use")
	case unreachable.MatchString(cause):
		lines = append(lines,
			"services: [{name: fake, main: FOLDER}] # a stand-in for the system that it calls, which listens at $PORT",
			"args: [--FLAG=http://127.0.0.1:$(FAKE_PORT)] # the flag of that system's address")
	}
	if failure.IsForbidden {
		lines = append(lines, "manifests: ["+listed(install.Sources)+"FILE] # with a role that lets it")
	}
	if len(lines) > 0 {
		return lines
	}
	lines = []string{
		"main: cmd # the folder of its main package",
		"args: [--FLAG=VALUE]",
		"env: {NAME: VALUE}",
		"crds: [FILE] # of other projects' Kinds that it watches",
		"objects: [FILE] # that it reads",
	}
	if install.IsChart {
		lines = append(lines, "values: [FILE] # for its Helm chart")
	}
	if len(install.Supplied) > 0 {
		lines = append(lines, "supply-crds: false # if it fails because other projects' CRDs are there")
	}
	return lines
}

func lineWith(log, text string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(line, text) {
			return line
		}
	}
	return ""
}

// listed starts a list in YAML, to which one more item is added.
func listed(items []string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(strconv.Quote(item) + ", ")
	}
	return text.String()
}
