package deploy

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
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

func TestTheImageHasTheProjectsFiles(t *testing.T) {
	ws := operator(t, fixture.Files{
		"Dockerfile": `FROM golang AS builder
COPY unused.txt /
FROM scratch
ENV PAGES=/usr/share/pages/
COPY --from=builder ${ROOT}/web/pages ${PAGES}
COPY --from=builder --chown=1 /workspace/shop .
COPY ["a b.txt", "/etc/"]
COPY a.txt b.txt
COPY missing . /all/
ENTRYPOINT ["/shop"]`,
		"web/pages/a/index.html": "page", "web/pages/embed.go": "package pages", "shop/README": "no program",
		"unused.txt": "-", "a b.txt": "spaced", "a.txt": "renamed",
	})
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{})
	fixture.Must(t, err)
	got := map[string]string{}
	for name := range install.image.files {
		got[name] = string(install.Container.Files[name])
	}
	want := map[string]string{"/usr/share/pages/a/index.html": "page", "/etc/a b.txt": "spaced", "/b.txt": "renamed"}
	if !maps.Equal(got, want) || !slices.Contains(install.Container.Mounts, "/usr/share/pages") {
		t.Errorf("got %q, and the mounts %q", got, install.Container.Mounts)
	}
}

func TestWhatOnlyAPodWouldHave(t *testing.T) {
	ws := operator(t, fixture.Files{"all.yaml": `
kind: Deployment
metadata: {name: a}
spec:
  template:
    spec:
      initContainers: [{volumeMounts: [{name: shared, mountPath: /out}]}]
      containers:
      - args: [--roots=/shared/roots.json, --cache=/shared/cache, --log=/own/log.txt]
        volumeMounts: [{name: shared, mountPath: /shared}, {name: own, mountPath: /own}, {name: tls, mountPath: /tls}]
      volumes: [{name: shared, emptyDir: {}}, {name: own, emptyDir: {}}, {name: tls, secret: {secretName: tls}}]
---
{kind: Secret, metadata: {name: tls}, stringData: {tls.crt: for-the-service}}`})
	install, err := Read(t.Context(), AllIn(ws), config.Rehearse{Manifests: []string{"all.yaml"}})
	fixture.Must(t, err)
	c := install.Container
	if strings.Join(c.Args, " ") != "run --cache=/shared/cache --log=/own/log.txt" ||
		!slices.Equal(c.CertDirs, []string{"/tls"}) ||
		!strings.Contains(strings.Join(install.Limits, ""), "--roots=/shared/roots.json") {
		t.Errorf("got %+v and %q", c, install.Limits)
	}
}
