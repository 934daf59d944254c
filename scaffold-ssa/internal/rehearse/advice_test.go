package rehearse

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func TestAdviceIsConfigThatWeTake(t *testing.T) {
	const (
		flags = "\n  -ciphers string\n    \tOne of TLS_AES_128_GCM_SHA256. --ciphers must be a list.\n"
		usage = "\nUsage of /bin/manager:" + flags
		cobra = "\nUsage:\n  manager [flags]\n\nGlobal Flags:" + flags + "\nUse \"manager --help\" for more.\n"
	)
	for log, want := range map[string]string{
		"POD_NAME is not set\nmain.main\n\t/src/main.go:12\n": "env: {POD_NAME: VALUE}",
		`no matches for kind \"Certificate\" in version`:      "the CRD of Certificate",
		`Error: required flag(s) "region" not set` + cobra:    "args: [--region=VALUE]",
		"ERROR no matches for ipam.example.com/v1, Resource=": "the CRD of ipam.example.com/v1,",
		"listen tcp :9090: bind: address already in use":      "127.0.0.1:0",
		"something that nobody has foreseen, with IS_SET set": "main: cmd",
		"ERROR dial tcp: lookup vault: no such host":          "$(FAKE_PORT)",
		`invalid value "${level}" for flag -v` + usage:        "env: {level: VALUE}",
		"flag provided but not defined: -x" + usage:           "main: cmd",
		"INFO starting" + usage + "IS_EMPTY must be set":      "env: {IS_EMPTY: VALUE}",
		"INFO OLD_NAME is unset\nERROR no luck\nINFO BYE_BYE": "main: cmd",
		"INFO no matches for kind \"Route\"\nERROR no luck":   "main: cmd",
		"panic: no DB_HOST\nmore SAID_LATER":                  "env: {DB_HOST: VALUE}",
		"Error: these are missing:\n\t* DB_HOST\n\t* DB_USER": "env: {DB_HOST: VALUE, DB_USER: VALUE}",

		"ERROR if kind is a CRD: no matches for kind \"Route\"\nERROR later": "the CRD of Route",
	} {
		install := &deploy.Install{Container: deploy.Container{Env: map[string]string{"IS_SET": "1", "IS_EMPTY": ""}}}
		text := withAdvice(&world.NotStarted{Build: &world.Build{Install: install}, Log: log}).Error()
		_, advice, _ := strings.Cut(text, "for example:\n")
		firstLine, _, _ := strings.Cut(log, "\n")
		err := new(config.Config).Add(config.File, []byte(advice))
		hasClutter := strings.Contains(text, ".go") || strings.Contains(text, "TLS_")
		showsCause := strings.Contains(text, firstLine) && !hasClutter
		if err != nil || !strings.Contains(advice, want) || !showsCause {
			t.Errorf("%v:\n%s", err, text)
		}
	}
}

func TestAdviceOnRightsKeepsTheManifests(t *testing.T) {
	install := &deploy.Install{Sources: []string{"charts/a, b"}}
	text := withAdvice(&world.NotStarted{Build: &world.Build{Install: install}, IsForbidden: true}).Error()
	_, advice, _ := strings.Cut(text, "for example:\n")
	var got config.Config
	err := got.Add(config.File, []byte(advice))
	if err != nil || strings.Join(got.Rehearse.Manifests, "|") != "charts/a, b|FILE" {
		t.Errorf("%v:\n%s", err, text)
	}
}
