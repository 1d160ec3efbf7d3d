package convoy

import (
	"cmp"
	"context"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

const maxTimeout = 30 * 24 * time.Hour

// checkOptions returns options in their canonical spelling.
func (e *Engine) checkOptions(o task.Options) (task.Options, error) {
	adapter, err := e.adapter(o.Agent)
	if err != nil {
		return o, err
	}
	info := adapter.Info()
	o.Agent, o.Model = info.ID, strings.TrimSpace(o.Model)
	o.Mode = cmp.Or(spellMode(o.Mode), task.ModeDefault)
	o.Effort = strings.ToLower(o.Effort)
	if o.TimeoutSeconds < 0 || o.TimeoutSeconds > maxTimeout.Seconds() {
		return o, task.Refuse(task.CodeInvalid, "The time limit must be above zero and at most 30 days, such as 45m.")
	}
	if o.Schema, err = task.ReadSchema(o.Schema); err != nil {
		return o, err
	}
	if o.Account != "" {
		named, err := e.account(adapter, o.Account)
		if err != nil {
			return o, err
		}
		o.Account = named.Name
	}
	if err := e.allowMode(adapter, o); err != nil {
		return o, err
	}
	if o.MCP, err = checkToolAccess(info, o.MCP); err != nil {
		return o, err
	}
	if carrier, ok := adapter.(agents.EffortInModel); ok {
		o.Model, o.Effort = carrier.Reconcile(o.Model, o.Effort)
	}
	return o, nil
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

// preflight refuses options whose agent or account could not be started now.
func (e *Engine) preflight(ctx context.Context, o task.Options) error {
	agent, err := e.resolveAgent(ctx, o.Agent)
	if err == nil {
		err = e.allowMode(agent.adapter, o)
	}
	if err == nil && o.Live {
		_, err = e.findTmux()
	}
	if err != nil || o.Account == "" {
		return err
	}
	named, err := e.account(agent.adapter, o.Account)
	if err == nil {
		_, err = named.Unlock(ctx)
	}
	return err
}
