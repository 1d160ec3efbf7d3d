package land

import (
	"context"
	"errors"
	"slices"

	"drover/convoy/gate"
	"drover/convoy/task"
)

// environmentObstacles foresees the refusal of checks that are due, but cannot have the task's environment.
func (s *Service) environmentObstacles(ctx context.Context, x examination, way exit) []task.Refusal {
	// Only an unproven merge gets past a doubt, and that runs no check.
	checksRun := x.Recheck != "" && !way.Unproven && len(x.Doubts) == 0
	hasCommands := slices.ContainsFunc(x.Projects, func(p gate.Project) bool { return p.SetUp != "" || len(p.Checks) > 0 })
	if !checksRun || !hasCommands {
		return nil
	}
	_, err := s.TaskEnv.Environs.Of(ctx, x.Task, x.Task.Workspaces)
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		return []task.Refusal{*refusal}
	}
	return nil
}
