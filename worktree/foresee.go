package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// mergeTree merges two commits in memory. conflicts is nil for a clean merge.
func (r *Repo) mergeTree(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.main.list(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", ours, theirs)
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
	// Behind counts the target's commits that the task lacks. Omitted counts those
	// that the task stands on and the target lacks, which do not land.
	Behind, Omitted int
	// BehindRemote counts the commits that the target lacks of its upstream, Remote.
	BehindRemote int
	Remote       string
	// CatchUpFirst says that the conflict may only be with commits that a fast-forward of the target brings.
	CatchUpFirst bool
	// Fork is the commit or tree that the task's changes start from, and Changed are their paths.
	Fork    string
	Changed []string
	// Tree is what would land. It is empty for a conflict.
	Tree      string
	Conflicts []string
	// Landed is set if the work is already in the branch LandedIn.
	Landed   Landed
	LandedIn string

	target branch
	start  start
	// work is the checkpoint's tree.
	checkpoint, work string
}

// Outlook returns the part of the forecast that is shown on a task.
func (f Forecast) Outlook() task.Outlook {
	return task.Outlook{
		Target: f.Target, Behind: f.Behind, Omitted: f.Omitted, BehindRemote: f.BehindRemote, Remote: f.Remote,
		CatchUpFirst: f.CatchUpFirst, Conflicts: f.Conflicts, Landed: f.Landed.Commit, LandedIn: f.LandedIn,
	}
}

// Conflict returns the refusal of a merge that conflicts, or nil.
func (f Forecast) Conflict() error {
	if f.Tree != "" || f.LandedIn != "" {
		return nil
	}
	refusal := conflictWith(f.Target, f.Conflicts)
	if f.CatchUpFirst {
		refusal.Action = task.ActionCatchUp
		refusal.Message = fmt.Sprintf("The task conflicts with %[1]s in %[2]s. Nothing was changed. It stands on commits that %[1]s lacks, and %[1]s is behind %[3]s, so catch up with that first.", f.Target, names(f.Conflicts), f.Remote)
	}
	return refusal
}

func conflictWith(target string, files []string) *task.Refusal {
	where := ""
	if len(files) > 0 {
		where = " in " + names(files)
	}
	return &task.Refusal{Code: task.CodeConflict, Files: files,
		Message: "The task conflicts with " + target + where + ". Nothing was changed. Ask the agent to resolve the conflict, or resolve it by hand."}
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
	upstream, err := r.newestUpstreamOf(ctx, target.name)
	if err != nil {
		return Forecast{}, err
	}
	if upstream.commit != "" {
		f.BehindRemote, err = r.countCommits(ctx, upstream.commit, target.commit)
		if err != nil {
			return Forecast{}, err
		}
	}
	if f.BehindRemote > 0 {
		f.Remote = upstream.name
	}
	f.Landed, f.LandedIn, err = r.findLanding(ctx, w, f, upstream)
	if f.LandedIn != "" {
		f.Conflicts = nil
	}
	if err == nil && f.Conflicts != nil && f.Omitted > 0 && f.BehindRemote > 0 {
		f.CatchUpFirst, err = r.contains(ctx, upstream.commit, target.commit)
	}
	return f, err
}

// forecast puts the task's change on a branch, by a three-way merge whose base is the task's start.
func (r *Repo) forecast(ctx context.Context, w task.Workspace, checkpoint string, target branch) (f Forecast, err error) {
	f = Forecast{Target: target.name, Onto: target.commit, target: target, checkpoint: checkpoint}
	if f.work, err = r.treeOf(ctx, checkpoint); err != nil {
		return f, err
	}
	if f.start, err = r.findStart(ctx, w, work{head: checkpoint}, target.commit); err != nil {
		return f, err
	}
	if f.Fork, err = r.forkFor(ctx, f.start.files, w.TakenIn, target.commit); err != nil {
		return f, err
	}
	if f.Changed, err = r.changedPaths(ctx, f.Fork, checkpoint); err != nil {
		return f, err
	}
	if f.Fork == target.commit {
		f.Tree = f.work
		return f, nil
	}
	if f.Omitted, err = r.countMissing(ctx, f.start.sources(), target.commit); err != nil {
		return f, err
	}
	if f.Behind, err = r.countCommits(ctx, target.commit, checkpoint); err != nil {
		return f, err
	}
	f.Tree, f.Conflicts, err = r.mergeOnto(ctx, f)
	if f.Conflicts != nil {
		f.Tree = ""
	}
	for i, file := range f.Conflicts {
		f.Conflicts[i] = setAside().ReplaceAllString(file, "")
	}
	return f, explain(err, "Git could not work out the merge:")
}

// mergeOnto puts a forecast's change on its target.
func (r *Repo) mergeOnto(ctx context.Context, f Forecast) (tree string, conflicts []string, err error) {
	shared, err := r.mergeBases(ctx, f.checkpoint, f.Onto)
	if err != nil {
		return "", nil, err
	}
	// Usually Git would choose the task's start as the base by itself.
	if slices.Equal(shared, []string{f.Fork}) {
		return r.mergeTree(ctx, f.Onto, f.checkpoint)
	}
	return r.Graft(ctx, f.Onto, f.Fork, f.work)
}

// setAside ends the name of a file that meets a folder in a merge. It is the commit of its side.
var setAside = lazy.Regexp(`~[0-9a-f]{40,64}$`)

// Trial returns a commit of a tree on a parent, for checks to run on.
func (r *Repo) Trial(ctx context.Context, tree, parent string) (string, error) {
	return r.ownCommit(ctx, "Trial merge", tree, parent)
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
	landed := a.Tree
	if a.Tree == "" || b.Tree == "" {
		landed = a.work
	}
	// With these parents the merge base is b's start, or any later work that the two share.
	target, err := r.ownCommit(ctx, "One task landed", landed, append([]string{a.checkpoint}, b.start.parents()...)...)
	if err != nil {
		return nil, err
	}
	_, conflicts, err := r.mergeTree(ctx, target, b.checkpoint)
	var files []string
	for _, file := range conflicts {
		file = setAside().ReplaceAllString(file, "")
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
