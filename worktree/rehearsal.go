package worktree

import (
	"context"
	"io"
	"strings"

	"drover/convoy/task"
)

// A rehearsal lands tasks on a chain of Drover's own commits, which starts at the
// target's tip. No branch has those commits. Each is kept by a ref of its task.

// TargetTip returns the commit that a merge of the workspace would land on.
func (r *Repo) TargetTip(ctx context.Context, w task.Workspace) (string, error) {
	target, err := r.findTarget(ctx, w, "")
	return target.commit, err
}

// ForeseeOn is Foresee for a target that has moved on to a commit of the rehearsal.
func (r *Repo) ForeseeOn(ctx context.Context, w task.Workspace, checkpoint, onto string) (Forecast, error) {
	if err := checkIDs(onto); err != nil {
		return Forecast{}, err
	}
	target, err := r.findTarget(ctx, w, "")
	if err != nil {
		return Forecast{}, err
	}
	target.commit = onto
	f, err := r.forecast(ctx, w, checkpoint, target)
	if err != nil {
		return Forecast{}, err
	}
	f.Landed, f.LandedIn, err = r.findLanding(ctx, w, f, branch{})
	if f.LandedIn != "" {
		f.Conflicts = nil
	}
	return f, err
}

// PlanUpdateOn is PlanUpdate from a commit of the rehearsal. The task stops standing on whatever that lacks.
func (r *Repo) PlanUpdateOn(ctx context.Context, id task.ID, w task.Workspace, checkpoint, onto string) (Update, error) {
	if err := checkIDs(onto); err != nil {
		return Update{}, err
	}
	if err := r.CheckFinished(ctx, w); err != nil {
		return Update{}, err
	}
	source := branch{name: "the rehearsal of " + w.Target, commit: onto}
	f, err := r.forecast(ctx, w, checkpoint, source)
	if err != nil {
		return Update{}, err
	}
	u := Update{From: source.name, Commits: f.Behind, Omitted: f.Omitted, TakesIn: onto, onto: f, after: f.work}
	if u, err = r.mergeForUpdate(ctx, id, w, u); err != nil || !u.Needed() {
		return u, err
	}
	if u.TakesIn, err = r.withoutShared(ctx, f); err != nil {
		return u, err
	}
	u.onto.Onto = u.TakesIn
	// Nobody is there to unlock a key, and an unsigned commit could later be pushed.
	u.makesNoCommit, err = r.signsCommits(ctx)
	return u, err
}

// Rehearse adds a forecast's tree to the rehearsal, and returns the commit. The user's pre-commit hook sees the
// files first, and may give a [*HookChanges]. No other hook runs, since one that follows a commit may publish it.
func (r *Repo) Rehearse(ctx context.Context, id task.ID, w task.Workspace, f Forecast, message string, withHook bool) (string, error) {
	if withHook {
		if err := r.runPreCommit(ctx, w, draft{tree: f.Tree, parent: f.Onto, message: message, onlyPreCommit: true}); err != nil {
			return "", err
		}
	}
	commit, err := r.ownCommit(ctx, "Rehearsal of task "+string(id), f.Tree, f.Onto)
	if err != nil {
		return "", err
	}
	return commit, r.setRef(ctx, taskRef(id, "rehearsal"), commit)
}

func (r *Repo) runPreCommit(ctx context.Context, w task.Workspace, d draft) error {
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return err
	}
	hooked, err := r.hasHook(ctx, hooks, "pre-commit")
	if err != nil || !hooked {
		return err
	}
	_, err = r.commitWithHooks(ctx, w, hooks, d)
	return err
}

// commitAfterPreCommit is commit for a rehearsal. It signs nothing, since nobody is there to unlock a key.
func (c hookedCommit) commitAfterPreCommit(ctx context.Context) (said string, err error) {
	said, err = c.git.stream(ctx, io.Discard, "hook", "run", "--ignore-missing", "pre-commit")
	if err != nil {
		return said, err
	}
	// `git commit` would run the hooks that are set in the configuration.
	git := c.repo.at(c.worktreeState)
	tree, err := git.text(ctx, "write-tree")
	if err != nil {
		return said, err
	}
	commit, err := c.repo.ownCommit(ctx, "Rehearsal", tree, c.draft.parent)
	if err != nil {
		return said, err
	}
	if err := c.repo.admit(ctx, commit); err != nil {
		return said, err
	}
	return strings.TrimSpace(said), git.run(ctx, "update-ref", "HEAD", commit)
}

// Subject is a commit with the first line of its message.
type Subject struct{ Commit, Text string }

// CommitsTouching returns the newest commits of onto that a checkpoint lacks, and that change any of
// some files. With no files it returns them all.
func (r *Repo) CommitsTouching(ctx context.Context, onto, checkpoint string, files []string) (found []Subject, err error) {
	const mostCommits, mostFiles = "--max-count=200", 50
	if err := checkIDs(onto, checkpoint); err != nil {
		return nil, err
	}
	args := []string{"rev-list", mostCommits, "--first-parent", "--no-commit-header", "--format=%H %s", onto, "^" + checkpoint, "--"}
	for _, file := range files[:min(len(files), mostFiles)] {
		args = append(args, ":(literal)"+file)
	}
	out, err := r.main.text(ctx, args...)
	for line := range strings.Lines(out) {
		commit, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		found = append(found, Subject{commit, text})
	}
	return found, err
}
