package convoypage

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/app/templates"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const draftKey = "new-convoy"

// form describes a convoy. Nothing starts before its preflight has been shown.
type form struct {
	*Page
	screen   fyne.CanvasObject
	review   *preflight
	checking session.Latest

	prompt    *kit.Prompt
	templates *templates.Menu
	repos     *repos
	// pickers holds the agents that take part, and spare those that were taken out.
	pickers, spare []*agentpicker.Picker
	agentRows      *fyne.Container
	base, command  *kit.Field
	limit          *kit.Picker
	canary         *kit.Check
	autopilot      queueform.Autopilot
	problem        *kit.Paragraph
	next           *kit.Button
}

func newForm(p *Page) *form {
	s := p.session
	f := &form{
		Page: p, agentRows: kit.Column(6), problem: kit.Problem(), canary: kit.NewCheck("Run the first task alone, and hold the rest until I approve it, or it passes on autopilot", nil),
		base:      draftField(s, draftKey+"-base", "Each project's default, or its current branch"),
		command:   draftField(s, draftKey+"-check", "A command that must pass, such as make test"),
		limit:     kit.NewPicker("As the queue allows", func(string) {}),
		autopilot: queueform.NewAutopilot(func() {}),
	}
	f.review = newPreflight(f)
	f.next = kit.NewButton("Review…", kit.Primary, f.check)
	f.repos = newRepos(p, f.update)
	variables := kit.Row(0, kit.NewWord("Filled in for each task:", kit.Secondary))
	for _, name := range []string{"{{project}}", "{{base}}", "{{agent}}"} {
		variables.Add(kit.NewButton(name, kit.Link, func() {
			f.prompt.Insert(name)
			f.prompt.Focus()
		}))
	}
	f.templates = templates.New(s, f.update)
	f.prompt = kit.NewPrompt("Describe what you want done in each project…", 3, kit.Row(8, kit.Grow(variables), f.templates.Chip))
	f.templates.Serve(f.prompt)
	f.prompt.SetText(s.Draft(draftKey))
	f.prompt.OnSend = f.check
	f.prompt.OnChanged = func(text string) {
		s.SetDraft(draftKey, text)
		f.allow()
	}
	f.limit.Width = 200
	f.limit.Options = []kit.Option{{Label: f.limit.Placeholder}}
	for _, n := range []int{1, 2, 4, 8, 16, 32} {
		f.limit.Options = append(f.limit.Options, kit.Option{Value: strconv.Itoa(n), Label: "At most " + strconv.Itoa(n)})
	}
	agents := kit.Row(8, kit.NewLabel("Agents", kit.Subtitle), kit.NewButton("Add an agent or a model to race", kit.Link, f.addAgent))
	body := kit.Column(12,
		kit.Header("New convoy", "Each project and agent gets a task in a worktree of its own. Several agents on one project make a race."),
		f.prompt, f.templates.Line, f.repos.card, kit.NewCard(kit.Column(6, agents, f.agentRows)).Container,
		kit.NewCard(kit.Column(8,
			kit.Labelled("Start from", kit.NameWidth, f.base), kit.Labelled("Extra check", kit.NameWidth, f.command),
			kit.Choice("Tasks at once", f.limit, ""), kit.Choice("Autopilot", f.autopilot.Picker, queueform.AutopilotPurpose),
			kit.Labelled("Canary", kit.NameWidth, f.canary))).Container)
	foot := kit.Column(6, f.problem, kit.Row(8, p.backButton("All convoys"), kit.FlushRight(f.next.Reason()), f.next))
	f.screen = kit.Form(body, foot)
	f.addAgent()
	s.OnAgents(f.update)
	s.OnProjects(f.repos.list)
	return f
}

func (f *form) open() {
	f.checking.Cancel()
	f.repos.open()
	f.prompt.Focus()
}

func (f *form) addAgent() {
	var picker *agentpicker.Picker
	if n := len(f.spare); n > 0 {
		picker = f.spare[n-1]
		f.spare = f.spare[:n-1]
	} else {
		picker = agentpicker.New(f.session)
		picker.OnChanged = f.update
	}
	if rival := agentpicker.Rival(f.session, f.pickers); len(f.pickers) > 0 && rival != "" {
		picker.Use(rival)
	}
	f.pickers = append(f.pickers, picker)
	f.listAgents()
}

func (f *form) listAgents() {
	f.agentRows.Objects = nil
	for i, picker := range f.pickers {
		remove := kit.NewIconButton(theme.IconCross, "Take this agent out", kit.Quiet, func() {
			f.pickers = slices.Delete(f.pickers, i, i+1)
			f.spare = append(f.spare, picker)
			f.listAgents()
			kit.HandFocus(f.pickers[0].Agent)
		})
		remove.Hidden = len(f.pickers) == 1
		f.agentRows.Objects = append(f.agentRows.Objects, kit.Row(8, kit.Grow(kit.Flow(6, picker.Chips()...)), remove), picker.Notes)
	}
	f.update()
}

func (f *form) update() {
	for _, picker := range f.pickers {
		if picker.Options().Agent == "" {
			picker.Use(agentpicker.Likeliest(f.session, task.Project{}))
		}
	}
	f.allow()
	f.screen.Refresh()
}

func (f *form) allow() {
	reason := ""
	switch {
	case f.checking.Busy():
		reason = "Looking at each repository…"
	case strings.TrimSpace(f.prompt.Text()) == "":
		reason = "Describe the task first."
	case len(f.repos.chosen) == 0:
		reason = "Choose at least one project."
	}
	if reason != f.next.Reason().Text {
		f.next.SetDisabled(reason)
		f.screen.Refresh()
	}
}

// check runs the preflight, and shows it.
func (f *form) check() {
	if !f.next.Enabled() {
		return
	}
	request := api.NewConvoy{Prompt: f.prompt.Text(), Base: f.base.Text, Checks: []string{f.command.Text}, Canary: f.canary.Checked}
	request.Autopilot = f.autopilot.Choice()
	request.Limit, _ = strconv.Atoi(f.limit.Value())
	for _, path := range f.repos.chosen {
		request.Repos = append(request.Repos, api.ConvoyRepo{Path: path})
	}
	var edits []func(context.Context)
	for _, picker := range f.pickers {
		options := picker.Options()
		options.TimeoutSeconds = f.session.State().Options[options.Agent].TimeoutSeconds
		request.Agents = append(request.Agents, options)
		edits = append(edits, f.session.AfterEdits(options.Agent))
	}
	f.problem.Say("")
	session.Call(f.session, &f.checking, func(ctx context.Context, c *api.Client) (api.Preflight, error) {
		for _, await := range edits {
			await(ctx)
		}
		return c.Preflight(ctx, request)
	}, func(found api.Preflight, err error) {
		if err != nil {
			f.problem.Say(err.Error())
		} else if f.Screen() == f.screen {
			f.review.open(found)
		}
		f.update()
	})
	f.update()
}

// started clears the prompt that was sent. The projects stay chosen.
func (f *form) started(prompt string) {
	if f.prompt.Text() == prompt {
		f.prompt.SetText("")
		f.templates.Reset()
		f.session.SetDraft(draftKey, "")
	}
	for _, picker := range f.pickers {
		picker.DismissNotice()
	}
}
