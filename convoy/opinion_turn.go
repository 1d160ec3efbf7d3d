package convoy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/agents"
	"drover/convoy/opinion"
	"drover/convoy/task"
	"drover/worktree"
)

// maxCommentedFile is how much of a file is read to see whether a finding's line is in it.
const maxCommentedFile = 16 << 20

// sitting is a task whose newest opinion is being given.
type sitting struct {
	task.Task
	*task.Opinion
	key task.ID
	// dir is the throwaway worktree, and handout the folder that keeps the diff until it is copied there.
	dir, handout string
}

func (e *Engine) sittingOf(t task.Task) sitting {
	o := t.LastOpinion()
	key := opinionKey(t.ID, o.Number)
	return sitting{
		Task: t, Opinion: o, key: key, handout: e.attachmentFolder(key),
		dir: filepath.Join(filepath.Dir(t.Workspaces[0].Worktree), fmt.Sprintf("%s-opinion-%d", t.ID, o.Number)),
	}
}

// turn returns the opinion as a task of one attempt, for what journals and replays attempts.
func (s sitting) turn() task.Task { return task.Task{ID: s.key, Attempts: []task.Attempt{s.Attempt}} }

// runOpinion takes a queued opinion to its verdict. It fails only if the store does.
func (e *Engine) runOpinion(ctx context.Context, key task.ID) error {
	t, err := e.update(ownerOf(key), func(t *task.Task) error {
		t.LastOpinion().Started = time.Now().UTC()
		return nil
	})
	if err != nil {
		return err
	}
	s := e.sittingOf(t)
	return e.settleOpinion(ctx, s, e.hear(ctx, s))
}

func (e *Engine) hear(ctx context.Context, s sitting) task.Verdict {
	failed := func(verdict task.Verdict) task.Verdict {
		if ctx.Err() != nil {
			return agents.Halted(agents.HaltOf(ctx))
		}
		return verdict
	}
	agent, err := e.resolveAgent(ctx, s.Agent)
	if err == nil {
		err = e.allowMode(agent.adapter, s.Options)
	}
	if err != nil {
		return failed(unavailable(err))
	}
	prompt, err := e.seat(ctx, s)
	if err != nil {
		return failed(setupFailed(err))
	}
	policy, err := e.opinionSandbox(ctx, s)
	if err != nil {
		return failed(setupFailed(err))
	}
	own, err := e.opinionEnv(ctx, s)
	if err != nil {
		return failed(setupFailed(err))
	}
	env, visit, err := e.enter(ctx, agent, own.Env, s.Account, s.dir)
	if err != nil {
		return failed(unavailable(err))
	}
	defer visit.Leave()
	_, err = e.update(s.ID, func(t *task.Task) error {
		t.LastOpinion().Executable, t.LastOpinion().Version = agent.Path, agent.Version
		return nil
	})
	if err != nil || ctx.Err() != nil {
		return failed(cannotRecord(err))
	}
	verdict := e.supervise(ctx, s.turn(), agents.Job{
		Adapter: agent.adapter, Executable: agent.Path, Sandbox: own.allowIn(policy),
		Turn: agents.Turn{Options: s.Options, Prompt: prompt, Worktree: s.dir, ID: uuid.NewString(), Env: env},
	}, func(...task.Event) error { return nil })
	visit.Leave()
	return visit.Advise(verdict)
}

