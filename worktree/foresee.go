package worktree

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"drover/convoy/task"
)

// mergeTree merges two commits in memory. conflicts is nil for a clean merge.
func (r *Repo) mergeTree(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.main.list(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	// A bad argument exits 1 as a conflict does, but prints no tree.
	if len(out) == 0 || err != nil && exitCode(err) != 1 {
		return "", nil, err
	}
	if err != nil {
		conflicts = out[1:]
	}
	return out[0], conflicts, nil
}

// Forecast is what merging a checkpoint would give. Making one changes no
// branch, index or file.
type Forecast struct {
	// Target is the branch, and Onto its commit.
	Target, Onto string
	// Behind counts the target's commits that the task lacks, and Extra the
	// commits of the task's base that would land with it.
	Behind, Extra int
	// Fork is the commit that the task's changes start from, and Changed are their paths.
	Fork    string
	Changed []string
	// Tree is what would land. It is empty for a conflict.
	Tree      string
	Conflicts []string
	// Landed is set if the work is already in the branch LandedIn.
	Landed   Landed
	LandedIn string

	target branch
	// ours is the commit to merge into, and work the checkpoint's tree.
	checkpoint, ours, work string
}

// Outlook returns the part of the forecast that is shown on a task.
func (f Forecast) Outlook() task.Outlook {
	return task.Outlook{Target: f.Target, Behind: f.Behind, Conflicts: f.Conflicts, Landed: f.Landed.Commit, LandedIn: f.LandedIn}
}

// Conflict returns the refusal of a merge that conflicts, or nil.
func (f Forecast) Conflict() error {
	if f.Tree != "" || f.LandedIn != "" {
		return nil
	}
	return conflictWith(f.Target, f.Conflicts)
}

func conflictWith(target string, files []string) error {
	where := ""
	if len(files) > 0 {
		where = " in " + names(files)
	}
	return &task.Refusal{Code: task.CodeConflict, Files: files,
		Message: "The task conflicts with " + target + where + ". Nothing was changed. Ask the agent to resolve the conflict, or resolve it by hand."}
}

// findTarget finds the branch to merge into. "" is the workspace's.
func (r *Repo) findTarget(ctx context.Context, w task.Workspace, name string) (branch, error) {
	name = strings.TrimPrefix(cmp.Or(strings.TrimSpace(name), w.Target), heads)
	switch name {
	case "":
		return branch{}, task.Refuse(task.CodeNoTarget, "This task did not start from a branch. Choose the branch to merge it into.")
	case w.Branch:
		return branch{}, task.Refuse(task.CodeNoTarget, "%s is the task's own branch. Choose another branch to merge it into.", name)
	}
	target, err := r.findBranch(ctx, name)
	if err == nil && target.commit == "" {
		err = task.Refuse(task.CodeNoTarget, "There is no branch %q in %s. Choose another branch to merge into.", name, r.path)
	}
	return target, err
}

// Foresee works out the merge of a checkpoint into a branch. "" is the workspace's target.
func (r *Repo) Foresee(ctx context.Context, w task.Workspace, checkpoint, into string) (Forecast, error) {
	target, err := r.findTarget(ctx, w, into)
	if err != nil {
		return Forecast{}, err
	}
	f, err := r.forecast(ctx, w, checkpoint, target)
	if err != nil {
		return Forecast{}, err
	}
	f.Landed, f.LandedIn, err = r.findLanding(ctx, w, f)
	if f.LandedIn != "" {
		f.Conflicts = nil
	}
	return f, err
}

func (r *Repo) forecast(ctx context.Context, w task.Workspace, checkpoint string, target branch) (f Forecast, err error) {
	f = Forecast{Target: target.name, Onto: target.commit, target: target, checkpoint: checkpoint}
	if err := checkIDs(checkpoint, w.BaseCommit); err != nil {
		return f, err
	}
	if f.work, err = r.treeOf(ctx, checkpoint); err != nil {
		return f, err
	}
	if f.ours, err = r.withBase(ctx, target.commit, w.BaseCommit); err != nil {
		return f, err
	}
	if f.Fork, err = r.main.lookup(ctx, "merge-base", f.ours, checkpoint); err != nil {
		return f, err
	}
	if f.Fork == "" {
		return f, task.Refuse(task.CodeInvalid, "The task and %s share no history here. Choose another branch, or run `git fetch --unshallow` if this is a shallow clone.", target.name)
	}
	if f.Changed, err = r.changedPaths(ctx, f.Fork, checkpoint); err != nil {
		return f, err
	}
	if f.Extra, err = r.countCommits(ctx, w.BaseCommit, f.ours); err != nil {
		return f, err
	}
	if f.Fork == target.commit {
		f.Tree = f.work
		return f, nil
	}
	if f.Behind, err = r.countCommits(ctx, target.commit, checkpoint); err != nil {
		return f, err
	}
	f.Tree, f.Conflicts, err = r.mergeTree(ctx, f.ours, checkpoint)
	if f.Conflicts != nil {
		f.Tree = ""
	}
	return f, explain(err, "Git could not work out the merge:")
}

// Trial returns a commit of a tree on a parent, for checks to run on.
func (r *Repo) Trial(ctx context.Context, tree, parent string) (string, error) {
	return r.ownCommit(ctx, "Trial merge", tree, parent)
}

// countCommits counts the commits in the history of one commit that another lacks.
func (r *Repo) countCommits(ctx context.Context, in, notIn string) (int, error) {
	if in == notIn {
		return 0, nil
	}
	out, err := r.main.text(ctx, "rev-list", "--count", in, "^"+notIn, "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// withBase returns the commit to merge into. A task that follows another starts
// from a commit whose changes reached the target as a squash. Git cannot see
// that, and would merge them a second time unless the base is made a parent.
func (r *Repo) withBase(ctx context.Context, target, base string) (string, error) {
	if in, err := r.contains(ctx, target, base); err != nil || in {
		return target, err
	}
	if held, err := r.holds(ctx, target, base); err != nil || !held {
		return target, err
	}
	return r.ownCommit(ctx, "Base already landed", target+"^{tree}", target, base)
}

// Clash returns the files in which two tasks conflict with each other. A file
// that only one of them changes is between that one and its target.
func (r *Repo) Clash(ctx context.Context, a, b Forecast) ([]string, error) {
	ours := withFolders(a.Changed)
	theirs := withFolders(b.Changed)
	if !slices.ContainsFunc(a.Changed, func(file string) bool { return theirs[file] }) &&
		!slices.ContainsFunc(b.Changed, func(file string) bool { return ours[file] }) {
		return nil, nil
	}
	_, conflicts, err := r.mergeTree(ctx, a.checkpoint, b.checkpoint)
	var files []string
	for _, file := range conflicts {
		// Git sets a file that meets a folder aside, under the name of its side.
		file = strings.TrimSuffix(strings.TrimSuffix(file, "~"+a.checkpoint), "~"+b.checkpoint)
		if ours[file] && theirs[file] {
			files = append(files, file)
		}
	}
	return files, err
}

// withFolders returns a set of files and of the folders above them.
func withFolders(files []string) map[string]bool {
	set := map[string]bool{}
	for _, file := range files {
		for ; file != "." && !set[file]; file = path.Dir(file) {
			set[file] = true
		}
	}
	return set
}

// Position names the commits of a branch and of its copies on remotes. A
// forecast for that branch holds for as long as its position stays the same.
func (r *Repo) Position(ctx context.Context, name string) (string, error) {
	if !r.plainRefs {
		return r.main.text(ctx, "for-each-ref", "--format=%(objectname)", heads+name, remotes+"*/"+name)
	}
	// Asked every few seconds, so without a process.
	refs := dotgit.New(osfs.New(r.common))
	places := []string{heads}
	folders, _ := os.ReadDir(filepath.Join(r.common, remotes))
	for _, remote := range folders {
		places = append(places, remotes+remote.Name()+"/")
	}
	var position strings.Builder
	for _, place := range places {
		if ref, err := refs.Ref(plumbing.ReferenceName(place + name)); err == nil {
			position.WriteString(ref.Hash().String())
		}
	}
	return position.String(), nil
}
