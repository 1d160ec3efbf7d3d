package convoy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"drover/convoy/environ"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// passedOutput is how much output a task's record keeps of a command that passed.
const passedOutput = 4 << 10

// maxTeardown is short because a merge or a discard waits for it, and cannot be stopped.
const maxTeardown = 5 * time.Minute

// shells tracks the project commands that are under way.
type shells struct {
	// preparing lets one set-up at a time run in a task's worktree.
	preparing taskLocks

	mu       sync.Mutex
	live     map[task.ID]liveCommand
	services map[task.ID]*service
}

// liveCommand is a set-up, check or teardown that has not ended.
type liveCommand struct {
	purpose   task.Purpose
	workspace string
	*shell.Run
}

func (s *shells) show(id task.ID, command liveCommand) (hide func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live == nil {
		s.live = map[task.ID]liveCommand{}
	}
	s.live[id] = command
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.live, id)
	}
}

func (s *shells) current(id task.ID) (task.Purpose, task.Execution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if command, ok := s.live[id]; ok {
		now := command.Now()
		now.Workspace = command.workspace
		return command.purpose, now
	}
	return "", task.Execution{}
}

// activity says which command a task is waiting for, or "".
func (s *shells) activity(id task.ID) string {
	purpose, now := s.current(id)
	if purpose == "" {
		return ""
	}
	return task.OneLine(purpose.Label()+now.Where()+": "+now.Command, 80)
}

// bench is a worktree together with the recipe that applies to it.
type bench struct {
	recipe
	e     *Engine
	id    task.ID
	w     task.Workspace
	repo  *worktree.Repo
	place worktree.Place
	// scratch marks the worktree of a trial. What runs there is shown, but not recorded on the attempt.
	scratch bool
	// beside holds the other projects of a linked task's trial.
	beside []bench
	// requested marks a check that the agent asked for. It stays off the attempt: only the run after the turn decides.
	requested bool
	// transcript is nil outside an attempt.
	transcript *store.Transcript
	// env is set by withEnvironment, for one command.
	env worktreeEnv
}

func (e *Engine) benchOf(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace) (b bench, sound bool, err error) {
	b = bench{e: e, id: t.ID, w: w, repo: repo}
	b.place, sound = repo.Place(w)
	b.recipe, err = e.recipeOf(ctx, repo, t, w)
	return b, sound, err
}

// readyBench makes or rebuilds a task's worktree, and prepares it.
func (e *Engine) readyBench(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace, transcript *store.Transcript) (b bench, setUpRan bool, warnings []string, err error) {
	if warnings, err = repo.Ensure(ctx, t.ID, w); err != nil {
		return b, false, nil, err
	}
	if b, _, err = e.benchOf(ctx, repo, t, w); err != nil {
		return b, false, nil, err
	}
	b.transcript = transcript
	setUpRan, said, err := b.provision(ctx)
	return b, setUpRan, append(warnings, said...), err
}

func (b bench) job(command string) shell.Job {
	return shell.Job{
		Command: command, Dir: b.place.Dir(), Timeout: b.Timeout(), Secrets: append(shell.SecretsIn(b.place.EnvFiles()), environ.Secrets(b.env.Env)...),
		Env:      b.env.Env,
		Sandbox:  b.sandbox,
		Started:  b.e.metered(b.id),
		OnOutput: func() { b.e.feed.outputGrew(b.id) },
	}
}

// execute runs a command to its end. It stays on show while record stores it.
func (b bench) execute(ctx context.Context, purpose task.Purpose, command string, record func(task.Execution) error) error {
	b, err := b.withEnvironment(ctx, purpose, command)
	if err != nil {
		return err
	}
	run := commandLedger(b.e.home).Start(ctx, b.job(command))
	if !b.requested {
		defer b.e.feed.outputGrew(b.id)
		defer b.e.shells.show(b.id, liveCommand{purpose, b.w.Name, run})()
		b.e.feed.taskChanged(b.id)
	}
	ended := b.explained(run.Wait())
	if ended.Workspace = b.w.Name; ended.Outcome == task.OutcomePassed {
		ended = ended.Shortened(passedOutput)
	}
	return record(ended)
}

// note stores a change to the last attempt, and tells the conversation of it.
func (b bench) note(remark string, change func(*task.Attempt)) error {
	if b.scratch || b.requested {
		return nil
	}
	if b.transcript != nil && remark != "" {
		// A transcript that cannot be written is reported when the attempt settles.
		_ = b.transcript.Append(task.Event{Kind: task.EventNotice, At: time.Now().UTC(), Text: remark})
	}
	_, err := b.e.update(b.id, func(t *task.Task) error {
		change(t.Last())
		return nil
	})
	return err
}

// provision copies files in and runs the set-up, unless that has been done in
// this worktree with the same recipe.
func (b bench) provision(ctx context.Context) (setUpRan bool, warnings []string, err error) {
	if err := b.e.requireAnswer(b.w.Project, b.recipe, task.ForSetup, task.ForCheck); err != nil {
		return false, nil, err
	}
	if !b.scratch {
		unlock, err := b.e.shells.preparing.lock(ctx, b.id)
		if err != nil {
			return false, nil, err
		}
		defer unlock()
	}
	patterns, problems, err := b.patterns(ctx, b.repo)
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(b.Setup+"\x00"+strings.Join(patterns, "\x00"))))
	if err != nil || b.place.Prepared(key) {
		return false, nil, err
	}
	var steps func() error
	if len(patterns) > 0 || b.Setup != "" {
		steps = func() (err error) {
			if warnings, err = b.place.CopyIn(ctx, patterns); err != nil || b.Setup == "" {
				return err
			}
			return b.setUp(ctx)
		}
	}
	err = b.place.Prepare(ctx, key, steps)
	return b.Setup != "", append(warnings, problems...), err
}

// setUpFailure is a set-up command that ran, and did not pass.
type setUpFailure struct{ task.Execution }

func (f *setUpFailure) Error() string { return f.Unwrap().Error() }

func (f *setUpFailure) Unwrap() error {
	return task.Refuse(task.CodeInvalid, "The set-up command %s", f.Summary())
}

func (b bench) setUp(ctx context.Context) error {
	return b.execute(ctx, task.ForSetup, b.Setup, func(ended task.Execution) error {
		err := b.note("Set-up "+ended.Name()+" "+ended.Ending()+".", func(a *task.Attempt) { a.Setup = &ended })
		if err == nil && ended.Outcome != task.OutcomePassed {
			err = &setUpFailure{ended}
		}
		return err
	})
}

// tearDown returns a note if the teardown was not run or did not pass.
func (b bench) tearDown(ctx context.Context) (notes []string) {
	if err := b.e.requireAnswer(b.w.Project, b.recipe, task.ForTeardown); err != nil {
		notes = append(notes, err.Error()+" It was not run.")
	}
	if b.Teardown != "" {
		b.TimeoutSeconds = min(b.Timeout(), maxTeardown).Seconds()
		err := b.execute(ctx, task.ForTeardown, b.Teardown, func(ended task.Execution) error {
			if ended.Outcome != task.OutcomePassed {
				notes = append(notes, "The teardown command "+ended.Summary())
			}
			return nil
		})
		if err != nil {
			notes = append(notes, "The teardown command was not run. "+err.Error())
		}
	}
	return notes
}
