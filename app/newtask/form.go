// Package newtask is the form that starts a task. It needs only a prompt.
package newtask

import (
	"context"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/agentpicker"
	"drover/app/attachments"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/templates"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// DraftKey names the prompt among the session's drafts.
const DraftKey = "new-task"

// Form is the new-task form.
type Form struct {
	widget.BaseWidget
	Attachments *attachments.Strip
	// OnBatch leads to the form of a batch, with the choices that were made here. source may be empty.
	OnBatch func(source api.BatchSource, each api.NewTask)

	session    *session.Session
	host       host.Host
	addProject func()
	starting   session.Latest
	// movedOn says that the user began another task before the last had started.
	movedOn bool

	templates         *templates.Menu
	prompt            *kit.Prompt
	project           *kit.Picker
	picker            *agentpicker.Picker
	start, cancel     *kit.Button
	foot              *fyne.Container
	problem, modeNote *kit.Paragraph
	more              *more
	settings          projectPart
	linked            linkedPart
	queue             queuePart
	checkout          checkoutPart
	batch             batchPart
	plan              *kit.Check
}

// New returns the form. addProject leads to where a project is added.
func New(s *session.Session, h host.Host, addProject func()) *Form {
	f := &Form{session: s, host: h, addProject: addProject, problem: kit.Problem(), modeNote: kit.NewParagraph("", kit.Secondary)}
	f.makePickers()
	f.more = newMore(s, f.Refresh)
	f.makeProjectPart()
	f.makeLinkedPart()
	f.makeQueuePart()
	f.makeCheckoutPart()
	f.makeBatchPart()
	f.start = kit.NewButton("Start task", kit.Primary, f.Send)
	f.cancel = kit.NewButton("Cancel", kit.Link, func() {
		f.starting.Cancel()
		f.allow()
	})
	f.cancel.Hide()
	f.plan = newPlanCheck()
	f.foot = kit.Row(8, f.more.toggle, kit.Width(96, f.plan), kit.FlushRight(f.start.Reason()), f.cancel, f.queue.draft, f.start)
	f.Attachments = attachments.New(s, &f.host)
	f.templates = templates.New(s, f.Refresh)
	f.templates.Repo = func() string {
		project, _ := s.Project(task.ProjectID(f.project.Value()))
		return project.Path
	}
	chips := kit.Flow(6, slices.Concat([]fyne.CanvasObject{f.project, f.checkout.folder}, f.picker.Chips())...)
	tools := kit.Row(0, f.Attachments.Buttons, f.templates.Chip, kit.Grow(), f.batch.link)
	f.prompt = kit.NewPrompt("Describe what you want done…", 5, kit.Column(6, f.Attachments.Container, tools, chips))
	f.Attachments.Serve(f.prompt, DraftKey)
	f.templates.Serve(f.prompt)
	f.Attachments.OnChanged = func() {
		f.update()
		f.lookAtCheckoutSoon()
	}
	f.prompt.SetText(s.Draft(DraftKey))
	f.prompt.OnSend = f.Send
	f.prompt.OnChanged = func(text string) {
		f.movedOn = true
		s.SetDraft(DraftKey, text)
		f.lookAtCheckoutSoon()
		f.allow()
	}
	f.ExtendBaseWidget(f)
	s.OnAgents(f.update)
	s.OnProjects(f.update)
	f.update()
	return f
}

// CreateRenderer implements fyne.Widget.
func (f *Form) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(kit.Column(8,
		f.settings.questions.Container, f.prompt, f.batch.card.Container, f.linked.row, f.templates.Line, f.checkout.card.Container, f.problem, f.picker.Notes,
		kit.Pad(kit.Column(2, f.linked.note, fact(theme.IconShield, f.modeNote), f.more.line, kit.Pad(f.more.warning, 0, 0, 0, 24), f.settings.line, f.queue.onAutopilot), 2, 4, 2, 8),
		f.foot, f.more.card.Container))
}

// fact is a line under the box that says what the task will be given.
func fact(icon theme.Icon, parts ...fyne.CanvasObject) *fyne.Container {
	return kit.Row(8, append([]fyne.CanvasObject{kit.NewIcon(icon, theme.Dim)}, parts...)...)
}

// Open makes the form ready to type in, and reads its base anew.
func (f *Form) Open(c fyne.Canvas) {
	f.more.resolve()
	f.lookAtCheckoutSoon()
	f.settings.questions.Reload()
	c.Focus(f.prompt.Input())
}

