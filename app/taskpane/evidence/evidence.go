// Package evidence is the Evidence tab: why each attempt got its verdict, newest first.
package evidence

import (
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/commands"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Tab shows the evidence of the task on screen.
type Tab struct {
	tab.Defaults
	session  *session.Session
	task     *current.Task
	commands *commands.Feed
	steps    *steps.Runner

	content  *fyne.Container
	view     *textview.View
	bar      *tab.Bar
	records  *tab.Records[task.Evidence]
	pictures screenshots
}

// New returns an empty tab.
func New(s *session.Session, t *current.Task, feed *commands.Feed, runner *steps.Runner) *Tab {
	e := &Tab{view: textview.New(), session: s, task: t, commands: feed, steps: runner}
	e.bar = tab.NewBar("Project settings", func() { runner.Do(steps.OpenProject) })
	e.view.Inset = fyne.NewSize(tab.Margin, 16)
	e.content = kit.Column(0, e.bar.Container, kit.Grow(e.view))
	loaded := func() {
		e.pictures.load()
		e.redraw()
	}
	e.records = tab.NewRecords(s, (*api.Client).Evidence, loaded)
	e.pictures = screenshots{session: s, records: e.records, changed: loaded}
	return e
}

// Page implements [tab.Tab].
func (e *Tab) Page() tab.Page { return tab.Page{Content: e.content, View: e.view} }

// SetActive implements [tab.Tab].
func (e *Tab) SetActive(active bool) { e.records.SetActive(active) }

// Open implements [tab.Tab].
func (e *Tab) Open(t api.TaskDetail) {
	e.records.Follow(t.Task, t.Recorded)
	e.view.SetRows(e.rows())
}

// Render implements [tab.Tab].
func (e *Tab) Render() {
	e.records.Follow(e.task.Task, e.task.Recorded)
	if e.records.Active() {
		e.renderBar()
		e.redraw()
	}
}

// renderBar says what the checks show about the worktree as it is now.
func (e *Tab) renderBar() {
	t := e.task
	var none, again offer.Offer
	if e.steps.Next().ID != steps.RunChecks {
		again = e.steps.Offer(steps.RunChecks)
	}
	switch configured := len(e.commands.For(task.ForCheck)); {
	case e.commands.Problem != "":
		e.bar.Set(kit.MarkProblem, "Checks unknown", e.commands.Problem, none)
	case t.Rechecking != "":
		e.bar.Set(kit.MarkWorking, "Checking "+e.commands.Trial, "", none)
	case t.State == task.Checking && configured > 0:
		e.bar.Set(kit.MarkWorking, "Checking", "", none)
	case t.State.Active() && configured > 0:
		e.bar.Set(kit.MarkIdle, task.Count(configured, "check"), "To run after a valid turn.", none)
	case t.Checks == task.StandingPassed && t.State.Closed():
		e.bar.Set(kit.MarkOK, "Checks passed", "", none)
	case t.Checks == task.StandingPassed && len(t.Held) > 0:
		e.bar.Set(kit.MarkHeld, "Checks passed, but the task changed them", "", again)
	case t.Checks == task.StandingPassed:
		e.bar.Set(kit.MarkOK, "Checks passed", "On the files as they are now.", again)
	case t.Checks == task.StandingFailed:
		e.bar.Set(kit.MarkProblem, strings.TrimSpace("Checks failed "+e.commands.Trial), "", again)
	case t.Checks == task.StandingStale:
		e.bar.Set(kit.MarkCaution, "Checks are stale", "No result for the files as they are now.", again)
	default:
		e.bar.Set(kit.MarkIdle, "Not checked", "The task has no checks, so nothing has tested its work.", none)
	}
}

func (e *Tab) redraw() {
	first, _ := e.view.Viewport()
	tab.ReplaceRows(e.view, e.rows())
	if first == 0 {
		e.view.ScrollToRow(0)
	}
}
