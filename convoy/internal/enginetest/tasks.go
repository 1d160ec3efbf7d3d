package enginetest

import (
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Request returns a request for a task of claude's in Repo.
func (f *Fixture) Request(prompt string) api.NewTask {
	return api.NewTask{Options: task.Options{Agent: "claude"}, Repo: f.Repo, Prompt: prompt}
}

// Option changes a [Fixture.Request].
type Option func(*api.NewTask)

// By chooses the agent.
func By(agent task.AgentID) Option { return func(r *api.NewTask) { r.Agent = agent } }

// InMode chooses the mode.
func InMode(mode task.Mode) Option { return func(r *api.NewTask) { r.Mode = mode } }

// InRepo chooses the repository, and any that are linked to it.
func InRepo(repo string, linked ...string) Option {
	return func(r *api.NewTask) {
		r.Repo = repo
		r.Linked = linked
	}
}

// FromBase chooses the base.
func FromBase(base string) Option { return func(r *api.NewTask) { r.Base = base } }

// Checked gives the task checks of its own.
func Checked(checks ...string) Option { return func(r *api.NewTask) { r.Checks = checks } }

// After makes the task follow another.
func After(before task.Ref) Option { return func(r *api.NewTask) { r.After = before.ID } }

// AsDraft keeps the task out of the queue.
func AsDraft(r *api.NewTask) { r.Draft = true }

// Create asks for a task, which may be refused.
func (f *Fixture) Create(prompt string, options ...Option) (api.Task, error) {
	request := f.Request(prompt)
	for _, option := range options {
		option(&request)
	}
	return f.Tasks.CreateTask(f.Ctx, request)
}

// Start creates a task, and does not wait for it.
func (f *Fixture) Start(prompt string, options ...Option) task.Ref {
	f.T.Helper()
	created, err := f.Create(prompt, options...)
	require.NoError(f.T, err)
	return created.ID.Whole()
}

// Settled creates a task whose agent writes files in one valid turn, and waits for its verdict.
func (f *Fixture) Settled(files Files, options ...Option) task.Ref {
	f.T.Helper()
	ref := f.Start("Change it", options...)
	f.Work(ref, files)
	return ref
}

// Work plays a task's next turn as a valid one that writes files.
func (f *Fixture) Work(ref task.Ref, files Files) api.Task {
	f.T.Helper()
	turn := f.Turn(ref)
	f.Write(turn.Worktree, files)
	return turn.Finish("Done.")
}

// Continue queues a further turn with the prompt "Go on".
func (f *Fixture) Continue(ref task.Ref) {
	f.T.Helper()
	f.OK(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "Go on"}))
}

// Show returns a task as clients see it.
func (f *Fixture) Show(ref task.Ref) api.TaskDetail {
	f.T.Helper()
	detail, err := f.Tasks.Task(f.Ctx, ref)
	require.NoError(f.T, err)
	return detail
}

// All returns every task, newest first.
func (f *Fixture) All() []api.Task {
	f.T.Helper()
	page, err := f.Tasks.Tasks(f.Ctx, api.TaskQuery{})
	require.NoError(f.T, err)
	return page.Tasks
}

// Await returns a task as soon as it meets a condition.
func (f *Fixture) Await(ref task.Ref, met func(api.Task) bool) (now api.Task) {
	f.T.Helper()
	err := f.Ledger.Feed.Follow(f.Ctx, ref.ID, func() (bool, error) {
		now = f.Show(ref).Task
		return met(now), nil
	})
	require.NoError(f.T, err, "the task stayed %s: %s%s", now.State, now.Detail, now.Activity)
	return now
}

// Wait returns a task once it is not active.
func (f *Fixture) Wait(ref task.Ref) api.Task {
	f.T.Helper()
	return f.Await(ref, func(t api.Task) bool { return !t.State.Active() })
}

// Held waits until a rule of the queue holds a task, and returns what the user is told.
func (f *Fixture) Held(ref task.Ref, rule task.Hold) string {
	f.T.Helper()
	return f.Await(ref, func(t api.Task) bool { return t.Hold == rule }).Activity
}

// Project adds Repo as a project with the user's own settings, and returns its id.
func (f *Fixture) Project(settings task.ProjectSettings) task.ProjectID {
	f.T.Helper()
	project, err := f.Projects.AddProject(f.Ctx, api.NewProject{Path: f.Repo})
	require.NoError(f.T, err)
	f.OK(f.Projects.SetProjectSettings(f.Ctx, project.ID, settings))
	return project.ID
}

// SetSlots changes how much runs at once.
func (f *Fixture) SetSlots(slots int) {
	f.T.Helper()
	require.NoError(f.T, f.ChangeSettings(f.Ctx, func(s *api.Settings) error {
		s.Concurrency = slots
		return nil
	}))
}

// SetDefaultMode changes the user's default mode. An empty one leaves that to Drover.
func (f *Fixture) SetDefaultMode(mode task.Mode) {
	f.T.Helper()
	require.NoError(f.T, f.ChangeSettings(f.Ctx, func(s *api.Settings) error {
		s.DefaultMode = &mode
		return nil
	}))
}
