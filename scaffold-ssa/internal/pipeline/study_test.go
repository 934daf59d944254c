package pipeline

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestStudyFollowsItsInput(t *testing.T) {
	t.Parallel()
	const copies = "func (w *Widget) DeepCopyObject() runtime.Object { return w }"
	classic := fixture.Package("api/v1", "shop.example.com", fixture.Kind("Widget", "// +kubebuilder:resource:scope=Cluster", "Ports []corev1.ServicePort «ports,omitempty»", "")+copies)
	renamed := fixture.Package("api/v1", "shop.example.com", fixture.Kind("Widget", "", fixture.Size, "")+copies+"\nvar SchemeGroupVersion = GroupVersion\n")
	for name, c := range map[string]struct {
		files fixture.Files
		// want is the conclusions for report.Edits, under each generator.
		want map[string][]string
	}{
		"classic": {classic, map[string][]string{
			project.CodeGenerator: {report.Necessary, report.Necessary, report.BreakingEdit, report.Necessary, report.Necessary, report.Necessary},
			project.ControllerGen: {report.NotNecessary, report.Necessary, report.BreakingEdit, report.NotNecessary, report.NotNecessary, report.Necessary},
		}},
		"renamed already": {renamed, map[string][]string{
			project.CodeGenerator: {report.Necessary, report.DoesNotApply, report.BreakingEdit, report.Necessary, report.DoesNotApply, report.DoesNotApply},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := fixture.New(t, c.files)
			before := fixture.Snapshot(t, dir)
			result, err := RunStudy(t.Context(), StudyOptions{Options: options(Study, dir)})
			if err != nil {
				t.Fatal(err)
			}
			conforms(t, result)
			fixture.Same(t, dir, before)
			outcome{result, t}.has("study", project.CodeGenerator, report.Passed).has("next-steps", "", report.Skipped)
			got := map[string][]string{}
			for _, conclusion := range result.Study.Conclusions {
				got[conclusion.Generator.Name] = append(got[conclusion.Generator.Name], conclusion.Result)
			}
			for generator, want := range c.want {
				if strings.Join(got[generator], ", ") != strings.Join(want, ", ") {
					t.Errorf("%s: got %q, want %q\n%s", generator, got[generator], want, outcome{result, t})
				}
			}
			// The fault that started it all: no error, code that compiles, and the wrong apiVersion.
			if row := result.Study.Rows[1]; row.LeftOut != report.EditDocGo || row.Exit != 0 || row.Compiles != report.Yes || row.APIVersions[0] != "api/v1" || row.Accepted != report.No {
				t.Errorf("without doc.go: %+v", row)
			}
			if strings.Contains(result.Study.Diff, "DO NOT EDIT") || !strings.Contains(result.Study.Diff, "+++ b/api/v1/doc.go") || len(result.Study.GroupNameUses) < 3 {
				t.Errorf("want the reviewable diff, and the uses of groupName: %+v\n%s", result.Study.GroupNameUses, result.Study.Diff)
			}
		})
	}
}
