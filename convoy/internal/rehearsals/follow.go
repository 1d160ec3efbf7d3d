package rehearsals

import (
	"context"
	"maps"
	"slices"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

const (
	// targetPause is how soon a commit made outside Drover is noticed.
	targetPause = 2 * time.Second
	// rest lets a burst of changes gather into one plan.
	rest = 20 * time.Millisecond
)

type runningJob struct {
	rehearsal.Job
	cancel context.CancelFunc
	done   chan struct{}
}

// follow makes the plan anew after every change, and keeps the running jobs in line with it.
func (s *Service) follow(ctx context.Context) {
	news, unsubscribe := s.Ledger.Feed.Subscribe()
	defer unsubscribe()
	var tips map[rehearsal.Target]rehearsal.Tip
	for ctx.Err() == nil {
		began := time.Now()
		plan, facts, err := s.plan(ctx)
		if err == nil {
			s.keepToPlan(ctx, plan, mergingProjects(facts.Open))
		}
		if !maps.Equal(tips, facts.Tips) {
			tips = facts.Tips
			s.Ledger.Feed.StatusChanged()
		}
		// With many tasks a plan takes longer, and must not use up a core.
		sleep(ctx, max(rest, 4*time.Since(began)))
		if len(plan.Lines) == 0 && err == nil {
			_ = s.Ledger.Feed.NextStored(ctx, news)
			continue
		}
		wait, done := context.WithTimeout(ctx, targetPause)
		_ = s.Ledger.Feed.NextStored(wait, news)
		done()
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// mergingProjects returns those whose targets the merge queue is about to move.
func mergingProjects(open []task.Task) (projects []task.ProjectID) {
	for _, t := range open {
		for _, w := range t.Workspaces {
			if t.InMergeQueue().Pending() {
				projects = append(projects, w.Project)
			}
		}
	}
	return projects
}

// keepToPlan ends the jobs that the plan has overtaken, and starts those whose projects are free.
func (s *Service) keepToPlan(ctx context.Context, plan rehearsal.Plan, merging []task.ProjectID) {
	wanted := slices.DeleteFunc(plan.Jobs, func(job rehearsal.Job) bool { return overlap(job.Projects, merging) })
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, running := range s.running {
		if !slices.ContainsFunc(wanted, running.serves) {
			running.cancel()
		}
	}
	for _, job := range wanted {
		busy := slices.ContainsFunc(s.running, func(running *runningJob) bool { return overlap(running.Projects, job.Projects) })
		if !busy && s.pauses == 0 {
			s.start(ctx, job)
		}
	}
}

func (r *runningJob) serves(job rehearsal.Job) bool { return sameJob(r.Job, job) }

func sameJob(a, b rehearsal.Job) bool {
	return a.Task.ID == b.Task.ID && a.Step.Kind == b.Step.Kind && slices.Equal(a.Onto, b.Onto)
}

// start runs under mu.
func (s *Service) start(ctx context.Context, job rehearsal.Job) {
	jobCtx, cancel := context.WithCancel(ctx)
	running := &runningJob{Job: job, cancel: cancel, done: make(chan struct{})}
	s.running = append(s.running, running)
	s.work.Go(func() {
		defer close(running.done)
		defer cancel()
		if err := s.do(jobCtx, job); err != nil && jobCtx.Err() == nil {
			ledger.Log(job.Task.ID).Error("the rehearsal could not go on", "error", err)
			// The same job comes next, and would fail as fast.
			sleep(jobCtx, targetPause)
		}
		s.mu.Lock()
		s.running = slices.DeleteFunc(s.running, func(other *runningJob) bool { return other == running })
		s.mu.Unlock()
		s.Ledger.Feed.StatusChanged()
	})
}

func overlap(a, b []task.ProjectID) bool {
	return slices.ContainsFunc(a, func(project task.ProjectID) bool { return slices.Contains(b, project) })
}
