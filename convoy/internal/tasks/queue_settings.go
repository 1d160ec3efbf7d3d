package tasks

import (
	"cmp"
	"slices"

	"drover/convoy/task"
)

// SetQueueSettings replaces the queue's settings.
func (s *Service) SetQueueSettings(settings task.QueueSettings) error {
	numbers := []int{settings.PerAgent, settings.PerProject, settings.ReviewLimit, settings.MinFreeMemoryMB}
	agentLimits := map[task.AgentID]int{}
	fallbacks := map[task.AgentID]task.Login{}
	// What is stored may name an agent or an account that has since been removed.
	stored := s.Queue.Settings()
	for id, limit := range settings.AgentLimits {
		if stored.AgentLimits[id] != limit {
			adapter, err := s.Roster.Adapter(id)
			if err != nil {
				return err
			}
			id = adapter.Info().ID
		}
		agentLimits[id] = limit
		numbers = append(numbers, limit)
	}
	for _, limit := range settings.ProjectLimits {
		numbers = append(numbers, limit)
	}
	if slices.Min(numbers) < 0 {
		return task.Refuse(task.CodeInvalid, "A limit must be a whole number above zero, or 0 for none.")
	}
	for id, to := range settings.Fallbacks {
		if known, ok := stored.Fallbacks[id]; !ok || known != to {
			from, errFrom := s.Roster.CheckOptions(task.Options{Agent: id})
			options, err := s.Roster.CheckOptions(task.Options{Agent: to.Agent, Account: to.Account})
			if err = cmp.Or(errFrom, err); err != nil {
				return err
			}
			id = from.Agent
			to = options.Login()
			if to == from.Login() {
				return task.Refuse(task.CodeInvalid, "The fallback of %s must be another agent, or one of its API-key accounts.", id)
			}
		}
		fallbacks[id] = to
	}
	if err := cmp.Or(settings.TaskBudget.Check(), settings.DayBudget.Check()); err != nil {
		return err
	}
	settings.AgentLimits = agentLimits
	settings.Fallbacks = fallbacks
	return s.Queue.SetSettings(settings)
}
