package session

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// OpenTasks is work for [Call] that reads every task that is not done.
func OpenTasks(ctx context.Context, c *api.Client) (open []api.Task, err error) {
	for _, group := range task.Groups() {
		if group == task.GroupDone {
			continue
		}
		page, err := c.Tasks(ctx, api.TaskQuery{Group: group})
		if err != nil {
			return nil, err
		}
		open = append(open, page.Tasks...)
	}
	return open, nil
}

// CountTasks returns how many tasks stand in groups, in one project or, for an
// empty id, in all.
func (s *Session) CountTasks(project task.ProjectID, groups ...task.Group) int {
	total := 0
	for _, count := range s.status.Counts {
		if (project == "" || count.Covers(project)) && slices.Contains(groups, count.Group) {
			total += count.Tasks
		}
	}
	return total
}
