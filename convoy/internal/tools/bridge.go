package tools

import (
	"slices"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

// bridgeTools returns what the last attempt of a task may call.
func (s *Service) bridgeTools(t task.Task) []bridge.Tool {
	return slices.Concat(
		s.Subtasks.PlanningTools(t), s.Subtasks.DelegationTools(t),
		s.assignmentTools(),
		s.Asking.AskTools(),
		s.messageTools(),
		s.evidenceTools(),
	)
}

// OpenBridge gives a job its pass. The caller revokes it when the turn is over.
func (s *Service) OpenBridge(t task.Task, job *agents.Job, more ...bridge.Tool) *bridge.Pass {
	pass := s.Bridge.Issue(bridge.Caller{Task: t.ID, Attempt: t.Last().Number}, slices.Concat(s.bridgeTools(t), s.standInTools(job), more))
	job.Turn.Bridge = &agents.Bridge{URL: pass.URL, Token: pass.Token, Tools: modelTools(pass)}
	job.Turn.Env = agents.BypassProxy(job.Turn.Env).With(agents.BridgeURLVariable+"="+pass.URL, agents.BridgeTokenVariable+"="+pass.Token)
	job.Turn.Prompt = agents.WithContext(job.Turn.Prompt, bridgeContext(t, job))
	pass.Secrets = job.Adapter.Info().Secrets(job.Turn.Env, job.Turn.Account != "")
	job.Began = func(live agents.Live) { s.Turns.SetLive(t.ID, live) }
	return pass
}

// CloseBridge revokes a pass. It notes a CLI that should have mounted the bridge
// and did not, as happens when its own policy forbids MCP servers.
func (s *Service) CloseBridge(id task.ID, job agents.Job, pass *bridge.Pass, verdict task.Verdict) {
	if pass.Revoke(); job.Adapter.Info().MCP && !pass.Mounted() && verdict.Conversation != "" {
		// A store that fails is reported when the attempt settles.
		_, _ = s.Ledger.Update(id, func(t *task.Task) error {
			t.Last().Unmounted = true
			return nil
		})
	}
}
