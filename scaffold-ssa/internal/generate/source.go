package generate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// download returns the folder with the whole source of module@version.
func download(ctx context.Context, query string) (string, error) {
	// Outside any module, where the command has no go.sum to add to.
	out, err := gotool.Runner{Dir: "/", Env: []string{"GOWORK=off", "GOFLAGS=-mod=mod"}}.Go(ctx, "mod", "download", "-json", query)
	var answer struct{ Dir, Error string }
	if _ = json.Unmarshal(out, &answer); answer.Error != "" {
		return "", errors.New(answer.Error)
	}
	return answer.Dir, err
}

// Search finds a pattern in the Go source of a kubernetes-sigs project at a tag,
// tests and comments aside. module is the project's module path.
func Search(ctx context.Context, module, version, pattern, role string) (links []report.SourceLink, err error) {
	dir, err := download(ctx, module+"@"+version)
	if err != nil {
		return nil, err
	}
	repository, _, _ := strings.Cut(strings.TrimPrefix(module, "sigs.k8s.io/"), "/")
	wanted, source := regexp.MustCompile(pattern), os.DirFS(dir)
	err = fs.WalkDir(source, "pkg", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		data, err := fs.ReadFile(source, name)
		for i, line := range strings.Split(string(data), "\n") {
			if wanted.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "//") {
				links = append(links, report.SourceLink{
					Position: report.Position{File: name, Line: i + 1}, Role: role,
					URL: fmt.Sprintf("https://github.com/kubernetes-sigs/%s/blob/%s/%s#L%d", repository, version, name, i+1),
				})
			}
		}
		return err
	})
	return links, err
}

// GroupNameUses finds where the linked controller-tools handles +groupName.
func GroupNameUses(ctx context.Context) (links []report.SourceLink, err error) {
	for _, search := range [][2]string{
		{`MakeDefinition\("groupName"`, report.RoleDefines},
		{`\.Get\("groupName"\)`, report.RoleReads},
		{`\.GroupVersionForPackage\(|\.GroupVersions\[|range \w+\.GroupVersions`, report.RoleUses},
	} {
		found, err := Search(ctx, "sigs.k8s.io/controller-tools", ControllerTools().Version, search[0], search[1])
		if err != nil {
			return nil, err
		}
		links = append(links, found...)
	}
	return links, nil
}
