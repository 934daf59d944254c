// Package helpers tests the package that migrate --helpers has written into the sample, with
// random objects on envtest. Run it with make test-helpers.
package helpers
