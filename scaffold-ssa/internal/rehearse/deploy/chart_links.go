package deploy

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// linkedChart is a chart that helm can render without a download. helm refuses a chart whose dependencies are not in
// its folder, and fetching them would write to the project. So this is a scratch folder with a Chart.yaml that lists
// only those at hand. All else in it is a link, so that no Secret is copied.
type linkedChart struct {
	name, dir string
	// leftOut names the dependencies that are not at hand.
	leftOut []string
}

func (c *linkedChart) remove() { _ = os.RemoveAll(c.dir) } // what is left goes with the stage

func (r *revision) linkChart(from *workspace.Workspace, name string) (*linkedChart, error) {
	source := workspace.InPlace(inWorkspace(from, name))
	text, err := source.ReadFile(chartFile)
	var metadata jsonobj.Object
	if err := errors.Join(err, yaml.Unmarshal(text, &metadata)); err != nil {
		return nil, err
	}
	chart := &linkedChart{dir: filepath.Join(r.stage.Dir(), workspace.ScratchDir, "chart")}
	if chart.name, _ = metadata["name"].(string); chart.name == "" {
		return nil, errors.New("the chart has no name")
	}
	links := map[string]string{}
	for _, entry := range source.List(".") {
		if !slices.Contains([]string{chartFile, "Chart.lock", "charts", ".git", workspace.ScratchDir}, entry) {
			links[entry] = filepath.Join(source.Dir(), entry)
		}
	}
	// git usually ignores the dependencies that have been downloaded, so a ref gets today's.
	subcharts := inWorkspace(r.holderOf(path.Join(name, "charts")), path.Join(name, "charts"))
	for _, entry := range workspace.InPlace(subcharts).List(".") {
		links["charts/"+entry] = filepath.Join(subcharts, entry)
	}
	dependencies, _ := metadata["dependencies"].(jsonobj.List)
	metadata["dependencies"] = slices.DeleteFunc(dependencies, func(item jsonobj.Value) bool {
		dependency, _ := item.(jsonobj.Object)
		name, _ := dependency["name"].(string)
		repository, _ := dependency["repository"].(string)
		for link := range links {
			if link == "charts/"+name || strings.HasPrefix(link, "charts/"+name+"-") {
				return false
			}
		}
		if dir, isLocal := strings.CutPrefix(repository, "file://"); isLocal && isChart(source, dir) {
			links["charts/"+path.Base(name)] = inWorkspace(source, dir)
			return false
		}
		chart.leftOut = append(chart.leftOut, name)
		return true
	})
	// Without a cluster, helm would hold this against the version that it was built with, which may be v1.20.
	delete(metadata, "kubeVersion")

	chart.remove()
	errs := []error{os.MkdirAll(filepath.Join(chart.dir, "charts"), 0o700)}
	for link, target := range links {
		errs = append(errs, os.Symlink(target, filepath.Join(chart.dir, link)))
	}
	errs = append(errs, os.WriteFile(filepath.Join(chart.dir, chartFile), jsonobj.Encode(metadata), 0o600))
	return chart, errors.Join(errs...)
}
