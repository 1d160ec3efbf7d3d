package digests

import (
	"context"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// outcome gathers what became of each task in a step on all of them.
type outcome struct {
	api.LandedAll
	names projectNames
}

func (o *outcome) leaveOut(t task.Task, why string) {
	at := slices.IndexFunc(o.LeftOut, func(group api.LeftOutTasks) bool { return group.Why == why })
	if at < 0 {
		at = len(o.LeftOut)
		o.LeftOut = append(o.LeftOut, api.LeftOutTasks{Why: why})
	}
	o.LeftOut[at].Tasks = append(o.LeftOut[at].Tasks, o.names.named(t))
}

// choice is the tasks that a step is about to land, in order, and its outcome so far.
type choice struct {
	outcome
	page  *page
	tasks []api.DigestTask
}

// drop leaves out each task for which why has a reason, and those that started from its work.
func (c *choice) drop(why func(api.DigestTask) string) {
	lands := map[task.ID]bool{}
	c.tasks = slices.DeleteFunc(c.tasks, func(shown api.DigestTask) bool {
		reason := why(shown)
		if before, waits := c.page.missing(shown.ID, lands); waits && reason == "" {
			reason = landsAfter(before)
		}
		if reason != "" {
			c.leaveOut(c.page.open[shown.ID], reason)
		}
		lands[shown.ID] = reason == ""
		return reason != ""
	})
}

// choose looks at the worktrees, waits for the rehearsal, and returns what the request lets land.
func (s *Service) choose(ctx context.Context, request api.LandAll) (*choice, error) {
	if err := s.lookAtWorktrees(ctx, request.Project); err != nil {
		return nil, err
	}
	shown := map[task.ID]string{}
	for _, item := range request.Shown {
		shown[item.Task] = item.Reviewed
	}
	wanted := func(id task.ID) bool {
		_, listed := shown[id]
		return listed || request.Shown == nil
	}
	p, err := s.awaitRehearsal(ctx, request.Project, wanted)
	if err != nil {
		return nil, err
	}
	c := &choice{page: p, tasks: slices.DeleteFunc(slices.Clone(p.landing), func(t api.DigestTask) bool { return !wanted(t.ID) })}
	c.names = p.names
	c.LandedAll = api.LandedAll{Landed: []api.LandedTask{}, LeftOut: []api.LeftOutTasks{}, DryRun: request.DryRun}
	c.leaveOutUnproven(wanted, request.Shown != nil)
	c.drop(func(now api.DigestTask) string {
		if request.Shown != nil && !sameWork(p.open[now.ID], shown[now.ID], now.Reviewed) {
			return "It has changed since it was shown. Look at it again."
		}
		return ""
	})
	return c, nil
}

// lookAtWorktrees finds files that were edited by hand, which no record tells of.
func (s *Service) lookAtWorktrees(ctx context.Context, project task.ProjectID) error {
	p, err := s.readPage(ctx, project)
	if err != nil {
		return err
	}
	for _, shown := range p.landing {
		if !shown.Rehearsed {
			// A worktree that cannot be read is refused by the gate, which says why.
			_, _ = s.Reviews.Refresh(s.TaskEnv.ForTask(ctx, shown.ID), shown.ID.Whole())
		}
	}
	return s.Rehearsals.Refresh(ctx)
}

// awaitRehearsal returns the page once the rehearsal has caught up with the wanted tasks.
func (s *Service) awaitRehearsal(ctx context.Context, project task.ProjectID, wanted func(task.ID) bool) (*page, error) {
	news, unsubscribe := s.Ledger.Feed.Subscribe()
	defer unsubscribe()
	for {
		began := time.Now()
		p, err := s.readPage(ctx, project)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(p.Working, func(t api.DigestTask) bool { return wanted(t.ID) && p.rehearsing(t.ID) }) {
			return p, nil
		}
		// A large page takes time to read, which the rehearsal needs more.
		time.Sleep(max(ledger.UpdatePause, 2*time.Since(began)))
		if err := s.Ledger.Feed.NextStored(ctx, news); err != nil {
			return nil, err
		}
	}
}

func (p *page) rehearsing(id task.ID) bool {
	t := p.open[id]
	line, found := p.lines[id]
	return rehearsal.TakesPart(&t) && (!found || line.Standing == rehearsal.Pending)
}

// leaveOutUnproven reports the work that stays behind. A task that has nothing to land
// by a merge is reported only if it was shown as one that has.
func (c *choice) leaveOutUnproven(wanted func(task.ID) bool, shown bool) {
	leave := func(tasks []api.DigestTask, why string) {
		for _, t := range tasks {
			if wanted(t.ID) {
				c.leaveOut(c.page.open[t.ID], why)
			}
		}
	}
	for _, need := range c.page.Needs {
		why := need.Sentence
		if need.Kind == api.NeedQuestion {
			why = "Its agent has a question for you."
		}
		if need.Task != nil {
			leave([]api.DigestTask{*need.Task}, why)
		}
		leave(need.Waiting, why)
		leave(need.Rivals, why)
	}
	leave(c.page.LeftOut, "You left it out.")
	for _, t := range c.page.Working {
		why := t.Why
		if t.State.Active() {
			why = "It has not finished."
		}
		leave([]api.DigestTask{t}, why)
	}
	if shown {
		leave(slices.Concat(c.page.Answered, c.page.Others), "It no longer has anything to merge.")
	}
}

// sameWork compares two values of [api.DigestTask.Reviewed].
func sameWork(t task.Task, shown, now string) bool {
	earlier := strings.Split(shown, ",")
	if len(earlier) != len(t.Workspaces) {
		return false
	}
	for i, work := range strings.Split(now, ",") {
		if !t.Workspaces[i].SameWork(earlier[i], work) {
			return false
		}
	}
	return true
}

// asIfLanded is the outcome of a dry run.
func (c *choice) asIfLanded() api.LandedAll {
	for _, shown := range c.tasks {
		c.Landed = append(c.Landed, api.LandedTask{NamedTask: c.names.named(c.page.open[shown.ID])})
	}
	return c.LandedAll
}
