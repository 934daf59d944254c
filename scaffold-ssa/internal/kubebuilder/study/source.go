package study

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Search finds a pattern in the Go source of a kubernetes-sigs project at a tag,
// tests and comments aside. module is the project's module path.
func Search(ctx context.Context, module, version string, pattern *regexp.Regexp) ([]report.SourceLink, error) {
	source, err := gotool.ModuleSource(ctx, module+"@"+version)
	if err != nil {
		return nil, err
	}
	repository, _, _ := strings.Cut(strings.TrimPrefix(module, "sigs.k8s.io/"), "/")
	blobs := "https://github.com/kubernetes-sigs/" + repository + "/blob/" + version

	var links []report.SourceLink
	err = fs.WalkDir(source, "pkg", func(name string, _ fs.DirEntry, err error) error {
		isTest := strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/")
		if err != nil || path.Ext(name) != ".go" || isTest {
			return err
		}
		data, err := fs.ReadFile(source, name)
		for i, line := range strings.Split(string(data), "\n") {
			if pattern.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "//") {
				links = append(links, report.SourceLink{
					Position: report.Position{File: name, Line: i + 1},
					URL:      fmt.Sprintf("%s/%s#L%d", blobs, name, i+1),
				})
			}
		}
		return err
	})
	return links, err
}

// GroupNameUses are the lines in which controller-tools handles +groupName.
type GroupNameUses struct {
	Links []report.SourceLink
	// Skipped says why there are none: without the source, the study goes on.
	Skipped report.Part
}

// Readers are the lines of controller-tools that read +groupName.
func (s Study) Readers() []report.SourceLink {
	return slices.DeleteFunc(slices.Clone(s.GroupNameUses), func(link report.SourceLink) bool {
		return link.Role != report.RoleReads
	})
}

// GroupNameUsers names the generators that use what was read.
func (s Study) GroupNameUsers() []string {
	var users []string
	for _, link := range s.GroupNameUses {
		generator := path.Base(path.Dir(link.File))
		if link.Role == report.RoleUses && !slices.Contains(users, generator) {
			users = append(users, generator)
		}
	}
	return users
}

var groupNameSearches = []struct {
	role    report.Role
	pattern *regexp.Regexp
}{
	{report.RoleDefines, regexp.MustCompile(`MakeDefinition\("groupName"`)},
	{report.RoleReads, regexp.MustCompile(`\.Get\("groupName"\)`)},
	{report.RoleUses, regexp.MustCompile(`\.GroupVersionForPackage\(|\.GroupVersions\[|range \w+\.GroupVersions`)},
}

// FindGroupNameUses searches one release of controller-tools.
func FindGroupNameUses(ctx context.Context, controllerTools report.Tool) GroupNameUses {
	all := []report.SourceLink{}
	for _, search := range groupNameSearches {
		links, err := Search(ctx, "sigs.k8s.io/controller-tools", controllerTools.Version, search.pattern)
		if err != nil {
			claim := report.Claim{ID: "source", Subject: controllerTools.Name}
			return GroupNameUses{Links: []report.SourceLink{}, Skipped: report.PartOf(claim.Skipped(err.Error()))}
		}
		for _, link := range links {
			link.Role = search.role
			all = append(all, link)
		}
	}
	return GroupNameUses{Links: all}
}
