package convoy

import (
	"cmp"
	"context"
	"errors"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/fleet"
	"drover/convoy/schedule"
	"drover/convoy/task"
	"drover/worktree"
)

var errSameBase = errors.New("The base had not changed.")

// launchRun starts a schedule's live run in the background, unless that is under
// way. It returns nil if the engine is closing. The caller holds scheduler.mu.
func (e *Engine) launchRun(s task.Schedule) *launch {
	launches := e.scheduler.launches
	if launches[s.ID] != nil || e.scheduler.ctx.Err() != nil {
		return launches[s.ID]
	}
	ctx, cancel := context.WithCancel(e.scheduler.ctx)
	l, run := &launch{cancel: cancel, done: make(chan struct{})}, *schedule.Live(&s)
	launches[s.ID] = l
	e.scheduler.working.Go(func() {
		defer close(l.done)
		defer cancel()
		leftOut, err := e.startRun(ctx, s, run)
		e.scheduler.mu.Lock()
		defer e.scheduler.mu.Unlock()
		delete(launches, s.ID)
		if ctx.Err() != nil {
			return
		}
		if err := e.recordStart(s.ID, leftOut, err); err != nil {
			log.Printf("schedule %s: %v", s.ID, err)
		}
	})
	return l
}

func (e *Engine) recordStart(id, leftOut string, failure error) error {
	s, err := e.store.Schedule(id)
	run := schedule.Live(&s)
	if run == nil {
		return err
	}
	switch refusal, _ := errors.AsType[*task.Refusal](failure); {
	case failure == nil:
		run.State, run.Reason = task.RunRunning, leftOut
	case errors.Is(failure, errSameBase):
		schedule.End(&s, task.RunSkipped, strings.TrimSpace(failure.Error()+" "+leftOut))
	case refusal != nil && refusal.Code == task.CodeRemote && !run.Manual && !s.Paused:
		schedule.Postpone(&s, sentence(failure), e.scheduler.now())
	default:
		schedule.End(&s, task.RunFailed, sentence(failure))
	}
	return e.putSchedule(s)
}

func sentence(err error) string { return strings.TrimRight(task.OneLine(err.Error(), 400), ".") + "." }

// startRun makes a run's task or convoy, unless a crash came after that. A
// repository that fails is left out while there are others, and leftOut says so.
func (e *Engine) startRun(ctx context.Context, s task.Schedule, run task.Run) (leftOut string, err error) {
	if len(e.tasksOf(run)) > 0 {
		return "", nil
	}
	// A run gets nothing from a shell that asks for it now.
	ctx = environ.WithCaller(ctx, nil)
	p := e.planNow(s)
	bases, failures := make([]worktree.Base, len(p.Repos)), make([]error, len(p.Repos))
	fleet.Each(len(p.Repos), func(i int) { bases[i], failures[i] = e.scheduledBase(ctx, p, p.Repos[i], s.Projects[i]) })
	request := api.NewConvoy{Prompt: p.Prompt, Agents: p.Agents, Checks: p.Checks, Limit: p.Limit}
	for i, repo := range p.Repos {
		switch {
		case failures[i] != nil:
			request.Skipped = append(request.Skipped, task.Skipped{Repo: repo, Problem: sentence(failures[i])})
		case !run.Manual && p.IfChanged && bases[i].Commit == s.Bases[s.Projects[i]]:
			continue
		}
		request.Repos = append(request.Repos, api.ConvoyRepo{Path: repo, Base: bases[i].Name, Commit: bases[i].Commit})
	}
	switch {
	case len(request.Skipped) == len(p.Repos):
		return "", failures[0]
	case len(request.Skipped) == len(request.Repos):
		return describeLeftOut(request.Skipped), errSameBase
	case run.Convoy != "":
		convoy, err := e.startConvoy(ctx, request, run.Convoy, s.ID)
		return describeLeftOut(convoy.Skipped), err
	}
	var only recruit
	only.Options = p.Agents[0]
	if err := e.checkRecruit(ctx, &only, request, request.Repos[0]); err != nil {
		return "", err
	}
	_, err = e.startTask(ctx, only.checked, run.Task, task.Origin{Schedule: s.ID})
	return "", err
}

