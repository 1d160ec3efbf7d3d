package roster

import (
	"context"
	"fmt"
	"os"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
	"drover/store"
)

func (s *Service) Infos() []agents.Info {
	adapters := *s.adapters.Load()
	described := make([]agents.Info, len(adapters))
	for i, adapter := range adapters {
		described[i] = adapter.Info()
	}
	return described
}

func (s *Service) Adapter(id task.AgentID) (agents.Adapter, error) { return s.adapters.Load().Find(id) }

// readyAgent is an agent that can be started.
type readyAgent struct {
	Adapter agents.Adapter
	task.Availability
}

// ResolveAgent waits for one agent's check, and refuses unless it is available.
func (s *Service) ResolveAgent(ctx context.Context, id task.AgentID) (readyAgent, error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return readyAgent{}, err
	}
	info := adapter.Info()
	if err := s.Installs.await(ctx, info.ID); err != nil {
		return readyAgent{}, err
	}
	found, err := s.Checker.ResolveFrom(ctx, info.ID, s.TaskEnv.KnownEnv(ctx))
	if err == nil && found.Status != task.AgentAvailable {
		err = task.Refuse(task.CodeInvalid, "%s cannot be used: %s", info.Name, found.Detail)
	}
	return readyAgent{adapter, found}, err
}

// Agents returns every agent as its check stands now.
func (s *Service) Agents(ctx context.Context) ([]api.Agent, error) {
	settings, err := s.Store.Settings()
	var list []api.Agent
	for _, adapter := range *s.adapters.Load() {
		list = append(list, s.describeAgent(ctx, adapter, settings))
	}
	return list, err
}

func (s *Service) describeAgent(ctx context.Context, adapter agents.Adapter, settings store.Settings) api.Agent {
	info := adapter.Info()
	chosen := settings.Agents[info.ID]
	agent := api.Agent{
		ID: info.ID, Name: info.Name, Availability: s.Checker.Status(info.ID), ConfiguredPath: chosen.Path,
		InstallURL: info.InstallURL, Scripted: info.Scripted, Modes: info.Modes, Efforts: info.Efforts,
		Providers: info.Providers, Accounts: accountsOf(settings, info.ID), MinVersion: info.MinVersion, Certified: availability.Certified(info.ID),
	}
	agent.Caveat = info.Caveat
	agent.PreferredMode, agent.WhyNotFull = usualMode(info, settings.DefaultMode, s.whyNoSandbox(ctx, adapter, ""))
	agent.AccountMode, _ = usualMode(info, settings.DefaultMode, sandbox.Complete())
	agent.TestedInSandbox = info.PreferredMode == task.ModeFull
	agent.RefusedModes = refusedModes(info, settings)
	agent.SandboxCaveat = sandbox.Caveat()
	agent.Abilities = api.Abilities{MCP: info.MCP, Asks: info.Asks, Steers: info.Steers}
	_, agent.Abilities.Models = adapter.(agents.ModelLister)
	_, agent.Abilities.Quota = adapter.(agents.QuotaReader)
	_, agent.Abilities.Install = adapter.(agents.Installable)
	agent.Installing = len(s.Installs.Running(info.ID)) > 0
	_, agent.Abilities.Terminal = adapter.(agents.Interactive)
	_, agent.Abilities.EffortInModel = adapter.(agents.EffortInModel)
	agent.Abilities.Sessions = info.Sessions
	agent.Abilities.Schemas = info.Schemas
	if custom, ok := adapter.(acp.Custom); ok {
		agent.Custom = &task.CustomAgent{ID: custom.ID, Name: custom.Name, Program: custom.Program, Args: custom.Args}
	}
	if !chosen.NoticeSeen {
		agent.Notice = info.Notice
	}
	return agent
}

// SettledAgent returns one agent when its own check is done.
func (s *Service) SettledAgent(ctx context.Context, id task.AgentID) (api.Agent, error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return api.Agent{}, err
	}
	if _, err := s.Checker.Resolve(ctx, adapter.Info().ID); err != nil {
		return api.Agent{}, err
	}
	settings, err := s.Store.Settings()
	if err != nil {
		return api.Agent{}, err
	}
	return s.asCallerFinds(ctx, s.describeAgent(ctx, adapter, settings))
}

