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
