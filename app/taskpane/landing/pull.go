package landing

import (
	"context"
	"net/url"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PullKeys name the drafts of a pull request's title and description.
func PullKeys(id task.ID) (title, body string) {
	return "pull-title/" + string(id), "pull-body/" + string(id)
}

// ShowNewPull lets the user write a pull request.
func ShowNewPull(c fyne.Canvas, s *session.Session, t api.Task, open func(api.NewPullRequest)) {
	session.Call(s, nil, func(ctx context.Context, c *api.Client) (api.NewPullRequest, error) {
		return c.DraftPullRequest(ctx, t.ID)
	}, func(usual api.NewPullRequest, err error) {
		if err != nil {
			s.Report(err)
			return
		}
		showNewPull(c, s, t, usual, open)
	})
}

func showNewPull(c fyne.Canvas, s *session.Session, t api.Task, usual api.NewPullRequest, open func(api.NewPullRequest)) {
	p := &sheet{session: s}
	titleKey, bodyKey := PullKeys(t.ID)
	title := kit.NewField("Title")
	draft := kit.NewCheck("Draft", nil)
	title.SetText(draftOr(s, titleKey, usual.Title))
	title.OnChanged = func(text string) { s.SetDraft(titleKey, text) }
	body := p.textBox(bodyKey, *usual.Body, "Description", 6)
	target := branchPicker(s, t, t.Target, func() {})
	repository := repositoryPicker(usual)
	p.submit = kit.NewButton("Push and open", kit.Primary, func() {
		p.popup.Close()
		open(api.NewPullRequest{Title: title.Text, Body: new(body.Text()), Into: target.Value(), To: repository.Value(), Draft: draft.Checked})
	})
	note := kit.NewParagraph("The work is committed on the task's branch, and that branch is pushed. Without gh or glab, the compare page opens instead.", kit.Secondary)
	where := kit.Row(8, kit.NewWord("into", kit.Secondary), repository, target, kit.Grow(), kit.Width(64, draft))
	p.open(c, "Open a pull request", []fyne.CanvasObject{title, body, where, note})
}

// repositoryPicker offers the repositories that could take a request, such as a fork and its original.
func repositoryPicker(usual api.NewPullRequest) *kit.Picker {
	picker := kit.NewPicker("Choose a repository", func(string) {})
	var options []kit.Option
	for _, path := range usual.Repositories {
		options = append(options, kit.Option{Value: path, Label: path})
	}
	picker.SetOptions(options)
	picker.SetValue(usual.To)
	picker.Hidden = len(options) == 0
	return picker
}

// Browse opens a web page in the user's browser.
func Browse(s *session.Session, address string) {
	if page, err := url.Parse(address); err == nil && (page.Scheme == "https" || page.Scheme == "http") {
		s.Report(fyne.CurrentApp().OpenURL(page))
	}
}

// PullMark returns the mark of a pull request's state and checks.
func PullMark(p *task.PullRequest) kit.Mark {
	switch {
	case p.State == task.PullMerged:
		return kit.Mark{Icon: theme.IconMerge, Color: theme.OK}
	case p.Problem != "" || p.State == task.PullClosed:
		return kit.MarkCaution
	case p.With(task.RemoteFailed) != nil:
		return kit.MarkProblem
	case p.With(task.RemotePending) != nil:
		return kit.MarkWorking
	case p.With(task.RemoteCancelled) != nil || p.ChecksProblem != "" || len(p.ChangesRequestedBy) > 0:
		return kit.MarkCaution
	case p.With(task.RemotePassed) != nil:
		return kit.MarkOK
	}
	return kit.MarkIdle
}

func resultMark(result task.RemoteResult) kit.Mark {
	return map[task.RemoteResult]kit.Mark{
		task.RemoteFailed: kit.MarkProblem, task.RemotePending: kit.MarkWorking, task.RemotePassed: kit.MarkOK, task.RemoteSkipped: kit.MarkIdle,
		task.RemoteCancelled: kit.MarkCaution,
	}[result]
}

type pullSheet struct {
	sheet
	task   api.Task
	status *kit.Paragraph
	list   *fyne.Container
	report api.PullReport
	// accepted are the comments that the user has ticked.
	accepted []int
}

// ShowPull shows a pull request's checks and comments as they are now, and lets
// the user choose what goes to the agent.
func ShowPull(c fyne.Canvas, s *session.Session, t api.Task, send func(api.Feedback)) {
	p := &pullSheet{sheet: sheet{session: s}, task: t, status: kit.NewParagraph("Asking "+t.PullRequest.Host+"…", kit.Secondary), list: kit.Column(6)}
	p.report.PullRequest = *t.PullRequest
	p.submit = kit.NewButton("Send to the agent", kit.Primary, func() {
		p.popup.Close()
		send(api.Feedback{Comments: p.accepted})
	})
	p.open(c, t.PullRequest.Name(), []fyne.CanvasObject{p.status, scrolled(p.list, 280)},
		kit.NewButton("Open in the browser", kit.Plain, func() { Browse(s, p.report.URL) }))
	p.render()
	session.Call(s, nil, func(ctx context.Context, c *api.Client) (api.PullReport, error) {
		return c.RefreshPullRequest(ctx, t.ID)
	}, func(report api.PullReport, err error) {
		if err != nil {
			p.status.Text = err.Error()
			p.status.Style = kit.Secondary.In(theme.Error)
		} else {
			p.report = report
			p.status.Text = report.Project + " · " + report.Summary()
		}
		p.render()
	})
}

func (p *pullSheet) render() {
	p.list.Objects = nil
	if gaps := p.report.Gaps(); gaps != "" {
		p.list.Add(kit.NewParagraph(gaps, kit.Secondary.In(theme.Warning)))
	}
	for _, result := range []task.RemoteResult{task.RemoteFailed, task.RemotePending, task.RemoteCancelled, task.RemotePassed, task.RemoteSkipped} {
		for _, check := range p.report.With(result) {
			mark := resultMark(result)
			details := kit.NewButton("Details", kit.Link, func() { Browse(p.session, check.URL) })
			details.Hidden = check.URL == ""
			p.list.Add(kit.Row(8, kit.NewIcon(mark.Icon, mark.Color), kit.NewLabel(check.Name, kit.Body), details, kit.Width(64, kit.NewLabel(string(result), kit.Secondary))))
		}
	}
	if len(p.report.Comments) > 0 {
		p.list.Add(kit.Pad(kit.NewLabel("Comments: tick those that the agent should get", kit.Heading), 8, 0, 0, 0))
	}
	for _, comment := range p.report.Comments {
		box := kit.NewCheck(task.OneLine(comment.Author.Name+" "+comment.Place(), 200), func(ticked bool) {
			p.accepted = slices.DeleteFunc(p.accepted, func(id int) bool { return id == comment.ID })
			if ticked {
				p.accepted = append(p.accepted, comment.ID)
			}
			p.enable()
		})
		if comment.State != task.CommentProposed {
			box.SetChecked(true)
			box.OnTapped = nil
			box.Tip = "Already accepted; remove it in Changes"
		}
		// All of it, since what is ticked goes to the agent whole.
		text := kit.NewParagraph(comment.Text, kit.Body)
		text.MaxLines = task.MaxComment
		p.list.Add(kit.Column(0, box, kit.Pad(text, 0, 8, 0, 26)))
	}
	p.enable()
}

func (p *pullSheet) enable() {
	switch {
	case !p.task.Allows(task.OpContinue):
		p.submit.SetDisabled("The task cannot be continued now")
	case len(p.accepted) == 0 && p.report.With(task.RemoteFailed) == nil:
		p.submit.SetDisabled("No check has failed, and no comment is ticked")
	default:
		p.submit.SetDisabled("")
	}
	p.refresh()
}
