package opinions

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/agents"
	"drover/agents/sandbox"
	"drover/convoy/internal/attempt"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/opinion"
	"drover/convoy/task"
	"drover/worktree"
)

// opinionSandbox is Workspace.SandboxOf for a reviewer in its throwaway worktree.
func (s *Service) opinionSandbox(ctx context.Context, current opinionRun) (*sandbox.Policy, error) {
	if current.Mode != task.ModeFull {
		return nil, nil
	}
	w := current.Workspaces[0]
	w.Worktree = current.dir
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return nil, err
	}
	b, _, err := s.Workspace.WorktreeOf(ctx, repo, current.Task, w)
	if err != nil {
		return nil, err
	}
	err = b.Place.ConfineScratch()
	if err != nil {
		return nil, err
	}
	policy, err := b.Policy(ctx)
	return &policy, err
}

// opinionEnv returns the environment of a reviewer in its throwaway worktree.
func (s *Service) opinionEnv(ctx context.Context, current opinionRun) (taskenv.WorktreeEnv, error) {
	places := slices.Clone(current.Workspaces)
	places[0].Worktree = current.dir
	return s.TaskEnv.EnvIn(ctx, current.Task, current.dir, places, current.Workspaces)
}

// maxCommentedFile is how much of a file is read to see whether a finding's line is in it.
const maxCommentedFile = 16 << 20

// opinionRun is a task whose newest opinion is being given.
type opinionRun struct {
	task.Task
	*task.Opinion
	// dir is the throwaway worktree, and handout the folder that keeps the diff until it is copied there.
	dir, handout string
}

func (s *Service) runOf(t task.Task) opinionRun {
	o := t.LastOpinion()
	key := task.Key{Task: t.ID, Opinion: o.Number}
	return opinionRun{
		Task: t, Opinion: o, handout: filepath.Join(s.Store.OpinionFolder(key), ".drover-"+key.FolderName()),
		dir: filepath.Join(filepath.Dir(t.Workspaces[0].Worktree), fmt.Sprintf("%s-opinion-%d", t.ID, o.Number)),
	}
}

func (s opinionRun) subject() attempt.Subject {
	return attempt.Subject{Task: s.Task, Opinion: s.Number}
}

// Run takes a queued opinion to its verdict. It fails only if the store does.
func (s *Service) Run(ctx context.Context, id task.ID) error {
	t, err := s.Ledger.Update(id, func(t *task.Task) error {
		t.LastOpinion().Started = time.Now().UTC()
		return nil
	})
	if err != nil {
		return err
	}
	ctx = s.TaskEnv.ForWork(ctx, t)
	current := s.runOf(t)
	return s.settleOpinion(ctx, current, s.runReviewer(ctx, current))
}

func (s *Service) runReviewer(ctx context.Context, current opinionRun) task.Verdict {
	failed := func(verdict task.Verdict) task.Verdict {
		if ctx.Err() != nil {
			return agents.Halted(agents.HaltOf(ctx))
		}
		return verdict
	}
	agent, err := s.Roster.ResolveAgent(ctx, current.Agent)
	if err == nil {
		err = s.Roster.AllowMode(agent.Adapter, current.Options)
	}
	if err != nil {
		return failed(ledger.Unavailable(err))
	}
	saving := s.Attempt.SaveCheckout(ctx, current.subject())
	defer saving.Abandon()
	prompt, err := s.checkOutCopy(ctx, current)
	if err != nil {
		return failed(ledger.SetupFailed(err))
	}
	policy, err := s.opinionSandbox(ctx, current)
	if err != nil {
		return failed(ledger.SetupFailed(err))
	}
	own, err := s.opinionEnv(ctx, current)
	if err != nil {
		return failed(ledger.SetupFailed(err))
	}
	env, visit, err := s.Roster.AccountEnv(ctx, agent, own.Env, current.Account, current.dir)
	if err != nil {
		return failed(ledger.Unavailable(err))
	}
	defer visit.Leave()
	job := agents.Job{
		Adapter: agent.Adapter, Executable: agent.Path, Sandbox: own.AllowIn(policy),
		Turn: agents.Turn{Options: current.Options, Prompt: prompt, Worktree: current.dir, ID: uuid.NewString(), Env: env, Version: agent.Version},
	}
	leftOut, err := s.Workspace.Projects.VetAgentConfig(ctx, current.Task, &job)
	if err != nil {
		return failed(ledger.SetupFailed(err))
	}
	place := current.Workspaces[0]
	place.Worktree = current.dir
	s.Ledger.Warn(current.ID, saving.Finish(ctx, current.dir, []task.Workspace{place}, env.Home()))
	_, err = s.Ledger.Update(current.ID, func(t *task.Task) error {
		t.LastOpinion().Executable = agent.Path
		t.LastOpinion().Version = agent.Version
		t.LastOpinion().Warnings = leftOut
		return nil
	})
	if err != nil || ctx.Err() != nil {
		return failed(ledger.CannotRecord(err))
	}
	verdict := s.Attempt.Supervise(ctx, current.subject(), job, visit, nil)
	visit.Leave()
	return visit.Advise(verdict)
}

