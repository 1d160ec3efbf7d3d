package convoy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// maxResult bounds the result in a task's record. The transcript has all of it.
const maxResult = 1 << 20

// settle takes the checkpoint, runs the checks after a valid turn and stores the
// verdict, however the attempt ended. The transcript may be nil.
func (e *Engine) settle(ctx context.Context, id task.ID, verdict task.Verdict, transcript *store.Transcript) error {
	t, err := e.update(id, func(t *task.Task) error {
		if err := t.EndAsking(); err != nil {
			return err
		}
		if t.State == task.Running {
			return t.Become(task.Checking)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var checkpoints []worktree.Checkpoint
	var warnings []string
	if t.Last().From != nil {
		checkpoints, err = e.checkpoint(context.WithoutCancel(ctx), t, strconv.Itoa(t.Last().Number))
		if err != nil {
			err = fmt.Errorf("The worktree could not be saved in a checkpoint: %w", err)
			verdict, warnings = verdict.Overruled(setupFailed(err)), []string{err.Error()}
		}
	}
	verdict = e.judgeResolution(context.WithoutCancel(ctx), t, checkpoints, verdict)
	verdict = t.Heed(verdict)
	p, unchanged := proof{standing: t.CheckStanding()}, false
	if verdict.State == task.Ready {
		unchanged = e.changedNothing(context.WithoutCancel(ctx), t, checkpoints)
		verdict.Detail = readyDetail(unchanged)
	}
	verdict, plan := holdPlan(t, verdict, unchanged)
	judged := checkpoints
	// The checks wait for the turn that has the subtasks' work.
	if verdict.State == task.Ready && !e.owedNews(id) {
		p, warnings = e.prove(ctx, t, transcript), append(warnings, e.subtaskWarnings(t)...)
	}
	if p.checkpoints != nil {
		judged = p.checkpoints
	}
	found := e.findingsAt(context.WithoutCancel(ctx), t, judged)
	now, strayFiles := time.Now().UTC(), strays(t)
	if transcript != nil {
		// Before the state changes, so that a reader who sees it settled has all of it.
		if err := transcript.Append(task.Event{Kind: task.EventVerdict, At: now}); err != nil {
			verdict = verdict.Overruled(cannotRecord(err))
		}
	}
	verdict.Result = task.Clip(verdict.Result, maxResult)
	record := func(t *task.Task) error {
		attempt := t.Last()
		attempt.Verdict, attempt.Ended, attempt.Unchanged = &verdict, now, unchanged
		attempt.Warnings = append(attempt.Warnings, warnings...)
		attempt.Warnings = append(attempt.Warnings, strayFiles...)
		for i, checkpoint := range checkpoints {
			attempt.Checkpoints = append(attempt.Checkpoints, checkpoint.Commit)
			attempt.Warnings = append(attempt.Warnings, t.Workspaces[i].Say(checkpoint.Warnings...)...)
		}
		recordCheckpoints(t, checkpoints)
		recordFindings(t, found)
		t.CloseReceipts()
		t.Proposal = cmp.Or(plan, t.Proposal)
		return p.apply(t)
	}
	if err := e.noteQuota(t.Last(), verdict); err != nil {
		return err
	}
	if p.sendBack != "" && e.withinBudget(&t, task.Spend{Usage: verdict.Usage}) == nil {
		return e.sendBack(ctx, id, p.sendBack, record)
	}
	defer e.wishReadAhead(id, checkpoints)
	return e.conclude(ctx, id, record)
}

func (e *Engine) changedNothing(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint) bool {
	for i, checkpoint := range checkpoints {
		repo, err := e.git.Open(ctx, t.Workspaces[i].Repo)
		if err != nil {
			return false
		}
		if found, err := repo.Trees(ctx, t.Last().From[i]); err != nil || found[0] != checkpoint.Tree {
			return false
		}
	}
	return true
}

func readyDetail(unchanged bool) string {
	if unchanged {
		return "The turn was valid, but it changed no file."
	}
	return ""
}

// checkpoint commits the whole of each workspace under label.
func (e *Engine) checkpoint(ctx context.Context, t task.Task, label string) (checkpoints []worktree.Checkpoint, err error) {
	for _, part := range t.Parts() {
		// One that fails must not leave the others unsaved.
		err = errors.Join(err, e.eachRepo(ctx, []task.Task{part}, func(_ task.Task, repo *worktree.Repo) error {
			checkpoint, err := repo.Checkpoint(ctx, t.ID, *part.Workspace(), label)
			checkpoints = append(checkpoints, checkpoint)
			return err
		}))
	}
	if err != nil {
		return nil, err
	}
	return checkpoints, nil
}

func recordCheckpoints(t *task.Task, checkpoints []worktree.Checkpoint) {
	for i, checkpoint := range checkpoints {
		recordCheckpoint(&t.Workspaces[i], checkpoint)
	}
}

func recordCheckpoint(w *task.Workspace, checkpoint worktree.Checkpoint) {
	w.Checkpoint, w.Head, w.Stat = checkpoint.Commit, checkpoint.Head, checkpoint.Stat
}

func needsAttention(reason task.Reason, cause error, advice string, action task.Action) task.Verdict {
	detail := strings.TrimRight(task.OneLine(cause.Error(), 1000), ".") + "."
	return task.Verdict{State: task.NeedsAttention, Reason: reason, Detail: detail, Advice: advice, Action: action}
}

func unavailable(cause error) task.Verdict {
	return needsAttention(task.Unavailable, cause, "Check the agent, then continue.", task.ActionOpenAgents)
}

func setupFailed(cause error) task.Verdict {
	switch refusal, _ := errors.AsType[*task.Refusal](cause); {
	case refusal == nil:
	case refusal.Code == task.CodeUnapproved:
		return needsAttention(task.SetupFailed, cause, "Read it and answer in the project's settings, then continue.", task.ActionOpenProject)
	case refusal.Code == task.CodeNotFound:
		return needsAttention(task.SetupFailed, cause, "Then continue.", task.ActionOpenProject)
	}
	return needsAttention(task.SetupFailed, cause, "Put that right, then continue.", task.ActionContinue)
}

func cannotRecord(cause error) task.Verdict {
	return needsAttention(task.Interrupted, fmt.Errorf("Drover could not record this attempt: %w", cause),
		"Check the data folder and its free space, then continue.", task.ActionContinue)
}
