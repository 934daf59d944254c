//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const sitesCRD = "sites.web.example.com"

// serveWebhooks runs the migrated manager on the host until the Ginkgo container's specs have
// ended, and has the API server call its webhooks. Only envtest's server can reach the host.
func serveWebhooks(ctx context.Context) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	binary := filepath.Join(dir, "manager")
	migratedSample().run(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd")

	hooks := envtest.WebhookInstallOptions{Paths: []string{migratedSample().path("config/webhook/manifests.yaml")}}
	Expect(hooks.Install(server.Config)).To(Succeed())
	DeferCleanup(hooks.Cleanup)
	setConversion(ctx, fmt.Sprintf(
		`{"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": %s}}`,
		toJSON(apiextensionsv1.WebhookClientConfig{
			URL:      new(fmt.Sprintf("https://%s:%d/convert", hooks.LocalServingHost, hooks.LocalServingPort)),
			CABundle: hooks.LocalServingCAData,
		})))

	manager := exec.Command(binary, "--kubeconfig="+writeKubeconfig(dir), "--health-probe-bind-address=0",
		"--webhook-cert-path="+hooks.LocalServingCertDir, "--webhook-port="+strconv.Itoa(hooks.LocalServingPort))
	manager.Stderr = GinkgoWriter
	Expect(manager.Start()).To(Succeed())
	DeferCleanup(func(ctx SpecContext) {
		Expect(manager.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(manager.Wait()).To(Succeed())
		Expect(k8s.DeleteAllOf(ctx, &admissionv1.MutatingWebhookConfiguration{})).To(Succeed())
		Expect(k8s.DeleteAllOf(ctx, &admissionv1.ValidatingWebhookConfiguration{})).To(Succeed())
		setConversion(ctx, `{"strategy": "None", "webhook": null}`)
		Eventually(ctx, dryRunSiteV2).Should(Succeed(), "the server still calls a webhook")
	})
	Eventually(ctx, dryRunSiteV2).Should(Succeed(), "the webhooks do not answer")
}

func setConversion(ctx context.Context, conversion string) {
	GinkgoHelper()
	sites := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: sitesCRD}}
	mergePatch(ctx, sites, "suite", `{"spec": {"conversion": `+conversion+`}}`)
}

// dryRunSiteV2 sends a dry run of a v2 Site, which calls every registered webhook and stores nothing.
func dryRunSiteV2(ctx context.Context) error {
	key := client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "dry-run"}
	return siteV2.apply(ctx, key, "suite", fields{}, client.DryRunAll)
}

func writeKubeconfig(dir string) string {
	GinkgoHelper()
	const name = "suite"
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{
		Server:                   server.Config.Host,
		CertificateAuthorityData: server.Config.CAData,
	}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{
		ClientCertificateData: server.Config.CertData,
		ClientKeyData:         server.Config.KeyData,
	}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	file := filepath.Join(dir, "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, file)).To(Succeed())
	return file
}
