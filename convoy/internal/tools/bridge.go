package tools

import (
	"context"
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

// OpenBridge returns the pass with which a runner relays the calls of a task's turn. The caller revokes it when the turn is over.
func (s *Service) OpenBridge(ctx context.Context, t task.Task, agent agents.Info) (pass *bridge.Pass, revoke func()) {
	connected, disconnect := s.openToolbox(ctx, t)
	caller := bridge.Caller{Task: t.ID, Attempt: t.Last().Number}
	tools := slices.Concat(s.bridgeTools(t), s.standInTools(t, agent), connected)
	// What a call starts or looks for, such as a subtask's agent, goes by the task's own environment.
	for i, tool := range tools {
		tools[i] = tool.InContext(func(ctx context.Context) context.Context { return s.TaskEnv.AsTask(ctx, t.ID) })
	}
	pass = s.Bridge.Issue(bridge.NewToken(), caller, tools)
	return pass, func() {
		pass.Revoke()
		disconnect()
	}
}

// OfferBridge tells a job's agent of its runner's bridge, at url, and gives it a token of its own.
func OfferBridge(t task.Task, job *agents.Job, url string, pass *bridge.Pass) {
	token := bridge.NewToken()
	job.Turn.Asks = true
	job.Turn.Bridge = &agents.Bridge{URL: url, Token: token, Tools: modelTools(pass)}
	job.Turn.Env = agents.BypassProxy(job.Turn.Env).With(agents.BridgeURLVariable+"="+url, agents.BridgeTokenVariable+"="+token)
	job.Turn.Prompt = agents.WithContext(job.Turn.Prompt, bridgeContext(t, job))
}
