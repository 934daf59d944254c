package hack_test

import (
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestTheRecipeForGitHubActions(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Uses, Run       string
				ContinueOnError bool `json:"continue-on-error"`
				With            struct {
					FetchDepth         int   `json:"fetch-depth"`
					PersistCredentials *bool `json:"persist-credentials"`
				}
			}
		}
	}
	data, err := os.ReadFile("../docs/recipes/github-actions.yml")
	if err == nil {
		err = yaml.Unmarshal(data, &workflow)
	}
	if err != nil || len(workflow.Jobs) != 2 {
		t.Fatalf("got %d jobs, %v", len(workflow.Jobs), err)
	}
	for name, job := range workflow.Jobs {
		checkout := job.Steps[0].With
		if checkout.PersistCredentials == nil || *checkout.PersistCredentials || checkout.FetchDepth != 2 {
			t.Errorf("%s must check out the merge commit's parents, and keep no token for the project's code", name)
		}
		for _, step := range job.Steps {
			if strings.Contains(step.Run, "--against") && !strings.Contains(step.Run, "--against HEAD^1 ") {
				t.Errorf("%s would blame others' changes on the pull request: %s", name, step.Run)
			}
			if strings.Contains(step.Uses, "upload-sarif") != step.ContinueOnError {
				t.Errorf("%s: the upload, and nothing else, may fail: %+v", name, step)
			}
		}
	}
}
