package tasks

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
func (s *Service) Tasks(ctx context.Context, q api.TaskQuery) (api.TaskPage, error) {
	query, err := s.readQuery(ctx, q)
	if err != nil {
		return api.TaskPage{}, err
	}
	tasks, next, err := s.Store.Tasks(query)
	page := api.TaskPage{Tasks: make([]api.Task, len(tasks)), Next: next}
	for i, t := range tasks {
		page.Tasks[i] = s.Ledger.Summarize(t)
	}
	return page, err
}

// Task returns a task with its history.
func (s *Service) Task(_ context.Context, ref task.Ref) (api.TaskDetail, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.TaskDetail{}, err
	}
	detail := api.TaskDetail{Task: s.Ledger.Summarize(t), Workspaces: t.Workspaces, History: t.Attempts, Opinions: t.Opinions}
	if t.State == task.Draft || t.State == task.Queued {
		detail.Prompt, err = s.Store.Prompt(t.ID, t.Last().Number)
	}
	return detail, cmp.Or(err, s.describeFamily(t, &detail))
}

// readQuery refuses a state or an agent that does not exist, so that a slip is
// not taken for an empty history.
func (s *Service) readQuery(ctx context.Context, q api.TaskQuery) (store.Query, error) {
	read := store.Query{Group: q.Group, Project: q.Project, Search: q.Search, Limit: q.Limit, After: q.After}
	for _, typed := range q.States {
		state := task.State(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(string(typed)))))
		if !slices.Contains(task.States(), state) {
			return read, task.Refuse(task.CodeInvalid, "There is no state %q; choose from: %s.", typed, strings.Trim(fmt.Sprint(task.States()), "[]"))
		}
		read.States = append(read.States, state)
	}
	read.Agent = task.AgentID(strings.ToLower(strings.TrimSpace(string(q.Agent))))
	if read.Agent == "" {
		return read, nil
	}
	agents, err := s.Roster.Agents(ctx)
	if err != nil || slices.ContainsFunc(agents, func(a api.Agent) bool { return a.ID == read.Agent }) {
		return read, err
	}
	// A custom agent that was removed still has its history.
	used, _, err := s.Store.Tasks(store.Query{Agent: read.Agent, Limit: 1})
	if err == nil && len(used) == 0 {
		err = task.Refuse(task.CodeInvalid, "There is no agent %q; `drover agents` lists them.", q.Agent)
	}
	return read, err
}
