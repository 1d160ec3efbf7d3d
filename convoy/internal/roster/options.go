package roster

import (
	"cmp"
	"context"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

// HandedOver returns what is left of o for the agent and the account that next
// names, and whether either has changed. A conversation belongs to both.
func (s *Service) HandedOver(o task.Options, next api.Continuation) (_ task.Options, changed bool, err error) {
	if next.DefaultAccount && next.Account != "" {
		return o, false, task.Refuse(task.CodeInvalid, "Give an account, or ask for the CLI's own sign-in, but not both.")
	}
	before := o
	if next.Agent == "" {
		next.Agent = o.Agent
	}
	adapter, err := s.Adapter(next.Agent)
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
		named, err := s.account(adapter, next.Account)
		if err != nil {
			return o, false, err
		}
		o.Account = named.Name
	}
	return o, o.Agent != before.Agent || o.Account != before.Account, nil
}

// Inherit returns the options of a continuation. It leaves the agent and the account alone.
func (s *Service) Inherit(o task.Options, next api.Continuation) (task.Options, error) {
	model := strings.TrimSpace(next.Model)
	if next.DefaultModel && model != "" || next.DefaultEffort && next.Effort != "" {
		return o, task.Refuse(task.CodeInvalid, "Give a model or an effort, or ask for the CLI's own, but not both.")
	}
	adapter, err := s.Adapter(o.Agent)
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
	o.Mode = cmp.Or(SpellMode(next.Mode), o.Mode)
	o.MCP = cmp.Or(next.MCP, o.MCP)
	o.TimeoutSeconds = cmp.Or(next.TimeoutSeconds, o.TimeoutSeconds)
	o.Live = *cmp.Or(next.Live, &o.Live)
	o.Schema = *cmp.Or(next.Schema, &o.Schema)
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

const maxTimeout = 30 * 24 * time.Hour

// CheckOptions returns options in their canonical spelling. An empty mode stays empty:
// [Service.DefaultMode] fills it in, once the projects are known.
func (s *Service) CheckOptions(o task.Options) (task.Options, error) {
	adapter, err := s.Adapter(o.Agent)
	if err != nil {
		return o, err
	}
	info := adapter.Info()
	o.Agent = info.ID
	o.Model = strings.TrimSpace(o.Model)
	o.Mode = SpellMode(o.Mode)
	o.Effort = strings.ToLower(o.Effort)
	if o.TimeoutSeconds < 0 || o.TimeoutSeconds > maxTimeout.Seconds() {
		return o, task.Refuse(task.CodeInvalid, "The time limit must be above zero and at most 30 days, such as 45m.")
	}
	if o.Schema, err = task.ReadSchema(o.Schema); err != nil {
		return o, err
	}
	if o.Account != "" {
		named, err := s.account(adapter, o.Account)
		if err != nil {
			return o, err
		}
		o.Account = named.Name
	}
	anyMode := o
	// Every agent has this one, so the other options are judged by themselves.
	anyMode.Mode = cmp.Or(o.Mode, task.ModeDefault)
	if err := s.AllowMode(adapter, anyMode); err != nil {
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

// CheckPrompt refuses a prompt that is too long for an agent.
func (s *Service) CheckPrompt(agent task.AgentID, prompt string) error {
	adapter, err := s.Adapter(agent)
	if err != nil {
		return err
	}
	return adapter.Info().AcceptsPrompt(prompt)
}

// Preflight refuses options whose agent or account could not be started now.
func (s *Service) Preflight(ctx context.Context, o task.Options) error {
	if last := s.Checker.Status(o.Agent); last.Status == task.AgentUnavailable && last.Path == "" {
		// It may have been installed since, and looking is quick.
		s.Checker.Check(o.Agent)
	}
	agent, err := s.ResolveAgent(ctx, o.Agent)
	if err == nil {
		err = s.AllowMode(agent.Adapter, o)
	}
	if err == nil && o.Live {
		_, err = s.TaskEnv.FindTmux(ctx)
	}
	if err != nil || o.Account == "" {
		return err
	}
	named, err := s.account(agent.Adapter, o.Account)
	if err == nil {
		_, err = named.Unlock(ctx)
	}
	return err
}

// checkToolAccess returns the way in its stored spelling, or refuses it.
func checkToolAccess(info agents.Info, access task.ToolAccess) (task.ToolAccess, error) {
	access = access.Canonical()
	switch {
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
