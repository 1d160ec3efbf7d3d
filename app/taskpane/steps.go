package taskpane

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// nextStep returns the one sensible thing to do next, if there is any.
func (p *Pane) nextStep() step {
	if next := p.projectStep(); next.do != nil {
		return next
	}
	t := p.task
	switch {
	case t.State.Active():
		return step{label: "Stop", do: p.stop, plain: true}
	case t.State == task.Draft:
		return step{label: "Add to the queue", do: func() { p.setDraft(false) }}
	case t.State == task.Discarded:
		return step{label: "Restore", do: func() { p.restore(t.ID) }}
	case t.State == task.Merged && p.session.CountTasks("", task.GroupNeedsYou, task.GroupReady) > 0:
		return step{label: "Go to the next task", do: func() { p.OnNext() }}
	case !t.State.Settled(), t.InTerminal:
		return step{}
	case t.Plan != nil:
		return step{label: "Review the plan", do: p.reviewPlan}
	case p.obstacleStep().do != nil:
		return p.obstacleStep()
	case t.State == task.Ready && p.stat().Files == 0:
		return step{label: "Ask for changes", do: p.composer.prompt.Focus}
	case t.State == task.Ready && p.unseenPart().do != nil:
		return p.unseenPart()
	case t.State == task.Ready && p.reviewed() == "" && p.tabs.Selected() != changesTab:
		return step{label: "Review changes", do: p.review}
	case t.State == task.Ready:
		return p.landingStep()
	case t.Action == task.ActionAllow, t.Action == task.ActionAnswer:
		// The card has the step that is advised.
		return step{label: "Continue", do: p.carryOn, plain: true}
	case t.Action == task.ActionAllowEdits:
		return step{label: "Allow edits and continue", do: p.allowEdits}
	case t.Action == task.ActionNewConversation:
		return step{label: "Continue in a new conversation", do: p.startAfresh}
	case t.Action == task.ActionOpenAgents:
		return step{label: "Open Agents", do: func() { p.session.ShowAgents() }}
	}
	return step{label: "Continue", do: p.carryOn}
}

// menu returns the other steps, in sections: the agent, landing, running, places, and the end.
func (p *Pane) menu() (items []kit.MenuItem) {
	t := p.task
	next, parted := p.nextStep().label, false
	add := func(offered bool, label string, action func()) {
		if offered && label != next {
			items, parted = append(items, kit.MenuItem{Label: label, Action: action, Parted: parted}), false
		}
	}
	copying := func(what, text string) func() {
		return func() {
			fyne.CurrentApp().Clipboard().SetContent(text)
			p.session.Toast(session.Toast{Text: "Copied the " + what + "."})
		}
	}
	unproven := t.State.Settled() && t.State != task.Ready
	add(unproven, "Continue", p.carryOn)
	add(t.State.Settled(), "Continue in a new conversation", p.startAfresh)
	add(p.hasTerminal(), "Continue in my terminal", p.openTerminal)
	p.handoverMenu(add)
	p.queueMenu(add)
	p.askingMenu(add)
	p.mailItems(add)
	parted = true
	p.landingMenu(add)
	parted = true
	p.projectItems(add)
	parted = true
	add(t.Convoy != "", "Open its convoy", func() { p.session.ShowConvoy(t.Convoy) })
	p.openMenu(add)
	add(t.Branch != "" && !t.State.Closed(), "Copy branch name", copying("branch name", t.Branch))
	add(t.Worktree != "" && !t.State.Closed(), p.ofPart("Copy worktree path"), copying("worktree path", p.part().Worktree))
	add(true, "Copy task id", copying("task id", string(t.ID)))
	if t.State.Settled() || t.State == task.Draft {
		items = append(items, kit.MenuItem{Label: "Discard", Action: p.discard, Parted: true, Danger: true})
	}
	return items
}

// Steps returns all that can be done to the task on screen: the answers to what
// it asks, the next step, the links of its banners, and the menu.
func (p *Pane) Steps() []kit.MenuItem {
	if !p.showing() {
		return nil
	}
	steps, menu := p.askCard.answers(), p.menu()
	if next := p.nextStep(); next.do != nil {
		steps = append(steps, kit.MenuItem{Label: next.label, Action: next.do, Parted: true})
	}
	for _, b := range p.banners() {
		offer := b.shown.offer
		listed := func(item kit.MenuItem) bool { return item.Label == offer.label }
		if b.Visible() && offer.do != nil && !slices.ContainsFunc(slices.Concat(steps, menu), listed) {
			steps = append(steps, kit.MenuItem{Label: offer.label, Action: offer.do})
		}
	}
	menu[0].Parted = true
	return append(steps, menu...)
}

// ShowSteps opens [Pane.Steps] as a list that typing narrows.
func (p *Pane) ShowSteps() {
	if p.showing() {
		choices := kit.MenuChoices(p.Steps())
		choices.Search, choices.Width = "Find a step", 300
		kit.ShowChooser(kit.CanvasOf(p), p.header.more, choices, "")
	}
}

func (p *Pane) showMenu() { kit.ShowMenu(p.header.more, p.menu()...) }

func (p *Pane) stop() {
	p.request(p.task.ID, (*api.Client).Stop, "Stopping…", "Not stopped")
}

func (p *Pane) discard() {
	id := p.task.ID
	p.perform(id, "Discarding…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return c.Discard(ctx, id)
	}, func(closed api.Closed, err error) {
		if err != nil {
			p.tell(id, problem("Not discarded", err))
			return
		}
		p.session.Toast(session.Toast{Text: "Discarded “" + task.OneLine(closed.Title, 48) + "”.", Undo: func() { p.restore(id) }})
	})
}

func (p *Pane) restore(id task.ID) {
	p.request(id, (*api.Client).Restore, "Restoring…", "Not restored")
}
