package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	planewire "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const readiness = "readiness"

// In all other checks a Pod is ready by the manager's next reconcile. This one stops at each stage on the way.
func init() {
	register(Check{
		Name: readiness,
		Actions: []Action{
			// Right after the upgrade, the old field manager may still hold what a lost Pod takes out of a status.
			{In: []Script{Edits}, Phase: afterUpgrade, Play: losePods},
			{In: []Script{Creations}, Phase: editing, Play: startInStages},
			{In: []Script{Creations}, Phase: onVariation, Play: startInStages},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankReadiness, "readiness-not-followed",
				"The manager does not follow its Pods and Jobs as before, or its Pods no longer start or restart."),
			NeedsPods:     true,
			AlsoJudges:    func(step judge.Step) bool { return !step.SkipsComparison },
			Outcomes:      func(step judge.Step) []judge.Outcome { return append(starts(step), lateFollowings(step)...) },
			Findings:      findOtherRestarts,
			IsTested:      func(t judge.Tested) bool { return slices.ContainsFunc(t.Steps, isOfReadiness) },
			NothingToTest: "it has no Pods",
			Passed: func(t judge.Tested) string {
				return "in " + report.Count(report.CountIf(t.Steps, isOfReadiness), "stage") +
					" of its Pods and Jobs, " + t.NothingWrong()
			},
		},
	})
}

func isOfReadiness(step judge.Step) bool { return step.Check == readiness }

// withWorkloads lists the samples that have had a workload of which a test holds, also if it is gone by now. For a
// variation, it must be one that the variation is the first to bring about.
func withWorkloads(s *Scene, holds func(run.ID) bool) []*world.Sample {
	has := map[run.Subject]bool{}
	for _, step := range s.Run.Steps {
		for _, request := range step.Requests {
			_, isKnown := s.known[request.Object]
			sample := s.Run.SampleOf[request.Object]
			isAsItIs := s.known != nil || step.Contents[sample] == s.Run.LastStep().Contents[sample]
			if request.Creates() && !isKnown && isAsItIs && holds(request.Object) {
				has[sample] = true
			}
		}
	}
	return slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
		return !has[sample.Object.Sample] || !s.HasPods()
	})
}

func isJob(id run.ID) bool { return id.Kind == "Job" && id.IsWorkload() }

// stage plays a step in which something happens to the Pods of some samples, and they then get as far as a turn says.
func stage(ctx context.Context, s *Scene, samples []*world.Sample, when string, act func() error) error {
	s.Begin(when)
	if err := act(); err != nil {
		return err
	}
	for _, sample := range samples {
		s.Describe(sample.Object.Sample, run.Description{When: when})
	}
	return settleThenResync(ctx, s)
}

func allow(s *Scene, pods planewire.Stage, jobs planewire.Ending) func() error {
	return func() error {
		s.Kubernetes.Pods, s.Kubernetes.Jobs = pods, jobs
		return nil
	}
}

// startInStages creates the samples anew with their Pods held back, and leaves them as it has found them.
func startInStages(ctx context.Context, s *Scene) error {
	samples, withJobs := withWorkloads(s, run.ID.IsWorkload), withWorkloads(s, isJob)
	if len(samples) == 0 {
		return nil
	}
	contents := map[*world.Sample]vary.Variation{}
	for _, sample := range samples {
		contents[sample] = vary.Variation{Content: sample.Applied()}
	}
	create := func(samples []*world.Sample) func() error {
		return func() error {
			return s.createEach(ctx, samples, func(sample *world.Sample) vary.Variation { return contents[sample] })
		}
	}
	plays := []func() error{
		func() error { return s.clearAway(ctx, "make room for Pods that wait", samples) },
		allow(s, planewire.Pending, planewire.KeepsRunning),
		func() error { return stage(ctx, s, samples, "while its Pods are pending", create(samples)) },
		func() error {
			const when = "while its Pods run, and are not ready"
			return stage(ctx, s, samples, when, allow(s, planewire.Running, planewire.KeepsRunning))
		},
		func() error {
			return stage(ctx, s, samples, "once its Pods are ready", allow(s, planewire.Ready, planewire.KeepsRunning))
		},
		func() error {
			return stage(ctx, s, samples, "once its Jobs have ended", allow(s, planewire.Ready, planewire.Succeeds))
		},
		func() error { return holdRollout(ctx, s, samples) },
		func() error { return failJobs(ctx, s, withJobs, create(withJobs)) },
		func() error { return s.clearAway(ctx, "make room for Pods that start at once", samples) },
		func() error {
			s.Begin("create with Pods that start at once").SkipsComparison = true
			return create(samples)()
		},
		func() error { return s.End(ctx) },
	}
	for _, play := range plays {
		if err := play(); err != nil {
			return err
		}
	}
	return nil
}

