// Package convoy is the engine. It builds the services in convoy/internal, starts
// and stops them, and puts together what they know of a task. Package server puts
// them on the wire.
package convoy

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/environ"
	"drover/convoy/environ/checkout"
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
	"drover/convoy/runner"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Config is what an engine needs. Its caller must hold the data folder's lock.
type Config struct {
	Home api.Home
	// Env is the environment of whoever starts the engine. Only its session's variables are used.
	Env proc.Env
	// Self is the path of the drover command.
	Self string
	// Port is where the API is served. An agent's browser is kept from it.
	Port int
	// Now is the clock of the queue and the schedules, and Ticks makes the queue look at it. Nil is the real one.
	Now   func() time.Time
	Ticks <-chan time.Time
	// Execute lets a test play the agents. Nil is the runner.
	Execute attempt.Executor
}

// Engine runs the tasks of one data folder. It is safe for concurrent use.
type Engine struct {
	// The services, lowest first. docs/architecture.md says what each is for.
	Ledger      *ledger.Ledger
	Queue       *queue.Queue
	Turns       *turns.Service
	TaskEnv     *taskenv.Service
	Roster      *roster.Service
	Projects    *projects.Service
	Connections *connections.Service
	Guard       *guard.Service
	Workspace   *workspace.Service
	Agy         *agy.Service
	Reviews     *reviews.Service
	Checks      *checks.Service
	Tasks       *tasks.Service
	Asking      *asking.Service
	Unblock     *unblock.Service
	Land        *land.Service
	Rehearsals  *rehearsals.Service
	Subtasks    *subtasks.Service
	Tools       *tools.Service
	Digests     *digests.Service
	Attempt     *attempt.Service
	Opinions    *opinions.Service
	Terminals   *terminals.Service
	Convoys     *convoys.Service
	Batches     *batches.Service
	Schedules   *schedules.Service
	Night       *night.Service
	Webhooks    *webhooks.Service

	home api.Home
	// env is the session's environment, and environs holds those of tasks.
	env      proc.Env
	environs *environ.Service
	self     string
	port     int
	store    *store.Store
	checker  *availability.Checker
	git      *worktree.Git
	bridge   *bridge.Server
	runners  *runner.Pool
	// stopBackground ends the work that goes on between commands, and waits for it.
	stopBackground func()
	detached       atomic.Bool
	replaced       atomic.Bool
}

// Open starts an engine: it takes over what an earlier one left running, and picks up the queue.
func Open(cfg Config) (*Engine, error) {
	e, err := open(cfg, (*Engine).pickUp)
	if err != nil {
		return nil, err
	}
	if cfg.Ticks == nil {
		cfg.Ticks = time.Tick(tickPause)
	}
	e.startBackground(cfg.Ticks)
	e.Schedules.Start()
	e.Rehearsals.Start()
	return e, nil
}

// MayHaveLeftovers reports whether an engine went without ending its runner, or a
// command of its own such as a check. It does not open the store.
func MayHaveLeftovers(home api.Home) bool {
	return runner.Left(home) || folders.CommandLedger(home).HasEntries()
}

// StopLeftovers stops and settles what an earlier engine left running, and starts nothing.
func StopLeftovers(cfg Config) error {
	e, err := open(cfg, func(e *Engine) error {
		e.Queue.StopStarting()
		_, err := e.recoverFromCrash()
		return err
	})
	if err != nil {
		return err
	}
	awaitSettled := e.Queue.Drain(agents.HaltStop)
	awaitSettled()
	return e.release()
}

