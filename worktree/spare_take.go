package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"drover/convoy/task"
)

// takenSpare is a spare that is being brought to a task's base, while the task's
// branch and worktree entry are made. The methods of nil do nothing.
type takenSpare struct {
	repo *Repo
	// busy holds folder, which is the spare.
	busy, folder string
	rules        string
	cancel       context.CancelFunc
	updating     sync.WaitGroup
	// These are known once updating is done.
	updated, strays bool
}

// takeSpare returns nil if the project has none.
func (r *Repo) takeSpare(ctx context.Context, project task.ProjectID, tree string) *takenSpare {
	if r.git.spareAt == nil {
		return nil
	}
	spare := r.git.spareAt(project)
	if !exists(spare) {
		return nil
	}
	busy, err := busyFolder(spare)
	if err != nil {
		return nil
	}
	t := &takenSpare{repo: r, busy: busy, folder: filepath.Join(busy, "spare")}
	ctx, t.cancel = context.WithCancel(ctx)
	if os.Rename(spare, t.folder) == nil {
		var commit string
		commit, t.rules, _ = strings.Cut(readLine(t.folder, spareNote), " ")
		t.updating.Go(func() { t.update(ctx, commit, tree) })
	}
	return t
}

// update writes only the files that differ, or were touched while they waited.
func (t *takenSpare) update(ctx context.Context, commit, tree string) {
	r := t.repo
	git := t.repo.inSpare(t.folder)
	if checkIDs(commit) != nil {
		return
	}
	var sameRules bool
	var asking sync.WaitGroup
	asking.Go(func() { sameRules = t.madeByRulesOf(ctx, r.main) })
	// New attributes change files whose contents in Git are the same.
	sameAttributes := commit == tree || r.main.run(ctx, "diff-tree", "-r", "--quiet", commit, tree, "--", ":(glob)**/.gitattributes", ".lfsconfig") == nil
	asking.Wait()
	if !sameRules || !sameAttributes {
		return
	}
	t.updating.Go(func() {
		// Something may have been dropped there, such as a file manager's notes.
		strays, err := git.text(ctx, "ls-files", "--others", "--directory")
		t.strays = strays != "" || err != nil
	})
	t.updated = checkOut(ctx, git, tree) == nil
}

func (t *takenSpare) madeByRulesOf(ctx context.Context, git caller) bool {
	now, err := t.repo.checkoutRules(ctx, git)
	return err == nil && now != "" && now == t.rules
}

// moveTo fills a newly registered worktree, or reports that the spare cannot.
func (t *takenSpare) moveTo(ctx context.Context, s worktreeState) (filled bool, err error) {
	// Settings can depend on a worktree's branch or place.
	if t == nil || !t.madeByRulesOf(ctx, t.repo.at(s)) {
		return false, nil
	}
	t.updating.Wait()
	if !t.updated {
		return false, nil
	}
	if moved, err := swapFolder(filepath.Join(t.folder, spareFiles), s.path); !moved {
		return false, err
	}
	if err := copyIndex(filepath.Join(t.folder, spareIndex), filepath.Join(s.gitDir, "index")); err != nil || !t.strays {
		return true, err
	}
	return true, t.repo.at(s).run(ctx, "clean", "-ffdxq")
}

// release deletes what is left, or all of a spare that did not fit. Its task does not wait for that.
func (t *takenSpare) release() {
	if t == nil {
		return
	}
	t.cancel()
	go func() {
		t.updating.Wait()
		_ = RemoveAll(t.busy)
	}()
}

// swapFolder puts files in the place of a worktree that holds only its .git file.
// If they cannot be moved there, it leaves the worktree as it was.
func swapFolder(files, worktree string) (moved bool, err error) {
	link := filepath.Join(worktree, ".git")
	pointer, err := os.ReadFile(link)
	if err != nil {
		return false, err
	}
	err = errors.Join(os.Remove(link), os.Remove(worktree))
	if err != nil {
		return false, err
	}
	moved = os.Rename(files, worktree) == nil
	if err = os.MkdirAll(worktree, 0o777); err == nil {
		err = os.WriteFile(link, pointer, 0o666)
	}
	return moved && err == nil, err
}
