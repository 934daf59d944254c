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
	// secretWord also matches the sample of a Kind such as ExternalSecret, so it does not judge an objectOrPatch.
	secretWord    = regexp.MustCompile(`(?i)kubeconfig|credential|password|secret`)
	objectOrPatch = regexp.MustCompile(`\b(apiVersion|op)"?:`)
	// privateKey matches a key file, and that of a cloud's service account.
	privateKey = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY|"private_key":\s*"-----BEGIN`)
)

// isSecret reports whether a file looks like one that holds a key, a token or a kubeconfig.
// name is what a build calls it, which differs from its path if that is through a link.
func isSecret(name string, file found) bool {
	if goInput.MatchString(filepath.Base(name)) {
		return false
	}
	data, _ := os.ReadFile(file.path) // one that cannot be read cannot be copied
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

// holdsOnlyCredentials reports whether a file is a kubeconfig, or has no objects but Secrets.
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
