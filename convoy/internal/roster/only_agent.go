package roster

import (
	"context"
	"strings"

	"drover/convoy/task"
)

// OnlyAgent returns the agent for work that names none, if just one can be used.
// The practice agent does not count, since it calls no model.
func (s *Service) OnlyAgent(ctx context.Context) (task.AgentID, error) {
	var usable []string
	for _, info := range s.Infos() {
		if info.Scripted {
			continue
		}
		found, err := s.Checker.ResolveFrom(ctx, info.ID, s.TaskEnv.KnownEnv(ctx))
		if err != nil {
			return "", err
		}
		if found.Status == task.AgentAvailable {
			usable = append(usable, string(info.ID))
		}
	}
	switch len(usable) {
	case 0:
		return "", task.Refuse(task.CodeInvalid, "There is no agent that can be used; `drover agents` says what each one lacks.")
	case 1:
		return task.AgentID(usable[0]), nil
	}
	return "", task.Refuse(task.CodeInvalid, "Give one --agent (%s), since this project has no default; `drover project set --agent ID` gives it one.", strings.Join(usable, ", "))
}
