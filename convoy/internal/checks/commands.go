package checks

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// RunChecks runs a settled task's checks again, on its worktree as it is now. It
// returns once they are in the queue. No result makes up for a turn that was not valid.
func (s *Service) RunChecks(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpCheck)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	checks := 0
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := s.Projects.SettingsOf(ctx, repo, t, *part.Workspace())
		checks += len(r.Checks)
		return err
	})
	switch {
	case err != nil:
		return api.Task{}, err
	case checks == 0 && !t.Last().Verdict.AwaitsChecks():
		return api.Task{}, task.Refuse(task.CodeInvalid, "Task %s has no checks; add one in the project's settings, or with `drover project set --check CMD`.", t.ID)
	}
	// Counts what was edited by hand. The checks report a worktree that cannot be read.
	_, _ = s.Reviews.Refresh(ctx, t.ID.Whole())
	t, err = s.Ledger.Update(t.ID, queueChecks)
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// queueChecks makes a settled task wait for a run of its checks.
func queueChecks(t *task.Task) error {
	t.Last().Checks = nil
	return t.Become(task.Checking)
}

// Commands returns what Drover has run for a task, and is running now.
func (s *Service) Commands(ctx context.Context, ref task.Ref, outputOnly bool) (api.Commands, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Commands{}, err
	}
	// Read before the record, so that a command that ends in between is in one of them.
	purpose, live := s.Workspace.Commands.Current(t.ID)
	if t, err = s.Store.FindTask(t.ID); err != nil {
		return api.Commands{}, err
	}
	c := api.Commands{Standing: t.CheckStanding(), Checks: []task.Check{}, Service: s.Workspace.Commands.DescribeService(t.ID)}
	for _, attempt := range t.Attempts {
		if attempt.Setup != nil {
			c.Setup = attempt.Setup
		}
		if attempt.Checks != nil || attempt.Number == len(t.Attempts) && t.State == task.Checking {
			c.Checks = append([]task.Check{}, attempt.Checks...)
			c.Attempt = attempt.Number
		}
	}
	if running := s.TrialOf(t.ID); running.Where != "" {
		c.Checks = []task.Check{}
		c.Attempt = len(t.Attempts)
		c.Trial = running.Where
	} else if failure := t.Proof.Failure; failure != nil && t.State.Settled() && t.Last().Verdict.Action == task.ActionFixMerge {
		c.Checks = failure.Checks
		c.Attempt = len(t.Attempts)
		c.Trial = failure.Where()
	}
	switch {
	case purpose == task.ForSetup:
		c.Setup = &live
	case purpose == task.ForCheck && !slices.ContainsFunc(c.Checks, func(c task.Check) bool { return c.Command == live.Command && c.Workspace == live.Workspace }):
		c.Checks = append(c.Checks, task.Check{Execution: live})
	}
	if outputOnly {
		return c, nil
	}
	if err := s.describeConfigured(ctx, t, &c); err != nil {
		c.Problem = err.Error()
	}
	return c, ctx.Err()
}

func (s *Service) describeConfigured(ctx context.Context, t task.Task, c *api.Commands) error {
	if t.State.Closed() {
		return nil
	}
	judged := t.State.Settled() && t.EverStarted()
	standing := task.StandingNone
	err := s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := s.Projects.SettingsOf(ctx, repo, t, *part.Workspace())
		c.Configured = append(c.Configured, r.Commands()...)
		c.Undecided = append(c.Undecided, r.Undecided...)
		if err != nil || !judged || len(r.Checks) == 0 {
			return err
		}
		_, tree, err := repo.Current(ctx, *part.Workspace())
		standing = standing.And(part.StandingFor(r.Checks, tree))
		if !t.Linked() {
			c.Tree = tree
		}
		return err
	})
	if err != nil || !judged {
		return err
	}
	c.Standing = standing
	return s.Workspace.NoteStanding(t, standing)
}
