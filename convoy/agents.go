package convoy

import (
	"context"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
	"drover/store"
)

func (e *Engine) infos() []agents.Info {
	adapters := *e.adapters.Load()
	described := make([]agents.Info, len(adapters))
	for i, adapter := range adapters {
		described[i] = adapter.Info()
	}
	return described
}

func (e *Engine) adapter(id task.AgentID) (agents.Adapter, error) { return e.adapters.Load().Find(id) }

// readyAgent is an agent that can be started.
type readyAgent struct {
	adapter agents.Adapter
	task.Availability
}

// resolveAgent waits for one agent's check, and refuses unless it is available.
func (e *Engine) resolveAgent(ctx context.Context, id task.AgentID) (readyAgent, error) {
	adapter, err := e.adapter(id)
	if err != nil {
		return readyAgent{}, err
	}
	info := adapter.Info()
	if err := e.installs.await(ctx, info.ID); err != nil {
		return readyAgent{}, err
	}
	found, err := e.checker.ResolveFrom(ctx, info.ID, e.knownEnv(ctx))
	if err == nil && found.Status != task.AgentAvailable {
		err = task.Refuse(task.CodeInvalid, "%s cannot be used: %s", info.Name, found.Detail)
	}
	return readyAgent{adapter, found}, err
}

// Agents returns every agent as its check stands now.
func (e *Engine) Agents(context.Context) ([]api.Agent, error) {
	settings, err := e.store.Settings()
	var list []api.Agent
	for _, adapter := range *e.adapters.Load() {
		list = append(list, e.describeAgent(adapter, settings))
	}
	return list, err
}

func (e *Engine) describeAgent(adapter agents.Adapter, settings store.Settings) api.Agent {
	info := adapter.Info()
	chosen := settings.Agents[info.ID]
	agent := api.Agent{
		ID: info.ID, Name: info.Name, Availability: e.checker.Status(info.ID), ConfiguredPath: chosen.Path,
		InstallURL: info.InstallURL, Scripted: info.Scripted, Modes: info.Modes, PreferredMode: info.PreferredMode, Efforts: info.Efforts,
		Providers: info.Providers, Accounts: accountsOf(settings, info.ID), MinVersion: info.MinVersion, Certified: availability.Certified(info.ID),
	}
	agent.Caveat = info.Caveat
	agent.RefusedModes, agent.SandboxCaveat = refusedModes(info, settings), sandbox.Caveat()
	agent.Abilities = api.Abilities{MCP: info.MCP, Asks: info.Asks, Steers: info.Steers}
	_, agent.Abilities.Models = adapter.(agents.ModelLister)
	_, agent.Abilities.Quota = adapter.(agents.QuotaReader)
	_, agent.Abilities.Install = adapter.(agents.Installable)
	agent.Installing = len(e.installs.running(info.ID)) > 0
	_, agent.Abilities.Terminal = adapter.(agents.Interactive)
	_, agent.Abilities.EffortInModel = adapter.(agents.EffortInModel)
	agent.Abilities.Sessions, agent.Abilities.Schemas = info.Sessions, info.Schemas
	if custom, ok := adapter.(acp.Custom); ok {
		agent.Custom = &task.CustomAgent{ID: custom.ID, Name: custom.Name, Program: custom.Program, Args: custom.Args}
	}
	if !chosen.NoticeSeen {
		agent.Notice = info.Notice
	}
	return agent
}

// SettledAgent returns one agent when its own check is done.
func (e *Engine) SettledAgent(ctx context.Context, id task.AgentID) (api.Agent, error) {
	adapter, err := e.adapter(id)
	if err != nil {
		return api.Agent{}, err
	}
	if _, err := e.checker.Resolve(ctx, adapter.Info().ID); err != nil {
		return api.Agent{}, err
	}
	settings, err := e.store.Settings()
	if err != nil {
		return api.Agent{}, err
	}
	return e.asCallerFinds(ctx, e.describeAgent(adapter, settings))
}

// asCallerFinds returns an agent as the tasks of the shell that asks, if one does, would find it.
func (e *Engine) asCallerFinds(ctx context.Context, agent api.Agent) (_ api.Agent, err error) {
	if shell := environ.Caller(ctx); shell != nil {
		agent.Availability, err = e.checker.ResolveFrom(ctx, agent.ID, shell)
	}
	return agent, err
}

// SettledAgents returns every agent when no check is running.
func (e *Engine) SettledAgents(ctx context.Context) ([]api.Agent, error) {
	if err := e.checker.Settled(ctx); err != nil {
		return nil, err
	}
	list, err := e.Agents(ctx)
	for i := 0; err == nil && i < len(list); i++ {
		list[i], err = e.asCallerFinds(ctx, list[i])
	}
	return list, err
}

// CheckAgents checks every agent anew, in the background.
func (e *Engine) CheckAgents(context.Context) error {
	e.checker.CheckAll()
	for _, info := range e.infos() {
		e.inquiries.expire(info.ID)
	}
	return nil
}

// CheckAgent checks one agent anew, in the background.
func (e *Engine) CheckAgent(_ context.Context, id task.AgentID) error {
	adapter, err := e.adapter(id)
	if err == nil {
		e.checker.Check(adapter.Info().ID)
		e.inquiries.expire(adapter.Info().ID)
	}
	return err
}

// SetAgentPath saves an agent's executable, and checks it in the background.
func (e *Engine) SetAgentPath(_ context.Context, id task.AgentID, p api.AgentPath) error {
	e.configuring.Lock()
	defer e.configuring.Unlock()
	info, err := e.changeAgent(id, func(a *store.AgentSettings) { a.Path = p.Path })
	if err == nil {
		e.checker.SetPath(info.ID, p.Path)
	}
	return err
}

// DismissNotice records that the user has seen an agent's notice.
func (e *Engine) DismissNotice(_ context.Context, id task.AgentID) error {
	_, err := e.changeAgent(id, func(a *store.AgentSettings) { a.NoticeSeen = true })
	return err
}

func (e *Engine) changeAgent(id task.AgentID, change func(*store.AgentSettings)) (agents.Info, error) {
	adapter, err := e.adapter(id)
	if err != nil {
		return agents.Info{}, err
	}
	info := adapter.Info()
	if info.Scripted {
		return info, task.Refuse(task.CodeInvalid, "The practice agent is part of Drover and has no settings.")
	}
	defer e.feed.agentsChanged()
	return info, e.store.UpdateSettings(func(s *store.Settings) error {
		s.ChangeAgent(info.ID, change)
		return nil
	})
}

// Candidates lists the files that may be an agent's executable, best first.
func (e *Engine) Candidates(ctx context.Context, id task.AgentID) ([]string, error) {
	adapter, err := e.adapter(id)
	if err != nil {
		return nil, err
	}
	paths, err := e.checker.CandidatesFrom(ctx, adapter.Info().ID, e.knownEnv(ctx))
	return append([]string{}, paths...), err
}
