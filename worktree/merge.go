package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Landing is a request to merge.
type Landing struct {
	// Checkpoint is the commit to land. Target is a local branch, and defaults
	// to the workspace's.
	Checkpoint, Target, Message string
	// Method defaults to a squash.
	Method task.Method
	// Expect, if set, is the only tree that may land. Any other is [ErrTargetMoved].
	Expect string
	// AllowMarkers lets through lines that only look like conflict markers.
	AllowMarkers bool
	// Carries are the tasks whose work this one started from, each at that Checkpoint.
	Carries []task.Workspace
}

// Landed is work that has reached its target.
type Landed struct {
	// Commit is the last commit that brought the work, and Onto the one before the first.
	Commit, Onto string
	// Method is empty if Drover did not make Commit.
	Method task.Method
}

// ErrTargetMoved reports a target that is no longer where a merge was prepared.
var ErrTargetMoved = errors.New("the target moved")

func commitMessage(text string) (string, error) {
	text = strings.TrimSpace(task.CleanText(text))
	switch {
	case text == "":
		return "", task.Refuse(task.CodeInvalid, "The commit message is empty. Write one and try again.")
	case strings.ContainsRune(text, 0):
		return "", task.Refuse(task.CodeInvalid, "The commit message holds a NUL character, which Git does not accept. Remove it and try again.")
	}
	return text + "\n", nil
}

// prepareMerge makes the commit, and returns the branch to move on to it: none
// if the work is already there.
func (r *Repo) prepareMerge(ctx context.Context, w task.Workspace, l Landing) (Landed, branch, error) {
	f, err := r.Foresee(ctx, w, l.Checkpoint, l.Target)
	if err != nil || f.Landed.Commit != "" {
		return f.Landed, branch{}, err
	}
	if err := r.CheckLandable(ctx, w, f, l.AllowMarkers); err != nil {
		return Landed{}, branch{}, err
	}
	if l.Expect != "" && l.Expect != f.Tree {
		return Landed{}, branch{}, ErrTargetMoved
	}
	// Refuse what we can before the user's hooks and signing key are troubled.
	if err := r.CheckCheckout(ctx, f); err != nil {
		return Landed{}, branch{}, err
	}
	landed := Landed{Onto: f.Onto, Method: l.Method}
	if landed.Commit, err = r.history(ctx, w, l, f); err != nil {
		return Landed{}, branch{}, err
	}
	for _, carried := range l.Carries {
		work, err := r.treeOf(ctx, carried.Checkpoint)
		if err != nil {
			return Landed{}, branch{}, err
		}
		err = r.writeReceipt(ctx, carried, work, Landed{Commit: landed.Commit, Onto: landed.Onto, Method: byFollower})
		if err != nil {
			return Landed{}, branch{}, err
		}
	}
	return landed, f.target, r.writeReceipt(ctx, w, f.work, landed)
}

// CheckCheckout refuses a merge that the user's checkout could not take as it is now.
func (r *Repo) CheckCheckout(ctx context.Context, f Forecast) error {
	_, err := r.readyCheckout(ctx, f.target, f.Tree)
	return err
}

// CheckLandable refuses work that is unfinished, empty, in conflict or left
// with conflict markers.
func (r *Repo) CheckLandable(ctx context.Context, w task.Workspace, f Forecast, allowMarkers bool) error {
	if err := r.CheckFinished(ctx, w); err != nil {
		return err
	}
	before, err := r.treeOf(ctx, f.Onto)
	if err != nil {
		return err
	}
	if f.Tree == before {
		return task.Refuse(task.CodeInvalid, "There is nothing to merge: the task has no changes that %s lacks. Continue the task, or discard it.", f.Target)
	}
	if err := r.checkMarkers(ctx, w, f.Fork, f.work, allowMarkers); err != nil {
		return err
	}
	return f.Conflict()
}

// byFollower is the method on the receipt of work that another task's merge brought.
const byFollower = "follower"

// A receipt is a commit of Drover's own, whose parents are the commit built for
// a tree of work and the target's commit then, and whose message is the method.
// It is written before the target moves, so it outlasts a crash, whatever
// happens to the same lines afterwards.
func receiptRef(w task.Workspace, work string) string {
	return "refs/drover/landed/" + w.Branch + "/" + work
}

func (r *Repo) writeReceipt(ctx context.Context, w task.Workspace, work string, l Landed) error {
	receipt, err := r.ownCommit(ctx, string(l.Method), work, l.Commit, l.Onto)
	if err != nil {
		return err
	}
	return r.setRef(ctx, receiptRef(w, work), receipt)
}

// findReceipt returns the landing of a tree of work, if the target has it.
func (r *Repo) findReceipt(ctx context.Context, w task.Workspace, work, target string) (Landed, error) {
	if r.surelyLacksRefs(receiptRef(w, work)) {
		return Landed{}, nil
	}
	out, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(parent) %(subject)", receiptRef(w, work))
	facts := strings.Fields(out)
	if err != nil || len(facts) != 3 {
		return Landed{}, err
	}
	if in, err := r.contains(ctx, target, facts[0]); err != nil || !in {
		return Landed{}, err
	}
	return Landed{Commit: facts[0], Onto: facts[1], Method: task.Method(strings.TrimPrefix(facts[2], byFollower))}, nil
}

// CheckFinished refuses a worktree whose files are not the whole of its work.
func (r *Repo) CheckFinished(ctx context.Context, w task.Workspace) error {
	s := r.locate(w.Worktree)
	if s.condition != sound {
		return nil
	}
	entries, err := r.at(s).list(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	if files := unmergedAmong(entries); len(files) > 0 {
		return refuseFiles(task.CodeConflict, "The task's worktree has unresolved conflicts in %s. Resolve and stage them there, or ask the agent to, then try again.", files)
	}
	if unfinished(s.gitDir) == "rebase" {
		return task.Refuse(task.CodeWrongState, "The task's worktree is in the middle of a rebase, so some of its work may be missing. Finish or abort the rebase there, or ask the agent to, then try again.")
	}
	if !slices.ContainsFunc(entries, isGitlink) {
		return nil
	}
	if err := r.checkSubmodulesCaughtUp(ctx, w); err != nil {
		return err
	}
	return r.checkSubmodulesShared(ctx, w, s)
}

// unmerged lists the files that a worktree's index holds in conflict.
func (r *Repo) unmerged(ctx context.Context, s worktreeState) ([]string, error) {
	entries, err := r.at(s).list(ctx, "ls-files", "-z", "--unmerged")
	return unmergedAmong(entries), err
}

// unmergedAmong returns the paths in conflict among the entries of `ls-files --stage`.
func unmergedAmong(entries []string) (paths []string) {
	for _, entry := range entries {
		// Mode, id and stage.
		facts, path, _ := strings.Cut(entry, "\t")
		if !strings.HasSuffix(facts, " 0") {
			paths = append(paths, path)
		}
	}
	return slices.Compact(paths)
}
