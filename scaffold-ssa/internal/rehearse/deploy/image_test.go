package deploy

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTheCommandIsTheKubelets(t *testing.T) {
	const both = "FROM a\nENTRYPOINT [\"/op\", \"run\"]\nCMD [\"--a\", \\\n# why\n  \"--b\"]\n"
	for _, c := range []struct{ dockerfile, command, args, want string }{
		{both, "", "", "/op run --a --b"},
		{both, "", "--c", "/op run --c"},
		{both, "/other", "", "/other"},
		{"FROM a\nCMD /op --a", "", "", "/op --a"},
		{"FROM a\nCMD [\"/op\", \"--a\"]", "", "--c", "/op --c"},
		{"FROM a\nCMD [\"--a\"]", "", "", " --a"},
		{"FROM a\nENTRYPOINT exec /op\nCMD [\"--a\"]", "", "--c", "/op"},
		{"FROM a AS builder\nCMD [\"make\"]\nFROM b\nENTRYPOINT [\"/op\"]", "", "", "/op"},
		{"FROM --platform=$P a AS Base\nENTRYPOINT [\"/op\"]\nFROM base\nCMD [\"--a\"]", "", "", "/op --a"},
		{"FROM a AS base\nCMD [\"sh\"]\nFROM base\nENTRYPOINT [\"/op\"]", "", "", "/op"},
	} {
		container := corev1.Container{Command: strings.Fields(c.command), Args: strings.Fields(c.args)}
		if got := strings.Join(parseDockerfile(c.dockerfile).commandOf(container), " "); got != c.want {
			t.Errorf("got %q for %+v", got, c)
		}
	}
}
