package convoy

import (
	"context"
	"time"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/environ"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/attempt"
	"drover/convoy/internal/batches"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/connections"
	"drover/convoy/internal/convoys"
	"drover/convoy/internal/digests"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/guard"
	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/night"
	"drover/convoy/internal/opinions"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/rehearsals"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/schedules"
	"drover/convoy/internal/subtasks"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/terminals"
	"drover/convoy/internal/tools"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/unblock"
	"drover/convoy/internal/webhooks"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// buildFoundation makes what every service needs: the ledger, the queue, the agents, the environments and Git.
func (e *Engine) buildFoundation(settings store.Settings, now func() time.Time) {
	e.Ledger = &ledger.Ledger{Store: e.store, Home: e.home, Work: folders.PrepareWork(e.home, e.env.Home())}
	e.Queue = &queue.Queue{Store: e.store, Ledger: e.Ledger, Now: now}
	e.Turns = &turns.Service{Ledger: e.Ledger}
	e.TaskEnv = &taskenv.Service{Store: e.store, Home: e.home, Env: e.env, Ledger: e.Ledger}
	e.Roster = &roster.Service{Store: e.store, Home: e.home, Env: e.env, Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv}
	e.Roster.Open(settings, e.self)
	e.checker = e.Roster.Checker
	e.TaskEnv.Checker = e.checker

	var err error
	e.environs, err = environ.New(environ.Config{
		Store: e.store, Keychain: e.TaskEnv.Keychain(), Session: e.env, OnRestored: e.Queue.Dispatch,
		WithFolders: func(env proc.Env) proc.Env { return e.checker.EnvFrom(env, "") },
	})
	ledger.LogFailure(err)
	e.TaskEnv.Environs = e.environs

	sandboxFor := func(env proc.Env, reach worktree.Reach) sandbox.Policy { return e.Workspace.GitPolicy(env, reach) }
	e.git = worktree.New(e.TaskEnv.GitRunner(sandboxFor, folders.HomeMark(e.home)))
	e.git.StoreIn(folders.StoresFolder(e.home))
	e.git.CanMount(sandbox.CanMount)
	e.Ledger.Git = e.git
	e.TaskEnv.Git = e.git
}

// buildServices makes the other services, lowest first. Each is given only those before it.
func (e *Engine) buildServices() {
	e.Projects = &projects.Service{
		Store: e.store, Git: e.git, Home: e.home, Env: e.env, Self: e.self, Environs: e.environs,
		Ledger: e.Ledger, TaskEnv: e.TaskEnv, Roster: e.Roster,
	}
	e.Connections = &connections.Service{Store: e.store, Home: e.home, Checker: e.checker, Ledger: e.Ledger, TaskEnv: e.TaskEnv}
	e.Guard = &guard.Service{Git: e.git, Home: e.home, Ledger: e.Ledger, Queue: e.Queue}
	e.Workspace = &workspace.Service{
		Store: e.store, Git: e.git, Home: e.home, Env: e.env, Self: e.self,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Projects: e.Projects,
	}
	e.Agy = &agy.Service{Store: e.store, Home: e.home, Self: e.self, Checker: e.checker, Ledger: e.Ledger, TaskEnv: e.TaskEnv}
	e.Reviews = &reviews.Service{Store: e.store, Git: e.git, Ledger: e.Ledger, Projects: e.Projects, Workspace: e.Workspace}
	e.Checks = &checks.Service{Store: e.store, Ledger: e.Ledger, Queue: e.Queue, Projects: e.Projects, Workspace: e.Workspace, Reviews: e.Reviews}
	e.Tasks = &tasks.Service{
		Store: e.store, Git: e.git, Home: e.home, Env: e.env, Environs: e.environs,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Turns: e.Turns, Roster: e.Roster, Projects: e.Projects,
		Workspace: e.Workspace, Agy: e.Agy, Reviews: e.Reviews,
	}
	e.Asking = &asking.Service{Store: e.store, Ledger: e.Ledger, Queue: e.Queue, Turns: e.Turns, TaskEnv: e.TaskEnv, Workspace: e.Workspace, Tasks: e.Tasks}
	e.Unblock = &unblock.Service{
		Store: e.store, Ledger: e.Ledger, TaskEnv: e.TaskEnv, Projects: e.Projects, Workspace: e.Workspace, Checks: e.Checks, Tasks: e.Tasks,
	}
	e.Land = &land.Service{
		Store: e.store, Git: e.git,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Roster: e.Roster, Projects: e.Projects, Workspace: e.Workspace,
		Reviews: e.Reviews, Checks: e.Checks, Tasks: e.Tasks,
	}
	e.Rehearsals = &rehearsals.Service{
		Store: e.store, Git: e.git,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Workspace: e.Workspace, Reviews: e.Reviews, Tasks: e.Tasks, Land: e.Land,
	}
	e.Subtasks = &subtasks.Service{
		Store:  e.store,
		Ledger: e.Ledger, Queue: e.Queue, Turns: e.Turns, Roster: e.Roster, Workspace: e.Workspace, Reviews: e.Reviews,
		Tasks: e.Tasks, Asking: e.Asking,
	}
	e.Tools = &tools.Service{
		Store: e.store, Home: e.home, Port: e.port, Bridge: e.bridge, Runners: e.runners,
		Ledger: e.Ledger, TaskEnv: e.TaskEnv, Turns: e.Turns, Projects: e.Projects, Connections: e.Connections, Workspace: e.Workspace,
		Asking: e.Asking, Subtasks: e.Subtasks,
	}
	e.Attempt = &attempt.Service{
		Store: e.store, Git: e.git, Runners: e.runners, Environs: e.environs,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Turns: e.Turns, Roster: e.Roster, Workspace: e.Workspace,
		Agy: e.Agy, Reviews: e.Reviews, Checks: e.Checks, Tasks: e.Tasks, Asking: e.Asking, Land: e.Land,
		Subtasks: e.Subtasks, Tools: e.Tools, Guard: e.Guard,
	}
	e.Opinions = &opinions.Service{
		Store: e.store, Git: e.git,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Turns: e.Turns, Roster: e.Roster, Workspace: e.Workspace,
		Reviews: e.Reviews, Tasks: e.Tasks, Attempt: e.Attempt,
	}
	e.Terminals = &terminals.Service{
		Store: e.store, Home: e.home, Self: e.self, Checker: e.checker,
		Ledger: e.Ledger, TaskEnv: e.TaskEnv, Roster: e.Roster, Workspace: e.Workspace, Agy: e.Agy,
	}
	e.Convoys = &convoys.Service{
		Store: e.store, Git: e.git, Home: e.home,
		Ledger: e.Ledger, Queue: e.Queue, Roster: e.Roster, Projects: e.Projects, Reviews: e.Reviews, Checks: e.Checks, Tasks: e.Tasks,
		Land: e.Land,
	}
	e.Batches = &batches.Service{Store: e.store, Env: e.env, Ledger: e.Ledger, Queue: e.Queue, Roster: e.Roster, Projects: e.Projects, Tasks: e.Tasks}
	e.Schedules = &schedules.Service{Store: e.store, Ledger: e.Ledger, Queue: e.Queue, Projects: e.Projects, Tasks: e.Tasks, Convoys: e.Convoys}
	e.Digests = &digests.Service{
		Store:  e.store,
		Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Reviews: e.Reviews, Land: e.Land, Batches: e.Batches, Rehearsals: e.Rehearsals,
		Status: e.Status,
	}
	e.Night = &night.Service{Store: e.store, Ledger: e.Ledger, Queue: e.Queue, Checks: e.Checks, Rehearsals: e.Rehearsals}
	e.Webhooks = &webhooks.Service{
		Store: e.store, Ledger: e.Ledger, Queue: e.Queue, TaskEnv: e.TaskEnv, Projects: e.Projects, Workspace: e.Workspace, Night: e.Night,
	}
	e.Workspace.Open()
	e.Reviews.Open()
}

// connectUpwards gives the lower services their only ways to reach a higher one.
func (e *Engine) connectUpwards() {
	e.Ledger.Summarize = e.summarize
	e.Ledger.OnWaiting = func(id task.ID) { e.Queue.Add(queue.Key{Task: id}) }
	e.Ledger.OnManyQueued = e.Queue.Requeue
	e.Ledger.BeforeOp = func(ctx context.Context, t task.Task, op task.Op) (task.Task, error) {
		t, err := e.TaskEnv.ReadyEnvironment(ctx, t, op)
		if err != nil {
			return t, err
		}
		return t, e.Agy.ClearWorktree(ctx, t, op)
	}
	e.Queue.Turns = queue.Worker{Run: e.Attempt.Run, Abandon: e.Attempt.SettleFromJournal}
	e.Queue.Opinions = queue.Worker{Run: e.Opinions.Run, Abandon: e.Opinions.SettleFromJournal}
	e.Queue.EnvironmentHold = e.TaskEnv.Hold
	e.Queue.ScheduleHold = e.Schedules.BudgetHold
	e.Queue.JoinHold = e.Tasks.JoinHold
	e.Tasks.Rehearsed = e.Rehearsals.Passed
	e.Projects.OnChanged = e.Workspace.ProjectChanged
	e.Projects.BeforeRemoval = func(ctx context.Context, id task.ProjectID) error {
		_, err := e.Webhooks.Remove(ctx, id)
		return err
	}
	e.Projects.OnSettings = e.Asking.SettingsChanged
	e.Projects.OnAnswered = e.Tasks.GoOnAnswered
	e.Land.SendBack = e.Rehearsals.SendBack
	e.git.LeaveOut(e.Agy.HookStandIn)
	e.git.TakeSpares(e.Workspace.SpareOf)
}
