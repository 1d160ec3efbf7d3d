// Package commands follows and draws what Drover itself runs for a task: its
// set-up, its checks and its run command. The Evidence and Run tabs show them.
package commands

import (
	"context"
	"slices"
	"time"

	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/convoy/api"
	"drover/convoy/task"
)

// stalePause is how often the checks on screen are compared with the worktree,
// which the user may be editing.
const stalePause = 3 * time.Second

// Feed keeps the commands of the task on screen up to date.
type Feed struct {
	api.Commands
	session *session.Session
	task    *current.Task
	changed func()

	// watched says that a tab on screen shows the commands.
	watched bool
	loading session.Latest
	// grown and outdated ask for another load once this one is in: of the output, or of everything.
	grown, outdated bool
	timer           *time.Timer
}

// NewFeed returns an empty feed, which calls changed after each load.
func NewFeed(s *session.Session, t *current.Task, changed func()) *Feed {
	return &Feed{session: s, task: t, changed: changed}
}

// Open turns to the task that has just come on screen.
func (f *Feed) Open() {
	f.loading.Cancel()
	f.Commands = api.Commands{}
	f.Reload()
}

// Grew says that a command may have printed more.
func (f *Feed) Grew() {
	// While an agent works, only the run command can be printing.
	if f.watched && (f.task.Port != 0 || f.task.State != task.Running) {
		f.grown = true
		f.load()
	}
}

// SetWatched says whether a tab on screen shows the commands.
func (f *Feed) SetWatched(watched bool) {
	f.watched = watched
	if watched {
		f.Reload()
	}
}

// Reload fetches everything. It also makes the engine look for stale checks, which the banner then shows.
func (f *Feed) Reload() {
	if f.task.ID != "" && (f.watched || f.checksCanGoStale()) {
		f.outdated = true
		f.load()
	}
}

func (f *Feed) checksCanGoStale() bool { return f.task.State.Settled() && f.task.HasChecks() }

func (f *Feed) load() {
	if f.loading.Busy() || !f.grown && !f.outdated || f.task.ID == "" {
		return
	}
	id := f.task.ID
	whole := f.outdated
	f.grown = false
	f.outdated = false
	session.Call(f.session, &f.loading, func(ctx context.Context, c *api.Client) (api.Commands, error) {
		if whole {
			return c.Commands(ctx, id)
		}
		return c.CommandOutput(ctx, id)
	}, func(loaded api.Commands, err error) {
		switch {
		case err != nil:
			f.Problem = err.Error()
		case whole:
			f.Commands = loaded
		default:
			f.takeOutput(loaded)
		}
		f.changed()
		f.load()
		f.scheduleReload()
	})
}

func (f *Feed) takeOutput(loaded api.Commands) {
	f.Checks = loaded.Checks
	f.Attempt = loaded.Attempt
	f.Trial = loaded.Trial
	f.Setup = loaded.Setup
	f.Service = loaded.Service
}

func (f *Feed) scheduleReload() {
	if f.timer != nil {
		f.timer.Stop()
	}
	// A linked task has no single tree.
	if f.watched && (f.Tree != "" || f.task.Linked != nil && f.checksCanGoStale()) {
		f.timer = f.session.After(stalePause, f.Reload)
	}
}

// For returns the commands in force for a purpose.
func (f *Feed) For(purpose task.Purpose) []task.Command {
	return slices.DeleteFunc(slices.Clone(f.Configured), func(c task.Command) bool { return c.Purpose != purpose })
}
