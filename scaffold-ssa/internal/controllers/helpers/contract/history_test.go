//go:build e2e

package contract

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	firstSeed = flag.Uint64("seed", 1, "that of the first history")
	histories = flag.Uint64("histories", 300, "how many to play")
)

const (
	// historiesPerKind is how many consecutive seeds share a generated Kind.
	historiesPerKind = 20
	// historiesPerServer bounds the CRDs and the revisions that one server has to keep.
	historiesPerServer = 1000
	maxFailures        = 5
)

// history is a sequence of steps. Its seed picks the controller, and which helpers that uses.
type history struct {
	seed  uint64
	steps []step
}

// step is one action. It has its own seed, so that it does the same when shrink removes other steps.
type step struct {
	action *action
	seed   uint64
}

func newHistory(seed uint64) history {
	d := newDice(seed + 1<<40)
	h := history{seed: seed, steps: []step{{&reconcile, d.Uint64()}}}
	for range 4 + d.IntN(7) {
		h.steps = append(h.steps, step{pick(d, actions...), d.Uint64()})
	}
	return h
}

func TestRealHistories(t *testing.T) {
	var counts tally
	for from, end := *firstSeed, *firstSeed+*histories; from < end && !t.Failed(); from += historiesPerServer {
		t.Run(fmt.Sprint("from ", from), func(t *testing.T) {
			playAll(t, from, min(end, from+historiesPerServer), &counts)
		})
	}
	t.Logf("%d histories; steps by action: %s", *histories, &counts)
	// An action that is always skipped would test nothing.
	for _, a := range actions {
		if counts.steps[a.name] == 0 && *histories >= 300 && !t.Failed() {
			t.Errorf("no history has played %q", a.name)
		}
	}
}

func playAll(t *testing.T, from, end uint64, counts *tally) {
	kinds := map[uint64]*generatedKind{}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for n := from / historiesPerKind; n <= (end-1)/historiesPerKind; n++ {
		kinds[n] = generateKind(n)
		crds = append(crds, kinds[n].crd())
	}
	s := startServer(t, crds...)

	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(3)
	for _, n := range slices.Sorted(maps.Keys(kinds)) {
		p := &player{server: s, kind: kinds[n], counts: counts}
		p.client = s.connect(t, schemeWith(t, map[string]runtime.Object{p.kind.name: &Generated{}}), &p.requests)
		group.Go(func() error {
			for seed := max(from, n*historiesPerKind); seed < min(end, (n+1)*historiesPerKind); seed++ {
				h := newHistory(seed)
				if failures.Load() < maxFailures && p.play(t.Context(), h) != nil {
					failures.Add(1)
					t.Errorf("SEED=%d HISTORIES=1, shrunk:\n%v", seed, p.shrink(t, h))
				}
			}
			return nil
		})
	}
	_ = group.Wait()
}

// player plays the histories of one Kind in turn, so that it can count the requests of each call.
type player struct {
	*server
	kind     *generatedKind
	client   client.Client
	requests atomic.Int64
	counts   *tally
}

// shrink removes each step that the history fails without too, and returns the failure of what is left.
func (p *player) shrink(t *testing.T, h history) error {
	failure := p.play(t.Context(), h)
	for i := len(h.steps) - 1; i >= 0; i-- {
		shorter := history{h.seed, slices.Delete(slices.Clone(h.steps), i, i+1)}
		if err := p.play(t.Context(), shorter); err != nil {
			h, failure = shorter, err
		}
	}
	return failure
}

// tally counts the steps that were played and compared.
type tally struct {
	sync.Mutex
	steps map[string]int
}

func (t *tally) count(name string) {
	t.Lock()
	defer t.Unlock()
	t.steps = with(t.steps, name, t.steps[name]+1)
}

func (t *tally) String() string {
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(t.steps)) {
		counts = append(counts, fmt.Sprintf("%s %d", name, t.steps[name]))
	}
	return strings.Join(counts, ", ")
}
