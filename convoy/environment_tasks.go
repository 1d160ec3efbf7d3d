package convoy

import (
	"context"
	"fmt"
	"regexp"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
)

// newEnvironment returns the environment of a task that is being made.
func (e *Engine) newEnvironment(ctx context.Context, origin task.Origin) (task.EnvironmentID, error) {
	if origin.Parent != "" {
		parent, err := e.store.FindTask(origin.Parent)
		return parent.Environment, err
	}
	if shell := environ.Caller(ctx); shell != nil && origin.Schedule == "" {
		return e.environs.Take(shell)
	}
	return task.ProjectEnvironment, nil
}

// readyEnvironment is for a settled task that a command has claimed. A command that
// would change the task's state before it found a variable missing is refused here.
func (e *Engine) readyEnvironment(ctx context.Context, t task.Task, op task.Op) (task.Task, error) {
	t, err := e.adoptEnvironment(ctx, t)
	if err == nil && (op == task.OpContinue || op == task.OpCheck) {
		err = e.requireEnvironment(ctx, t)
	}
	return t, err
}

// adoptEnvironment gives a task from before Drover 0.3, which has none, the
// environment of the first shell that acts on it. Until then it gets its project's.
func (e *Engine) adoptEnvironment(ctx context.Context, t task.Task) (task.Task, error) {
	if t.Environment != "" || t.Schedule != "" || environ.Caller(ctx) == nil {
		return t, nil
	}
	id, err := e.environs.Take(environ.Caller(ctx))
	if err != nil {
		return t, err
	}
	return e.setEnvironment(t, id)
}

func (e *Engine) setEnvironment(t task.Task, id task.EnvironmentID) (task.Task, error) {
	return e.update(t.Ref(), func(t *task.Task) error {
		t.Environment = id
		return nil
	})
}

// requireEnvironment refuses a task whose environment cannot be had whole.
func (e *Engine) requireEnvironment(ctx context.Context, t task.Task) error {
	if !t.Environment.FromShell() {
		// A project's is found out by the turn itself, since direnv can take minutes.
		return nil
	}
	_, err := e.environs.Of(ctx, t, t.Workspaces)
	return err
}

// environment holds a turn that lacks a variable of its shell's, so that one command can free many.
func (r *round) environment(t *turn) hold {
	switch missing, restoring := r.environs.Peek(t.task); {
	case restoring:
		return hold{rule: task.HoldSlots, why: "Restoring its environment", timed: true}
	case missing != nil:
		return hold{rule: task.HoldEnvironment, why: "Held: since the engine restarted, it lacks " + environ.NameSome(missing) + " from the shell that started it. " +
			"It starts once you run any drover command in a shell that has the same values"}
	}
	return hold{}
}

// refuseEndlessWait refuses to wait for a queued task that only the user can free.
func (e *Engine) refuseEndlessWait(ctx context.Context, t task.Task) error {
	if t.State != task.Queued {
		return nil
	}
	return e.requireEnvironment(ctx, t)
}

// TaskEnvironment describes a task's environment, and compares it with the caller's.
func (e *Engine) TaskEnvironment(ctx context.Context, prefix task.ID) (api.TaskEnvironment, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return api.TaskEnvironment{}, err
	}
	found, problem := e.environs.Of(ctx, t, t.Workspaces)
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

// UseEnvironment gives a task that is not at work another environment.
func (e *Engine) UseEnvironment(ctx context.Context, prefix task.ID, choice api.EnvironmentChoice) (api.Task, error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	id := task.ProjectEnvironment
	switch shell := environ.Caller(ctx); {
	case t.State.Active() && t.State != task.Queued:
		err = task.Refuse(task.CodeWrongState, "Task %s is still %s; wait for it or stop it, then change its environment.", t.ID, t.State)
	case choice.Source == api.FromShell && shell != nil:
		id, err = e.environs.Take(shell)
	case choice.Source == api.FromWhatIsLeft && t.Environment.FromShell():
		id, err = e.environs.Take(e.environs.Known(t))
	case choice.Source == api.FromWhatIsLeft:
		id = t.Environment
	case choice.Source != api.FromProject:
		err = task.Refuse(task.CodeInvalid, "The source must be %q, %q, or %q with the header %s.", api.FromProject, api.FromWhatIsLeft, api.FromShell, api.EnvironmentHeader)
	}
	if err == nil {
		// A live session would keep the old one.
		err = e.endSession(ctx, t.ID)
	}
	if err == nil {
		t, err = e.setEnvironment(t, id)
	}
	if err != nil {
		return api.Task{}, err
	}
	e.mu.Lock()
	for _, waiting := range e.queue {
		if waiting.task.ID == t.ID {
			waiting.task.Environment = id
		}
	}
	e.mu.Unlock()
	e.redispatch()
	return e.summarize(t), nil
}

// environmentAdvice says where the credentials of a turn that failed on its sign-in or its network came from.
func environmentAdvice(t task.Task, v task.Verdict) task.Verdict {
	signInFailed := v.Reason == task.Auth && t.Last().Account == ""
	unreachable := v.State == task.NeedsAttention && networkTrouble.MatchString(v.Detail)
	switch {
	case !signInFailed && !unreachable:
	case t.Environment.FromShell():
		v.Advice += fmt.Sprintf(" The task keeps the environment of the shell that started it; after changing a key or a proxy in yours, run `drover env use %s`.", t.ID)
	default:
		v.Advice += " " + importAdvice
	}
	return v
}

var networkTrouble = regexp.MustCompile(`(?i)certificate|proxy|ECONN|ENOTFOUND|ETIMEDOUT|connection (error|refused)|unable to connect|fetch failed|dial tcp`)

const importAdvice = "If it works in your terminal, import your login shell's settings: in Settings, under Environment, or with `drover env import`."
