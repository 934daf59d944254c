package observer

import (
	"k8s.io/client-go/rest"
)

// Unthrottled returns a client's config without a rate limit, which would only make a rehearsal
// take longer. It takes any type, since its callers are found by their names alone.
func Unthrottled[T any](value T) T {
	if config, ok := any(&value).(**rest.Config); ok && *config != nil {
		*config = rest.CopyConfig(*config)
		(*config).QPS = -1
		(*config).RateLimiter = nil
	}
	return value
}

// InsteadOf takes rest.InClusterConfig, and returns what stands in for it outside a Pod.
func InsteadOf(func() (*rest.Config, error)) func() (*rest.Config, error) {
	return func() (*rest.Config, error) {
		config := &rest.Config{Host: settings.Host, BearerToken: settings.Token}
		config.WrapTransport = provider{}.WrapTransport
		config.CAData = settings.CA
		return config, nil
	}
}
