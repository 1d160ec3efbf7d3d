package touched

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
	"drover/worktree"
)

// Place is where a turn ran. Its paths are absolute.
type Place struct {
	// Folder is where the agent started, Worktree is the task's, and Checkout is the user's.
	Folder, Worktree, Checkout string
	// Branch is the task's own, and Home what ~ stands for.
	Branch, Home string
}

// certainty says how sure it is that a call changed the files within its reach.
type certainty int

const (
	// possibly is for a program whose effects are unknown. A change counts if it was made while the call ran.
	possibly certainty = iota
	// discards is for Git throwing changes away. A change counts unless it was made before the call.
	discards
	// surely is for a file that the call names in order to write or remove it.
	surely
)

// fileKinds is a set of the kinds of file that a call can change.
type fileKinds int

const (
	tracked fileKinds = 1 << iota
	untracked
	ignored
	// staged stands for the files' entries in the index.
	staged
	onDisk = tracked | untracked | ignored
)

// write is a part of the checkout that one call could change.
type write struct {
	*call
	// pattern is a file or folder from the checkout's top, and may hold a shell's wildcards.
	pattern   string
	certainty certainty
	kinds     fileKinds
	// background marks a command that may outlast its call.
	background bool
}

// Reach is what a turn's calls could have done to the checkout and the stash.
type Reach struct {
	// TaskBranches are those of the open tasks, which share the stash. Set them before [Reach.Blame].
	TaskBranches []string

	place  Place
	writes []write
	// movesHead is a call that commits or switches in the checkout.
	movesHead *call
	// dropsQuietly is a call that drops stash entries without saying which.
	dropsQuietly *call
	// droppedBy has the entries that a call says it dropped.
	droppedBy map[string]*call
	// stashesInCheckout says that entries made on the user's branch may be the agent's own.
	stashesInCheckout bool
}

// Reach works out what the calls could have done in one project.
func (c *Calls) Reach(place Place) *Reach {
	place.Worktree = resolve(place.Worktree)
	place.Checkout = resolve(place.Checkout)
	r := &Reach{place: place, droppedBy: map[string]*call{}}
	for _, current := range c.all {
		if current.Status == task.ToolDenied {
			continue
		}
		s := newShell(r, current)
		if current.Operation == task.OpRun {
			s.runCall()
		} else {
			s.edit()
		}
	}
	return r
}

// Empty reports whether the calls stayed away from the checkout and the stash, as those of most turns do.
func (r *Reach) Empty() bool {
	return r.writes == nil && r.movesHead == nil && r.dropsQuietly == nil && len(r.droppedBy) == 0
}

// Named returns the paths in the checkout that a call set out to write.
func (r *Reach) Named() (paths []string) {
	for _, w := range r.writes {
		if w.certainty == surely {
			paths = append(paths, w.pattern)
		}
	}
	return paths
}

// Dropped returns the stash entries that the calls say they dropped.
func (r *Reach) Dropped() (commits []string) {
	for commit := range r.droppedBy {
		commits = append(commits, commit)
	}
	slices.Sort(commits)
	return commits
}

// Blame is the part of some changes that the agent made.
type Blame struct {
	Files   []worktree.Blamed
	Stashes []worktree.Stash
	Moved   bool
	// Call sums up one of the calls that did it.
	Call string
}

// Empty reports whether the agent changed nothing.
func (b Blame) Empty() bool { return b.Files == nil && b.Stashes == nil && !b.Moved }

// Blame picks the agent's changes out of all that were made.
func (r *Reach) Blame(changes worktree.CheckoutChanges) (b Blame) {
	blame := func(by *call) {
		if b.Call == "" {
			b.Call = by.Summary()
		}
	}
	for _, change := range changes.Files {
		blamed := worktree.Blamed{CheckoutChange: change, EditedSince: true}
		blamed.OnDisk = false
		blamed.InIndex = false
		found := false
		for _, w := range r.writes {
			if !covers(w.pattern, change.Path) {
				continue
			}
			wrote := w.wrote(change)
			restaged := change.InIndex && w.kinds&staged != 0
			if wrote {
				blamed.OnDisk = change.OnDisk
				blamed.EditedSince = blamed.EditedSince && !change.Gone && w.endedBefore(change.Written)
			}
			blamed.InIndex = blamed.InIndex || restaged
			if wrote || restaged {
				found = true
				blame(w.call)
			}
		}
		if found {
			b.Files = append(b.Files, blamed)
		}
	}
	for _, lost := range changes.Stashes {
		if by := r.dropperOf(lost, changes.Branch); by != nil {
			b.Stashes = append(b.Stashes, lost.Stash)
			blame(by)
		}
	}
	if changes.Moved && r.movesHead != nil {
		b.Moved = true
		blame(r.movesHead)
	}
	return b
}

func (w write) endedBefore(moment time.Time) bool {
	return !w.background && !w.until.IsZero() && w.until.Before(moment)
}

// wrote reports whether a change on the disk is this write's doing.
func (w write) wrote(change worktree.CheckoutChange) bool {
	kind := untracked
	switch {
	case change.Tracked:
		kind = tracked
	case change.Ignored:
		kind = ignored
	}
	if w.kinds&kind == 0 || change.InIndex && !change.OnDisk {
		return false
	}
	afterStart := !change.Written.Before(w.from)
	during := afterStart && !w.endedBefore(change.Written)
	switch {
	case !change.OnDisk:
		// The file is as it is committed, so only the time shows that the call wrote over an edit.
		return during && w.certainty != possibly
	case w.certainty == surely:
		return change.HadWork || change.Gone || during || w.pattern == change.Path
	case w.certainty == discards:
		return change.HadWork && afterStart || during
	}
	return during
}

// dropperOf returns the call that dropped an entry of the user's, or nil.
func (r *Reach) dropperOf(lost worktree.LostStash, usersBranch string) *call {
	// Git begins each entry's subject with "On BRANCH:" or "WIP on BRANCH:".
	madeOn := func(branch string) bool {
		start, _, _ := strings.Cut(lost.Subject, ":")
		return strings.HasSuffix(start, " "+branch)
	}
	switch by := r.droppedBy[lost.Commit]; {
	case madeOn(r.place.Branch):
		return nil
	case by != nil && slices.ContainsFunc(r.TaskBranches, madeOn):
		// Two agents stashed at once, and this one got the other's work.
		return by
	case !lost.Saved && (!madeOn(usersBranch) || r.stashesInCheckout):
		return nil
	case by != nil:
		return by
	case lost.Applied:
		return nil
	}
	return r.dropsQuietly
}

// covers reports whether a file is, or is inside, something that a pattern matches.
func covers(pattern, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if matched, _ := path.Match(pattern, file); matched || pattern == file {
			return true
		}
	}
	return pattern == "."
}

// resolve follows the symbolic links in as much of a path as exists.
func resolve(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(resolve(parent), filepath.Base(file))
	}
	return file
}

// inside returns a path as it is named from a folder that holds it.
func inside(folder, file string) (string, bool) {
	relative, err := filepath.Rel(folder, file)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// inCheckout is inside for the checkout, which may have the task's worktree within it.
func (p Place) inCheckout(file string) (string, bool) {
	if _, own := inside(p.Worktree, file); own {
		return "", false
	}
	return inside(p.Checkout, file)
}
