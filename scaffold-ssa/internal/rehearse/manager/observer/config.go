package observer

import (
	"k8s.io/client-go/rest"
)

// Unthrottled returns a client's config without a rate limit, which would only make a rehearsal
// take longer. It takes any type, since calls are wrapped by their names, without type-checking.
func Unthrottled[T any](value T) T {
	if config, ok := any(&value).(**rest.Config); ok && *config != nil {
		*config = rest.CopyConfig(*config)
		(*config).QPS = -1
		(*config).RateLimiter = nil
	}
	return value
}

// InsteadOf returns a stand-in for rest.InClusterConfig. It takes the original only to keep its import in use.
func InsteadOf(func() (*rest.Config, error)) func() (*rest.Config, error) {
	return func() (*rest.Config, error) {
		config := &rest.Config{Host: settings.Host, BearerToken: settings.Token}
		config.WrapTransport = provider{}.WrapTransport
		config.CAData = settings.CA
		return config, nil
	}
}
