package study

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Search finds the lines that match each pattern in a release of a kubernetes-sigs module. It reads the Go
// files below pkg, and skips tests and comment lines. The result has every key of patterns.
func Search[K comparable](
	ctx context.Context, module, version string, patterns map[K]*regexp.Regexp,
) (map[K][]report.SourceLink, error) {
	source, err := gotool.ModuleSource(ctx, module+"@"+version)
	if err != nil {
		return nil, err
	}
	repository, _, _ := strings.Cut(strings.TrimPrefix(module, "sigs.k8s.io/"), "/")
	baseURL := "https://github.com/kubernetes-sigs/" + repository + "/blob/" + version

	found := map[K][]report.SourceLink{}
	err = fs.WalkDir(source, "pkg", func(name string, _ fs.DirEntry, err error) error {
		isTest := strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/")
		if err != nil || path.Ext(name) != ".go" || isTest {
			return err
		}
		data, err := fs.ReadFile(source, name)
		lines := strings.Split(string(data), "\n")
		for key, pattern := range patterns {
			links := found[key]
			for i, line := range lines {
				if pattern.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "//") {
					links = append(links, report.SourceLink{
						Position: report.Position{File: name, Line: i + 1},
						URL:      fmt.Sprintf("%s/%s#L%d", baseURL, name, i+1),
					})
				}
			}
			found[key] = links
		}
		return err
	})
	return found, err
}

var groupNamePatterns = map[report.Role]*regexp.Regexp{
	report.RoleDefines: regexp.MustCompile(`MakeDefinition\("groupName"`),
	report.RoleReads:   regexp.MustCompile(`\.Get\("groupName"\)`),
	report.RoleUses:    regexp.MustCompile(`\.GroupVersionForPackage\(|\.GroupVersions\[|range \w+\.GroupVersions`),
}

// FindGroupNameUses lists the lines in which a release of controller-tools handles +groupName.
// If the source cannot be read, it returns a skipped check, so that the study can go on.
func FindGroupNameUses(ctx context.Context, tool report.Tool) (links []report.SourceLink, skipped report.Part) {
	links = []report.SourceLink{}
	found, err := Search(ctx, "sigs.k8s.io/controller-tools", tool.Version, groupNamePatterns)
	if err != nil {
		return links, report.PartOf(report.Claim{ID: "source", Subject: tool.Name}.Skipped(err.Error()))
	}
	for _, role := range []report.Role{report.RoleDefines, report.RoleReads, report.RoleUses} {
		for _, link := range found[role] {
			link.Role = role
			links = append(links, link)
		}
	}
	return links, report.Part{}
}
