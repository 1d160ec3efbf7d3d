package asking

import "drover/convoy/task"

// AllowedBy says what would allow a request of a task without asking.
func (s *Service) AllowedBy(t task.Task, r task.Request) task.Decider {
	return s.allowance(t, r).Allows(r)
}

// GrantToProjects stores a decision as one from the user would be.
func (s *Service) GrantToProjects(t task.Task, r task.Request, prefixes ...string) error {
	return s.grantToProjects(t, r, task.Decision{Allow: true, ForProject: true, Prefixes: prefixes})
}

// DecisionOn returns the answer that a request of a task would get at once, if any.
func (s *Service) DecisionOn(t task.Task, r task.Request) task.Decision {
	decision, _ := s.allowance(t, r).Decide(r)
	return decision
}
