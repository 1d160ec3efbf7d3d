package tasklist

import (
	"cmp"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// model holds every open task, and the done ones that have been paged in.
type model struct {
	tasks map[task.ID]*api.Task
	// heard holds the tasks that the event stream spoke of since a load began.
	heard map[task.ID]bool
	// foundOpen and foundDone hold the tasks in which the engine found the search's words.
	foundOpen, foundDone map[task.ID]bool
}

// put keeps the later copy of a task. Of two with one stamp the newcomer wins,
// because activity changes without a new stamp.
func (m *model) put(t api.Task) {
	if known := m.tasks[t.ID]; known == nil || !t.Updated.Before(known.Updated) {
		m.tasks[t.ID] = &t
	}
}

// replace takes a load's tasks in place of those that the stream did not speak of.
func (m *model) replace(loaded []api.Task) {
	for id := range m.tasks {
		if !m.heard[id] {
			delete(m.tasks, id)
		}
	}
	for _, t := range loaded {
		m.put(t)
	}
}

// grouped returns the tasks that q selects, newest first; the queue stands in the order that it will run.
func (m *model) grouped(q api.TaskQuery) map[task.Group][]*api.Task {
	groups := map[task.Group][]*api.Task{}
	for _, t := range m.tasks {
		if m.matches(t, q) {
			groups[t.State.Group()] = append(groups[t.State.Group()], t)
		}
	}
	for group, tasks := range groups {
		slices.SortFunc(tasks, func(a, b *api.Task) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
		if group == task.GroupQueued {
			slices.Reverse(tasks)
		} else {
			groups[group] = underParents(tasks)
		}
	}
	return groups
}

// underParents moves subtasks under their parent, oldest first, if it is among the tasks.
func underParents(newestFirst []*api.Task) []*api.Task {
	children := map[task.ID][]*api.Task{}
	for _, t := range slices.Backward(newestFirst) {
		if t.Parent != "" {
			children[t.Parent] = append(children[t.Parent], t)
		}
	}
	if len(children) == 0 {
		return newestFirst
	}
	listed := make(map[task.ID]bool, len(newestFirst))
	for _, t := range newestFirst {
		listed[t.ID] = true
	}
	var ordered []*api.Task
	var add func(*api.Task)
	add = func(t *api.Task) {
		ordered = append(ordered, t)
		for _, child := range children[t.ID] {
			add(child)
		}
	}
	for _, t := range newestFirst {
		if !listed[t.Parent] {
			add(t)
		}
	}
	return ordered
}
