package environ

import (
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/convoy/task"
)

// agentTokens sign a CLI in, besides the keys of its providers.
var agentTokens = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_ACCESS_TOKEN", "COPILOT_PROVIDER_BEARER_TOKEN", "OPENCODE_AUTH_CONTENT"}

// WithoutAgentKeys returns the environment of a project's confined command. It lacks the keys
// of every agent, except those that the project itself sets, as a variable or through direnv or mise.
func (s *Service) WithoutAgentKeys(env proc.Env, project task.ProjectID) proc.Env {
	// A store that cannot be read is reported by whatever asks for the whole environment.
	own, _, _ := s.knownVariables(project)
	s.mu.Lock()
	exported := s.exports[project]
	s.mu.Unlock()
	own = exported.changes.apply(nil).With(own...)

	drop := func(name string) {
		if own.Get(name) == "" {
			env = env.Without(name)
		}
	}
	for _, name := range agentTokens {
		drop(name)
	}
	for _, adapter := range registry.All() {
		for _, provider := range adapter.Info().Providers {
			drop(provider.KeyVariable)
		}
	}
	return env
}
