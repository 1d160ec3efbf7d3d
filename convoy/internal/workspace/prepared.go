package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"drover/agents/hosts"
	"drover/convoy/claim"
	"drover/convoy/environ"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/taskenv"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// passedOutput is how much output a task's record keeps of a command that passed.
const passedOutput = 4 << 10

// maxTeardown is short because a merge or a discard waits for it, and cannot be stopped.
const maxTeardown = 5 * time.Minute

// commands tracks the project commands that are under way.
type commands struct {
	// preparing lets one set-up at a time run in a task's worktree.
	preparing claim.Each[task.ID]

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

func (s *commands) show(id task.ID, command liveCommand) (hide func()) {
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

func (s *commands) Current(id task.ID) (task.Purpose, task.Execution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if command, ok := s.live[id]; ok {
		now := command.Now()
		now.Workspace = command.workspace
		return command.purpose, now
	}
	return "", task.Execution{}
}

// Activity says which command a task is waiting for, or "".
func (s *commands) Activity(id task.ID) string {
	purpose, now := s.Current(id)
	if purpose == "" {
		return ""
	}
	return task.OneLine(purpose.Label()+now.Where()+": "+now.Command, 80)
}

// PreparedWorktree is a worktree together with the settings that apply to it.
type PreparedWorktree struct {
	projects.Settings
	service *Service
	id      task.ID
	W       task.Workspace
	repo    *worktree.Repo
	Place   worktree.Place
	// Scratch marks the worktree of a trial. What runs there is shown, but not recorded on the attempt.
	Scratch bool
	// Beside holds the other projects of a linked task's trial.
	Beside []PreparedWorktree
	// Requested marks a check that the agent asked for. It stays off the attempt: only the run after the turn decides.
	Requested bool
	// transcript is nil outside an attempt.
	transcript *store.Transcript
	// env is set by withEnvironment, for one command.
	env taskenv.WorktreeEnv
}

func (s *Service) WorktreeOf(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace) (b PreparedWorktree, sound bool, err error) {
	b = PreparedWorktree{service: s, id: t.ID, W: w, repo: repo}
	b.Place, sound = repo.Place(w)
	b.Settings, err = s.Projects.SettingsOf(ctx, repo, t, w)
	return b, sound, err
}

// PrepareWorktree makes or rebuilds a task's worktree, and prepares it.
func (s *Service) PrepareWorktree(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace, transcript *store.Transcript) (b PreparedWorktree, setUpRan bool, warnings []string, err error) {
	making := hosts.WithRefusalLog(worktree.WithHookLog(ctx))
	if warnings, err = repo.Ensure(making, t.ID, w); err != nil {
		return b, false, nil, err
	}
	if b, _, err = s.WorktreeOf(ctx, repo, t, w); err != nil {
		return b, false, nil, err
	}
	if failedIn, said := worktree.ConfinedHookFailure(making); failedIn != "" {
		met := append(blockedHosts(making), b.blocksNamedIn(ctx, said)...)
		s.NoteBlocks(t.ID, task.BlockSource{During: task.ForCheckoutHook, Project: w.Project}, met)
	}
	b.transcript = transcript
	setUpRan, said, err := b.Provision(ctx)
	return b, setUpRan, append(warnings, said...), err
}

func (b PreparedWorktree) job(command string) shell.Job {
	return shell.Job{
		Command: command, Dir: b.Place.Dir(), Timeout: b.Timeout(), Secrets: append(shell.SecretsIn(b.Place.EnvFiles()), environ.Secrets(b.env.Env)...),
		Env:      b.env.Env,
		Sandbox:  b.sandbox,
		Started:  b.service.Queue.Metered(b.id),
		OnOutput: func() { b.service.Ledger.Feed.OutputGrew(b.id) },
	}
}

// execute runs a command to its end. It stays on show while record stores it.
func (b PreparedWorktree) execute(ctx context.Context, purpose task.Purpose, command string, record func(task.Execution) error) error {
	b, err := b.withEnvironment(ctx, purpose, command)
	if err != nil {
		return err
	}
	ctx = hosts.WithRefusalLog(ctx)
	run := folders.CommandLedger(b.service.Home).Start(ctx, b.job(command))
	if !b.Requested {
		defer b.service.Ledger.Feed.OutputGrew(b.id)
		defer b.service.Commands.show(b.id, liveCommand{purpose, b.W.Name, run})()
		b.service.Ledger.Feed.TaskChanged(b.id)
	}
	ended := b.explained(run.Wait())
	b.noteCommand(context.WithoutCancel(ctx), purpose, ended)
	ended.Workspace = b.W.Name
	if ended.Outcome == task.OutcomePassed {
		ended = ended.Shortened(passedOutput)
	}
	return record(ended)
}

// note stores a change to the last attempt, and tells the conversation of it.
func (b PreparedWorktree) note(remark string, change func(*task.Attempt)) error {
	if b.Scratch || b.Requested {
		return nil
	}
	if b.transcript != nil && remark != "" {
		// A transcript that cannot be written is reported when the attempt settles.
		_ = b.transcript.Append(task.Event{Kind: task.EventNotice, At: time.Now().UTC(), Text: remark})
	}
	_, err := b.service.Ledger.Update(b.id, func(t *task.Task) error {
		change(t.Last())
		return nil
	})
	return err
}

// Provision copies files in and runs the set-up, unless that has been done in
// this worktree with the same settings.
func (b PreparedWorktree) Provision(ctx context.Context) (setUpRan bool, warnings []string, err error) {
	if err := b.service.Projects.RequireAnswer(b.W.Project, b.Settings, task.ForSetup, task.ForCheck); err != nil {
		return false, nil, err
	}
	if !b.Scratch {
		unlock, err := b.service.Commands.preparing.Take(ctx, b.id)
		if err != nil {
			return false, nil, err
		}
		defer unlock()
	}
	patterns, problems, err := b.Patterns(ctx, b.repo)
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(b.Setup+"\x00"+strings.Join(patterns, "\x00"))))
	if err != nil || b.Place.Prepared(key) {
		return false, nil, err
	}
	var steps func() error
	if len(patterns) > 0 || b.Setup != "" {
		steps = func() (err error) {
			if warnings, err = b.Place.CopyIn(ctx, patterns); err != nil || b.Setup == "" {
				return err
			}
			return b.setUp(ctx)
		}
	}
	err = b.Place.Prepare(ctx, key, steps)
	return b.Setup != "", append(warnings, problems...), err
}

