//go:build e2e

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// report is the part of the tool's JSON report that must be the same on every backend.
type report struct {
	Verdict string
	Server  struct{ Backend, Version string }
	Checks  []check
}

type check struct{ ID, Subject, Status string }

var _ = Describe("The backends", Label("parity"), func() {
	// envtest and kind may be tested in separate runs, so reports are saved where the other run finds them.
	It("give every check of the sample the same status", func(ctx SpecContext) {
		dir := reportsDir()
		// Use a copy: the tool locks its project, and the study may be running on the sample's own folder.
		sample := classicSample().copy()
		for _, name := range []string{"embedded", *backend} {
			By("assessing the classic sample on " + name)
			// Save only a complete report from a run that succeeded.
			args := []string{"assess", "--backend", name, "--format", "json", "."}
			result := sample.run(ctx, tool("scaffold-ssa"), args...)
			Expect(os.WriteFile(filepath.Join(dir, name+".json"), []byte(result), 0o644)).To(Succeed())
		}
		Expect(readReport(dir, *backend).Server.Version).To(Equal(server.Version))

		// Backends that all skipped the proof would agree too, so make sure that it ran. The proof
		// runs no conversion webhook, and reports that; the specs labelled webhook cover it.
		embedded := readReport(dir, "embedded")
		Expect(embedded.Verdict).To(Equal("incomplete"))
		hasPassed := func(c check) bool { return c.Status == "passed" }
		notPassed := slices.DeleteFunc(slices.Clone(embedded.Checks), hasPassed)
		Expect(notPassed).To(ConsistOf(check{ID: "conversion", Subject: sitesCRD, Status: "skipped"}))
		Expect(embedded.Checks).To(ContainElement(HaveField("ID", "same-webhook")))

		files, err := filepath.Glob(filepath.Join(dir, "*.json"))
		Expect(err).To(Succeed())
		var compared []string
		for _, file := range files {
			name := strings.TrimSuffix(filepath.Base(file), ".json")
			r := readReport(dir, name)
			Expect(r.Server.Backend).To(Equal(name))
			Expect(r.Verdict).To(Equal(embedded.Verdict), name)
			Expect(r.Checks).To(BeComparableTo(embedded.Checks), name)
			compared = append(compared, name+" "+r.Server.Version)
		}
		summary := fmt.Sprintf("%d checks on %s", len(embedded.Checks), strings.Join(compared, ", "))
		AddReportEntry("Compared", summary)
	})
})

// reportsDir returns the folder for saved reports. Its name has a hash of the tool and the
// sample, so that reports of different code are never compared.
func reportsDir() string {
	GinkgoHelper()
	binary, err := os.ReadFile(tool("scaffold-ssa"))
	Expect(err).To(Succeed())
	sample := fmt.Sprint(classicSample().digests(".")) // fmt prints a map in the order of its keys
	digest := sha256.Sum256(append(binary, sample...))
	dir := filepath.Join(*out, "reports", fmt.Sprintf("%x", digest[:6]))
	Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	return dir
}

func readReport(dir, backend string) report {
	GinkgoHelper()
	data, err := os.ReadFile(filepath.Join(dir, backend+".json"))
	Expect(err).To(Succeed())
	var r report
	Expect(json.Unmarshal(data, &r)).To(Succeed())
	return r
}
