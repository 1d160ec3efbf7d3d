package convoypage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// pastTense says what each step did.
var pastTense = map[api.Step]string{
	api.StepRetry: "Retried", api.StepContinue: "Sent the follow-up to", api.StepStop: "Stopped", api.StepReview: "Marked as reviewed in",
	api.StepMerge: "Merged", api.StepPullRequest: "Pushed", api.StepDiscard: "Discarded", api.StepRestore: "Restored", api.StepKeep: "Kept one, and discarded",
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
	id := r.id
	key := r.draftKey()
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
	choice.Tasks = nil
	choice.Unproven = true
	for _, o := range outcomes {
		t := o.Task
		said := strings.Join(o.Notes, " ")
		if o.Refusal != nil {
			said = o.Refusal.Message
			refused = append(refused, r.nameOf(t))
		}
		if o.Refusal != nil && o.Refusal.Confirm == task.OverruleUnproven {
			choice.Tasks = append(choice.Tasks, t.ID)
			doubts = append(doubts, r.nameOf(t)+": "+said)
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
