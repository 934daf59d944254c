package rehearse

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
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

// endOf returns the last lines of a log, without stack traces.
func endOf(log string, kept int) []string {
	var lines []string
	all := strings.Split(strings.TrimRight(log, "\n"), "\n")
	hasTrace := strings.Contains(log, "\n\t")
	for _, line := range all {
		isOurs := strings.Contains(line, "TLS handshake error") // our probe of its webhook port causes this line
		if strings.TrimSpace(line) != "" && !isOurs && (!hasTrace || !traceLine.MatchString(line)) {
			lines = append(lines, report.Clip(strings.ReplaceAll(line, "\t", " "), 400))
		}
	}
	return lines[max(0, len(lines)-kept):]
}

var (
	variableName = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\b`)
	missingKind  = regexp.MustCompile(`no matches for kind \\?"(\w+)`)
	flagName     = regexp.MustCompile(`(?i)(--[a-z][\w-]+).*(required|must|missing|empty)|` +
		`required flag\(s\) "([\w-]+)"`)
)

// configToTry guesses from the log what the manager lacks. Failing that, it shows the keys that most often help.
func configToTry(failure *world.NotStarted) []string {
	log := strings.Join(endOf(failure.Log, shownLines), "\n")
	var lines, variables []string
	for _, name := range variableName.FindAllString(log, 5) {
		_, isSet := failure.Build.Install.Container.Env[name]
		if !isSet && !slices.Contains(variables, name+": VALUE") {
			variables = append(variables, name+": VALUE")
		}
	}
	if len(variables) > 0 {
		lines = append(lines, "env: {"+strings.Join(variables, ", ")+"}")
	}
	if match := missingKind.FindStringSubmatch(failure.Log); match != nil {
		lines = append(lines, "crds: [FILE] # with the CRD of "+match[1])
	}
	switch match := flagName.FindStringSubmatch(log); {
	case match != nil:
		lines = append(lines, "args: [--"+strings.TrimPrefix(match[1]+match[3], "--")+"=VALUE]")
	case strings.Contains(log, "address already in use"):
		lines = append(lines, "args: [--FLAG=127.0.0.1:0] # the flag of the address that is in use")
	}
	if failure.IsForbidden {
		lines = append(lines, "manifests: [config/default, FILE] # with a role that lets it")
	}
	if len(lines) > 0 {
		return lines
	}
	return []string{
		"main: cmd # the folder of its main package",
		"args: [--FLAG=VALUE]",
		"env: {NAME: VALUE}",
		"crds: [FILE] # of other projects' Kinds that it watches",
		"objects: [FILE] # that it reads",
	}
}