// checkOutCopy checks the reviewed tree out, with the diff and the task's attachments,
// and returns the prompt. No set-up runs there, and no .env is copied in.
func (s *Service) checkOutCopy(ctx context.Context, current opinionRun) (prompt string, err error) {
	w := current.Workspaces[0]
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return "", err
	}
	place, err := repo.Scratch(ctx, w, current.dir, current.Tree)
	if err != nil {
		return "", err
	}
	if err := current.writeDiff(ctx, repo); err != nil {
		return "", err
	}
	if err := errors.Join(place.Attach(current.handout), place.Attach(w.Attachments)); err != nil {
		return "", err
	}
	brief := opinion.Brief{Diff: filepath.Join(current.dir, filepath.Base(current.handout), task.OpinionDiff)}
	if brief.Focus, err = s.Store.Focus(current.ID, current.Number); err != nil {
		return "", err
	}
	w.Worktree = current.dir
	for i := range current.After {
		asked, err := s.Store.Prompt(current.ID, i+1)
		if err != nil {
			return "", err
		}
		brief.Requests = append(brief.Requests, asked+tasks.ListAttachments("Attached to that request", w, current.Attempts[i:i+1]))
	}
	return brief.Prompt(), nil
}

func (s opinionRun) writeDiff(ctx context.Context, repo *worktree.Repo) error {
	if err := os.MkdirAll(s.handout, 0o700); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(s.handout, task.OpinionDiff))
	if err != nil {
		return err
	}
	return errors.Join(repo.Patch(ctx, file, s.Base, s.Tree), file.Close())
}

// queueAgain is for an opinion whose engine went before its prompt was sent.
func (s *Service) queueAgain(ctx context.Context, current opinionRun) error {
	// A copy that is left makes the next run fail, which reports it.
	if repo, err := s.Git.Open(ctx, current.Workspaces[0].Repo); err == nil {
		place, _ := repo.Place(task.Workspace{Worktree: current.dir})
		_ = place.Erase(ctx)
	}
	_, err := s.Ledger.Update(current.ID, func(t *task.Task) error {
		t.LastOpinion().Started = time.Time{}
		t.LastOpinion().Restarts++
		return nil
	})
	if err == nil {
		s.Queue.Add(queue.Key{Task: current.ID, Opinion: current.Number})
	}
	return err
}

// SettleFromJournal settles an active opinion that nothing is running.
func (s *Service) SettleFromJournal(ctx context.Context, t task.Task, halt agents.Halt) error {
	current := s.runOf(t)
	verdict := s.Attempt.Adopt(attempt.Halted(ctx, halt), current.subject(), s.Attempt.TurnOf(current.subject()), nil, func() {})
	return s.settleOpinion(ctx, current, verdict)
}

// settleOpinion removes the throwaway worktree, delivers a valid turn's findings
// and stores the verdict. After a crash it can be done again: no comment is added twice.
func (s *Service) settleOpinion(ctx context.Context, current opinionRun, verdict task.Verdict) error {
	ctx = context.WithoutCancel(ctx)
	var findings []task.Comment
	var warnings []string
	parsed := true
	_ = os.RemoveAll(current.handout)
	repo, err := s.Git.Open(ctx, current.Workspaces[0].Repo)
	if err == nil {
		place, _ := repo.Place(task.Workspace{Worktree: current.dir})
		if err := place.Erase(ctx); err != nil {
			warnings = append(warnings, fmt.Sprintf("The reviewer's copy at %s could not be removed: %v", current.dir, err))
		}
	}
	if err == nil && verdict.State == task.Ready {
		findings, parsed = opinion.Parse(verdict.Result, current.dir)
		err = s.deliver(ctx, repo, current, findings)
	}
	if err != nil {
		verdict = verdict.Overruled(ledger.SetupFailed(fmt.Errorf("The findings could not be added as comments: %w", err)))
	}
	if verdict.State != task.Ready || !parsed {
		findings = nil
	}
	// The advice is about continuing a task, which an opinion is not.
	verdict.Result = task.Clip(verdict.Result, ledger.MaxResult)
	verdict.Advice = ""
	verdict.Action = ""
	_, err = s.Ledger.Update(current.ID, func(t *task.Task) error {
		o := t.LastOpinion()
		o.Verdict = &verdict
		o.Ended = time.Now().UTC()
		o.Warnings = append(o.Warnings, warnings...)
		o.Findings = len(findings)
		o.Unparsed = !parsed && verdict.State == task.Ready
		return nil
	})
	return err
}

func (s *Service) deliver(ctx context.Context, repo *worktree.Repo, current opinionRun, findings []task.Comment) error {
	author := task.Author{Kind: task.AuthorAgent, Name: string(current.Agent)}
	if adapter, err := s.Roster.Adapter(current.Agent); err == nil {
		author.Name = adapter.Info().Name
	}
	for i, c := range findings {
		if c.Path != "" {
			c = placeFinding(ctx, repo, current.Tree, c)
		}
		c.Author = author
		c.Source = fmt.Sprintf("opinion/%d/%d", current.Number, i+1)
		findings[i] = c
	}
	return s.Reviews.AddComments(current.ID.Whole(), findings)
}

// placeFinding keeps as much of a finding's place as the tree has, and moves the rest into its text.
func placeFinding(ctx context.Context, repo *worktree.Repo, tree string, c task.Comment) task.Comment {
	claimed := c.Place() + ": " + c.Text
	// The second is the path as a patch spells it.
	for _, path := range []string{c.Path, strings.TrimPrefix(c.Path, "b/")} {
		content, _ := repo.ReadFile(ctx, tree, path, maxCommentedFile)
		if content == nil {
			continue
		}
		lines := bytes.Count(bytes.TrimSuffix(content, []byte("\n")), []byte("\n")) + 1
		if c.Line > lines {
			return task.Comment{Path: path, Tree: tree, Text: claimed}
		}
		c.Path = path
		c.Tree = tree
		c.EndLine = min(c.EndLine, lines)
		return c
	}
	return task.Comment{Text: claimed}
}
