package convoypage

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// actions are the buttons around the table.
type actions struct {
	canary     kit.Card
	canaryText *kit.Paragraph
	count      *kit.Label

	release, ready, compare, keep, retry, pull, merge, more, send *kit.Button
}

func (r *results) makeActions() fyne.CanvasObject {
	a := &r.actions
	onChosen := func(step api.Step) func() { return func() { r.take(step, r.choice(r.ticked())) } }
	onAll := func(step api.Step) func() { return func() { r.take(step, api.ConvoyStep{}) } }
	button := func(text string, tapped func()) *kit.Button { return kit.NewButton(text, kit.Plain, tapped) }
	a.canaryText = kit.NewParagraph("", kit.Body)
	a.count = kit.NewLabel("", kit.Secondary)
	a.release = button("", func() { r.release(false) })
	a.send = button("Send", r.followUp)
	a.canary = kit.NewCard(kit.Row(12, kit.NewIcon(theme.IconFlag, theme.Warning), a.canaryText, a.release))
	a.ready = kit.NewButton("", kit.Link, r.chooseReady)
	a.compare = button("Compare diffs", r.compare)
	a.keep = button("Keep this one", onChosen(api.StepKeep))
	a.retry = button("", onAll(api.StepRetry))
	a.merge = button("", onChosen(api.StepMerge))
	a.pull = button("Open pull requests", onChosen(api.StepPullRequest))
	a.more = kit.NewIconButton(theme.IconMore, "More", kit.Quiet, func() {
		items := []kit.MenuItem{{Label: "Look for edits by hand", Action: func() { r.load(true) }}}
		offer := func(suits bool, label string, action func()) {
			if suits {
				items = append(items, kit.MenuItem{Label: label, Action: action})
			}
		}
		p := r.convoy.Progress
		denied := r.where(func(result api.Result) bool { return result.Task.Action == task.ActionAllowEdits })
		offer(len(denied) > 0, "Allow edits, and retry "+task.Count(len(denied), "task"), func() {
			r.take(api.StepRetry, api.ConvoyStep{Tasks: denied, Mode: task.ModeEdit})
		})
		offer(p.Working+p.Queued > 0, "Stop all", onAll(api.StepStop))
		offer(len(r.ticked()) > 0, "Discard the chosen", onChosen(api.StepDiscard))
		offer(p.Discarded > 0, "Restore the discarded", onAll(api.StepRestore))
		for _, method := range task.Methods() {
			offer(method != r.method(), "Change the merge method to: "+method.Label(), func() {
				r.session.Remember(func(state *session.State) { state.MergeMethod = method })
				r.update()
			})
		}
		kit.ShowMenu(a.more, items...)
	})
	return kit.Row(6, a.ready, a.count, a.retry, a.compare, a.pull, a.merge, a.keep, a.more)
}

func (r *results) updateActions() {
	a := &r.actions
	c := r.convoy
	chosen := len(r.ticked())
	a.canary.Hidden = !c.Held() || c.Progress.Queued == 0
	canaryReady := false
	if !a.canary.Hidden {
		canary := r.result(c.Canary).Task
		canaryReady = canary.State == task.Ready || canary.State == task.Merged
		a.release.Text = "Release the rest"
		a.canaryText.Text = "The other tasks wait until you approve the canary, " + r.nameOf(canary) + "."
		if canary.Autopilot.On() && canary.State.Active() && canary.Checks != task.StandingNone {
			a.canaryText.Text = "The other tasks start once the canary, " + r.nameOf(canary) + ", has passed its checks."
		}
		if canaryReady {
			a.release.Text = "Approve and release the rest"
			a.canaryText.Text = "The canary, " + r.nameOf(canary) + ", is done. Look at its diff before the other tasks start."
		}
	}
	a.ready.Text = "Choose the ready tasks"
	a.ready.Hidden = chosen == 0 && c.Progress.Ready == 0
	a.count.Text = ""
	a.merge.Text = "Merge"
	a.retry.Text = fmt.Sprintf("Retry %d failed", c.Progress.Failed)
	if chosen > 0 {
		a.ready.Text = "Choose none"
		a.count.Text = fmt.Sprint(chosen, " chosen")
		a.merge.Text = fmt.Sprint("Merge ", chosen)
	}
	busy := ""
	unchosen := ""
	notOne := ""
	if chosen == 0 {
		unchosen = "Tick the tasks first."
	}
	if chosen != 1 {
		notOne = "Tick the one task to keep; the others are discarded."
	}
	if r.acting.Busy() {
		busy = "Working…"
		unchosen = "Working…"
		notOne = "Working…"
		a.count.Text = "Working…"
	}
	a.retry.Hidden = c.Progress.Failed == 0
	a.compare.Hidden = len(r.withPatches()) < 2
	a.keep.Hidden = !c.Race || len(r.where(func(result api.Result) bool { return !result.Task.State.Closed() })) < 2
	var next *kit.Button
	switch {
	case canaryReady:
		next = a.release
	case chosen == 1 && !a.keep.Hidden:
		next = a.keep
	case chosen > 0:
		next = a.merge
	case !a.keep.Hidden && !a.compare.Hidden:
		next = a.compare
	case !a.retry.Hidden:
		next = a.retry
	}
	for button, why := range map[*kit.Button]string{a.release: busy, a.retry: busy, a.compare: "", a.keep: notOne, a.merge: unchosen, a.pull: unchosen} {
		button.Kind = kit.Plain
		if button == next {
			button.Kind = kit.Primary
		}
		button.SetDisabled(why)
	}
	if a.merge.Enabled() {
		a.merge.Tip = "Method: " + r.method().Label()
	}
	r.prompt.SetPlaceholder("One follow-up to every open task…")
	if chosen > 0 {
		r.prompt.SetPlaceholder("One follow-up to the " + task.Count(chosen, "chosen task") + "…")
	}
	r.allowSend()
}

// method is the one that was last chosen, here or for a task alone.
func (r *results) method() task.Method {
	method, _ := task.ReadMethod(r.session.State().MergeMethod)
	return method
}

func (r *results) allowSend() {
	switch {
	case r.acting.Busy():
		r.actions.send.SetDisabled("Working…")
	case strings.TrimSpace(r.prompt.Text()) == "":
		r.actions.send.SetDisabled("Type the follow-up first.")
	default:
		r.actions.send.SetDisabled("")
	}
}

func (r *results) chooseReady() {
	none := len(r.ticked()) == 0
	for _, result := range r.convoy.Results {
		r.chosen[result.Task.ID] = none && result.Task.State == task.Ready && result.Patch != ""
	}
	r.update()
}

func (r *results) withPatches() []task.ID {
	return r.where(func(result api.Result) bool { return result.Patch != "" })
}

// compare shows the first two that are ticked, filled up from the table.
func (r *results) compare() {
	ids := r.where(func(result api.Result) bool { return result.Patch != "" && r.chosen[result.Task.ID] })
	ids = append(ids, r.where(func(result api.Result) bool { return result.Patch != "" && !r.chosen[result.Task.ID] })...)
	r.diffs.open(ids[:2]...)
}
