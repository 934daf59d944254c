package manager

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// Sandbox is what stands in for a Pod: a folder, a port and a certificate. One manager at a time uses it.
type Sandbox struct {
	// Certificate is for 127.0.0.1, and ends with that of its issuer.
	Certificate []byte
	key         []byte
	dir         string
	server      *rest.Config
	webhookPort int
}

// Pod is what a manager gets in production.
type Pod struct {
	Args      []string
	Env       map[string]string
	Namespace string
	// Token is that of its ServiceAccount.
	Token string
	// Files are by their paths in the container. Mounts are the paths that lead to them, or to empty folders.
	Files  map[string][]byte
	Mounts []string
	// CertDirs are the mounts of Secrets that something else, such as cert-manager, would create.
	CertDirs []string
	// ProjectDirs are real folders. A path into one is left as it is, even if a mount has the same prefix.
	ProjectDirs []string
}

// NewSandbox makes a sandbox in a private folder.
func NewSandbox(dir string, server *rest.Config) (*Sandbox, error) {
	box := &Sandbox{dir: dir, server: server}
	var err error
	box.Certificate, box.key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, err
	}
	// Nobody holds the port between two managers. It is below the ephemeral range, so no outgoing connection takes it.
	const first, count = 20000, 12000
	for range 100 {
		box.webhookPort = first + rand.IntN(count)
		var listener net.Listener
		listener, err = net.Listen("tcp", box.WebhookAddress())
		if err == nil {
			return box, listener.Close()
		}
	}
	return nil, fmt.Errorf("no port is free for the manager's webhooks: %w", err)
}

func (box *Sandbox) WebhookAddress() string { return fmt.Sprintf("127.0.0.1:%d", box.webhookPort) }

// root stands for the top of the container's file system.
func (box *Sandbox) root() string { return filepath.Join(box.dir, "pod") }

// inRoot returns the real path of a file of the container. It cannot lead out of the root.
func (box *Sandbox) inRoot(name string) string {
	return filepath.Join(box.root(), filepath.Join("/", name))
}

// defaultCertDir is controller-runtime's, given our TMPDIR.
const defaultCertDir = "/tmp/k8s-webhook-server/serving-certs"

// servedCertDir has the certificate that the webhook server presents. A manager may overwrite the default one.
const servedCertDir = "/var/run/scaffold-ssa"

func (box *Sandbox) certDir() string { return box.inRoot(servedCertDir) }

// prepare makes the root anew, as for a new Pod. Of the user's environment, only PATH is passed on.
func (box *Sandbox) prepare(pod Pod) (args, env []string, err error) {
	const home, kubeconfig = "/home", "/home/.kube/config"
	files := map[string][]byte{}
	maps.Copy(files, pod.Files)
	for _, dir := range append([]string{defaultCertDir, servedCertDir}, pod.CertDirs...) {
		files[dir+"/tls.crt"] = box.Certificate
		files[dir+"/ca.crt"] = box.Certificate
		files[dir+"/tls.key"] = box.key
	}
	files[namespaceFile] = []byte(pod.Namespace)
	files[kubeconfig], err = box.kubeconfig(pod)
	errs := []error{err, os.RemoveAll(box.root())}
	for name, data := range files {
		errs = append(errs, os.MkdirAll(filepath.Dir(box.inRoot(name)), 0o700))
		errs = append(errs, os.WriteFile(box.inRoot(name), data, 0o600))
	}
	for _, mount := range pod.Mounts {
		if _, isFile := files[mount]; !isFile {
			errs = append(errs, os.MkdirAll(box.inRoot(mount), 0o700))
		}
	}

	for _, arg := range pod.Args {
		args = append(args, box.moved(arg, pod))
	}
	env = []string{"PATH=" + os.Getenv("PATH")}
	for _, name := range slices.Sorted(maps.Keys(pod.Env)) {
		env = append(env, name+"="+box.moved(pod.Env[name], pod))
	}
	// The last value of a variable wins, so no manifest or config can aim the manager at another cluster.
	env = append(env, "HOME="+box.inRoot(home), "TMPDIR="+box.inRoot("/tmp"), "KUBECONFIG="+box.inRoot(kubeconfig))
	return args, env, errors.Join(errs...)
}

// moved rewrites a value or a flag that names a path on a mount, so that it leads into the root.
func (box *Sandbox) moved(text string, pod Pod) string {
	if slices.ContainsFunc(pod.ProjectDirs, func(dir string) bool { return strings.Contains(text, dir) }) {
		return text
	}
	start := 0
	if strings.HasPrefix(text, "-") {
		start = strings.Index(text, "=") + 1
	}
	for _, mount := range pod.Mounts {
		if strings.HasPrefix(text[start:]+"/", mount+"/") {
			// A program may append a name to a folder's path, so a final slash stays.
			return text[:start] + box.inRoot(text[start:]) + text[len(strings.TrimRight(text, "/")):]
		}
	}
	return text
}

func (box *Sandbox) kubeconfig(pod Pod) ([]byte, error) {
	const name = "rehearsal"
	cluster := &clientcmdapi.Cluster{Server: box.server.Host, CertificateAuthorityData: box.server.CAData}
	user := &clientcmdapi.AuthInfo{
		Token:        pod.Token,
		AuthProvider: &clientcmdapi.AuthProviderConfig{Name: wire.AuthProvider},
	}
	context := &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: pod.Namespace}
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: context},
		CurrentContext: name,
	})
}