// Stay keeps the form on screen, even if a task is still starting.
func (f *Form) Stay() { f.movedOn = true }

// Use chooses a project. The sample also chooses the practice agent, and fills an empty form with prompt.
func (f *Form) Use(project task.Project, prompt string) {
	f.session.Remember(func(state *session.State) {
		state.Project = project.ID
		if prompt != "" {
			state.Agent = api.PracticeAgent
		} else if !project.Sample && state.Agent == api.PracticeAgent {
			state.Agent = ""
		}
	})
	if prompt != "" && strings.TrimSpace(f.prompt.Text()) == "" {
		f.prompt.SetText(prompt)
		f.session.SetDraft(DraftKey, prompt)
	}
	f.update()
}

// obstacle says why a task cannot start now.
func (f *Form) obstacle() string {
	switch agent := f.session.Agent(f.picker.Options().Agent); {
	case f.starting.Busy() && agent.Status == task.AgentChecking:
		return "Waiting for the check of " + agent.Name + "…"
	case f.starting.Busy():
		return "Starting the task…"
	case f.Attachments.Busy():
		return "Checking the files…"
	case strings.TrimSpace(f.prompt.Text()) == "":
		return "Describe the task to start it."
	case f.project.Value() == "" && len(f.session.Agents()) > 0:
		return "Add a project to start a task."
	}
	return ""
}

func (f *Form) allow() {
	if reason := f.obstacle(); reason != f.start.Reason().Text {
		f.start.SetDisabled(reason)
		f.cancel.Hidden = !f.starting.Busy()
		f.queue.draft.Hidden = reason != ""
		f.foot.Refresh()
	}
}

// Send starts the task. A refusal shows under the box, and the text stays.
func (f *Form) Send() { f.create(false) }

// request returns what the form asks for now.
func (f *Form) request() api.NewTask {
	project, _ := f.session.Project(task.ProjectID(f.project.Value()))
	request := api.NewTask{Options: f.picker.Options(), Repo: project.Path, Base: f.more.base.Value(), Prompt: f.prompt.Text(), Attach: f.Attachments.Paths()}
	request.TimeoutSeconds = f.more.seconds()
	request.Checks = f.settings.extraChecks()
	request.Folder = f.checkout.folder.Value()
	request.Plan = f.plan.Checked
	request.MCP = task.ToolAccess(f.more.mcp.Value())
	if !f.more.schemaRow.Hidden {
		request.Schema = f.more.schema.Text
	}
	f.queue.fill(&request)
	request.Linked = f.linked.paths()
	return request
}

func (f *Form) create(draft bool) {
	if f.obstacle() != "" {
		return
	}
	s := f.session
	request := f.request()
	request.Draft = draft
	seen := f.checkout.shown
	awaitEdits := s.AfterEdits(request.Agent)
	f.problem.Say("")
	f.movedOn = false
	page := s.State().Page
	session.Call(s, &f.starting, func(ctx context.Context, c *api.Client) (api.Task, error) {
		awaitEdits(ctx)
		return createIfSeen(ctx, c, request, seen)
	}, func(created api.Task, err error) {
		defer f.update()
		if unseen, ok := errors.AsType[unseenFiles](err); ok {
			f.showLeftBehind(unseen.LeftBehind)
		}
		if err != nil {
			f.problem.Say(err.Error())
			return
		}
		f.showLeftBehind(api.LeftBehind{})
		f.offerList(api.BatchSource{}, 0)
		f.forgetPredecessor()
		f.picker.DropUnconfined()
		f.plan.SetChecked(false)
		f.Attachments.Sent(DraftKey, request.Attach)
		// Whatever was typed since is kept.
		if rest, sent := strings.CutPrefix(f.prompt.Text(), request.Prompt); sent {
			f.prompt.SetText(rest)
			s.SetDraft(DraftKey, rest)
			f.settings.check.SetText("")
			s.SetDraft(linkedDraft, "")
			f.more.schema.SetText("")
			f.templates.Reset()
		}
		s.Remember(func(state *session.State) { state.Agent = request.Agent })
		f.picker.DismissNotice()
		if f.movedOn || s.State().Page != page {
			s.Toast(session.Toast{Text: "Added “" + task.OneLine(created.Title, 48) + "”."})
			return
		}
		s.ShowTask(created.ID)
	})
	f.update()
}