func describeLeftOut(all []task.Skipped) (text string) {
	for _, skipped := range all {
		text = task.OneLine(text+" "+filepath.Base(skipped.Repo)+" was left out: "+skipped.Problem, 1000)
	}
	return text
}

// scheduledBase resolves a plan's base. A fetch moves no local branch: the task
// starts from the remote's commit, and still lands on the local branch.
func (e *Engine) scheduledBase(ctx context.Context, p task.Plan, path string, project task.ProjectID) (worktree.Base, error) {
	repo, err := e.openRepo(ctx, path)
	if err != nil {
		return worktree.Base{}, err
	}
	base, _, err := e.startingPoint(ctx, repo, project, p.Base)
	if err != nil || !p.Fetch {
		return base, err
	}
	upstream, err := repo.UpstreamOf(ctx, base)
	if err == nil {
		base.Commit, err = repo.Fetch(ctx, upstream)
	}
	return base, err
}

// tasksOf returns the tasks that a run has made.
func (e *Engine) tasksOf(run task.Run) (tasks []task.Task) {
	if convoy, err := e.store.FindConvoy(run.Convoy); err == nil {
		tasks, _ = e.store.Members(convoy)
	} else if t, err := e.store.FindTask(run.Task); err == nil {
		tasks = append(tasks, t)
	}
	return tasks
}

// anyGoingOn also counts a task that waits out a usage limit.
func anyGoingOn(tasks []task.Task) bool {
	return slices.ContainsFunc(tasks, func(t task.Task) bool { return t.State.Active() || !t.Parked.IsZero() })
}

// concludeRun ends a schedule's live run if all its tasks have settled. It has
// failed only if none of them came out well.
func (e *Engine) concludeRun(s *task.Schedule) (ended bool) {
	run := schedule.Live(s)
	if run == nil || run.State != task.RunRunning {
		return false
	}
	tasks := e.tasksOf(*run)
	if anyGoingOn(tasks) {
		return false
	}
	var good, changed int
	var failures []string
	for _, t := range tasks {
		switch outcomeOf(t) {
		case task.NeedsAttention:
			failures = append(failures, cmp.Or(e.summarize(t).Detail, "The task needed attention."))
		case task.Ready:
			good++
			if s.Bases == nil {
				s.Bases = map[task.ProjectID]string{}
			}
			s.Bases[t.Workspaces[0].Project] = t.Workspaces[0].BaseCommit
			if t.State == task.Merged || t.Workspaces[0].Stat.Files > 0 {
				changed++
			} else if s.FileUnchanged && t.State == task.Ready {
				e.fileAway(t.ID)
			}
		}
	}
	state, reason := task.RunReady, run.Reason
	switch {
	case good == 0 && len(failures) > 0:
		state, reason = task.RunFailed, failures[0]
	case good == 0:
		state = task.RunStopped
	case len(failures) > 0:
		reason = strings.TrimSpace(task.Count(len(failures), "task") + " failed. " + reason)
	case changed == 0:
		state = task.RunUnchanged
	}
	schedule.End(s, state, task.OneLine(reason, 1000))
	return true
}

// outcomeOf returns the state in which a task settled, even if it has been closed since.
func outcomeOf(t task.Task) task.State {
	if t.State.Closed() {
		return t.Before
	}
	return t.State
}

// fileAway discards a task, which keeps its result and can be restored.
func (e *Engine) fileAway(id task.ID) {
	e.scheduler.working.Go(func() {
		if _, err := e.Discard(e.scheduler.ctx, id); err != nil {
			log.Printf("filing task %s away: %v", id, err)
		}
	})
}
