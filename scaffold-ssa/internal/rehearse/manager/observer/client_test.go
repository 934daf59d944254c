package observer

import (
	"context"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// lagging is a client whose cache has nothing while the events are paused.
type lagging struct{ client.Client }

func (lagging) Create(context.Context, client.Object, ...client.CreateOption) error { return nil }

func (lagging) Get(_ context.Context, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	if traffic.resumed != nil {
		return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
	}
	return nil
}

func TestARetryFindsWhatTheReconcileHasCreated(t *testing.T) {
	for name, c := range map[string]struct {
		action wire.Action
		asked  string
		want   []bool
	}{
		"what it has created": {wire.PauseCache, "made", []bool{false, true, true}},
		"another object":      {wire.PauseCache, "other", []bool{false, false, false}},
		"a frozen cache":      {wire.FreezeCache, "made", []bool{false, false, false}},
	} {
		start(t)
		execute(wire.Command{Action: c.action})
		watched := watchedClient{lagging{}}
		fixture.Must(t, watched.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "made"}}))
		var found []bool
		for range c.want {
			found = append(found, watched.Get(t.Context(), client.ObjectKey{Name: c.asked}, &corev1.Secret{}) == nil)
		}
		if !slices.Equal(found, c.want) {
			t.Errorf("%s is found: %v", name, found)
		}
	}
}
