package checks

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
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
			NeedsPods:  true,
			AlsoJudges: func(step judge.Step) bool { return !step.SkipsComparison },
			Outcomes: func(step judge.Step) []judge.Outcome {
				return append(starts(step), lateFollowings(step)...)
			},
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

func isOfReadiness(step judge.Step) bool { return step.Check == readiness && !step.SkipsComparison }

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

// decidingAboutJobs lists the other samples that have just made a Job as a variation that decides a branch. That branch
// may be one that only a failure leads to, and the fullest variation makes no such choices.
func decidingAboutJobs(s *Scene, listed []*world.Sample) []*world.Sample {
	return slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
		hasJob := len(s.Cluster.Objects(func(o *world.Object) bool {
			return o.Sample == sample.Object.Sample && isJob(o.ID)
		})) > 0
		return !s.varied[sample].Decides || !hasJob || !s.HasPods() || slices.Contains(listed, sample)
	})
}

func isJob(id run.ID) bool { return id.Kind == "Job" && id.IsWorkload() }

// stage plays a step in which something happens to the Pods of some samples.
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

// advance is a stage in which Pods and Jobs only get further.
func advance(
	ctx context.Context, s *Scene, samples []*world.Sample, when string, pods protocol.Stage, jobs protocol.Ending,
) error {
	s.Kubernetes.Pods, s.Kubernetes.Jobs = pods, jobs
	return stage(ctx, s, samples, when, func() error { return nil })
}

// startInStages creates the samples anew with their Pods held back, and leaves them as it has found them.
func startInStages(ctx context.Context, s *Scene) error {
	staged, withJobs := withWorkloads(s, run.ID.IsWorkload), withWorkloads(s, isJob)
	withJobs = append(withJobs, decidingAboutJobs(s, withJobs)...)
	samples := slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
		return !slices.Contains(staged, sample) && !slices.Contains(withJobs, sample)
	})
	if len(samples) == 0 {
		return nil
	}
	found, fullest := map[run.Subject]vary.Variation{}, s.fullest()
	for _, sample := range samples {
		found[sample.Object.Sample] = vary.Variation{Content: sample.Applied()}
	}
	err := createInStages(ctx, s, staged, found)
	if err == nil && s.known == nil {
		err = holdRollout(ctx, s, samples, fullest)
	}
	if err == nil {
		err = failJobs(ctx, s, withJobs, found, "")
	}
	if err == nil && s.known == nil { // any field may say what is to follow a failure
		err = failJobs(ctx, s, withJobs, fullest, ", in its fullest variation")
	}
	if err == nil {
		err = s.clearAway(ctx, "make room for Pods that start at once", samples)
	}
	if err != nil {
		return err
	}
	s.Begin("create with Pods that start at once").SkipsComparison = true
	if err := createWith(ctx, s, samples, found); err != nil {
		return err
	}
	return s.End(ctx)
}

func createWith(ctx context.Context, s *Scene, samples []*world.Sample, contents map[run.Subject]vary.Variation) error {
	return s.createEach(ctx, samples, func(sample *world.Sample) vary.Variation {
		return contents[sample.Object.Sample]
	})
}

func createInStages(
	ctx context.Context, s *Scene, samples []*world.Sample, contents map[run.Subject]vary.Variation,
) error {
	if len(samples) == 0 {
		return nil
	}
	if err := s.clearAway(ctx, "make room for Pods that wait", samples); err != nil {
		return err
	}
	s.Kubernetes.Pods, s.Kubernetes.Jobs = protocol.Pending, protocol.KeepsRunning
	err := stage(ctx, s, samples, "while its Pods are pending", func() error {
		return createWith(ctx, s, samples, contents)
	})
	if err == nil {
		const when = "while its Pods run, and are not ready"
		err = advance(ctx, s, samples, when, protocol.Running, protocol.KeepsRunning)
	}
	if err == nil {
		err = advance(ctx, s, samples, "once its Pods are ready", protocol.Ready, protocol.KeepsRunning)
	}
	if err != nil {
		return err
	}
	return advance(ctx, s, samples, "once its Jobs have ended", protocol.Ready, protocol.Succeeds)
}

// holdRollout edits the samples into their fullest variations, whose Pods get ready only a step later.
func holdRollout(ctx context.Context, s *Scene, samples []*world.Sample, fullest map[run.Subject]vary.Variation) error {
	if len(fullest) == 0 {
		return nil
	}
	s.Kubernetes.Pods = protocol.Running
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
	return advance(ctx, s, samples, "once the Pods of a rollout are ready", protocol.Ready, protocol.Succeeds)
}

// failJobs has the first Jobs of a new sample fail, then those that follow them, and so on. It passes over a sample
// without a content.
func failJobs(
	ctx context.Context, s *Scene, samples []*world.Sample, contents map[run.Subject]vary.Variation, setting string,
) error {
	defer func() { s.Kubernetes.Jobs = protocol.Succeeds }()
	samples = slices.DeleteFunc(slices.Clone(samples), func(sample *world.Sample) bool {
		return contents[sample.Object.Sample].Content == nil
	})
	for succeeding, ordinal := range []string{"first", "second", "third"} {
		when := "after its " + ordinal + " Job has failed" + setting
		err := s.clearAway(ctx, "make room: "+when, samples)
		if err == nil && len(samples) > 0 {
			err = runUpToJob(ctx, s, samples, contents, succeeding, "create: "+when)
		}
		running := runningPods(s)
		samples = slices.DeleteFunc(samples, func(sample *world.Sample) bool {
			return !slices.ContainsFunc(running, func(pod *world.Object) bool {
				return pod.Sample == sample.Object.Sample && pod.Workload != nil && isJob(pod.Workload.ID)
			})
		})
		if err == nil && len(samples) > 0 {
			err = advance(ctx, s, samples, when, protocol.Ready, protocol.Fails)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runUpToJob creates samples, lets their Jobs succeed a number of times, and leaves the next ones running.
func runUpToJob(
	ctx context.Context, s *Scene, samples []*world.Sample, contents map[run.Subject]vary.Variation,
	succeeding int, name string,
) error {
	s.Begin(name).SkipsComparison = true
	s.Kubernetes.Jobs = protocol.KeepsRunning
	err := createWith(ctx, s, samples, contents)
	for ; succeeding > 0 && err == nil; succeeding-- {
		s.Kubernetes.Jobs = protocol.Succeeds
		_, err = s.Kubernetes.TakeTurn(ctx)
		if s.Kubernetes.Jobs = protocol.KeepsRunning; err == nil {
			err = s.Manager.Settle(ctx)
		}
	}
	if err != nil {
		return err
	}
	return s.End(ctx)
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
			return !slices.ContainsFunc(pods, func(pod *world.Object) bool {
				return pod.Sample == sample.Object.Sample
			})
		})
		if len(losers) == 0 {
			return nil
		}
		return stage(ctx, s, losers, when, func() (err error) {
			s.Kubernetes.Pods = protocol.Pending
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
	if err != nil || s.Kubernetes.Pods == protocol.Ready {
		return err
	}
	return advance(ctx, s, samples, "once its lost Pods are back", protocol.Ready, protocol.Succeeds)
}
