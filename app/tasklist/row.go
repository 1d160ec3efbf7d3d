package tasklist

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// line is a row of the list: a task, or else a heading.
type line struct {
	task    *api.Task
	heading string
	chevron theme.Icon
	tapped  func()
}

// look is all that a row shows, so that an unchanged row is not drawn again.
type look struct {
	title, detail, clock       string
	mark                       kit.Mark
	heading, selected, warning bool
}

func describe(s *session.Session, t *api.Task) look {
	l := look{title: t.Title, mark: kit.StateMark(t.State), detail: t.State.Label()}
	switch {
	case !t.ResumesAt.IsZero():
		l.detail = "Goes on " + t.ResumesAt.Local().Format("Mon 15:04")
	case holdLabels[t.Hold] != "":
		l.detail, l.warning = holdLabels[t.Hold], t.Hold == task.HoldAfterFailed
	case t.Reason == task.PlanHeld:
		l.mark, l.detail = kit.MarkPlan, t.Reason.Label()
	case t.State == task.NeedsAttention:
		l.detail = cmp.Or(t.Reason.Label(), l.detail)
	case t.MergeQueue != nil && t.State == task.Ready:
		l.detail, l.warning = t.MergeQueue.Label(), !t.MergeQueue.Pending()
	case t.Outlook != nil && t.Outlook.Landed != "":
		l.detail = "Already in " + t.Outlook.LandedIn
	case t.State == task.Ready && t.Outlook != nil && len(t.Outlook.Conflicts) > 0:
		l.detail, l.warning = "Conflicts with "+t.Outlook.Target, true
	case t.State == task.Ready && t.Checks.Unproven():
		l.detail, l.warning = "Checks "+string(t.Checks), true
	case t.State == task.Ready && t.PullRequest.Live():
		l.detail = t.PullRequest.Name()
		if l.warning = t.PullRequest.With(task.RemoteFailed) != nil; l.warning {
			l.detail += " failed"
		}
	case t.State == task.Ready && t.Stat.Files == 0:
		l.detail = "No changes"
	case t.State == task.Ready:
		l.detail = fmt.Sprintf("+%d −%d", t.Stat.Added, t.Stat.Removed)
	case t.State == task.Waiting && slices.ContainsFunc(t.Requests, task.Petition.Open):
		l.detail = "Asks for permission"
	case t.State == task.Waiting && len(t.Questions) > 0:
		l.detail = "Asks a question"
	case t.State.Active():
		l.detail = cmp.Or(t.Activity, l.detail)
	}
	if t.State.Group() == task.GroupWorking && !t.Started.IsZero() {
		l.clock = s.Since(t.Started)
		if silence := s.Silence(*t); silence != "" {
			l.detail, l.warning = "Silent for "+silence, true
		}
	}
	if t.Parent != "" {
		l.title = "↳ " + l.title
	}
	if unread := t.Mail.ForUser; unread > 0 {
		l.detail = task.Count(unread, "message") + " · " + l.detail
	}
	if t.Mode == task.ModeFullUnconfined && !t.State.Closed() {
		l.detail, l.warning = "Unconfined · "+l.detail, true
	}
	// The activity is cut first, so that the row still names the agent.
	l.detail = task.OneLine(l.detail, 28) + " · " + whose(s, t)
	return l
}

// whose names a task's agent. A convoy's tasks share a title, so theirs is told by project and model too.
func whose(s *session.Session, t *api.Task) string {
	if t.Convoy == "" {
		return s.AgentName(t.Agent)
	}
	return strings.TrimSpace(task.OneLine(filepath.Base(t.Repo), 20) + " · " + s.AgentName(t.Agent) + " " + t.Model)
}

type row struct {
	widget.BaseWidget
	look
	tapped  func()
	hovered bool
}

func newRow() *row {
	r := &row{}
	r.ExtendBaseWidget(r)
	return r
}

func (r *row) Tapped(*fyne.PointEvent) {
	if r.tapped != nil {
		r.tapped()
	}
}

func (r *row) MouseIn(*desktop.MouseEvent)  { r.hover(true) }
func (r *row) MouseOut()                    { r.hover(false) }
func (*row) MouseMoved(*desktop.MouseEvent) {}

func (r *row) hover(on bool) {
	r.hovered = on
	r.Refresh()
}

func (r *row) CreateRenderer() fyne.WidgetRenderer {
	box, icon := kit.NewBox(theme.Clear, theme.Clear, theme.ControlRadius), kit.NewIcon("", theme.Dim)
	title, detail, clock := kit.NewLabel("", kit.Body), kit.NewLabel("", kit.Secondary), kit.NewWord("", kit.Secondary)
	return kit.Drawing{
		Widget: r, Parts: []fyne.CanvasObject{box, icon, title, detail, clock},
		Min: func() fyne.Size { return fyne.Size{} },
		Draw: func(size fyne.Size) {
			icon.Name, icon.Color = r.mark.Icon, r.mark.Color
			title.Text, detail.Text, clock.Text = r.title, r.detail, r.clock
			box.Fill, title.Style, detail.Style = theme.Clear, kit.Body, kit.Secondary
			side, pitch := theme.Size(theme.SizeIcon), theme.Scale(18)
			lit := r.hovered && r.tapped != nil
			if r.heading {
				if title.Style = kit.Heading; lit {
					title.Style.Color = theme.Text
				}
				y := size.Height - pitch - 4
				kit.Place(title, 16, y, size.Width-32, pitch)
				kit.Place(icon, 18+kit.Heading.Measure(r.title).Width, y, side, pitch)
				return
			}
			switch {
			case r.selected:
				box.Fill = theme.Selected
			case lit:
				box.Fill = theme.Hover
			}
			if r.warning {
				detail.Style.Color = theme.Warning
			}
			x, y, figure := side+22, size.Height/2-pitch, clock.MinSize().Width
			kit.Place(box, 8, 0, size.Width-16, size.Height)
			kit.Place(icon, 14, y, side, pitch)
			kit.Place(title, x, y, size.Width-x-16-figure-min(figure, 8), pitch)
			kit.Place(clock, size.Width-16-figure, y, figure, pitch)
			kit.Place(detail, x, y+pitch, size.Width-x-16, pitch)
		},
	}.Renderer()
}
