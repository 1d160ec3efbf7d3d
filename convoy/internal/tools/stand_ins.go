package tools

import (
	"cmp"
	"context"
	"slices"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

// standInTools makes up for what a turn's CLI lacks.
func (s *Service) standInTools(t task.Task, info agents.Info) (tools []bridge.Tool) {
	if info.AsksByHook {
		// An answer opens nothing here, so a model that calls this gains nothing.
		tools = append(tools, bridge.NewTool(agents.LeaveTool, "For the CLI's permission hook only.", s.askForHook))
	}
	if info.ReadsByShell && cmp.Or(t.Last().PlanMode, t.Last().Mode) == task.ModeHybrid {
		tools = append(tools, bridge.ReadingTools(t.Folder())...)
	}
	return tools
}

// askForHook keeps a caller from wording its own request for a connection's tool.
func (s *Service) askForHook(ctx context.Context, caller bridge.Caller, r task.Request) (task.Decision, error) {
	if r.Operation == task.OpConnection {
		r.Operation = task.OpOther
	}
	return s.Asking.AskDecision(ctx, caller, r)
}

// modelTools names the tools that the model is told of.
func modelTools(pass *bridge.Pass) []string {
	return slices.DeleteFunc(pass.ToolNames(), func(name string) bool { return name == agents.LeaveTool })
}
