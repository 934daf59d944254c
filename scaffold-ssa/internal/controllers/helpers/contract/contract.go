// Package contract tests the helpers of package ssa on a real kube-apiserver. Run it with make test-helpers.
//
// The contract is that a helper stores what the classic call (Update, CreateOrUpdate) would have stored, except that it
// may keep what other managers have added. TestRealHistories plays random sequences of actions on two objects, one
// written by each, and compares them after every step. TestRealCases has the cases that are written by hand.
package contract

import (
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// CountRequests makes every client of config count its requests. The tests of package ssa use it too.
func CountRequests(config *rest.Config, requests *atomic.Int64) {
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, requests} })
}

type counting struct {
	next     http.RoundTripper
	requests *atomic.Int64
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return c.next.RoundTrip(request)
}
