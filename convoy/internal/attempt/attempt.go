package attempt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/agents"
	"drover/convoy/account"
	"drover/convoy/closing"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Run takes a task that the queue has started to a settled state. It fails only if the store does.
func (s *Service) Run(ctx context.Context, id task.ID) error {
	t, err := s.Store.FindTask(id)
	if err != nil {
		return err
	}
	ctx = s.TaskEnv.ForWork(ctx, t)
	if t.State == task.Checking {
		return s.recheck(ctx, t)
	}
	return s.runTurn(ctx, id)
}

func (s *Service) runTurn(ctx context.Context, id task.ID) error {
	t, err := s.Ledger.Update(id, func(t *task.Task) error {
		t.Last().Started = time.Now().UTC()
		return t.Become(task.Preparing)
	})
	if err != nil {
		return err
	}
	transcript, err := s.Ledger.OpenTranscript(t)
	if err != nil {
		return s.settle(ctx, id, ledger.CannotRecord(err), nil)
	}
	defer transcript.Close()

	saving := s.SaveCheckout(ctx, Subject{Task: t})
	defer saving.Abandon()
	job, visit, refusal := s.prepare(ctx, t, transcript)
	defer visit.Leave()
	if refusal == nil {
		s.Ledger.Warn(id, saving.Finish(ctx, job.Turn.Worktree, t.Workspaces, job.Turn.Env.Home()))
	}
	switch {
	case ctx.Err() != nil:
		return s.settle(ctx, id, agents.Halted(agents.HaltOf(ctx)), transcript)
	case refusal != nil:
		return s.settle(ctx, id, *refusal, transcript)
	}
	if t, err = s.Ledger.Update(id, func(t *task.Task) error { return t.Become(task.Running) }); err != nil {
		return err
	}
	s.Workspace.ReplenishSpares(t)
	verdict := s.Supervise(ctx, Subject{Task: t}, job, visit, transcript)
	visit.Leave()
	return s.settle(ctx, id, taskenv.EnvironmentAdvice(t, visit.Advise(verdict)), transcript)
}

// prepare readies the agent and the worktrees, or says why the attempt cannot start.
// The visit is nil for the CLI's own sign-in.
func (s *Service) prepare(ctx context.Context, t task.Task, transcript *store.Transcript) (agents.Job, *account.Visit, *task.Verdict) {
	attempt := t.Last()
	// First, since the agent is looked for on this environment's PATH.
	if _, err := s.Environs.Of(ctx, t, t.Workspaces); err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	agent, err := s.Roster.AgentFor(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.Unavailable(err))
	}
	if err := s.Roster.AllowMode(agent.Adapter, attempt.Options); err != nil {
		return agents.Job{}, nil, new(ledger.ModeRefused(err))
	}
	if t, err = s.Tasks.ResolveBase(ctx, t); err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	if t, err = s.Workspace.SetConfinement(t); err != nil {
		return agents.Job{}, nil, new(ledger.CannotRecord(err))
	}
	if t, err = s.Land.TakeInRehearsal(ctx, t); err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	from, warnings, err := s.prepareWorkspaces(ctx, t, transcript)
	if err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	t, unconfined, err := s.Workspace.ConfineForAgent(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	warnings = append(warnings, unconfined...)
	s.Land.FetchTargets(t)
	policy, err := s.Workspace.SandboxOf(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	attached, err := attachmentNote(t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	prompt, err := s.promptFor(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.CannotRecord(err))
	}
	options, planning, err := s.Subtasks.BeginPlanning(t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.CannotRecord(err))
	}
	family, err := s.Subtasks.FamilyNote(t, transcript)
	if err != nil {
		return agents.Job{}, nil, new(ledger.CannotRecord(err))
	}
	prompt += planning + family
	own, err := s.TaskEnv.TurnEnv(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(ledger.SetupFailed(err))
	}
	warnings = append(warnings, own.Notes...)
	env, visit, err := s.Roster.AccountEnv(ctx, agent, own.Env, attempt.Account, t.Workspaces[0].Worktree)
	if err != nil {
		return agents.Job{}, nil, new(ledger.NeedsAttention(task.Unavailable, err, "Then continue.", task.ActionContinue))
	}
	folder, top := agy.StartOf(t)
	job := agents.Job{
		Adapter: agent.Adapter, Executable: agent.Path, Sandbox: own.AllowIn(policy),
		Turn: agents.Turn{
			Options: options, Prompt: prompt + attached + layoutNote(t) + closing.Note(t), Worktree: folder, Top: top, Resume: attempt.Resume, ID: uuid.NewString(),
			Spent: t.Spent(), Earlier: t.EarlierModes(), Env: env.With("PWD=" + folder), Version: agent.Version,
		},
	}
	leftOut, err := s.vetAgentConfig(ctx, t, &job)
	if err != nil {
		return agents.Job{}, visit, new(ledger.SetupFailed(err))
	}
	warnings = append(warnings, leftOut...)
	if caveat := agent.Adapter.Info().Caveat; caveat != "" {
		warnings = append(warnings, caveat)
	}
	_, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		a := t.Last()
		a.Executable = agent.Path
		a.Version = agent.Version
		a.From = from
		a.Warnings = warnings
		return nil
	})
	if err != nil {
		return agents.Job{}, visit, new(ledger.CannotRecord(err))
	}
	return job, visit, nil
}

func (s *Service) vetAgentConfig(ctx context.Context, t task.Task, job *agents.Job) (warnings []string, err error) {
	if n := len(t.Attempts); n > 1 && t.Attempts[n-2].Mode.Restricted() && !job.Turn.Mode.Restricted() {
		// A live session in the earlier mode keeps Drover's own hook in the worktree.
		if err := s.Agy.EndSessionOf(ctx, t.ID); err != nil {
			return nil, err
		}
	}
	return s.Workspace.Projects.VetAgentConfig(ctx, t, job)
}

// prepareWorkspaces returns the commit that each workspace starts from.
func (s *Service) prepareWorkspaces(ctx context.Context, t task.Task, transcript *store.Transcript) (from, warnings []string, err error) {
	if t.Linked() {
		// One project's set-up may need the others' files.
		err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
			said, err := repo.Ensure(ctx, t.ID, *part.Workspace())
			warnings = append(warnings, part.Workspace().Say(said...)...)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		b, setUpRan, said, err := s.Workspace.PrepareWorktree(ctx, repo, t, w, transcript)
		if err != nil {
			return err
		}
		if err := b.Place.MakeStartFolder(); err != nil {
			return err
		}
		if !t.EverStarted() {
			said = slices.Concat(said, b.Source.UnusedSettings(ctx, repo), b.Source.UnusedInFolders(ctx, repo, w.Folder))
		}
		if !t.EverStarted() && w.FetchWarning != "" {
			said = append(said, w.FetchWarning)
		}
		start := w.BaseCommit
		if attempt := t.Last().Number; attempt > 1 || setUpRan {
			// Keeps edits made by hand or by the set-up safe from this attempt, and out of its changes.
			checkpoint, err := repo.Checkpoint(ctx, t.ID, w, fmt.Sprintf("%d-start", attempt))
			if err != nil {
				return err
			}
			start = checkpoint.Commit
			if attempt == 1 && checkpoint.Stat.Files > 0 {
				said = append(said, "The set-up changed "+task.Count(checkpoint.Stat.Files, "file")+" that Git does not ignore. A merge would include that change.")
			}
		}
		from = append(from, start)
		warnings = append(warnings, w.Say(said...)...)
		return nil
	})
	return from, warnings, err
}