// asCallerFinds returns an agent as the tasks of the shell that asks, if one does, would find it.
func (s *Service) asCallerFinds(ctx context.Context, agent api.Agent) (_ api.Agent, err error) {
	if shell := environ.Caller(ctx); shell != nil {
		agent.Availability, err = s.Checker.ResolveFrom(ctx, agent.ID, shell)
	}
	return agent, err
}

// SettledAgents returns every agent when no check is running.
func (s *Service) SettledAgents(ctx context.Context) ([]api.Agent, error) {
	if err := s.Checker.Settled(ctx); err != nil {
		return nil, err
	}
	list, err := s.Agents(ctx)
	for i := 0; err == nil && i < len(list); i++ {
		list[i], err = s.asCallerFinds(ctx, list[i])
	}
	return list, err
}

// CheckAgents checks every agent anew, in the background.
func (s *Service) CheckAgents(context.Context) error {
	s.Checker.CheckAll()
	for _, info := range s.Infos() {
		s.inquiries.expire(info.ID)
	}
	return nil
}

// CheckAgent checks one agent anew, in the background.
func (s *Service) CheckAgent(_ context.Context, id task.AgentID) error {
	adapter, err := s.Adapter(id)
	if err == nil {
		s.Checker.Check(adapter.Info().ID)
		s.inquiries.expire(adapter.Info().ID)
	}
	return err
}

// SetAgentPath saves an agent's executable, and checks it in the background.
func (s *Service) SetAgentPath(ctx context.Context, id task.AgentID, p api.AgentPath) error {
	release, err := s.Configuring.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	info, err := s.changeAgent(id, func(a *store.AgentSettings) { a.Path = p.Path })
	if err == nil {
		s.Checker.SetPath(info.ID, p.Path)
	}
	return err
}

// DismissNotice records that the user has seen an agent's notice.
func (s *Service) DismissNotice(_ context.Context, id task.AgentID) error {
	_, err := s.changeAgent(id, func(a *store.AgentSettings) { a.NoticeSeen = true })
	return err
}

func (s *Service) changeAgent(id task.AgentID, change func(*store.AgentSettings)) (agents.Info, error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return agents.Info{}, err
	}
	info := adapter.Info()
	if info.Scripted {
		return info, task.Refuse(task.CodeInvalid, "The practice agent is part of Drover and has no settings.")
	}
	defer s.Ledger.Feed.AgentsChanged()
	return info, s.Store.UpdateSettings(func(settings *store.Settings) error {
		settings.ChangeAgent(info.ID, change)
		return nil
	})
}

// Candidates lists the files that may be an agent's executable, best first.
func (s *Service) Candidates(ctx context.Context, id task.AgentID) ([]string, error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return nil, err
	}
	paths, err := s.Checker.CandidatesFrom(ctx, adapter.Info().ID, s.TaskEnv.KnownEnv(ctx))
	return append([]string{}, paths...), err
}

// AgentFor resolves the agent of a task's last attempt. The first turn of a convoy's
// task, and the retries of its checks, run the executable that the preflight showed.
func (s *Service) AgentFor(ctx context.Context, t task.Task) (readyAgent, error) {
	attempt := t.Last()
	pinned := t.Pinned
	agent, err := s.ResolveAgent(ctx, attempt.Agent)
	if pinned == nil || pinned.Agent != attempt.Agent || attempt.Number-attempt.CheckRetry > 1 || agent.Adapter == nil || agent.Path == pinned.Path {
		return agent, err
	}
	if _, err := os.Stat(pinned.Path); err != nil {
		return agent, fmt.Errorf("The executable that the convoy was started with, %s, is gone", pinned.Path)
	}
	agent.Availability = task.Availability{Status: task.AgentAvailable, Path: pinned.Path, Version: pinned.Version}
	return agent, nil
}

// Open starts to look for the agents.
func (s *Service) Open(settings store.Settings, self string) {
	paths := map[task.AgentID]string{}
	for id, agent := range settings.Agents {
		paths[id] = agent.Path
	}
	s.inquiries = newInquiries()
	s.adapters.Store(new(Adapters(settings.Custom)))
	s.Checker = availability.New(availability.Config{
		Agents: s.Infos(), Paths: paths, ExtraPath: settings.ExtraPath, Env: s.Env, Self: self, OnChange: s.Ledger.Feed.AgentsChanged,
	})
}

// Close ends every probe of an agent.
func (s *Service) Close() {
	s.Checker.Close()
	s.inquiries.Close()
}
