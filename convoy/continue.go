package convoy

import (
	"cmp"
	"context"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/task"
)

// carryOn is the prompt of a hand-over that came with none.
const carryOn = "Carry on with this task from where it stands."

// Continue queues another attempt of a settled task, in the same conversation
// unless the task is handed to another agent or account.
func (e *Engine) Continue(ctx context.Context, prefix task.ID, next api.Continuation) (api.Task, error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpContinue)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if err := e.withinBudget(&t); err != nil {
		return api.Task{}, err
	}
	options, handedOver, err := e.handedOver(t.Last().Options, next)
	if err != nil {
		return api.Task{}, err
	}
	if next.NewConversation = next.NewConversation || handedOver; handedOver && strings.TrimSpace(next.Prompt) == "" {
		next.Prompt = carryOn
	}
	files, err := attach.Check(next.Attach)
	if err != nil {
		return api.Task{}, err
	}
	var sendComments func(*task.Task)
	if next.Prompt, sendComments, err = e.withComments(ctx, t, next.Prompt); err != nil {
		return api.Task{}, err
	}
	if options, err = e.inherit(options, next); err != nil {
		return api.Task{}, err
	}
	if options, err = e.checkOptions(options); err != nil {
		return api.Task{}, err
	}
	if err := e.preflight(e.asTask(ctx, t.ID), options); err != nil {
		return api.Task{}, err
	}

	attempt := task.Attempt{Number: t.Last().Number + 1, Options: options, NewConversation: next.NewConversation, Queued: time.Now().UTC()}
	if !next.NewConversation {
		attempt.Resume = t.Conversation()
	}
	t, err = e.keepAttachments(t.ID, files, func(record func(*task.Task)) (task.Task, error) {
		return e.store.AddAttempt(t.ID, next.Prompt, func(t *task.Task) error {
			t.Attempts = append(t.Attempts, attempt)
			record(t)
			sendComments(t)
			return t.Become(task.Queued)
		})
	})
	if err != nil {
		return api.Task{}, err
	}
	return e.submit(t), nil
}

// handedOver returns what is left of o for the agent and the account that next
// names, and whether either has changed. A conversation belongs to both.
func (e *Engine) handedOver(o task.Options, next api.Continuation) (_ task.Options, changed bool, err error) {
	if next.DefaultAccount && next.Account != "" {
		return o, false, task.Refuse(task.CodeInvalid, "Give an account, or ask for the CLI's own sign-in, but not both.")
	}
	before := o
	if next.Agent == "" {
		next.Agent = o.Agent
	}
	adapter, err := e.adapter(next.Agent)
	if err != nil {
		return o, false, err
	}
	if info := adapter.Info(); info.ID != o.Agent {
		// Models, efforts and accounts are each CLI's own, even where they share a name.
		// The mode stays, to be refused if the agent lacks it: any other would allow more or less.
		o = task.Options{Agent: info.ID, Mode: o.Mode, TimeoutSeconds: o.TimeoutSeconds}
	}
	if next.DefaultAccount {
		o.Account = ""
	}
	if next.Account != "" {
		named, err := e.account(adapter, next.Account)
		if err != nil {
			return o, false, err
		}
		o.Account = named.Name
	}
	return o, o.Agent != before.Agent || o.Account != before.Account, nil
}

// inherit returns the options of a continuation. It leaves the agent and the account alone.
func (e *Engine) inherit(o task.Options, next api.Continuation) (task.Options, error) {
	model := strings.TrimSpace(next.Model)
	if next.DefaultModel && model != "" || next.DefaultEffort && next.Effort != "" {
		return o, task.Refuse(task.CodeInvalid, "Give a model or an effort, or ask for the CLI's own, but not both.")
	}
	adapter, err := e.adapter(o.Agent)
	if err != nil {
		return o, err
	}
	if model != "" || next.DefaultModel {
		if carriesEffort(adapter, model) || carriesEffort(adapter, o.Model) {
			o.Effort = ""
		}
		o.Model = model
	}
	if next.Effort != "" || next.DefaultEffort {
		o.Effort = next.Effort
	}
	o.Mode = cmp.Or(next.Mode, o.Mode)
	o.MCP = cmp.Or(next.MCP, o.MCP)
	o.TimeoutSeconds = cmp.Or(next.TimeoutSeconds, o.TimeoutSeconds)
	o.Live, o.Schema = *cmp.Or(next.Live, &o.Live), *cmp.Or(next.Schema, &o.Schema)
	return o, nil
}

func carriesEffort(adapter agents.Adapter, model string) bool {
	carrier, ok := adapter.(agents.EffortInModel)
	if !ok {
		return false
	}
	_, effort := carrier.Reconcile(model, "")
	return effort != ""
}
