// Package convoy is the engine. It owns the store and every agent process,
// queues attempts, and reviews and lands their work. Package server puts it on
// the wire.
package convoy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/environ"
	"drover/convoy/environ/checkout"
	"drover/convoy/fleet"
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
}

// Engine runs the tasks of one data folder. It is safe for concurrent use.
type Engine struct {
	home    api.Home
	env     proc.Env
	self    string
	port    int
	store   *store.Store
	checker *availability.Checker
	// environs holds the environments of tasks. env above is the session's.
	environs *environ.Service
	git      *worktree.Git
	bridge   *bridge.Server
	feed     feed
	// commands lets one user command at a time act on a task.
	commands taskLocks
	shells   shells
	lander   lander
	reviews  reviews
	patches  fleet.Patches
	// configuring keeps the checker in step with the stored settings.
	configuring sync.Mutex
	// adapters holds the built-in agents and the custom ones.
	adapters atomic.Pointer[registry.List]
	// accounting lets one command at a time change an account. It is held while
	// the keychain is asked, so nothing else may wait for it.
	accounting sync.Mutex
	inquiries  *inquiries
	scheduler  scheduler

	connections connections
	installs    installs
	sessions    sessions
	audience    audience

	mu      sync.Mutex
	slots   int
	queue   []*turn
	keeper  keeper
	runs    map[task.ID]*run
	closing bool
	// stranded holds the tasks whose attempt ended while the store could not be written to.
	stranded []task.ID
	// loans holds, for each task that is open in a terminal, what ends the loan.
	loans map[task.ID]*loan
}

// Open starts an engine: it settles what a crash left running, and picks up the queue.
func Open(cfg Config) (*Engine, error) {
	db, err := store.Open(cfg.Home.Private())
	if err != nil {
		return nil, err
	}
	e := &Engine{
		home: cfg.Home, env: environ.Neutral(cfg.Env), self: cfg.Self, port: cfg.Port, store: db, inquiries: newInquiries(),
		runs: map[task.ID]*run{}, loans: map[task.ID]*loan{},
	}
	e.keeper.init(cfg)
	if e.bridge, err = bridge.Listen(); err != nil {
		_ = db.Close()
		return nil, err
	}
	if err := e.start(); err != nil {
		_ = e.bridge.Close()
		_ = db.Close()
		return nil, err
	}
	e.startKeeper()
	e.startScheduler()
	return e, nil
}

func (e *Engine) start() error {
	settings, err := e.store.Settings()
	if err != nil {
		return err
	}
	if err := prepareFolders(e.home); err != nil {
		return err
	}
	if err := e.loadQueue(); err != nil {
		return err
	}
	working, _, err := e.store.Tasks(store.Query{States: []task.State{task.Preparing, task.Running, task.Waiting, task.Checking}})
	if err != nil {
		return err
	}
	queued, _, err := e.store.Tasks(store.Query{Group: task.GroupQueued})
	if err != nil {
		return err
	}

	e.slots = cmp.Or(settings.Concurrency, defaultConcurrency)
	paths := map[task.AgentID]string{}
	for id, agent := range settings.Agents {
		paths[id] = agent.Path
	}
	e.adapters.Store(new(Adapters(settings.Custom)))
	e.checker = availability.New(availability.Config{
		Agents: e.infos(), Paths: paths, ExtraPath: settings.ExtraPath, Env: e.env, Self: e.self, OnChange: e.feed.agentsChanged,
	})
	e.environs, err = environ.New(environ.Config{
		Store: e.store, Keychain: e.keychain(), Session: e.env, OnRestored: e.redispatch,
		WithFolders: func(env proc.Env) proc.Env { return e.checker.EnvFrom(env, "") },
	})
	logFailure(err)
	e.git = worktree.New(gitRunner{e.gitEnv, e.gitPolicy, homeMark(e.home)})
	if len(working)+len(e.untidyTasks()) > 0 {
		// Git outlives a killed engine, so that it never leaves a lock or half a merge.
		proc.AwaitTools(homeMark(e.home), "git", recoveryPatience)
	}
	e.git.OwnScratch(homeMark(e.home))

	commandLedger(e.home).Sweep()
	logFailure(checkout.Sweep(standInsFolder(e.home)))
	e.git.LeaveOut(e.hookStandIn)
	e.git.TakeSpares(e.spareOf)
	e.sweepStages()
	e.recoverAll(working)
	logFailure(hookLedger(e.home).Sweep())
	e.requeue(queued)
	if err := e.resumeOpinions(); err != nil {
		return err
	}
	return e.startLanding()
}

