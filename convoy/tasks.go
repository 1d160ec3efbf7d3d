package convoy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// Tasks returns a page of the tasks that q selects.
func (e *Engine) Tasks(ctx context.Context, q api.TaskQuery) (api.TaskPage, error) {
	query, err := e.readQuery(ctx, q)
	if err != nil {
		return api.TaskPage{}, err
	}
	tasks, next, err := e.store.Tasks(query)
	page := api.TaskPage{Tasks: make([]api.Task, len(tasks)), Next: next}
	for i, t := range tasks {
		page.Tasks[i] = e.summarize(t)
	}
	return page, err
}

// Task returns a task with its history.
func (e *Engine) Task(_ context.Context, prefix task.ID) (api.TaskDetail, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return api.TaskDetail{}, err
	}
	detail := api.TaskDetail{Task: e.summarize(t), Workspaces: t.Workspaces, History: t.Attempts, Opinions: t.Opinions}
	if t.State == task.Draft || t.State == task.Queued {
		detail.Prompt, err = e.store.Prompt(t.ID, t.Last().Number)
	}
	return detail, cmp.Or(err, e.describeFamily(t, &detail))
}

// readQuery refuses a state or an agent that does not exist, so that a slip is
// not taken for an empty history.
func (e *Engine) readQuery(ctx context.Context, q api.TaskQuery) (store.Query, error) {
	read := store.Query{Group: q.Group, Project: q.Project, Search: q.Search, Limit: q.Limit, After: q.After}
	for _, typed := range q.States {
		state := task.State(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(string(typed)))))
		if !slices.Contains(task.States(), state) {
			return read, task.Refuse(task.CodeInvalid, "There is no state %q; choose from: %s.", typed, strings.Trim(fmt.Sprint(task.States()), "[]"))
		}
		read.States = append(read.States, state)
	}
	if read.Agent = task.AgentID(strings.ToLower(strings.TrimSpace(string(q.Agent)))); read.Agent == "" {
		return read, nil
	}
	agents, err := e.Agents(ctx)
	if err != nil || slices.ContainsFunc(agents, func(a api.Agent) bool { return a.ID == read.Agent }) {
		return read, err
	}
	// A custom agent that was removed still has its history.
	used, _, err := e.store.Tasks(store.Query{Agent: read.Agent, Limit: 1})
	if err == nil && len(used) == 0 {
		err = task.Refuse(task.CodeInvalid, "There is no agent %q; `drover agents` lists them.", q.Agent)
	}
	return read, err
}

// refuseIfUsed refuses to remove what an open task would need to continue.
func (e *Engine) refuseIfUsed(what string, uses func(task.Options) bool) error {
	var users []task.ID
	// One reading, or a task that changes its group meanwhile could be missed.
	open, err := e.store.OpenTasks()
	for _, t := range open {
		if uses(t.Last().Options) {
			users = append(users, t.ID)
		}
	}
	switch len(users) {
	case 0:
		return err
	case 1:
		return task.Refuse(task.CodeWrongState, "%s is used by task %s; merge or discard it first.", what, users[0])
	}
	return task.Refuse(task.CodeWrongState, "%s is used by %d open tasks, such as %s; merge or discard them first.", what, len(users), users[0])
}
