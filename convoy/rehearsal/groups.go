package rehearsal

import (
	"slices"

	"drover/convoy/task"
)

// group is some tasks, and all the projects that they have.
type group struct {
	projects []task.ProjectID
	tasks    []task.Task
}

// groupByProject divides tasks so that no two groups share a project. Each keeps the tasks' order.
func groupByProject(tasks []task.Task) (groups []group) {
	for _, t := range tasks {
		var joined group
		for _, w := range t.Workspaces {
			joined.projects = append(joined.projects, w.Project)
		}
		for _, w := range t.Workspaces {
			if at := indexOfGroup(groups, w.Project); at >= 0 {
				joined.projects = append(joined.projects, groups[at].projects...)
				groups = slices.Delete(groups, at, at+1)
			}
		}
		slices.Sort(joined.projects)
		joined.projects = slices.Compact(joined.projects)
		groups = append(groups, joined)
	}
	slices.SortFunc(groups, func(a, b group) int { return slices.Compare(a.projects, b.projects) })
	for _, t := range tasks {
		g := &groups[indexOfGroup(groups, t.Workspaces[0].Project)]
		g.tasks = append(g.tasks, t)
	}
	return groups
}

func indexOfGroup(groups []group, project task.ProjectID) int {
	return slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.projects, project) })
}