// open builds an engine, and calls start.
func open(cfg Config, start func(*Engine) error) (*Engine, error) {
	db, err := store.Open(cfg.Home.Private())
	if err != nil {
		return nil, err
	}
	slog.Info("engine started", "version", api.Version, "pid", os.Getpid())
	e := &Engine{home: cfg.Home, env: environ.Neutral(cfg.Env), self: cfg.Self, port: cfg.Port, store: db}
	if e.bridge, err = bridge.Listen(); err != nil {
		_ = db.Close()
		return nil, err
	}
	if cfg.Now == nil {
		// Without the monotonic clock, which stops while the computer sleeps.
		cfg.Now = func() time.Time { return time.Now().Round(0) }
	}
	err = e.build(cfg.Now)
	if err == nil {
		e.Attempt.Execute = cfg.Execute
		err = start(e)
	}
	if err != nil {
		_ = e.bridge.Close()
		_ = db.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) build(now func() time.Time) error {
	settings, err := e.store.Settings()
	if err != nil {
		return err
	}
	if err := folders.PrepareFolders(e.home); err != nil {
		return err
	}
	e.runners = runner.Open(runner.Config{Home: e.home, Self: e.self, Env: e.env})
	e.buildFoundation(settings, now)
	e.buildServices()
	e.connectUpwards()
	return e.Queue.Open(cmp.Or(settings.Concurrency, defaultConcurrency))
}

// pickUp goes on with the work of the engine before.
func (e *Engine) pickUp() error {
	queued, _, err := e.store.Tasks(store.Query{Group: task.GroupQueued})
	if err != nil {
		return err
	}
	queuedOpinions, err := e.recoverFromCrash()
	if err != nil {
		return err
	}
	e.Queue.Requeue(queued)
	for _, key := range queuedOpinions {
		e.Queue.Add(key)
	}
	if err := e.Land.Start(); err != nil {
		return err
	}
	return e.Digests.Start()
}

// recoverFromCrash clears away what an earlier engine left, and takes over the work that it had begun.
func (e *Engine) recoverFromCrash() (queuedOpinions []queue.Key, err error) {
	working, _, err := e.store.Tasks(store.Query{States: []task.State{task.Preparing, task.Running, task.Waiting, task.Checking}})
	if err != nil {
		return nil, err
	}
	runningOpinions, queuedOpinions, err := e.Opinions.Left()
	if err != nil {
		return nil, err
	}
	mark := folders.HomeMark(e.home)
	if len(working)+len(runningOpinions)+len(e.Workspace.UntidyTasks()) > 0 {
		// Git outlives a killed engine, so that it never leaves a lock or half a merge.
		proc.AwaitTools(mark, "git", attempt.RecoveryPatience)
	}
	e.git.OwnScratch(mark)
	folders.CommandLedger(e.home).Sweep()
	for _, work := range slices.Compact([]folders.Work{e.Ledger.Work, folders.Work(e.home)}) {
		ledger.LogFailure(checkout.Sweep(work.StandIns()))
	}
	e.Attempt.Recover(working, runningOpinions)
	return queuedOpinions, nil
}

// Drain ends every running attempt with halt, and returns when all have
// settled. No attempt starts after it; queued ones wait for the next engine.
func (e *Engine) Drain(halt agents.Halt) {
	if e.Detached() {
		return
	}
	e.Schedules.State.Stop()
	e.Rehearsals.Stop()
	awaitSettled := e.Queue.Drain(halt)
	e.Workspace.Commands.Stop(e.Workspace.Commands.Serving()...)
	e.Roster.Installs.Stop()
	e.Digests.Stop()
	e.Land.Stop()
	awaitSettled()
	e.Agy.EndSessions()
}

// Retire is Drain for an engine with no attempt running, and refuses otherwise.
func (e *Engine) Retire() error {
	if err := e.refuseToBeCutShort(); err != nil {
		return err
	}
	if running := e.Queue.CloseIfIdle(); running > 0 {
		return task.Refuse(task.CodeWrongState, "The engine is running %s; wait for the verdict, or stop first.", task.Count(running, "attempt"))
	}
	return nil
}

// Detach starts nothing more, and reports whether work is running. If so, Drain and Close
// leave it alone, and the process must exit: the next engine takes over as after a crash.
// The database's own lock keeps that engine out until then.
func (e *Engine) Detach() (running bool, err error) {
	if err := e.refuseToBeCutShort(); err != nil {
		return false, err
	}
	e.replaced.Store(true)
	if e.Queue.StopStarting() == 0 {
		return false, nil
	}
	slog.Info("engine exits, and leaves its running work to the next")
	e.detached.Store(true)
	e.Schedules.State.Stop()
	e.Rehearsals.Stop()
	e.Workspace.Commands.Stop(e.Workspace.Commands.Serving()...)
	e.Webhooks.AwaitIdle()
	ledger.LogFailure(e.store.BackUp())
	return true, nil
}

// Detached reports whether running work has been left to the next engine.
func (e *Engine) Detached() bool { return e.detached.Load() }

// Replaced reports whether the engine exits to make way for another, with running work or none.
func (e *Engine) Replaced() bool { return e.replaced.Load() }

func (e *Engine) refuseToBeCutShort() error {
	if len(e.Roster.Installs.Running()) > 0 {
		return task.Refuse(task.CodeWrongState, "The engine is installing an agent; wait for it to finish.")
	}
	if e.Land.Merging() {
		return task.Refuse(task.CodeWrongState, "The engine is working through the merge queue; wait for it to finish.")
	}
	return nil
}

// Close interrupts what still runs, and closes the store.
func (e *Engine) Close() error {
	if e.Detached() {
		e.Roster.Close()
		return nil
	}
	e.Drain(agents.HaltInterrupt)
	e.stopBackground()
	return e.release()
}

// release closes what open has opened.
func (e *Engine) release() error {
	e.runners.Close()
	e.Connections.Pools.Close()
	e.environs.Close()
	e.Queue.Close()
	e.Roster.Close()
	ledger.LogFailure(e.store.BackUp())
	slog.Info("engine stopped")
	return errors.Join(e.bridge.Close(), e.store.Close())
}

// Status describes the engine.
func (e *Engine) Status(context.Context) (api.Status, error) {
	status := api.Status{Version: api.Version, PID: os.Getpid(), Home: string(e.home), Counts: []api.Count{}}
	for tally, tasks := range e.store.Counts() {
		status.Counts = append(status.Counts, api.Count{Project: tally.Project, Group: tally.Group, Tasks: tasks, Linked: tally.LinkedProjects()})
	}
	slices.SortFunc(status.Counts, func(a, b api.Count) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Group, b.Group), slices.Compare(a.Linked, b.Linked))
	})
	status.Serving = len(e.Workspace.Commands.Serving())
	status.Installing = len(e.Roster.Installs.Running())
	if trouble := e.store.Trouble(); trouble != nil {
		status.Trouble = trouble.Error()
		status.Damaged = errors.Is(trouble, store.ErrDamaged)
	}
	if status.Damaged {
		status.Database = e.home.Database()
	}
	status.Sessions = len(e.Agy.Sessions.Tasks())
	status.Schedules = int(e.Schedules.State.Enabled.Load())
	status.SchedulesInTrouble = int(e.Schedules.State.Troubled.Load())
	status.Busy, status.Slots, status.Queued, status.Waiting = e.Queue.Use()
	status.Queue = e.Queue.Status()
	e.Night.Describe(&status)
	return status, nil
}
