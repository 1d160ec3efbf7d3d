package taskpane

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/attachments"
	"drover/app/kit"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Attachments returns the strip of the box on screen, or nil if no message can be written.
func (p *Pane) Attachments() *attachments.Strip {
	if !p.showing() || p.task.State.Closed() {
		return nil
	}
	return p.composer.strip
}

func (p *Pane) handoverMenu(add func(offered bool, label string, action func())) {
	t := p.task
	free := t.State.Settled() && !t.InTerminal
	add(free, "Hand to…", p.offerHandover)
	add(free && t.Linked == nil && p.stat().Files > 0 && (t.Opinion == nil || !t.Opinion.State.Active()), "Second opinion…", p.offerOpinion)
}

// otherAgent returns the agent most likely to be wanted in place of the task's own.
func (p *Pane) otherAgent() task.AgentID {
	agents := p.session.Agents()
	for _, scripted := range []bool{false, true} {
		at := slices.IndexFunc(agents, func(a api.Agent) bool {
			return a.ID != p.task.Agent && a.Status == task.AgentAvailable && a.Scripted == scripted
		})
		// The practice agent is no stand-in for a real one.
		if at >= 0 && (!scripted || p.session.Agent(p.task.Agent).Scripted) {
			return agents[at].ID
		}
	}
	return p.task.Agent
}

// agentQuestion is a dialog that chooses an agent for the task.
type agentQuestion struct {
	title, purpose, action string
	// mode is the one to start from. Without it, none is offered.
	mode task.Mode
	// more is shown under the chips, and may be nil.
	more   fyne.CanvasObject
	answer func(task.Options)
}

func (p *Pane) askForAgent(q agentQuestion) {
	if p.otherPicker == nil {
		// Made once, since a picker follows the agents for good.
		p.otherPicker = agentpicker.New(p.session)
	}
	picker, id := p.otherPicker, p.task.ID
	use := func(agent task.AgentID) {
		picker.Use(agent)
		options := picker.Options()
		options.Mode = q.mode
		picker.SetOptions(options)
	}
	use(p.otherAgent())
	chips := slices.DeleteFunc(picker.Chips(), func(chip fyne.CanvasObject) bool { return chip == picker.Live })
	if q.mode == "" {
		chips = slices.DeleteFunc(chips, func(chip fyne.CanvasObject) bool { return chip == picker.Mode })
	}
	body := kit.Column(12, kit.NewParagraph(q.purpose, kit.Body), kit.Flow(6, chips...), picker.Notes)
	if q.more != nil {
		body.Add(q.more)
	}
	confirm := kit.NewButton(q.action, kit.Primary, nil)
	dialog := kit.ShowDialog(kit.CanvasOf(p), q.title, body, confirm)
	picker.OnChanged = dialog.Refresh
	// Unlike a new task's, this choice does not become the usual agent.
	picker.Agent.OnPicked = func(agent string) {
		use(task.AgentID(agent))
		dialog.Refresh()
	}
	confirm.OnTapped = func() {
		dialog.Close()
		if p.showing() && p.task.ID == id {
			q.answer(picker.Options())
			picker.DismissNotice()
		}
	}
}

func (p *Pane) offerHandover() {
	purpose := "It gets this worktree as it is and a digest of the history, in a new conversation."
	if !p.composer.blank() {
		purpose += " The message that you typed goes with it."
	}
	p.askForAgent(agentQuestion{
		title: "Hand this task to another agent", purpose: purpose, action: "Hand over", mode: p.task.Mode,
		answer: func(o task.Options) {
			p.resume(api.Continuation{
				Prompt: "Carry on with the task.", NewConversation: true, Agent: o.Agent, Mode: o.Mode,
				Account: o.Account, DefaultAccount: o.Account == "",
				Model: o.Model, DefaultModel: o.Model == "", Effort: o.Effort, DefaultEffort: o.Effort == "",
			})
		},
	})
}
