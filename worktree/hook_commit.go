package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/task"
)

// mostHookRuns bounds the tries at one commit. One formatter's output can give the next one work.
const mostHookRuns = 4

// scratchPath is where a task's merge is committed. It is always the same, so
// that the next Merge or Remove finds what a crash left there.
func scratchPath(w task.Workspace) string { return filepath.Clean(w.Worktree) + ".merge" }

// scratchBranch is the branch that commit hooks find themselves on. It starts
// like the task's own, since hooks often read a ticket's number from the name.
func scratchBranch(w task.Workspace) string { return w.Branch + "-commit" }

// eraseScratch deletes the branch first, so that no crash leaves it without the worktree that shows it to be ours.
func (r *Repo) eraseScratch(ctx context.Context, w task.Workspace) error {
	s := r.locate(scratchPath(w))
	if s.condition != halfMade {
		return nil
	}
	if err := r.main.withoutHooks().run(ctx, "update-ref", "--no-deref", "-d", heads+scratchBranch(w)); err != nil {
		return err
	}
	return Place{repo: r, worktreeState: s}.Erase(ctx)
}

// commitWithHooks is userCommit for a user who has commit hooks.
func (r *Repo) commitWithHooks(ctx context.Context, w task.Workspace, hooks string, d draft) (string, error) {
	w.Confined = w.Confined && !w.UnconfinedHooks
	log := hookLogOf(ctx)
	if commit, passed := log.commits[r.keyOf(d)]; passed {
		return commit, nil
	}
	if err := cmp.Or(checkIdentity(ctx, r.main), r.eraseScratch(ctx, w)); err != nil {
		return "", err
	}
	if tip, err := r.tip(ctx, heads+scratchBranch(w)); err != nil || tip != "" {
		return "", cmp.Or(err, task.Refuse(task.CodeWrongState, "A branch %s exists that Drover did not make. Rename it and try again.", scratchBranch(w)))
	}
	if err := r.admit(ctx, d.tree, d.parent, d.joins); err != nil {
		return "", err
	}
	defer func() { _ = r.eraseScratch(context.WithoutCancel(ctx), w) }() // A leftover does not undo the commit.
	s, err := r.checkOutDraft(ctx, w, d)
	if err != nil {
		return "", explain(err, "Git could not check the merge out for your commit hooks:")
	}
	if err := r.lendToScratch(ctx, r.locate(w.Worktree), s, hooks); err != nil {
		return "", err
	}
	run := hookedCommit{repo: r, worktreeState: s, project: w.Project, draft: d, git: r.withUserHooks(s, hooks).alsoWriting(w.Worktree).withoutMaintenance()}
	commit, err := run.untilSettled(ctx)
	if err != nil {
		return "", err
	}
	made := d
	if made.tree, err = r.treeOf(ctx, commit); err != nil {
		return "", err
	}
	if w.Confined && !d.onlyPreCommit {
		if commit, err = r.remake(ctx, commit, made); err != nil {
			return "", err
		}
	}
	log.commits[r.keyOf(made)] = commit
	if err := r.hookChanges(ctx, w, d, commit, made.tree); err != nil {
		return "", err
	}
	return commit, nil
}

// checkOutDraft makes the scratch worktree, on a branch at the draft's parent and with its files staged.
func (r *Repo) checkOutDraft(ctx context.Context, w task.Workspace, d draft) (worktreeState, error) {
	s, err := r.register(ctx, scratchPath(w), d.parent)
	if err != nil {
		return s, err
	}
	if w.Confined {
		if err := r.confineWithOwnRefs(ctx, &s); err != nil {
			return s, err
		}
	}
	branch := heads + scratchBranch(w)
	if err := r.at(s).run(ctx, "update-ref", branch, d.parent); err != nil {
		return s, err
	}
	if err := r.at(s).run(ctx, "symbolic-ref", "HEAD", branch); err != nil {
		return s, err
	}
	return s, r.fill(ctx, s, d.tree)
}

// hookedCommit is a draft that is staged in a scratch worktree.
type hookedCommit struct {
	repo          *Repo
	worktreeState worktreeState
	project       task.ProjectID
	draft         draft
	// git runs the user's hooks.
	git caller
}

// untilSettled commits as a person would: when a hook has changed files, it stages them and commits again.
func (c hookedCommit) untilSettled(ctx context.Context) (string, error) {
	staged := c.draft.tree
	var firstPassed, said string
	for range mostHookRuns {
		var failure error
		said, failure = c.commit(ctx)
		if failure != nil && exitCode(failure) == 0 {
			return "", failure
		}
		if failure == nil {
			hookLogOf(ctx).note(said)
			commit, settled, err := c.takeBackIfEdited(ctx)
			if err != nil || settled {
				return commit, err
			}
			firstPassed = cmp.Or(firstPassed, commit)
			continue
		}
		now, err := c.stageEdits(ctx, nil)
		if err != nil {
			return "", err
		}
		if now == staged {
			hookLogOf(ctx).noteFailure(c.worktreeState, c.project, failure)
			return "", c.refusal(failure)
		}
		hookLogOf(ctx).note(said)
		staged = now
	}
	// A hook that passes, and always leaves an edit behind, does not stop the user's own commits either.
	if firstPassed != "" {
		return firstPassed, nil
	}
	return "", task.Refuse(task.CodeInvalid, "A commit hook changed files and refused the commit %d times running, so nothing was changed. Make it leave its own output as it is, then try again:\n%s", mostHookRuns, said)
}

