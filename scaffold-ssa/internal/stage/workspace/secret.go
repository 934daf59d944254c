package workspace

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v3"
)

var (
	secretName = regexp.MustCompile(`(?i)^\.env|\.(env|pem|key|p12|pfx|jks|keystore|token|tfvars|tfstate)$|` +
		`^id_(rsa|dsa|ecdsa|ed25519)|^(\.netrc|\.npmrc|\.pypirc|token)$`)
	// secretWord also matches the sample of a Kind such as ExternalSecret, so it is not applied to manifests whose
	// content matches objectOrPatch.
	secretWord    = regexp.MustCompile(`(?i)kubeconfig|credential|password|secret`)
	objectOrPatch = regexp.MustCompile(`\b(apiVersion|op)"?:`)
	// privateKey matches a PEM key, and the JSON key of a cloud service account.
	privateKey = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY|"private_key":\s*"-----BEGIN`)
)

// isSecret reports whether a file seems to hold a key, a token or a kubeconfig, judging by its name and content. name
// is the path by which a build opens the file, which differs from file.path if it is a symlink.
func isSecret(name string, file walkedFile) bool {
	if goInput.MatchString(filepath.Base(name)) {
		return false
	}
	data, _ := os.ReadFile(file.path) // an unreadable file cannot be copied either
	isObject := manifest.MatchString(name) && objectOrPatch.Match(data)
	for _, base := range []string{filepath.Base(name), filepath.Base(file.path)} {
		if secretName.MatchString(base) || (secretWord.MatchString(base) && !isObject) {
			return true
		}
	}
	if bytes.Contains(data, []byte(crdKind)) {
		return false
	}
	return (bytes.Contains(data, []byte("PRIVATE KEY")) && privateKey.Match(data)) || holdsOnlyCredentials(data)
}

// holdsOnlyCredentials reports whether every YAML document in data is a kubeconfig or a Secret.
func holdsOnlyCredentials(data []byte) bool {
	if !bytes.Contains(data, []byte("Secret")) && !bytes.Contains(data, []byte("users")) {
		return false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	holdsAny := false
	for {
		var object *struct {
			APIVersion      string `yaml:"apiVersion"`
			Kind            string
			Clusters, Users yaml.Node
		}
		if err := decoder.Decode(&object); err != nil {
			return holdsAny && errors.Is(err, io.EOF)
		}
		if object == nil {
			continue
		}
		isKubeconfig := !object.Clusters.IsZero() && !object.Users.IsZero()
		if !isKubeconfig && (object.APIVersion != "v1" || object.Kind != "Secret") {
			return false
		}
		holdsAny = true
	}
}
