package taskpane

import (
	"context"
	"slices"
	"time"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// stalePause is how often the checks on screen are compared with the worktree,
// which the user may be editing.
const stalePause = 3 * time.Second

// commandFeed keeps what Drover has run for the task on screen up to date.
type commandFeed struct {
	api.Commands
	session *session.Session
	changed func()
	task    api.Task
	// watchers counts the tabs on screen that show any of it.
	watchers int

	loading session.Latest
	// grown and outdated ask for another load once this one is in: of the output, or of everything.
	grown, outdated bool
	timer           *time.Timer
}

// follow takes news of the task on screen, or turns to another.
func (f *commandFeed) follow(t api.Task) {
	other, stored := t.ID != f.task.ID, !t.Updated.Equal(f.task.Updated)
	if f.task = t; other {
		f.loading.Cancel()
		f.Commands = api.Commands{}
		f.changed()
	}
	switch {
	case other || stored:
		f.reload()
	case f.watchers > 0 && (t.Port != 0 || t.State != task.Running):
		f.grown = true
		f.load()
	}
}

// watcher returns the setActive of a tab that shows the feed.
func (f *commandFeed) watcher() func(bool) {
	watching := false
	return func(active bool) {
		if active == watching {
			return
		}
		if watching = active; active {
			f.watchers++
			f.reload()
		} else {
			f.watchers--
		}
	}
}

// reload also tells the engine to look for stale checks, which the banner then shows.
func (f *commandFeed) reload() {
	if f.task.ID != "" && (f.watchers > 0 || f.task.State.Settled() && hasChecks(f.task)) {
		f.outdated = true
		f.load()
	}
}

func hasChecks(t api.Task) bool { return t.Checks != "" && t.Checks != task.StandingNone }

func (f *commandFeed) load() {
	if f.loading.Busy() || !f.grown && !f.outdated {
		return
	}
	id, whole := f.task.ID, f.outdated
	f.grown, f.outdated = false, false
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
			f.Checks, f.Attempt, f.Setup, f.Service = loaded.Checks, loaded.Attempt, loaded.Setup, loaded.Service
			f.Trial = loaded.Trial
		}
		f.changed()
		f.load()
		if f.timer != nil {
			f.timer.Stop()
		}
		if f.watchers > 0 && (f.Tree != "" || f.task.Linked != nil && f.task.State.Settled() && hasChecks(f.task)) {
			f.timer = f.session.After(stalePause, f.reload)
		}
	})
}

// configured returns the commands in force for a purpose.
func (f *commandFeed) configured(purpose task.Purpose) []task.Command {
	return slices.DeleteFunc(slices.Clone(f.Configured), func(c task.Command) bool { return c.Purpose != purpose })
}

func (p *Pane) showCommands() {
	if p.commands.watchers > 0 && p.showing() {
		p.showEvidence()
		p.showRun()
	}
}

func (p *Pane) controlService(act func(*api.Client, context.Context, task.ID) (api.Service, error)) {
	id := p.part().ID
	session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.Service, error) { return act(c, ctx, id) }, func(_ api.Service, err error) {
		if err != nil {
			p.tell(id, problem("The run command", err))
		}
	})
}
