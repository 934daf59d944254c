//go:build e2e

package e2e

import (
	"context"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// sumOfMetrics adds up the counters on the matching lines of the API server's /metrics.
func sumOfMetrics(ctx context.Context, g Gomega, matches func(line string) bool) int {
	GinkgoHelper()
	metrics, err := clientset.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	g.Expect(err).To(Succeed())
	total := 0
	for line := range strings.Lines(string(metrics)) {
		if !matches(line) {
			continue
		}
		words := strings.Fields(line)
		count, err := strconv.Atoi(words[len(words)-1])
		g.Expect(err).To(Succeed())
		total += count
	}
	return total
}
