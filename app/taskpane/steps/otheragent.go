package steps

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/taskpane/current"
	"drover/convoy/api"
	"drover/convoy/task"
)

// OtherAgent returns the agent most likely to be wanted in place of the task's own.
func (r *Runner) OtherAgent() task.AgentID {
	agents := r.Session.Agents()
	for _, scripted := range []bool{false, true} {
		at := slices.IndexFunc(agents, func(a api.Agent) bool {
			return a.ID != r.Task.Agent && a.Status == task.AgentAvailable && a.Scripted == scripted
		})
		// The practice agent is no stand-in for a real one.
		if at >= 0 && (!scripted || r.Session.Agent(r.Task.Agent).Scripted) {
			return agents[at].ID
		}
	}
	return r.Task.Agent
}

// agentQuestion is a dialog that chooses an agent for the task.
type agentQuestion struct {
	title, purpose, action string
	// offersMode shows the chip for the mode, which starts on mode.
	offersMode bool
	mode       task.Mode
	// more is shown under the chips, and may be nil.
	more   fyne.CanvasObject
	answer func(task.Options)
}

func (r *Runner) askForAgent(q agentQuestion) {
	if r.otherPicker == nil {
		r.otherPicker = agentpicker.New(r.Session)
	}
	picker := r.otherPicker
	id := r.Task.ID
	use := func(agent task.AgentID) {
		picker.Use(agent)
		options := picker.Options()
		options.Mode = q.mode
		picker.SetOptions(options)
	}
	use(r.OtherAgent())
	chips := slices.DeleteFunc(picker.Chips(), func(chip fyne.CanvasObject) bool { return chip == picker.Live })
	if !q.offersMode {
		chips = slices.DeleteFunc(chips, func(chip fyne.CanvasObject) bool { return chip == picker.Mode })
	}
	body := kit.Column(12, kit.NewParagraph(q.purpose, kit.Body), kit.Flow(6, chips...), picker.Notes)
	if q.more != nil {
		body.Add(q.more)
	}
	confirm := kit.NewButton(q.action, kit.Primary, nil)
	dialog := kit.ShowDialog(r.Task.Canvas(), q.title, body, confirm)
	picker.OnChanged = dialog.Refresh
	// Unlike a new task's, this choice does not become the usual agent.
	picker.Agent.OnPicked = func(agent string) {
		use(task.AgentID(agent))
		dialog.Refresh()
	}
	confirm.OnTapped = func() {
		dialog.Close()
		if r.Task.Is(id) {
			q.answer(picker.Options())
			picker.DismissNotice()
		}
	}
}

// chosenMode returns the task's mode, or "" if that is only its agent's default.
func (r *Runner) chosenMode() task.Mode {
	if r.Task.ModeIsDefault {
		return ""
	}
	return r.Task.Mode
}

func (r *Runner) askHandover() {
	purpose := "It gets this worktree as it is and a digest of the history, in a new conversation."
	if !r.Composer.Blank() {
		purpose += " The message that you typed goes with it."
	}
	r.askForAgent(agentQuestion{
		title: "Hand this task to another agent", purpose: purpose, action: "Hand over", offersMode: true, mode: r.chosenMode(),
		answer: func(o task.Options) {
			r.Composer.Continue(api.Continuation{
				Prompt: carryOn, NewConversation: true, Agent: o.Agent, Mode: o.Mode, ResetMode: o.Mode == "",
				Account: o.Account, DefaultAccount: o.Account == "",
				Model: o.Model, DefaultModel: o.Model == "", Effort: o.Effort, DefaultEffort: o.Effort == "",
			})
		},
	})
}

func (r *Runner) askOpinion() {
	id := r.Task.ID
	key := "opinion/" + string(id)
	focus := kit.NewField("What should it look at most? (optional)")
	focus.SetText(r.Session.Draft(key))
	focus.OnChanged = func(text string) { r.Session.SetDraft(key, text) }
	r.askForAgent(agentQuestion{
		title: "Get a second opinion", action: "Review", more: focus,
		purpose: "Another agent reads the changes in a throwaway copy. Its findings arrive as comments, for you to accept or dismiss.",
		answer: func(o task.Options) {
			request := api.NewOpinion{Options: o, Focus: focus.Text}
			awaitEdits := r.Session.AfterEdits(o.Agent)
			r.Task.Perform(current.Request{
				Task: id, Doing: "Asking…", Failed: "No second opinion",
				Call: func(ctx context.Context, c *api.Client) (api.Closed, error) {
					awaitEdits(ctx)
					_, err := c.AskOpinion(ctx, id, request)
					return api.Closed{}, err
				},
				OnSuccess: func() { r.Session.SetDraft(key, "") },
			})
		},
	})
}

func stopOpinion(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
	_, err := c.StopOpinion(ctx, id)
	return api.Closed{}, err
}
