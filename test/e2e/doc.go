// Package e2e tests a migrated operator on a real cluster. It knows the tool only as a binary,
// and reaches the cluster through package apiserver.
//
// Run it with hack/e2e.sh, which compiles the specs against builders that the tool has just generated.
package e2e
