//go:build e2e

package e2e

import (
	"flag"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	webbetav1 "example.com/project-v4/api/web-beta/v1"
	webv1 "example.com/project-v4/api/web/v1"
	webv2 "example.com/project-v4/api/web/v2"
	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
)

var (
	backend  = flag.String("backend", "", "kind or envtest")
	repo     = flag.String("repo", "", "the repository, with its tools in bin")
	migrated = flag.String("migrated", "", "the migrated project that the specs were compiled against")
	out      = flag.String("out", "", "the folder for logs and reports")
)

// The suite's one server, and its clients. BeforeSuite sets them.
var (
	server    *apiserver.Server
	cluster   *apiserver.KindCluster // nil on envtest
	k8s       client.Client
	clientset kubernetes.Interface
)

// needsNode marks the specs that run Pods, which envtest cannot.
var needsNode = Label("node")

func TestE2E(t *testing.T) {
	if *backend == "" || *repo == "" || *migrated == "" || *out == "" {
		t.Fatal("run the suite with `make test-e2e-ssa` or `make test-e2e-envtest`")
	}
	// Ctrl-C also ends a `tee` that reads the output. The next write must not
	// kill the suite while it still has a cluster to delete.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	log.SetLogger(GinkgoLogr)
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(250 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()

	config, reporter := GinkgoConfiguration()
	config.FailOnEmpty = true
	config.FailOnPending = true
	// After Ctrl-C, Ginkgo waits this long for a cluster to be deleted.
	config.GracePeriod = 2 * time.Minute
	reporter.JUnitReport = filepath.Join(*out, *backend, "junit.xml")
	RunSpecs(t, "A migrated operator on "+*backend, config, reporter)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	By("starting " + *backend)
	var err error
	if apiserver.Backend(*backend) == apiserver.Kind {
		cluster, err = apiserver.StartKind(ctx)
		Expect(err).To(Succeed())
		server = cluster.Server
	} else {
		server, err = apiserver.Start(ctx, apiserver.Backend(*backend))
		Expect(err).To(Succeed())
	}
	AddReportEntry("Kubernetes", server.Version)

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		webv1.AddToScheme, webv2.AddToScheme, webbetav1.AddToScheme)
	Expect(builder.AddToScheme(scheme)).To(Succeed())
	k8s, err = client.New(server.Config, client.Options{Scheme: scheme})
	Expect(err).To(Succeed())
	clientset, err = kubernetes.NewForConfig(server.Config)
	Expect(err).To(Succeed())

	By("installing the migrated project's CRDs")
	crds := envtest.CRDInstallOptions{
		Paths:   []string{migratedSample().path("config/crd/bases")},
		MaxTime: time.Minute,
	}
	Expect(envtest.InstallCRDs(server.Config, crds)).To(HaveLen(3))
})

// The unused context makes Ginkgo wait for the deletion when it is interrupted.
var _ = AfterSuite(func(SpecContext) {
	if server != nil {
		Expect(server.Stop()).To(Succeed())
	}
})

// maxLogExports limits how often logs are exported. That takes seconds, and later failures
// mostly follow from the first.
const maxLogExports = 3

var logExports int

// JustAfterEach runs before a spec's clean-up, which deletes its Pods and their logs.
var _ = JustAfterEach(func() {
	spec := CurrentSpecReport()
	failedByItself := spec.Failed() && spec.State != types.SpecStateInterrupted
	if cluster == nil || !failedByItself || logExports == maxLogExports {
		return
	}
	logExports++
	dir := filepath.Join(*out, *backend, "logs", strconv.Itoa(logExports))
	if err := cluster.ExportLogs(dir); err != nil {
		GinkgoWriter.Println("Some cluster logs are missing:", err)
	}
	AddReportEntry("Cluster logs", dir)
})
