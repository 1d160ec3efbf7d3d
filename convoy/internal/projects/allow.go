package projects

import (
	"context"

	"drover/convoy/task"
	"drover/store"
)

// Allow lists a blocked path or host in the user's own settings of its project.
func (s *Service) Allow(ctx context.Context, block task.Blocked) error {
	before, err := s.Store.ProjectChoices(block.Project)
	if err != nil {
		return err
	}
	if _, err := s.checkProjectSettings(ctx, block.Project, before.Settings.Allowing(block)); err != nil {
		return err
	}
	_, err = s.changeProject(ctx, block.Project, func(c *store.ProjectChoices) { c.Settings = c.Settings.Allowing(block) })
	return err
}
