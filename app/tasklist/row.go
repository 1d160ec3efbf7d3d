package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/words"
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
	// link stands at the right of a heading, and follow is what it does.
	link   string
	follow func()
}

// look is all that a row shows, so that an unchanged row is not drawn again.
type look struct {
	title, detail, whose, clock, link string
	mark                              kit.Mark
	heading, selected, warning        bool
}

// describe is given the task that t waits for, if the list has it.
func describe(s *session.Session, t, awaited *api.Task) look {
	l := look{title: t.Title, mark: kit.TaskMark(*t), detail: t.State.Label()}
	switch {
	case !t.ResumesAt.IsZero():
		l.detail = "Goes on " + t.ResumesAt.Local().Format("Mon 15:04")
	case t.Hold == task.HoldAfter && awaited != nil:
		l.detail = "After “" + task.OneLine(awaited.Title, 60) + "”"
	case holdLabels[t.Hold] != "":
		l.detail = holdLabels[t.Hold]
		l.warning = t.Hold == task.HoldAfterFailed || t.Hold == task.HoldAfterConflict
	case t.Reason == task.PlanHeld:
		l.mark = kit.MarkPlan
		l.detail = t.Reason.Label()
	case t.Rechecking != "" && t.State.Settled():
		l.mark = kit.MarkWorking
		l.detail = t.Activity
	case t.State == task.NeedsAttention:
		l.detail = cmp.Or(t.Reason.Label(), l.detail)
	case t.MergeQueue != nil && t.State == task.Ready:
		l.detail = t.MergeQueue.Label()
		l.warning = !t.MergeQueue.Pending()
	case t.Outlook != nil && t.Outlook.Landed != "":
		l.detail = "Already in " + t.Outlook.LandedIn
	case t.State == task.Ready && t.LostTo != "":
		l.detail = t.Label()
	case t.State == task.Ready && t.Outlook != nil && len(t.Outlook.Conflicts) > 0:
		l.detail = "Conflicts with " + t.Outlook.Target
		l.warning = true
	case t.State == task.Ready && len(t.Held) > 0:
		l.detail = t.Label()
		l.warning = true
	case t.State == task.Ready && t.Checks.Unproven():
		l.detail = "Checks " + string(t.Checks)
		l.warning = true
	case t.State == task.Ready && t.PullRequest.Live():
		l.detail = strings.TrimSuffix(t.PullRequest.Name()+" · "+t.Shortfall(), " · ")
		l.warning = t.PullRequest.With(task.RemoteFailed) != nil
		if l.warning {
			l.detail += " failed"
		}
	case t.State == task.Ready && t.Stat.Files == 0:
		l.detail = "No changes"
	case t.State == task.Ready:
		l.detail = words.Lines(t.Stat.Added, t.Stat.Removed)
		if t.Stat.Added+t.Stat.Removed == 0 {
			l.detail = words.Size(t.Stat)
		}
		if t.Checks == task.StandingPassed {
			l.detail += " · checks pass"
		} else {
			l.detail += " · " + t.Shortfall()
		}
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
			l.detail = "Silent for " + silence
			l.warning = true
		}
	}
	if t.Parent != "" {
		l.title = "↳ " + l.title
	}
	if unread := t.Mail.ForUser; unread > 0 {
		l.detail = task.Count(unread, "message") + " · " + l.detail
	}
	if t.Mode == task.ModeFullUnconfined && !t.State.Closed() {
		l.detail = "Unconfined · " + l.detail
		l.warning = true
	}
	l.detail = task.OneLine(l.detail, 80)
	l.whose = " · " + whose(s, t)
	return l
}

// whose names a task's project if the list mixes several, and otherwise its agent: a row has room for one.
// A convoy's tasks share a title, so theirs is told by project and model too.
func whose(s *session.Session, t *api.Task) string {
	project := task.OneLine(task.ProjectName(t.Repo), 20)
	switch {
	case t.Convoy != "":
		return strings.TrimSpace(project + " · " + s.AgentName(t.Agent) + " " + t.Model)
	case len(s.Projects()) > 1 && s.State().Filter == "":
		return project
	}
	return s.AgentName(t.Agent)
}

type row struct {
	widget.BaseWidget
	look
	tapped  func()
	hovered bool
	button  *kit.Button
}

func newRow() *row {
	r := &row{button: kit.NewButton("", kit.Link, nil)}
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
	box := kit.NewBox(theme.Clear, theme.Clear, theme.ControlRadius)
	icon := kit.NewIcon("", theme.Dim)
	title := kit.NewLabel("", kit.Body)
	detail := kit.NewLabel("", kit.Secondary)
	clock := kit.NewWord("", kit.Secondary)
	return kit.Drawing{
		Widget: r, Parts: []fyne.CanvasObject{box, icon, title, detail, clock, r.button},
		Min: func() fyne.Size { return fyne.Size{} },
		Draw: func(size fyne.Size) {
			icon.Name = r.mark.Icon
			icon.Color = r.mark.Color
			title.Text = r.title
			detail.Text = ""
			clock.Text = r.clock
			r.button.Text = r.link
			r.button.Hidden = r.link == ""
			box.Fill = theme.Clear
			title.Style = kit.Body
			detail.Style = kit.Secondary
			side := theme.Size(theme.SizeIcon)
			pitch := theme.Scale(18)
			lit := r.hovered && r.tapped != nil
			if r.heading {
				title.Style = kit.Heading
				if lit {
					title.Style.Color = theme.Text
				}
				y := size.Height - pitch - 4
				var link float32
				if r.link != "" {
					link = r.button.MinSize().Width
				}
				kit.Place(title, 16, y, size.Width-32-link, pitch)
				kit.Place(r.button, size.Width-12-link, y-1, link, pitch+2)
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
			x := side + 22
			y := size.Height/2 - pitch
			figure := clock.MinSize().Width
			kit.Place(box, 8, 0, size.Width-16, size.Height)
			kit.Place(icon, 14, y, side, pitch)
			kit.Place(title, x, y, size.Width-x-16-figure-min(figure, 8), pitch)
			kit.Place(clock, size.Width-16-figure, y, figure, pitch)
			// The activity is cut first, so that the row still names the agent, but it keeps half of the room.
			room := size.Width - x - 16
			detail.Text = detail.Style.Ellipsise(r.detail, max(room/2, room-detail.Style.Measure(r.whose).Width-1)) + r.whose
			kit.Place(detail, x, y+pitch, size.Width-x-16, pitch)
		},
	}.Renderer()
}
