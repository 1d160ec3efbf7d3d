package worktree

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CheckoutChanges is how the user's checkout and stash differ from a saved copy, whoever changed them.
type CheckoutChanges struct {
	Files []CheckoutChange
	// Stashes are the entries that have left the stash, newest first.
	Stashes []LostStash
	// Branch and Head are where the checkout stood. Moved says that it stands elsewhere now.
	Branch, Head string
	Moved        bool
}

// CheckoutChange is one file of [CheckoutChanges].
type CheckoutChange struct {
	Path             string
	Tracked, Ignored bool
	// HadWork says that the file was not as it is committed. Unsaved says that there is no copy of what it held.
	HadWork, Unsaved bool
	// OnDisk and InIndex say what differs. With neither, the file was written, and nothing is known of what it held.
	OnDisk, InIndex bool
	// Written is when the file last changed. For one that is Gone it is when the nearest folder did.
	Written time.Time
	Gone    bool

	before userFile
	staged string
}

// LostStash is an entry that has left the stash.
type LostStash struct {
	Stash
	// Saved is false for one that was made after the copy.
	Saved bool
	// Applied says that the checkout has the entry's changes, as it does after the user's own `git stash pop`.
	Applied bool
}

// CheckoutQuestion says what [Repo.CompareUncommitted] is to look at.
type CheckoutQuestion struct {
	// Saved is the zip file, and Skip the folder that it leaves out.
	Saved, Skip string
	// Since is when the turn began. Tracked and Named files that were written after it count as changed.
	Since time.Time
	Named []string
	// Dropped are commits that are said to have left the stash.
	Dropped []string
}

// CompareUncommitted returns what has changed since a copy was saved. It changes nothing in the repository.
func (r *Repo) CompareUncommitted(ctx context.Context, q CheckoutQuestion) (changes CheckoutChanges, err error) {
	saved, err := openSaved(q.Saved)
	if err != nil {
		return changes, err
	}
	defer saved.Close()
	now, err := r.readUncommitted(ctx, realPath(q.Skip))
	if err != nil {
		return changes, err
	}
	index, err := r.readIndex(ctx)
	if err != nil {
		return changes, err
	}
	changes = CheckoutChanges{Branch: saved.Branch, Head: saved.Head, Moved: now.Head != saved.Head || now.Branch != saved.Branch}
	for _, file := range now.Files {
		if file.Module == "" {
			// Unlike the index's own listing, this leaves out `git add --intent-to-add`.
			index[file.Path] = file.Staged
		}
	}

	seen := map[string]bool{}
	add := func(change CheckoutChange, changed bool) {
		if changed && !seen[change.Path] {
			changes.Files = append(changes.Files, change)
		}
		seen[change.Path] = true
	}
	for _, before := range saved.Files {
		change := r.changeOf(before, index)
		change.HadWork = true
		change.OnDisk = r.differsFromSaved(saved, before)
		change.Unsaved = change.OnDisk && before.Disk.Exists && saved.entries[filesFolder+before.Path] == nil
		add(change, change.OnDisk || change.InIndex)
	}
	for _, file := range now.Files {
		// The file was as it is committed, or was not there.
		file.Staged = file.Committed
		file.Disk = diskState{}
		change := r.changeOf(file, index)
		change.OnDisk = file.Committed != "" || !change.Gone
		add(change, change.OnDisk || change.InIndex)
	}
	// Every change of any ref rewrites these, Drover's own included, so their time tells nothing.
	written := slices.DeleteFunc(slices.Clone(q.Named), func(name string) bool { return strings.HasPrefix(name, ".git/reftable/") })
	if !changes.Moved {
		for name := range index {
			written = append(written, name)
		}
	}
	for _, name := range written {
		change := r.changeOf(userFile{Path: name, Tracked: index[name] != "", Ignored: index[name] == "", Staged: index[name]}, index)
		change.Unsaved = true
		add(change, !change.Gone && change.Written.After(q.Since))
	}
	slices.SortFunc(changes.Files, func(a, b CheckoutChange) int { return strings.Compare(a.Path, b.Path) })
	changes.Stashes = r.lostStashes(ctx, saved.uncommitted, now, q.Dropped)
	return changes, ctx.Err()
}

