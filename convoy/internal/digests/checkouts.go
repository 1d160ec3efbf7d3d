package digests

import (
	"context"
	"errors"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// checkoutProblem is why the user's checkout of a target cannot take some merges.
type checkoutProblem struct {
	why string
	// files are the user's own changes that are in the way.
	files []string
	// tasks are those that it stops, or all of the target's.
	tasks map[task.ID]bool
	all   bool
}

// dropForCheckouts leaves out, with one reason for each checkout, the tasks that it cannot take.
// Rehearsed tasks stay together: if only some landed, the checks of the rest would have to run again.
func (s *Service) dropForCheckouts(ctx context.Context, c *choice) {
	last := map[rehearsal.Target]task.ID{}
	for _, shown := range c.tasks {
		for _, w := range c.page.open[shown.ID].Workspaces {
			if shown.Rehearsed {
				last[rehearsal.TargetOf(w)] = shown.ID
			}
		}
	}
	problems := map[rehearsal.Target]*checkoutProblem{}
	for _, shown := range c.tasks {
		t := c.page.open[shown.ID]
		for _, part := range t.Parts() {
			w := *part.Workspace()
			target := rehearsal.TargetOf(w)
			if shown.Rehearsed && last[target] != t.ID {
				continue
			}
			refusal := s.checkCheckout(s.TaskEnv.ForTask(ctx, t.ID), part, shown.Rehearsed)
			if refusal == nil {
				continue
			}
			if problems[target] == nil {
				problems[target] = &checkoutProblem{tasks: map[task.ID]bool{}}
			}
			problems[target].add(refusal, shown, c.names.of(w))
		}
	}
	c.drop(func(shown api.DigestTask) string {
		for _, w := range c.page.open[shown.ID].Workspaces {
			if problem := problems[rehearsal.TargetOf(w)]; problem != nil && (problem.all || problem.tasks[shown.ID]) {
				return problem.why
			}
		}
		return ""
	})
}

func (p *checkoutProblem) add(refusal *task.Refusal, shown api.DigestTask, project string) {
	p.tasks[shown.ID] = true
	p.all = p.all || shown.Rehearsed
	p.why = project + ": " + refusal.Message
	if refusal.Code == task.CodeUncommitted {
		p.files = distinct(append(p.files, refusal.Files...))
		p.why = fmt.Sprintf("In %s, merging would overwrite your uncommitted changes to %s. Commit, stash or move them, then merge again.", project, task.Names(p.files, 10))
	}
}

// checkCheckout returns only what the checkout refuses. The merge queue reports any other failure.
func (s *Service) checkCheckout(ctx context.Context, part task.Task, rehearsed bool) *task.Refusal {
	w := *part.Workspace()
	repo, err := s.Ledger.Git.Open(ctx, w.Repo)
	if err != nil {
		return nil //nolint:nilerr // The merge queue reports it.
	}
	if rehearsed {
		err = repo.CheckCheckoutAt(ctx, w, part.Rehearsal.Commits[part.Index()])
	} else if forecast, _ := repo.Foresee(ctx, w, w.Checkpoint, ""); forecast.Tree != "" {
		err = repo.CheckCheckout(ctx, forecast)
	}
	refusal, _ := errors.AsType[*task.Refusal](err)
	return refusal
}
