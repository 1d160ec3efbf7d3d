package convoypage

import (
	"context"
	"errors"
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

// pastTense says what each step did.
var pastTense = map[api.Step]string{
	api.StepRetry: "Retried", api.StepContinue: "Sent the follow-up to", api.StepStop: "Stopped", api.StepReview: "Marked as reviewed in",
	api.StepMerge: "Merged", api.StepPullRequest: "Pushed", api.StepDiscard: "Discarded", api.StepRestore: "Restored", api.StepKeep: "Kept one, and discarded",
}

func (r *results) makeActions() fyne.CanvasObject {
	a := &r.actions
	onChosen := func(step api.Step) func() { return func() { r.take(step, r.choice(r.ticked())) } }
	onAll := func(step api.Step) func() { return func() { r.take(step, api.ConvoyStep{}) } }
	button := func(text string, tapped func()) *kit.Button { return kit.NewButton(text, kit.Plain, tapped) }
	a.canaryText, a.count = kit.NewParagraph("", kit.Body), kit.NewLabel("", kit.Secondary)
	a.release, a.send = button("", func() { r.release(false) }), button("Send", r.followUp)
	a.canary = kit.NewCard(kit.Row(12, kit.NewIcon(theme.IconFlag, theme.Warning), a.canaryText, a.release))
	a.ready = kit.NewButton("", kit.Link, r.chooseReady)
	a.compare, a.keep = button("Compare diffs", r.compare), button("Keep this one", onChosen(api.StepKeep))
	a.retry, a.merge, a.pull = button("", onAll(api.StepRetry)), button("", onChosen(api.StepMerge)), button("Open pull requests", onChosen(api.StepPullRequest))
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
	a, c, chosen := &r.actions, r.convoy, len(r.ticked())
	a.canary.Hidden = !c.Held() || c.Progress.Queued == 0
	canaryReady := false
	if !a.canary.Hidden {
		canary := r.result(c.Canary).Task
		canaryReady = canary.State == task.Ready || canary.State == task.Merged
		a.release.Text, a.canaryText.Text = "Release the rest", "The other tasks wait until you approve the canary, "+r.nameOf(canary)+"."
		if canaryReady {
			a.release.Text, a.canaryText.Text = "Approve and release the rest", "The canary, "+r.nameOf(canary)+", is done. Look at its diff before the other tasks start."
		}
	}
	a.ready.Text, a.ready.Hidden, a.count.Text = "Choose the ready tasks", chosen == 0 && c.Progress.Ready == 0, ""
	a.merge.Text, a.retry.Text = "Merge", fmt.Sprintf("Retry %d failed", c.Progress.Failed)
	if chosen > 0 {
		a.ready.Text, a.count.Text, a.merge.Text = "Choose none", fmt.Sprint(chosen, " chosen"), fmt.Sprint("Merge ", chosen)
	}
	busy, unchosen, notOne := "", "", ""
	if chosen == 0 {
		unchosen = "Tick the tasks first."
	}
	if chosen != 1 {
		notOne = "Tick the one task to keep; the others are discarded."
	}
	if r.acting.Busy() {
		busy, unchosen, notOne, a.count.Text = "Working…", "Working…", "Working…", "Working…"
	}
	a.retry.Hidden, a.compare.Hidden = c.Progress.Failed == 0, len(r.withPatches()) < 2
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
		if button.Kind = kit.Plain; button == next {
			button.Kind = kit.Primary
		}
		button.SetDisabled(why)
	}
	if a.merge.Enabled() {
		a.merge.Tip = "Method: " + r.method().Label()
	}
	if r.prompt.SetPlaceholder("One follow-up to every open task…"); chosen > 0 {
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

// choice names tasks together with the patches that the table shows for them.
func (r *results) choice(ids []task.ID) api.ConvoyStep {
	choice := api.ConvoyStep{Tasks: ids, Seen: map[task.ID]string{}, Method: r.method()}
	for _, id := range ids {
		choice.Seen[id] = r.result(id).Patch
	}
	return choice
}

func (r *results) followUp() {
	if r.actions.send.Enabled() {
		r.take(api.StepContinue, api.ConvoyStep{Tasks: r.ticked(), Prompt: r.prompt.Text()})
	}
}

func (r *results) release(unproven bool) {
	id := r.id
	session.Call(r.session, &r.acting, func(ctx context.Context, c *api.Client) (api.Convoy, error) {
		return c.ReleaseConvoy(ctx, id, api.Release{Unproven: unproven})
	}, func(_ api.Convoy, err error) {
		switch refusal, _ := errors.AsType[*task.Refusal](err); {
		case err == nil || id != r.id:
			r.tell("", "", nil)
		case refusal != nil && refusal.Confirm != "":
			r.tell("The canary is not ready, so the other tasks may go the same way.", "Release anyway", func() { r.release(true) })
		default:
			r.tell(err.Error(), "", nil)
		}
		r.load(false)
	})
	r.update()
}

// take takes a step, and says on each row what became of it.
func (r *results) take(step api.Step, choice api.ConvoyStep) {
	if r.acting.Busy() {
		return
	}
	id, key := r.id, r.draftKey()
	session.Call(r.session, &r.acting, func(ctx context.Context, c *api.Client) ([]api.Outcome, error) {
		return c.StepConvoy(ctx, id, step, choice)
	}, func(outcomes []api.Outcome, err error) {
		var done []task.ID
		for _, o := range outcomes {
			if o.Refusal == nil {
				done = append(done, o.Task.ID)
			}
		}
		if len(done) > 0 {
			r.session.Toast(session.Toast{Text: pastTense[step] + " " + task.Count(len(done), "task") + ".", Undo: r.undo(step, done)})
		}
		if step == api.StepContinue && len(done) == len(outcomes) && err == nil && r.session.Draft(key) == choice.Prompt {
			r.session.SetDraft(key, "")
			r.prompt.SetText(r.session.Draft(r.draftKey()))
		}
		switch {
		case id != r.id:
			r.session.Report(err)
		case err != nil:
			r.tell(err.Error(), "", nil)
		default:
			r.report(step, choice, outcomes)
		}
		r.load(false)
	})
	r.tell("", "", nil)
}

// report leaves ticked just the tasks that were refused, so that the step can be taken again.
func (r *results) report(step api.Step, choice api.ConvoyStep, outcomes []api.Outcome) {
	var refused, doubts []string
	choice.Tasks, choice.Unproven = nil, true
	for _, o := range outcomes {
		t, said := o.Task, strings.Join(o.Notes, " ")
		if o.Refusal != nil {
			said, refused = o.Refusal.Message, append(refused, r.nameOf(t))
		}
		if o.Refusal != nil && o.Refusal.Confirm == "unproven" {
			choice.Tasks, doubts = append(choice.Tasks, t.ID), append(doubts, r.nameOf(t)+": "+said)
		}
		r.said[t.ID] = remark{said, o.Refusal != nil, t.State, t.Attempts}
		r.chosen[t.ID] = (o.Refusal != nil) != (step == api.StepReview)
	}
	text := fmt.Sprintf("That was not done for %s. Each row says why.", task.Names(refused, 4))
	switch {
	case len(refused) == 0:
		r.tell("", "", nil)
	case len(doubts) == 0:
		r.tell(text, "", nil)
	default:
		verb := map[api.Step]string{api.StepMerge: "Merge", api.StepPullRequest: "Push"}[step]
		r.tell(text, fmt.Sprintf("%s %d anyway…", verb, len(doubts)), func() {
			kit.Confirm(kit.CanvasOf(r.Page), verb+" work that is not proven?", strings.Join(doubts, "\n"),
				kit.NewButton(verb+" anyway", kit.Danger, func() { r.take(step, choice) }))
		})
	}
}

// undo returns what takes a step back, or nil.
func (r *results) undo(step api.Step, done []task.ID) func() {
	back := map[api.Step]func(*api.Client, context.Context, task.ID) (api.Task, error){
		api.StepMerge: (*api.Client).Unmerge, api.StepDiscard: (*api.Client).Restore, api.StepKeep: (*api.Client).Restore,
	}[step]
	if back == nil {
		return nil
	}
	return func() {
		session.Do(r.session, nil, func(ctx context.Context, c *api.Client) (failures error) {
			for i := range done {
				_, err := back(c, ctx, done[len(done)-1-i])
				failures = errors.Join(failures, err)
			}
			return failures
		}, r.session.Report)
	}
}
