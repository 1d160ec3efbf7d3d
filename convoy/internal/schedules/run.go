package schedules

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/fleet"
	"drover/convoy/internal/convoys"
	"drover/convoy/internal/ledger"
	"drover/convoy/schedule"
	"drover/convoy/task"
	"drover/worktree"
)

var errSameBase = errors.New("The base had not changed.")

// launchRun starts a schedule's live run in the background, unless that is under
// way. It returns nil if the engine is closing. The caller holds scheduler.changing.
func (s *Service) launchRun(saved task.Schedule) *launch {
	launches := s.State.launches
	if launches[saved.ID] != nil || s.State.ctx.Err() != nil {
		return launches[saved.ID]
	}
	ctx, cancel := context.WithCancel(s.State.ctx)
	l := &launch{cancel: cancel, done: make(chan struct{})}
	run := *schedule.Live(&saved)
	launches[saved.ID] = l
	s.State.working.Go(func() {
		defer close(l.done)
		defer cancel()
		leftOut, err := s.startRun(ctx, saved, run)
		release, _ := s.State.changing.Take(context.Background()) // This context never ends.
		defer release()
		delete(launches, saved.ID)
		if ctx.Err() != nil {
			return
		}
		if err := s.recordStart(saved.ID, leftOut, err); err != nil {
			slog.Error("a run could not be recorded", "schedule", saved.ID, "error", err)
		}
	})
	return l
}

func (s *Service) recordStart(id, leftOut string, failure error) error {
	saved, err := s.Store.Schedule(id)
	run := schedule.Live(&saved)
	if run == nil {
		return err
	}
	switch refusal, _ := errors.AsType[*task.Refusal](failure); {
	case failure == nil:
		run.State = task.RunRunning
		run.Reason = leftOut
	case errors.Is(failure, errSameBase):
		schedule.End(&saved, task.RunSkipped, strings.TrimSpace(failure.Error()+" "+leftOut))
	case refusal != nil && refusal.Code == task.CodeRemote && !run.Manual && !saved.Paused:
		schedule.Postpone(&saved, sentence(failure), s.State.now())
	default:
		schedule.End(&saved, task.RunFailed, sentence(failure))
	}
	return s.putSchedule(saved)
}

func sentence(err error) string { return strings.TrimRight(task.OneLine(err.Error(), 400), ".") + "." }

// startRun makes a run's task or convoy, unless a crash came after that. A
// repository that fails is left out while there are others, and leftOut says so.
func (s *Service) startRun(ctx context.Context, saved task.Schedule, run task.Run) (leftOut string, err error) {
	if len(s.tasksOf(run)) > 0 {
		return "", nil
	}
	// A run gets nothing from a shell that asks for it now.
	ctx = environ.WithCaller(ctx, nil)
	p := s.planNow(saved)
	bases := make([]worktree.Base, len(p.Repos))
	failures := make([]error, len(p.Repos))
	fleet.Each(len(p.Repos), func(i int) { bases[i], failures[i] = s.scheduledBase(ctx, p, p.Repos[i], saved.Projects[i]) })
	request := api.NewConvoy{Prompt: p.Prompt, Agents: p.Agents, Checks: p.Checks, Limit: p.Limit, Autopilot: p.Autopilot}
	for i, repo := range p.Repos {
		switch {
		case failures[i] != nil:
			request.Skipped = append(request.Skipped, task.Skipped{Repo: repo, Problem: sentence(failures[i])})
		case !run.Manual && p.IfChanged && bases[i].Commit == saved.Bases[saved.Projects[i]]:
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
		convoy, err := s.Convoys.StartConvoy(ctx, request, run.Convoy, saved.ID)
		return describeLeftOut(convoy.Skipped), err
	}
	var only convoys.PlannedTask
	only.Options = p.Agents[0]
	if err := s.Convoys.CheckPlanned(ctx, &only, request, request.Repos[0]); err != nil {
		return "", err
	}
	_, err = s.Tasks.StartTask(ctx, only.Checked, run.Task, task.Origin{Schedule: saved.ID})
	return "", err
}

func describeLeftOut(all []task.Skipped) (text string) {
	for _, skipped := range all {
		text = task.OneLine(text+" "+task.ProjectName(skipped.Repo)+" was left out: "+skipped.Problem, 1000)
	}
	return text
}

// scheduledBase resolves a plan's base. A fetch moves no local branch: the task
// starts from the remote's commit, and still lands on the local branch.
func (s *Service) scheduledBase(ctx context.Context, p task.Plan, path string, project task.ProjectID) (worktree.Base, error) {
	repo, err := s.Ledger.OpenRepo(ctx, path)
	if err != nil {
		return worktree.Base{}, err
	}
	base, _, err := s.Projects.FreshStartingPoint(ctx, repo, project, p.Base)
	if err != nil || !p.Fetch {
		return base, err
	}
	upstream, err := repo.UpstreamOf(ctx, base)
	if err == nil {
		base.Commit, err = s.Projects.Fetch(ctx, repo, upstream)
	}
	return base, err
}

// tasksOf returns the tasks that a run has made.
func (s *Service) tasksOf(run task.Run) (tasks []task.Task) {
	if convoy, err := s.Store.FindConvoy(run.Convoy); err == nil {
		tasks, _ = s.Store.Members(convoy)
	} else if t, err := s.Store.FindTask(run.Task); err == nil {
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
func (s *Service) concludeRun(saved *task.Schedule) (ended bool) {
	run := schedule.Live(saved)
	if run == nil || run.State != task.RunRunning {
		return false
	}
	tasks := s.tasksOf(*run)
	if anyGoingOn(tasks) {
		return false
	}
	var good, changed int
	var failures []string
	for _, t := range tasks {
		switch outcomeOf(t) {
		case task.NeedsAttention:
			failures = append(failures, cmp.Or(s.Ledger.Summarize(t).Detail, "The task needed attention."))
		case task.Ready:
			good++
			if saved.Bases == nil {
				saved.Bases = map[task.ProjectID]string{}
			}
			saved.Bases[t.Workspaces[0].Project] = t.Workspaces[0].BaseCommit
			if t.State == task.Merged || t.Workspaces[0].Stat.Files > 0 {
				changed++
			} else if saved.FileUnchanged && t.State == task.Ready {
				s.discardUnchanged(t.ID)
			}
		}
	}
	state := task.RunReady
	reason := run.Reason
	switch {
	case good == 0 && len(failures) > 0:
		state = task.RunFailed
		reason = failures[0]
	case good == 0:
		state = task.RunStopped
	case len(failures) > 0:
		reason = strings.TrimSpace(task.Count(len(failures), "task") + " failed. " + reason)
	case changed == 0:
		state = task.RunUnchanged
	}
	schedule.End(saved, state, task.OneLine(reason, 1000))
	return true
}

// outcomeOf returns the state in which a task settled, even if it has been closed since.
func outcomeOf(t task.Task) task.State {
	if t.State.Closed() {
		return t.Before
	}
	return t.State
}

// discardUnchanged discards a task, which keeps its result and can be restored.
func (s *Service) discardUnchanged(id task.ID) {
	s.State.working.Go(func() {
		if _, err := s.Tasks.Discard(s.State.ctx, id.Whole()); err != nil {
			ledger.Log(id).Error("could not be discarded as unchanged", "error", err)
		}
	})
}
