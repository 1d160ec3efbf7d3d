package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Update is the merge of a branch into a task's worktree, worked out but not applied.
//
// Applying it leaves no merge in progress. The task's branch takes in the other
// one at once, and conflicts become uncommitted markers in the files. So editing
// is all that resolves them, and no commit ever holds a marker.
//
// If the task stands on commits that its target no longer has, its own commits
// are made again on the target instead, so that the others leave its history.
type Update struct {
	// From is the branch, and Commits how many of its commits the task lacks.
	From    string
	Commits int
	// Omitted counts the commits that the task stops standing on.
	Omitted int
	// TakesIn is From's commit if that becomes part of the task's start. It is "" for
	// another branch, whose commits count as the task's work.
	TakesIn string
	// Conflicts are the files to resolve, and Causes says what happened in each.
	Conflicts, Causes []string

	// onto is the task's change, put on From.
	onto Forecast
	// after is the worktree's files.
	after string
	// makesNoCommit leaves all of the task's work uncommitted, on From.
	makesNoCommit bool
}

// Needed reports whether the update changes anything.
func (u Update) Needed() bool { return u.Commits > 0 || u.Omitted > 0 }

// Tree returns the worktree's files as the update leaves them.
func (u Update) Tree() string { return u.after }

// Conflict returns the refusal of an update that conflicts, or nil.
func (u Update) Conflict() error {
	if u.Causes == nil {
		return nil
	}
	return conflictWith(u.From, u.Conflicts)
}

// PlanUpdate works out the merge of a branch, local or remote, into a
// checkpoint. "" is the workspace's target.
func (r *Repo) PlanUpdate(ctx context.Context, id task.ID, w task.Workspace, checkpoint, from string) (Update, error) {
	if err := r.CheckFinished(ctx, w); err != nil {
		return Update{}, err
	}
	source, err := r.findSource(ctx, w, from)
	if err != nil {
		return Update{}, err
	}
	f, err := r.forecast(ctx, w, checkpoint, source)
	u := Update{From: source.name, Commits: f.Behind, onto: f, after: f.work}
	if err == nil {
		err = r.chooseUpdate(ctx, w, &u)
	}
	if err != nil {
		return u, err
	}
	return r.mergeForUpdate(ctx, id, w, u)
}

