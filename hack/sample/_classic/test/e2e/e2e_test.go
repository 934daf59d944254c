// The scaffold's own e2e tests are trimmed away, but `kubebuilder create webhook`
// stops if this file is missing.

package e2e