// holdRollout edits the samples into their fullest variations, whose Pods get ready only a step later.
func holdRollout(ctx context.Context, s *Scene, samples []*world.Sample) error {
	fullest := s.Plan.Variations.fullest()
	if s.known != nil || len(fullest) == 0 {
		return nil
	}
	s.Kubernetes.Pods = planewire.Running
	err := s.editEach(ctx, "edit with Pods that do not get ready", func(sample *world.Sample) (jsonobj.Object, string) {
		if v, ok := fullest[sample.Object.Sample]; ok && slices.Contains(samples, sample) {
			return v.Content, v.When + ", while the new Pods are not ready"
		}
		return nil, ""
	})
	if err != nil {
		return err
	}
	s.Run.LastStep().MatchesCreation = false
	return stage(ctx, s, samples, "once the Pods of a rollout are ready", allow(s, planewire.Ready, planewire.Succeeds))
}

// failJobs has the first Jobs of a new sample fail, then those that follow them, and so on.
func failJobs(ctx context.Context, s *Scene, samples []*world.Sample, create func() error) error {
	const most = 3
	defer func() { s.Kubernetes.Jobs = planewire.Succeeds }()
	for n := 0; n < most && len(samples) > 0; n++ {
		if err := s.clearAway(ctx, fmt.Sprint("make room for Jobs that fail, ", n+1), samples); err != nil {
			return err
		}
		s.Begin(fmt.Sprint("create with Jobs that fail, ", n+1)).SkipsComparison = true
		s.Kubernetes.Jobs = planewire.KeepsRunning
		err := create()
		for i := 0; i < n && err == nil; i++ {
			s.Kubernetes.Jobs = planewire.Succeeds
			_, err = s.Kubernetes.TakeTurn(ctx)
			if s.Kubernetes.Jobs = planewire.KeepsRunning; err == nil {
				err = s.Manager.Settle(ctx)
			}
		}
		if err == nil {
			clear(s.Run.LastStep().Descriptions)
			err = s.End(ctx)
		}
		if err != nil {
			return err
		}
		running := slices.DeleteFunc(slices.Clone(samples), func(sample *world.Sample) bool {
			return !slices.ContainsFunc(runningPods(s), func(pod *world.Object) bool {
				return pod.Sample == sample.Object.Sample && pod.Workload != nil && isJob(pod.Workload.ID)
			})
		})
		if len(running) == 0 {
			return nil
		}
		when := "after its " + []string{"first", "second", "third"}[n] + " Job has failed"
		if err := stage(ctx, s, running, when, allow(s, planewire.Ready, planewire.Fails)); err != nil {
			return err
		}
	}
	return nil
}

// runningPods lists those of the samples, whether Kubernetes or the manager has created them.
func runningPods(s *Scene) []*world.Object {
	runs := func(o *world.Object) bool {
		return o.ID.Kind == "Pod" && o.Sample != "" && !s.Run.Inputs[o.ID] &&
			jsonobj.Get(o.Last.Object, "status", "phase") == "Running"
	}
	return append(s.Cluster.Objects(runs), s.Cluster.Dependents(runs)...)
}

// losePods deletes the last Pod of each workload, and then the rest. Their successors start only a step later.
func losePods(ctx context.Context, s *Scene) error {
	samples := withWorkloads(s, run.ID.IsWorkload)
	lose := func(when string, pods []*world.Object) error {
		losers := slices.DeleteFunc(slices.Clone(samples), func(sample *world.Sample) bool {
			return !slices.ContainsFunc(pods, func(pod *world.Object) bool { return pod.Sample == sample.Object.Sample })
		})
		if len(losers) == 0 {
			return nil
		}
		return stage(ctx, s, losers, when, func() (err error) {
			s.Kubernetes.Pods = planewire.Pending
			s.Run.LastStep().Actions, err = actor.Editor{World: s.World}.Delete(ctx, pods)
			return err
		})
	}
	type group struct {
		sample   run.Subject
		workload *world.Object
	}
	pods, last := runningPods(s), map[group]*world.Object{}
	for _, pod := range pods {
		last[group{pod.Sample, pod.Workload}] = pod
	}
	pods = slices.DeleteFunc(pods, func(pod *world.Object) bool { return last[group{pod.Sample, pod.Workload}] != pod })
	err := lose("after one of its Pods is lost", pods)
	if err == nil {
		err = lose("after all of its Pods are lost", runningPods(s))
	}
	if err != nil || s.Kubernetes.Pods == planewire.Ready {
		return err
	}
	return stage(ctx, s, samples, "once its lost Pods are back", allow(s, planewire.Ready, planewire.Succeeds))
}
