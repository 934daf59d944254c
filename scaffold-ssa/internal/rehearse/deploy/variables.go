package deploy

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// This file does the work of envsubst, through which clusterctl, Flux and many Makefiles pass the manifests.

// variable matches ${NAME}, and ${NAME:=default} with any of the shell's four operators for a default.
var variable = regexp.MustCompile(`\$\{(\w+)(:?[=-]([^{}]*))?\}`)

// textFields hold nothing but strings, so a value that looks like a number stays a string in them.
var textFields = []string{"args", "command", "env", "data", "stringData", "metadata", "selector", "nodeSelector"}

// substitute gives each variable its value in env, or else its default. One without either stays as it is written,
// since the manager itself may be meant to read it. So does a text of several lines, which is a script or a file.
func substitute(objects manifests, env map[string]string) {
	for _, object := range objects {
		substituteIn(object.Object, env, false)
		// The server would refuse the whole Secret for a value that is not base64.
		data, _ := object.Object["data"].(jsonobj.Object)
		for key, value := range data {
			if text, _ := value.(string); object.GetKind() == secretKind && variable.MatchString(text) {
				data[key] = ""
			}
		}
	}
}

func substituteIn(value jsonobj.Value, env map[string]string, isText bool) jsonobj.Value {
	switch value := value.(type) {
	case jsonobj.Object:
		for key, member := range value {
			if strings.HasPrefix(key, "${") {
				delete(value, key) // it stands for a whole line, which is empty unless the variable is set
			} else {
				value[key] = substituteIn(member, env, isText || slices.Contains(textFields, key))
			}
		}
	case jsonobj.List:
		for i, item := range value {
			value[i] = substituteIn(item, env, isText)
		}
	case string:
		text := substituted(value, env)
		if text == value || isText {
			return text
		}
		// envsubst works before the YAML is parsed, so "replicas: ${COUNT:=1}" gives a number.
		if number, err := json.Number(text).Int64(); err == nil {
			return number
		}
		if text == "true" || text == "false" {
			return text == "true"
		}
		return text
	}
	return value
}

func substituted(text string, env map[string]string) string {
	if strings.Contains(strings.TrimSpace(text), "\n") {
		return text
	}
	// A default may hold another variable, and each round resolves the innermost.
	for range strings.Count(text, "${") {
		text = variable.ReplaceAllStringFunc(text, func(use string) string {
			parts := variable.FindStringSubmatch(use)
			value, isSet := env[parts[1]]
			switch {
			case isSet && (value != "" || !strings.HasPrefix(parts[2], ":")):
				return value
			case parts[2] != "":
				return strings.Trim(parts[3], `"'`)
			}
			return use
		})
	}
	return text
}