func (r *Repo) changeOf(before userFile, index map[string]string) CheckoutChange {
	change := CheckoutChange{Path: before.Path, Tracked: before.Tracked, Ignored: before.Ignored, before: before, staged: index[before.Path]}
	change.InIndex = before.Module == "" && before.Staged != change.staged && before.Staged != unmerged && change.staged != unmerged
	full := filepath.Join(r.path, before.Path)
	state := diskStateOf(full)
	change.Gone = !state.Exists
	change.Written = lastWritten(full, time.Unix(0, state.Modified))
	for folder := filepath.Dir(full); change.Gone && len(folder) >= len(r.path); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil {
			change.Written = lastWritten(folder, info.ModTime())
			break
		}
	}
	return change
}

// lastWritten corrects a file's modification time, which `cp -p`, rsync, tar and unzip set to that of their source.
func lastWritten(file string, modified time.Time) time.Time {
	if changed, err := changeTime(file); err == nil && changed.After(modified) {
		return changed
	}
	return modified
}

func (r *Repo) differsFromSaved(saved *savedCopy, before userFile) bool {
	full := filepath.Join(r.path, before.Path)
	now := diskStateOf(full)
	if now == before.Disk {
		return false
	}
	if now.Exists != before.Disk.Exists || now.Size != before.Disk.Size || now.Mode != before.Disk.Mode {
		return true
	}
	was, err := saved.read(filesFolder + before.Path)
	if err != nil {
		return true
	}
	is, err := readContents(full)
	return err != nil || !bytes.Equal(was, is)
}

func (r *Repo) lostStashes(ctx context.Context, before, now uncommitted, dropped []string) (lost []LostStash) {
	known := map[string]bool{}
	for _, stash := range slices.Concat(before.Stashes, now.Stashes) {
		known[stash.Commit] = true
	}
	for _, commit := range dropped {
		if known[commit] || checkIDs(commit) != nil {
			continue
		}
		known[commit] = true
		// A commit that this repository lacks was in the stash of another.
		if subject, err := r.main.text(ctx, "log", "-1", "--no-show-signature", "--format=%s", commit, "--"); err == nil {
			lost = append(lost, LostStash{Stash: Stash{Commit: commit, Subject: subject}})
		}
	}
	for _, stash := range before.Stashes {
		if !hasStash(now.Stashes, stash.Commit) {
			lost = append(lost, LostStash{Stash: stash, Saved: true, Applied: r.hasChangesOf(ctx, stash)})
		}
	}
	return lost
}

func hasStash(stashes []Stash, commit string) bool {
	return slices.ContainsFunc(stashes, func(stash Stash) bool { return stash.Commit == commit })
}

// hasChangesOf reports whether the checkout has a stash's changes to tracked files, and its untracked files.
func (r *Repo) hasChangesOf(ctx context.Context, stash Stash) bool {
	git := r.inModule("")
	var patch strings.Builder
	if _, err := git.stream(ctx, &patch, "diff-tree", "--patch", "--binary", stash.Commit+"^1", stash.Commit); err != nil {
		return false
	}
	if patch.Len() > 0 && git.withInput(patch.String()).run(ctx, "apply", "--check", "--reverse", "--whitespace=nowarn", "-C1") != nil {
		return false
	}
	// Only a stash with untracked files has a third parent.
	untracked, _ := git.list(ctx, "ls-tree", "-r", "-z", "--name-only", stash.Commit+"^3")
	return !slices.ContainsFunc(untracked, func(name string) bool { return !exists(filepath.Join(r.path, name)) })
}