// SetUpFailure is a set-up command that ran, and did not pass.
type SetUpFailure struct{ task.Execution }

func (f *SetUpFailure) Error() string { return f.Unwrap().Error() }

func (f *SetUpFailure) Unwrap() error {
	return task.Refuse(task.CodeInvalid, "The set-up command %s", f.Summary())
}

func (b PreparedWorktree) setUp(ctx context.Context) error {
	return b.execute(ctx, task.ForSetup, b.Setup, func(ended task.Execution) error {
		err := b.note("Set-up "+ended.Name()+" "+ended.Ending()+".", func(a *task.Attempt) { a.Setup = &ended })
		if err == nil && ended.Outcome != task.OutcomePassed {
			err = &SetUpFailure{ended}
		}
		return err
	})
}

// RepeatSetUp runs the set-up for an agent that asked for it, and reports as [PreparedWorktree.Check]
// does. Unlike a check, it may change files.
func (b PreparedWorktree) RepeatSetUp(ctx context.Context) (results []task.Check, tree string, err error) {
	err = b.execute(ctx, task.ForSetup, b.Setup, func(ended task.Execution) (err error) {
		tree, err = b.Place.Tree(context.WithoutCancel(ctx))
		results = []task.Check{{Execution: ended, Tree: tree}}
		return err
	})
	return results, tree, err
}

// TearDown returns a note if the teardown was not run or did not pass.
func (b PreparedWorktree) TearDown(ctx context.Context) (notes []string) {
	if err := b.service.Projects.RequireAnswer(b.W.Project, b.Settings, task.ForTeardown); err != nil {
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
