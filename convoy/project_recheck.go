package convoy

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// RunChecks runs a settled task's checks again, on its worktree as it is now. It
// returns once the task is checking. No result makes up for a turn that was not valid.
func (e *Engine) RunChecks(ctx context.Context, prefix task.ID) (api.Task, error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpCheck)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	checks := 0
	err = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := e.recipeOf(ctx, repo, t, *part.Workspace())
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
	_, _ = e.Refresh(ctx, t.ID)
	e.mu.Lock()
	ending := e.runs[t.ID]
	e.mu.Unlock()
	if ending != nil {
		<-ending.done
	}
	t, err = e.update(t.ID, func(t *task.Task) error {
		t.Last().Checks = nil
		return t.Become(task.Checking)
	})
	if err != nil {
		return api.Task{}, err
	}
	e.mu.Lock()
	if !e.closing {
		e.occupy(t.ID, t, func(ctx context.Context, _ task.ID) error { return e.recheck(ctx, t) })
	}
	e.mu.Unlock()
	return e.summarize(t), nil
}

// recheck settles a task that is checking an attempt which was judged before.
func (e *Engine) recheck(ctx context.Context, t task.Task) error {
	p := e.prove(ctx, t, nil)
	found, marked := e.lookAfterChecks(context.WithoutCancel(ctx), t)
	return e.conclude(ctx, t.ID, func(t *task.Task) error {
		attempt := t.Last()
		// Checks prove a conflict that was resolved by hand, as they do any other edit.
		resolved := attempt.Verdict.Reason == task.Conflict && !marked && p.standing != task.StandingNone
		if v := attempt.Verdict; v.AwaitsChecks() || resolved {
			v.State, v.Reason, v.Detail, v.Advice, v.Action = task.Ready, "", readyDetail(attempt.Unchanged), "", ""
		}
		recordFindings(t, found)
		return p.apply(t)
	})
}

// lookAfterChecks returns each workspace's findings, and whether an update's conflict markers may still be there.
func (e *Engine) lookAfterChecks(ctx context.Context, t task.Task) (found []workFindings, marked bool) {
	err := e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		base, tree, err := repo.Current(ctx, w)
		if err != nil {
			return err
		}
		found = append(found, e.findingsOf(ctx, repo, part, base, tree))
		if len(w.Conflicted) == 0 {
			return nil
		}
		now, err := repo.Snapshot(ctx, w)
		if err != nil {
			return err
		}
		files, err := repo.Markers(ctx, w, now.Commit)
		marked = marked || len(unresolved(w, files)) > 0
		return err
	})
	return found, marked || err != nil
}

// FixChecks continues a task with the output of its failed checks.
func (e *Engine) FixChecks(ctx context.Context, prefix task.ID) (api.Task, error) {
	commands, err := e.Commands(ctx, prefix, true)
	if err != nil {
		return api.Task{}, err
	}
	if commands.Trial != "" {
		// The agent needs the target's commits to see that failure.
		return e.Resolve(ctx, prefix, api.UpdateFromBase{})
	}
	prompt := task.FixPrompt(commands.Checks)
	if prompt == "" {
		return api.Task{}, task.Refuse(task.CodeWrongState, "No check of this task has failed, so there is nothing to send; run the checks first.")
	}
	return e.Continue(ctx, prefix, api.Continuation{Prompt: prompt})
}

// Commands returns what Drover has run for a task, and is running now.
func (e *Engine) Commands(ctx context.Context, prefix task.ID, outputOnly bool) (api.Commands, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return api.Commands{}, err
	}
	// Read before the record, so that a command that ends in between is in one of them.
	purpose, live := e.shells.current(t.ID)
	if t, err = e.store.FindTask(t.ID); err != nil {
		return api.Commands{}, err
	}
	c := api.Commands{Standing: t.CheckStanding(), Checks: []task.Check{}, Service: e.shells.describeService(t.ID)}
	for _, attempt := range t.Attempts {
		if attempt.Setup != nil {
			c.Setup = attempt.Setup
		}
		if attempt.Checks != nil || attempt.Number == len(t.Attempts) && t.State == task.Checking {
			c.Checks, c.Attempt = append([]task.Check{}, attempt.Checks...), attempt.Number
		}
	}
	if running := e.trialOf(t.ID); running.where != "" {
		c.Checks, c.Attempt, c.Trial = []task.Check{}, len(t.Attempts), running.where
	} else if failure := t.Proof.Failure; failure != nil && t.State.Settled() && t.Last().Verdict.Action == task.ActionFixMerge {
		c.Checks, c.Attempt, c.Trial = failure.Checks, len(t.Attempts), failure.Where()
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
	if err := e.describeRecipe(ctx, t, &c); err != nil {
		c.Problem = err.Error()
	}
	return c, ctx.Err()
}

func (e *Engine) describeRecipe(ctx context.Context, t task.Task, c *api.Commands) error {
	if t.State.Closed() {
		return nil
	}
	judged, standing := t.State.Settled() && t.EverStarted(), task.StandingNone
	err := e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := e.recipeOf(ctx, repo, t, *part.Workspace())
		c.Configured, c.Undecided = append(c.Configured, r.Commands()...), append(c.Undecided, r.undecided...)
		if err != nil || !judged || len(r.Checks) == 0 {
			return err
		}
		_, tree, err := repo.Current(ctx, *part.Workspace())
		if standing = standing.And(part.StandingFor(r.Checks, tree)); !t.Linked() {
			c.Tree = tree
		}
		return err
	})
	if err != nil || !judged {
		return err
	}
	c.Standing = standing
	return e.noteStanding(t, standing)
}