// mergeForUpdate fills in the files that an update leaves, and its conflicts.
func (r *Repo) mergeForUpdate(ctx context.Context, id task.ID, w task.Workspace, u Update) (_ Update, err error) {
	if !u.Needed() {
		return u, nil
	}
	f := u.onto
	source := f.target
	ours := f.checkpoint
	incoming := source.commit
	if u.Omitted > 0 {
		if ours, incoming, err = r.graftSides(ctx, f.work, f.Fork, source.commit); err != nil {
			return u, err
		}
	}
	var conflicts []string
	if u.after, conflicts, err = r.mergeTree(ctx, ours, incoming); err != nil || conflicts == nil {
		return u, explain(err, "Git could not work out the merge:")
	}
	if err := r.checkMarkers(ctx, w, f.Fork, f.work, true); err != nil {
		return u, err
	}
	// Git labels the sides of a conflict with the names that it was given.
	mine := taskRef(id, "update/this-task")
	theirs := taskRef(id, "update/incoming")
	if err := r.admit(ctx, ours, incoming); err != nil {
		return u, err
	}
	if err := r.main.withoutHooks().withInput("update "+mine+" "+ours+"\nupdate "+theirs+" "+incoming+"\n").run(ctx, "update-ref", "--stdin"); err != nil {
		return u, err
	}
	out, err := r.main.text(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--allow-unrelated-histories", mine, theirs)
	if exitCode(err) > 1 || ctx.Err() != nil {
		return u, explain(err, "Git could not work out the merge:")
	}
	files, messages, _ := strings.Cut(out, "\x00\x00")
	listed := strings.Split(files, "\x00")
	u.after = listed[0]
	u.Conflicts = listed[1:]
	u.Causes = []string{}
	plain := strings.NewReplacer(mine, "this task", theirs, source.name)
	for field := range strings.SplitSeq(messages, "\x00") {
		// Each sentence follows a field that holds only its kind.
		if strings.HasPrefix(field, "CONFLICT") && strings.HasSuffix(field, "\n") {
			u.Causes = append(u.Causes, plain.Replace(strings.TrimSpace(field)))
		}
	}
	return u, checkIDs(u.after)
}

// chooseUpdate sets TakesIn and Omitted.
func (r *Repo) chooseUpdate(ctx context.Context, w task.Workspace, u *Update) error {
	f := u.onto
	if strings.HasSuffix(u.From, "/"+w.Branch) || w.Pushed != nil && u.From == w.Pushed.Remote+"/"+w.Pushed.Branch {
		return nil
	}
	target, missing := r.findSource(ctx, w, "")
	if missing != nil {
		// With no target left, the branch that the user names takes its place.
		target = f.target
	}
	isTarget := target.commit == f.Onto
	if !isTarget {
		if tips, err := r.targetTips(ctx, w); err != nil || !slices.Contains(tipCommits(tips), f.Onto) {
			return err
		}
	}
	u.TakesIn = f.Onto
	if f.Omitted == 0 {
		return nil
	}
	// A task that is only ahead of its target, on commits of the remote's, stays there.
	lost, err := r.countLost(ctx, f.start, target)
	if lost > 0 || isTarget && (f.Behind > 0 || f.Tree == "") {
		u.Omitted = f.Omitted
	}
	return err
}

func (r *Repo) findSource(ctx context.Context, w task.Workspace, name string) (branch, error) {
	name = strings.TrimSpace(name)
	if name == "" && w.Target == "" {
		name = strings.TrimPrefix(w.Base, remotes)
	}
	if name == "" {
		return r.findTarget(ctx, w, "")
	}
	for _, place := range []string{heads, remotes} {
		if commit, err := r.tip(ctx, place+name); err != nil || commit != "" && name != w.Branch {
			return branch{name: name, commit: commit}, err
		}
	}
	if name == w.Base {
		name = ""
	}
	return r.findTarget(ctx, w, name)
}

// ApplyUpdate brings an update into the worktree that it was planned for. It
// refuses, with nothing changed, rather than overwrite a file that no checkpoint holds.
func (r *Repo) ApplyUpdate(ctx context.Context, w task.Workspace, u Update) error {
	head, joined, err := r.joinHistories(ctx, w, u)
	if err != nil {
		return err
	}
	if err := r.RollBack(ctx, w, Checkpoint{Commit: u.onto.checkpoint, Tree: u.onto.work, Head: head}, Rollback{Tree: u.after, Head: joined}); err != nil {
		return err
	}
	return r.followSubmodules(ctx, w, u)
}

// followSubmodules moves the submodules that an update has moved. One that is
// left behind would count as the task's change, and take the base's back.
func (r *Repo) followSubmodules(ctx context.Context, w task.Workspace, u Update) error {
	s := r.locate(w.Worktree)
	if w.NoSubmodules || !exists(filepath.Join(s.path, ".gitmodules")) {
		return nil
	}
	all, err := r.submodules(ctx, s)
	if err != nil {
		return err
	}
	changed, err := r.changedPaths(ctx, u.onto.work, u.after)
	for _, path := range pathsWhere(all, setOf(changed), true) {
		// After a failure, checkSubmodulesCaughtUp keeps the work from leaving.
		_ = r.checkOutSubmodule(ctx, w, path)
	}
	return err
}

// AdoptConflicts stages the conflicts of a merge that someone began in the
// worktree, markers and all, so that editing is enough to resolve them. It
// leaves a rebase alone, which only Git can go on with.
func (r *Repo) AdoptConflicts(ctx context.Context, w task.Workspace) ([]string, error) {
	s := r.locate(w.Worktree)
	if s.condition != sound || unfinished(s.gitDir) == "rebase" {
		return nil, nil
	}
	files, err := r.unmerged(ctx, s)
	if err != nil {
		return nil, err
	}
	return files, r.stage(ctx, s, nil, files)
}

// checkOwnBranch refuses a worktree that an agent has switched to one of the user's branches.
func (r *Repo) checkOwnBranch(ctx context.Context, w task.Workspace, s worktreeState) error {
	branch, err := r.at(s).lookup(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err == nil && branch != "" && branch != heads+w.Branch {
		err = task.Refuse(task.CodeWrongState, "The worktree is on the branch %s, which is not Drover's to move. Run `git switch --detach` there, then try again.", strings.TrimPrefix(branch, heads))
	}
	return err
}

func checkUnlocked(s worktreeState) error {
	if lock := filepath.Join(s.gitDir, "index.lock"); exists(lock) {
		return task.Refuse(task.CodeWrongState, "Git's index is locked in the task's worktree. If no Git command is running there, delete %s, then try again.", lock)
	}
	return nil
}

// moveHead moves a worktree's branch and index, and leaves its files alone.
func (r *Repo) moveHead(ctx context.Context, s worktreeState, from, to string) error {
	if now, err := r.head(ctx, s.gitDir); err != nil {
		return err
	} else if now != from {
		return task.Refuse(task.CodeChanged, "Someone committed in the task's worktree just now. Try again.")
	}
	if err := r.admit(ctx, to); err != nil {
		return err
	}
	return explain(r.resetMixed(ctx, s, from, to), "Git could not move the task's branch:")
}

// joinHistories returns the worktree's HEAD, and a commit to follow it that has
// the update in its history.
func (r *Repo) joinHistories(ctx context.Context, w task.Workspace, u Update) (head, joined string, err error) {
	head, uncommitted, err := r.unpack(ctx, u.onto.checkpoint)
	if err != nil {
		return "", "", err
	}
	if u.makesNoCommit {
		return head, u.onto.Onto, nil
	}
	if u.Omitted > 0 {
		// A commit that does not apply, and all after it, become uncommitted work.
		joined, _, err = r.replay(ctx, u.onto, func(d draft) (string, error) { return r.signedCommit(ctx, d) })
		return head, joined, err
	}
	mine := head
	if uncommitted != nil && uncommitted.joins != "" {
		uncommitted.message = "Finish a merge in " + withoutTitle(w.Branch) + "\n"
		if mine, err = r.signedCommit(ctx, *uncommitted); err != nil {
			return "", "", err
		}
	}
	if in, err := r.contains(ctx, u.onto.Onto, mine); err != nil || in {
		return head, u.onto.Onto, err
	}
	tree, conflicts, err := r.mergeTree(ctx, mine, u.onto.Onto)
	if err != nil {
		return "", "", err
	}
	if conflicts != nil {
		// The task's side of these files stays in the worktree, between markers.
		tree, err = r.takeFiles(ctx, tree, u.onto.Onto, conflicts)
		if err != nil {
			return "", "", err
		}
	}
	joined, err = r.signedCommit(ctx, draft{tree: tree, parent: mine, joins: u.onto.Onto, message: "Merge branch '" + u.From + "' into " + withoutTitle(w.Branch) + "\n"})
	return head, joined, err
}

// takeFiles returns a tree with some files as another commit has them.
func (r *Repo) takeFiles(ctx context.Context, tree, from string, files []string) (string, error) {
	changes, err := r.main.list(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none", tree, from, "--")
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	wanted := setOf(files)
	for ; len(changes) >= 2; changes = changes[2:] {
		// :old-mode new-mode old-id new-id status. Mode 0 deletes an entry.
		if raw := strings.Fields(changes[0]); wanted[changes[1]] && len(raw) == 5 {
			entries.WriteString(raw[1] + " " + raw[3] + "\t" + changes[1] + "\x00")
		}
	}
	err = r.withTree(ctx, tree, func(git caller) (err error) {
		if err = git.withInput(entries.String()).run(ctx, "update-index", "-z", "--index-info"); err == nil {
			tree, err = git.text(ctx, "write-tree")
		}
		return err
	})
	return tree, err
}