// seat checks the reviewed tree out, with the diff and the task's attachments,
// and returns the prompt. No set-up runs there, and no .env is copied in.
func (e *Engine) seat(ctx context.Context, s sitting) (prompt string, err error) {
	w := s.Workspaces[0]
	repo, err := e.git.Open(ctx, w.Repo)
	if err != nil {
		return "", err
	}
	place, err := repo.Scratch(ctx, w, s.dir, s.Tree)
	if err != nil {
		return "", err
	}
	if err := s.writeDiff(ctx, repo); err != nil {
		return "", err
	}
	if err := errors.Join(place.Attach(s.handout), place.Attach(w.Attachments)); err != nil {
		return "", err
	}
	brief := opinion.Brief{Diff: filepath.Join(s.dir, filepath.Base(s.handout), task.OpinionDiff)}
	if brief.Focus, err = e.store.Focus(s.ID, s.Number); err != nil {
		return "", err
	}
	w.Worktree = s.dir
	for i := range s.After {
		asked, err := e.store.Prompt(s.ID, i+1)
		if err != nil {
			return "", err
		}
		brief.Requests = append(brief.Requests, asked+listAttachments("Attached to that request", w, s.Attempts[i:i+1]))
	}
	return brief.Prompt(), nil
}

func (s sitting) writeDiff(ctx context.Context, repo *worktree.Repo) error {
	if err := os.MkdirAll(s.handout, 0o700); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(s.handout, task.OpinionDiff))
	if err != nil {
		return err
	}
	return errors.Join(repo.Patch(ctx, file, s.Base, s.Tree), file.Close())
}

// settleOpinionFromJournal settles an active opinion that nothing is running.
func (e *Engine) settleOpinionFromJournal(ctx context.Context, t task.Task, halt agents.Halt) error {
	s := e.sittingOf(t)
	return e.settleOpinion(ctx, s, e.replay(s.turn(), halt, func([]task.Event) {}))
}

// settleOpinion removes the throwaway worktree, delivers a valid turn's findings
// and stores the verdict. After a crash it can be done again: no comment is added twice.
func (e *Engine) settleOpinion(ctx context.Context, s sitting, verdict task.Verdict) error {
	ctx = context.WithoutCancel(ctx)
	var findings []task.Comment
	var warnings []string
	parsed := true
	_ = os.RemoveAll(s.handout)
	repo, err := e.git.Open(ctx, s.Workspaces[0].Repo)
	if err == nil {
		place, _ := repo.Place(task.Workspace{Worktree: s.dir})
		if err := place.Erase(ctx); err != nil {
			warnings = append(warnings, fmt.Sprintf("The reviewer's copy at %s could not be removed: %v", s.dir, err))
		}
	}
	if err == nil && verdict.State == task.Ready {
		findings, parsed = opinion.Parse(verdict.Result, s.dir)
		err = e.deliver(ctx, repo, s, findings)
	}
	if err != nil {
		verdict = verdict.Overruled(setupFailed(fmt.Errorf("The findings could not be added as comments: %w", err)))
	}
	if verdict.State != task.Ready || !parsed {
		findings = nil
	}
	// The advice is about continuing a task, which an opinion is not.
	verdict.Result, verdict.Advice, verdict.Action = task.Clip(verdict.Result, maxResult), "", ""
	_, err = e.update(s.ID, func(t *task.Task) error {
		o := t.LastOpinion()
		o.Verdict, o.Ended, o.Warnings = &verdict, time.Now().UTC(), warnings
		o.Findings, o.Unparsed = len(findings), !parsed && verdict.State == task.Ready
		return nil
	})
	return err
}

func (e *Engine) deliver(ctx context.Context, repo *worktree.Repo, s sitting, findings []task.Comment) error {
	author := task.Author{Kind: task.AuthorAgent, Name: string(s.Agent)}
	if adapter, err := e.adapter(s.Agent); err == nil {
		author.Name = adapter.Info().Name
	}
	for i, c := range findings {
		if c.Path != "" {
			c = placeFinding(ctx, repo, s.Tree, c)
		}
		c.Author, c.Source = author, fmt.Sprintf("opinion/%d/%d", s.Number, i+1)
		findings[i] = c
	}
	return e.addComments(s.ID, findings)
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
		c.Path, c.Tree, c.EndLine = path, tree, min(c.EndLine, lines)
		return c
	}
	return task.Comment{Text: claimed}
}
