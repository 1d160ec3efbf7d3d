package convoy

import (
	"cmp"
	"context"
	"strings"
	"time"

	"drover/agents"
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

// preflight refuses options whose agent or account could not be started now.
func (e *Engine) preflight(ctx context.Context, o task.Options) error {
	if last := e.checker.Status(o.Agent); last.Status == task.AgentUnavailable && last.Path == "" {
		// It may have been installed since, and looking is quick.
		e.checker.Check(o.Agent)
	}
	agent, err := e.resolveAgent(ctx, o.Agent)
	if err == nil {
		err = e.allowMode(agent.adapter, o)
	}
	if err == nil && o.Live {
		_, err = e.findTmux(ctx)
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

// checkToolAccess returns the way in its stored spelling, or refuses it.
func checkToolAccess(info agents.Info, access task.ToolAccess) (task.ToolAccess, error) {
	switch access = access.Canonical(); {
	case access == "" || access == task.ToolsOnDemand:
		return "", nil
	case access != task.ToolsDirect:
		return "", task.Refuse(task.CodeInvalid, "MCP tools reach an agent on_demand or direct, and not %q.", task.OneLine(string(access), 40))
	case info.NoDirectMCP == "" && info.MCP:
		return access, nil
	}
	return "", task.Refuse(task.CodeInvalid, "MCP tools cannot be injected directly into %s, because %s. Use on-demand discovery instead (`--mcp on_demand`, the default): "+
		"the agent then finds the same tools with search_tools, and calls them through the bridge.", info.Name, cmp.Or(info.NoDirectMCP, "Drover cannot give it an MCP server"))
}