// Drain ends every running attempt with halt, and returns when all have
// settled. No attempt starts after it; queued ones wait for the next engine.
func (e *Engine) Drain(halt agents.Halt) {
	e.scheduler.stop()
	e.mu.Lock()
	e.closing = true
	var ending []*run
	for _, r := range e.runs {
		r.cancel(halt)
		ending = append(ending, r)
	}
	e.mu.Unlock()
	e.shells.stop(e.shells.serving()...)
	e.installs.stop()
	e.lander.end()
	for _, r := range ending {
		<-r.done
	}
	e.endSessions()
}

// Retire is Drain for an engine with no attempt running, and refuses otherwise.
func (e *Engine) Retire() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.runs) > 0 {
		return task.Refuse(task.CodeWrongState, "The engine is running %s; wait for the verdict, or stop first.", task.Count(len(e.runs), "attempt"))
	}
	if len(e.installs.running()) > 0 {
		return task.Refuse(task.CodeWrongState, "The engine is installing an agent; wait for it to finish.")
	}
	if len(e.lander.merging) > 0 {
		return task.Refuse(task.CodeWrongState, "The engine is working through the merge queue; wait for it to finish.")
	}
	e.closing = true
	return nil
}

// Close interrupts what still runs, and closes the store.
func (e *Engine) Close() error {
	e.Drain(agents.HaltInterrupt)
	e.keeper.stop()
	e.connections.close()
	e.environs.Close()
	e.checker.Close()
	e.inquiries.close()
	logFailure(e.store.BackUp())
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
	status.Serving, status.Installing = len(e.shells.serving()), len(e.installs.running())
	if trouble := e.store.Trouble(); trouble != nil {
		status.Trouble, status.Damaged = trouble.Error(), errors.Is(trouble, store.ErrDamaged)
	}
	if status.Damaged {
		status.Database = e.home.Database()
	}
	status.Sessions = len(e.sessions.tasks())
	status.Schedules, status.SchedulesInTrouble = int(e.scheduler.enabled.Load()), int(e.scheduler.troubled.Load())
	e.mu.Lock()
	defer e.mu.Unlock()
	status.Busy, status.Slots, status.Queued = e.busySlots(), e.slots, len(e.queue)
	status.Queue = e.queueStatus()
	return status, nil
}

// update stores a change to a task and announces it.
func (e *Engine) update(id task.ID, change func(*task.Task) error) (task.Task, error) {
	t, err := e.store.UpdateTask(id, change)
	if err != nil {
		return t, fmt.Errorf("store task %s: %w", id, err)
	}
	e.feed.taskChanged(id.In(""))
	return t, nil
}

// touch stores a task unchanged, so that readers take their next copy for the later one.
func (e *Engine) touch(id task.ID) { _, _ = e.update(id, func(*task.Task) error { return nil }) }

func logFailure(err error) {
	if err != nil {
		log.Print(err)
	}
}

// warn adds warnings to a task's last attempt. A store that cannot be written is
// reported when the attempt settles.
func (e *Engine) warn(id task.ID, warnings []string) {
	if len(warnings) == 0 {
		return
	}
	_, _ = e.update(id, func(t *task.Task) error {
		t.Last().Warnings = append(t.Last().Warnings, warnings...)
		return nil
	})
}
