package fuzz

import (
	"flag"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/replay"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	firstSeed  = flag.Int("seed", 1, "the seed of the first pair; each of the others has the next")
	pairs      = flag.Int("pairs", 40, "how many pairs of CRDs to try")
	showAlarms = flag.Bool("alarms", false, "show each alarm for which the server has no witness")
)

// pairsPerServer bounds the CRDs on one server, which grows slow with many.
const pairsPerServer = 50

// rules is [compat.Compare], or a replacement for it.
type rules func([]revision.Pair) []report.Finding

// verdicts holds the errors for one pair: alarms are from the rules, and witnessed from the replay on the server.
type verdicts struct {
	pair              revision.Pair
	alarms, witnessed []report.Finding
}

func (v verdicts) isWrongPass() bool { return len(v.alarms) == 0 && len(v.witnessed) > 0 }

func TestRulesAgreeWithTheServer(t *testing.T) {
	var harmless, alarms int
	unwitnessed := map[string]int{}
	for seed, v := range tryPairs(t, compat.Compare, *firstSeed, *pairs) {
		if v.isWrongPass() {
			t.Errorf("seed %d is a wrong pass:%s\n%s\n%s",
				seed, fixture.Describe(v.witnessed), v.witnessed[0].Witness, diffOf(v.pair))
		}
		if len(v.alarms) == 0 {
			harmless++
			continue
		}
		alarms++
		if len(v.witnessed) == 0 {
			unwitnessed[v.alarms[0].Rule]++
		}
		if len(v.witnessed) == 0 && *showAlarms {
			t.Logf("seed %d has no witness:%s", seed, fixture.Describe(v.alarms))
		}
	}
	t.Logf("%d pairs called harmless and %d with an alarm; without a witness: %v", harmless, alarms, unwitnessed)
}

func TestRulesThatSayNothingAreCaught(t *testing.T) {
	silent := func([]revision.Pair) []report.Finding { return nil }
	for _, v := range tryPairs(t, silent, 1, 20) {
		if v.isWrongPass() {
			return
		}
	}
	t.Error("the server has objected to none of the pairs")
}

func tryPairs(t *testing.T, judge rules, first, count int) iter.Seq2[int, verdicts] {
	return func(yield func(int, verdicts) bool) {
		for start := first; start < first+count; start += pairsPerServer {
			server, stop := clustertest.StartUntil(t)
			for seed := start; seed < min(start+pairsPerServer, first+count); seed++ {
				if !yield(seed, tryPair(t, server, judge, dice{rand.New(rand.NewPCG(uint64(seed), 0))})) {
					return
				}
			}
			stop()
		}
	}
}

// tryPair generates pairs until the server accepts both CRDs and some objects of the old one, and replays that pair.
func tryPair(t *testing.T, server *cluster.Cluster, judge rules, d dice) verdicts {
	// Only a pair that the rules call harmless can be a wrong pass, so three in four are chosen to be such pairs.
	wantsAlarm := d.oneIn(4)
	isAccepted := func(crd *crdschema.CRD) bool {
		err := server.Validate(t.Context(), crd)
		fixture.Must(t, server.Failure())
		return err == nil
	}
	nowhere := func(*crdschema.CRD, string, crdschema.Path) report.Position { return report.Position{} }
	for tries := 0; ; tries++ {
		old := d.crd()
		origin := &revision.Origin{Before: []*crdschema.CRD{old}, Locate: nowhere}
		origin.After = []*crdschema.CRD{d.changed(old)}
		changed := origin.Pairs()
		foreseen := slices.DeleteFunc(judge(changed), func(f report.Finding) bool { return f.Severity != report.Error })
		isWanted := wantsAlarm == (len(foreseen) > 0) || tries > 100
		if len(changed) == 0 || !isWanted || !isAccepted(old) || !isAccepted(changed[0].New) {
			continue
		}
		r := replay.Replay{Server: server, Samples: d.objects(old), RuleFindings: foreseen}
		part, err := r.Run(t.Context(), changed)
		if err != nil {
			t.Fatalf("%v\n%s", err, diffOf(changed[0]))
		}
		if slices.ContainsFunc(part.Checks, func(r report.Result) bool { return r.Status != report.Skipped }) {
			return verdicts{pair: changed[0], alarms: foreseen, witnessed: part.Findings}
		}
	}
}

func diffOf(pair revision.Pair) string {
	text := func(crd *crdschema.CRD) string {
		data, _ := yaml.Marshal(crd.Spec.Versions) // API types always encode
		return string(data)
	}
	old := text(pair.Old)
	const wholeFile = 1000
	diff, _ := udiff.ToUnified("old", "new", old, udiff.Lines(old, text(pair.New)), wholeFile)
	return diff
}