// commit returns what the hooks said. Git sends their stdout to its stderr.
func (c hookedCommit) commit(ctx context.Context) (said string, err error) {
	if c.draft.onlyPreCommit {
		return c.commitAfterPreCommit(ctx)
	}
	if c.draft.joins != "" {
		if err := c.worktreeState.beginMerge(c.draft.joins); err != nil {
			return "", err
		}
		if said, err = c.git.stream(ctx, io.Discard, "hook", "run", "--ignore-missing", "pre-merge-commit"); err != nil {
			return said, err
		}
	}
	git := c.git.withEnv(c.draft.author...).withInput(c.draft.message)
	more, err := git.stream(ctx, io.Discard, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
	return strings.TrimSpace(said + "\n" + more), err
}

// takeBackIfEdited undoes the commit that was just made, if a hook edited one of
// its files and did not stage that. Edits of other files are none of the task's.
func (c hookedCommit) takeBackIfEdited(ctx context.Context) (commit string, settled bool, err error) {
	git := c.repo.at(c.worktreeState)
	if commit, err = git.resolve(ctx, "HEAD"); err != nil {
		return "", false, err
	}
	own, err := c.repo.changedPaths(ctx, c.draft.parent, commit)
	if err != nil {
		return "", false, err
	}
	now, err := c.stageEdits(ctx, setOf(own))
	if err != nil {
		return "", false, err
	}
	if tree, err := c.repo.treeOf(ctx, commit); err != nil || tree == now {
		return commit, true, err
	}
	return commit, false, git.run(ctx, "reset", "--quiet", "--soft", c.draft.parent, "--")
}

// stageEdits stages the edits of tracked files, or only of some, and returns the staged tree.
func (c hookedCommit) stageEdits(ctx context.Context, only map[string]bool) (string, error) {
	git := c.repo.at(c.worktreeState)
	paths, err := git.list(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules")
	if err != nil {
		return "", err
	}
	if only != nil {
		paths = pathsWhere(paths, only, true)
	}
	unedited, err := c.repo.touchedButUnedited(ctx, c.worktreeState, git)
	if err != nil {
		return "", err
	}
	if err := c.repo.stage(ctx, c.worktreeState, nil, pathsWhere(paths, pathsOf(unedited), false)); err != nil {
		return "", err
	}
	return git.text(ctx, "write-tree")
}

func (c hookedCommit) refusal(failure error) error {
	if c.worktreeState.confined != nil {
		return explain(failure, "A commit hook refused the commit, so nothing was changed. It ran in the task's sandbox. Put this right and try again:")
	}
	return explain(failure, "A commit hook refused the commit, or it could not be signed, so nothing was changed. Hooks run in a worktree: if one misses a tool that only your checkout has, give the project a set-up. Put this right and try again:")
}

// beginMerge makes the next commit a merge, even where a fast-forward would do.
func (s worktreeState) beginMerge(other string) error {
	return errors.Join(replace(filepath.Join(s.gitDir, "MERGE_HEAD"), []byte(other+"\n")), replace(filepath.Join(s.gitDir, "MERGE_MODE"), []byte("no-ff")))
}

// scratchCommon is the folder, in a scratch worktree's entry, that stands in for the repository's common one.
const scratchCommon = "common"

// confineWithOwnRefs confines a scratch worktree, and gives it a copy of the refs. No sandbox
// can open the user's stash without their branches, and hooks such as lint-staged need a stash.
func (r *Repo) confineWithOwnRefs(ctx context.Context, s *worktreeState) error {
	common := filepath.Join(s.gitDir, scratchCommon)
	if err := os.MkdirAll(filepath.Join(common, "refs"), 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.common)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "reftable":
			err = os.CopyFS(filepath.Join(common, name), os.DirFS(filepath.Join(r.common, name)))
		case name != "refs" && name != "logs" && !strings.HasPrefix(name, "packed-refs"):
			err = os.Symlink(filepath.Join(r.common, name), filepath.Join(common, name))
		}
		if err != nil {
			return err
		}
	}
	refs, err := r.main.text(ctx, "for-each-ref", "--format=%(objectname) %(refname)", heads, remotes, "refs/tags/")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(common, "packed-refs"), []byte(refs+"\n"), 0o644); err != nil {
		return err
	}
	return r.noteConfinement(s, confinement{Common: common})
}
