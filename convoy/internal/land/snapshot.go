package land

import (
	"cmp"
	"context"

	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// snapshot is the work of one of a task's workspaces, as it stands.
type snapshot struct {
	task.Task
	w          task.Workspace
	repo       *worktree.Repo
	checkpoint worktree.Checkpoint
	earlierWork
}

// takeSnapshot takes a checkpoint of a claimed task, under label. With no label it only looks.
func (s *Service) takeSnapshot(ctx context.Context, t task.Task, label string) (p snapshot, err error) {
	p = snapshot{Task: t, w: *t.Workspace()}
	p.w.UnconfinedHooks = s.Workspace.RunsUnconfined(p.w.Project)
	if !t.EverStarted() {
		return p, task.Refuse(task.CodeUnproven, "Task %s never started, so it has no work; continue it, or discard it.", t.ID)
	}
	if p.repo, err = s.Git.Open(ctx, p.w.Repo); err != nil {
		return p, err
	}
	if renamed, err := p.repo.TargetName(ctx, p.w, ""); err == nil {
		p.w.Target = renamed
	}
	if label == "" {
		p.checkpoint, err = p.repo.Snapshot(ctx, p.w)
	} else if _, err = p.repo.Ensure(ctx, t.ID, p.w); err == nil {
		p.checkpoint, err = p.repo.Checkpoint(ctx, t.ID, p.w, label)
	}
	if err != nil {
		return p, err
	}
	p.w.NoteTakenIn(p.checkpoint.TakenIn...)
	p.earlierWork = s.findEarlierWork(ctx, p)
	return p, nil
}

// foresee also knows of a merge on the forge that has not been fetched yet.
func (p snapshot) foresee(ctx context.Context, w task.Workspace, into string) (worktree.Forecast, error) {
	f, err := p.repo.Foresee(ctx, w, p.checkpoint.Commit, into)
	if p.followsLanded || len(p.FittedTo)+len(p.BuiltOn) > 0 {
		// Its predecessor's commits, or the rehearsal's, are missing only because the work lands in others, which is no news.
		f.Omitted = 0
	}
	if len(p.awaited) > 0 {
		// Whether it fits is known only once the work under it has landed.
		f.Conflicts = nil
	}
	pull := p.w.PullRequest
	pushed := p.w.Pushed
	if err != nil || f.LandedIn != "" || pull == nil || pull.State != task.PullMerged || pull.Head != pushed.Commit {
		return f, err
	}
	tree, _, err := p.repo.Differences(ctx, p.checkpoint.Commit, pushed.Tree)
	if p.w.SameWork(pushed.Tree, tree) {
		f.Landed = worktree.Landed{Commit: cmp.Or(pull.MergeCommit, pull.Head), Onto: f.Onto}
		f.LandedIn = pushed.Remote + "/" + f.Target
		f.Conflicts = nil
	}
	return f, err
}

func (p snapshot) record(w *task.Workspace, landed worktree.Landed, target string) {
	if p.checkpoint.Stat.Files == 0 && landed.Commit != "" {
		// Measured against a target that already has the task's own commits.
		p.checkpoint.Stat = p.w.Stat
	}
	workspace.RecordCheckpoint(w, p.checkpoint)
	w.Merged = landed.Commit
	w.MergedOnto = landed.Onto
	w.MergedBy = landed.Method
	w.Target = target
	w.MergeQueue = nil
}
