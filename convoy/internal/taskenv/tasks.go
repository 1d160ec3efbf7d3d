package taskenv

import (
	"context"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/queue"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// NewEnvironment returns the environment of a task that is being made.
func (s *Service) NewEnvironment(ctx context.Context, origin task.Origin) (task.EnvironmentID, error) {
	if origin.Parent != "" {
		parent, err := s.Store.FindTask(origin.Parent)
		return parent.Environment, err
	}
	if shell := environ.Caller(ctx); shell != nil && origin.Schedule == "" {
		return s.Environs.Take(shell)
	}
	return task.ProjectEnvironment, nil
}

// ReadyEnvironment is for a settled task that a command has claimed. A command that
// would change the task's state before it found a variable missing is refused here.
func (s *Service) ReadyEnvironment(ctx context.Context, t task.Task, op task.Op) (task.Task, error) {
	t, err := s.adoptEnvironment(ctx, t)
	if err == nil && (op == task.OpContinue || op == task.OpCheck) {
		err = s.RequireEnvironment(ctx, t)
	}
	return t, err
}

// adoptEnvironment gives a task from before Drover 0.3, which has none, the
// environment of the first shell that acts on it. Until then it gets its project's.
func (s *Service) adoptEnvironment(ctx context.Context, t task.Task) (task.Task, error) {
	if t.Environment != "" || t.Schedule != "" || environ.Caller(ctx) == nil {
		return t, nil
	}
	id, err := s.Environs.Take(environ.Caller(ctx))
	if err != nil {
		return t, err
	}
	return s.SetEnvironment(t, id)
}

func (s *Service) SetEnvironment(t task.Task, id task.EnvironmentID) (task.Task, error) {
	return s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		t.Environment = id
		return nil
	})
}

// RequireEnvironment refuses a task whose environment cannot be had whole.
func (s *Service) RequireEnvironment(ctx context.Context, t task.Task) error {
	if !t.Environment.FromShell() {
		// A project's is found out by the turn itself, since direnv can take minutes.
		return nil
	}
	_, err := s.Environs.Of(ctx, t, t.Workspaces)
	return err
}

// RefuseEndlessWait refuses to wait for a queued task that only the user can free.
func (s *Service) RefuseEndlessWait(ctx context.Context, t task.Task) error {
	if t.State != task.Queued {
		return nil
	}
	return s.RequireEnvironment(ctx, t)
}

// TaskEnvironment describes a task's environment, and compares it with the caller's.
func (s *Service) TaskEnvironment(ctx context.Context, ref task.Ref) (api.TaskEnvironment, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.TaskEnvironment{}, err
	}
	found, problem := s.Environs.Of(ctx, t, t.Workspaces)
	described := api.TaskEnvironment{Source: api.FromProject, Names: environ.Names(found.Env), Missing: found.Missing, Notes: found.Notes}
	if t.Environment.FromShell() {
		described.Source = api.FromShell
	}
	if problem != nil {
		described.Problem = problem.Error()
	} else if shell := environ.Caller(ctx); shell != nil {
		described.Differing = environ.Differing(found.Env, shell)
	}
	return described, ctx.Err()
}

// EnvironmentAdvice says where the credentials of a turn that failed on its sign-in or its network came from.
func EnvironmentAdvice(t task.Task, v task.Verdict) task.Verdict {
	signInFailed := v.Reason == task.Auth && t.Last().Account == ""
	unreachable := v.State == task.NeedsAttention && networkTrouble().MatchString(v.Detail)
	switch {
	case !signInFailed && !unreachable:
	case t.Environment.FromShell():
		v.Advice += fmt.Sprintf(" The task keeps the environment of the shell that started it; after changing a key or a proxy in yours, run `drover env use %s`.", t.ID)
	default:
		v.Advice += " " + ImportAdvice
	}
	return v
}

var networkTrouble = lazy.Regexp(`(?i)certificate|proxy|ECONN|ENOTFOUND|ETIMEDOUT|connection (error|refused)|unable to connect|fetch failed|dial tcp`)

const ImportAdvice = "If it works in your terminal, import your login shell's settings: in Settings, under Environment, or with `drover env import`."

// Hold holds a turn that lacks a variable of its shell's, so that one command can free many.
func (s *Service) Hold(t task.Task) queue.Hold {
	switch missing, restoring := s.Environs.Peek(t); {
	case restoring:
		return queue.Hold{Rule: task.HoldSlots, Why: "Restoring its environment", Timed: true}
	case missing != nil:
		return queue.Hold{Rule: task.HoldEnvironment, Why: "Held: since the engine restarted, it lacks " + task.NameSome(missing) + " from the shell that started it. " +
			"It starts once you run any drover command in a shell that has the same values"}
	}
	return queue.Hold{}
}
