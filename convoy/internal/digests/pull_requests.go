package digests

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// OpenPullRequests pushes each task that is proven and not held, and opens a pull request with only its own work.
func (s *Service) OpenPullRequests(ctx context.Context, request api.LandAll) (api.LandedAll, error) {
	release, err := s.landing.Take(ctx)
	if err != nil {
		return api.LandedAll{}, err
	}
	defer release()
	c, err := s.choose(ctx, request)
	if err != nil {
		return api.LandedAll{}, err
	}
	c.PullRequests = true
	c.drop(func(shown api.DigestTask) string {
		t := c.page.open[shown.ID]
		if before := c.page.prerequisites(t); len(before) > 0 {
			return mergeFirst("It started from other work", before)
		}
		// Moved onto its target alone, it could fail its checks and would no longer be ready.
		repairedTogether := slices.ContainsFunc(stepsOf(t), func(step task.AutopilotStep) bool { return step.Kind == task.StepFixTogether })
		if before := c.page.fittedTo(t); len(before) > 0 && repairedTogether {
			return mergeFirst(fitted, before)
		}
		return ""
	})
	if request.DryRun {
		return c.asIfLanded(), nil
	}
	// Each pull request takes a task out of the rehearsal, which would begin again every time.
	defer s.Rehearsals.Pause()()
	for _, shown := range c.tasks {
		if ctx.Err() != nil {
			return api.LandedAll{}, context.Cause(ctx)
		}
		s.openPullRequest(ctx, c, shown)
	}
	return c.LandedAll, nil
}

const fitted = "It was fitted to other work in the rehearsal"

// openPullRequest opens one for each project that a task has changed.
func (s *Service) openPullRequest(ctx context.Context, c *choice, shown api.DigestTask) {
	t := c.page.open[shown.ID]
	reviewed := strings.Split(shown.Reviewed, ",")
	landed := api.LandedTask{NamedTask: c.names.named(t)}
	for _, part := range t.Parts() {
		if part.Workspace().Stat.Files == 0 {
			continue
		}
		push := api.Push{Confirmation: task.Confirmation{Reviewed: reviewed[part.Index()]}, PullRequest: &api.NewPullRequest{}}
		published, err := s.Land.Push(s.TaskEnv.ForTask(ctx, t.ID), part.Ref(), push)
		if err != nil {
			ledger.Log(t.ID).Info("it got no pull request")
			c.leaveOut(t, c.page.whyNotPushed(t, ledger.InProject(*part.Workspace(), err)))
			return
		}
		url := published.ComparePage
		if published.PullRequest != nil && url == "" {
			url = published.PullRequest.URL
		}
		landed.Notes = append(landed.Notes, part.Workspace().Say(published.Notes...)...)
		if landed.URL != "" {
			landed.Notes = append(landed.Notes, part.Workspace().Say(url)...)
			continue
		}
		landed.URL = url
		landed.Commit = published.Pushed.Commit
	}
	c.Landed = append(c.Landed, landed)
}

func (p *page) whyNotPushed(t task.Task, err error) string {
	refusal, refused := errors.AsType[*task.Refusal](err)
	if before := p.fittedTo(t); refused && refusal.Code == task.CodeConflict && len(before) > 0 {
		return mergeFirst(fitted, before)
	}
	return err.Error()
}

// fittedTo returns the open tasks that t's repairs had to fit. If the steps name none, that is all whose work it took in.
func (p *page) fittedTo(t task.Task) (before []task.Task) {
	var met []task.Task
	for _, id := range t.FittedTo {
		other, open := p.open[id]
		if !open {
			continue
		}
		before = append(before, other)
		if slices.ContainsFunc(stepsOf(t), func(step task.AutopilotStep) bool { return slices.Contains(step.Others, id) }) {
			met = append(met, other)
		}
	}
	if len(met) > 0 {
		return met
	}
	return before
}

func mergeFirst(cause string, before []task.Task) string {
	var names []string
	for _, t := range before {
		names = append(names, t.Named())
	}
	return cause + ", which its pull request must not carry. Merge " + task.Names(names, 5) + " first."
}
