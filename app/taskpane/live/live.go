// Package live is the Terminal tab: the screen of a task's live session.
package live

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const alpha = "Alpha: tested only with a fake agy"

// Tab shows the live session of the task on screen, and fetches it again every second.
type Tab struct {
	tab.Defaults
	session *session.Session
	task    *current.Task
	steps   *steps.Runner

	content *fyne.Container
	view    *textview.View
	bar     *tab.Bar

	active  bool
	loading session.Latest
	// shown is the last screen that was fetched, or problem why there is none.
	shown   api.Session
	problem string
}

// New returns an empty tab.
func New(s *session.Session, t *current.Task, runner *steps.Runner) *Tab {
	l := &Tab{session: s, task: t, steps: runner, view: textview.New()}
	l.bar = tab.NewBar("End session", func() { runner.Do(steps.EndSession) })
	l.view.Inset = fyne.NewSize(tab.Margin, 8)
	l.view.Follow = true
	l.content = kit.Column(0, l.bar.Container, kit.Grow(l.view))
	s.OnSecond(func() {
		if l.active && !l.loading.Busy() && (t.Session || l.shown.Running) {
			l.load()
		}
	})
	return l
}

// Page implements [tab.Tab].
func (l *Tab) Page() tab.Page { return tab.Page{Content: l.content, View: l.view} }

// Open implements [tab.Tab].
func (l *Tab) Open(api.TaskDetail) {
	l.shown = api.Session{}
	l.problem = ""
}

// SetActive implements [tab.Tab].
func (l *Tab) SetActive(active bool) {
	l.active = active
	if active {
		l.load()
	} else {
		l.loading.Cancel()
	}
}

func (l *Tab) load() {
	id := l.task.ID
	session.Call(l.session, &l.loading, func(ctx context.Context, c *api.Client) (api.Session, error) {
		return c.Session(ctx, id)
	}, func(shown api.Session, err error) {
		l.shown = shown
		l.problem = ""
		if err != nil {
			l.problem = err.Error()
		}
		l.Render()
	})
}

// Render implements [tab.Tab].
func (l *Tab) Render() {
	if !l.active {
		return
	}
	if !l.task.Session {
		l.shown = api.Session{}
	}
	l.bar.ShowLink(l.task.Session && l.task.Allows(task.OpEndSession))
	switch {
	case l.shown.Running:
		l.bar.Set(kit.Mark{Icon: theme.IconAgents, Color: theme.Accent}, "Live session", alpha, l.steps.Offer(steps.ContinueInTerminal).As("Open in terminal"))
	case l.task.Session:
		l.bar.Set(kit.MarkIdle, "Not running", alpha, offer.Offer{})
	default:
		l.bar.Set(kit.MarkIdle, "No session", alpha, offer.Offer{})
	}
	tab.ReplaceRows(l.view, l.rows())
}

func (l *Tab) rows() []textview.Row {
	if l.shown.Screen != "" {
		return textview.Row{}.Lines(l.shown.Screen, textview.Style{Mono: true})
	}
	text := "The CLI's own screen appears here while a live session runs. The next message starts one in the same conversation."
	if l.problem != "" {
		text = l.problem
	} else if l.task.State.Active() {
		text = "The CLI's own screen appears here once it has started."
	}
	return textview.Row{Wrap: true}.Lines(text, tab.Secondary)
}
