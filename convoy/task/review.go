package task

import (
	"slices"
	"time"
)

// Scope chooses the changes that a review shows. None shows what merely came
// from the base, by a merge or a rebase.
type Scope string

// The scopes.
const (
	// ScopeAll is all of the task's work as it is now: committed, uncommitted and untracked.
	ScopeAll Scope = "all"
	// ScopeAttempt is what one attempt changed.
	ScopeAttempt Scope = "attempt"
	// ScopeSinceReview is what changed after the last review, or everything if there was none.
	ScopeSinceReview Scope = "since_review"
)

// View pins what a review showed. Calls about a file take it, so they mean what
// was on screen however the worktree has moved on.
type View struct {
	Scope Scope `json:"scope"`
	// From and To are the trees that are compared. To is what a reviewer has seen.
	From string `json:"from"`
	To   string `json:"to"`
	// Base is the tree of the base that To builds on.
	Base             string `json:"base"`
	IgnoreWhitespace bool   `json:"ignore_whitespace,omitempty"`
}

// Review is the list of a task's changes, with all that a reviewer has done about them.
type Review struct {
	View
	// Workspace names the project, in a linked task.
	Workspace string `json:"workspace,omitempty"`
	// Stat, Hunks, Viewed and Flagged count all files, not only a page of them.
	Stat    Stat `json:"stat"`
	Hunks   int  `json:"hunks"`
	Viewed  int  `json:"viewed"`
	Flagged int  `json:"flagged"`
	// Files are in Git's order, with those of submodules last.
	Files []ReviewFile `json:"files"`
	// LeftOut lists the files that were written in the worktree but will not land.
	LeftOut LeftOut `json:"left_out,omitzero"`
	// Comments are all of the task's, oldest first, each at its place in this view.
	Comments []Comment `json:"comments"`
	// Current says that To is the worktree as it is now.
	Current bool `json:"current"`
	// Edited says that the worktree is no longer what the last attempt left.
	Edited bool `json:"edited"`
	// LastReview is when the last review was, if there was one.
	LastReview time.Time `json:"last_review,omitzero"`
	// Undo describes the revert or rewind that can be undone, if there is one.
	Undo string `json:"undo,omitempty"`
}

// Add lists a file, and counts it.
func (r *Review) Add(file ReviewFile) {
	r.Files = append(r.Files, file)
	r.Stat = Stat{Files: r.Stat.Files + 1, Added: r.Stat.Added + file.Added, Removed: r.Stat.Removed + file.Removed}
	r.Hunks = r.Hunks + file.Hunks
	r.Viewed = r.Viewed + file.Viewed
	if len(file.Flags) > 0 {
		r.Flagged++
	}
}

// ReviewFile is a changed file in a review.
type ReviewFile struct {
	FileChange
	// Viewed of its Hunks are marked. A change with no lines counts as one hunk.
	Hunks  int `json:"hunks"`
	Viewed int `json:"viewed"`
	// Comments counts those that are not sent yet.
	Comments int `json:"comments,omitempty"`
	// Fold says why the diff should start out hidden.
	Fold Fold `json:"fold,omitempty"`
	// Image says that the contents on either side can be shown as a picture.
	Image bool   `json:"image,omitempty"`
	Flags []Flag `json:"flags,omitempty"`
}

// Fold is a reason to hide a diff until it is asked for.
type Fold string

// The reasons.
const (
	FoldGenerated Fold = "generated"
	FoldLock      Fold = "lock"
	// FoldWhitespace is a file with no other changes, in a view that ignores white space.
	FoldWhitespace Fold = "whitespace"
)

// Label returns the reason in words.
func (f Fold) Label() string {
	return map[Fold]string{FoldGenerated: "Generated file", FoldLock: "Lock file", FoldWhitespace: "Only white space changed"}[f]
}

// FlagKind is a kind of change that a reviewer must not miss.
type FlagKind string

// The kinds of flag.
const (
	FlagSecret      FlagKind = "secret"
	FlagTestDeleted FlagKind = "test_deleted"
	FlagTestSkipped FlagKind = "test_skipped"
	// FlagCheckChanged is a change to what a check runs.
	FlagCheckChanged FlagKind = "check_changed"
	FlagCI           FlagKind = "ci"
	FlagAgentConfig  FlagKind = "agent_config"
)

// Label returns the kind in a word or two.
func (k FlagKind) Label() string {
	return map[FlagKind]string{
		FlagSecret: "Likely secret", FlagTestDeleted: "Test deleted", FlagTestSkipped: "Test skipped",
		FlagCheckChanged: "Check changed", FlagCI: "CI", FlagAgentConfig: "Agent config",
	}[k]
}

// Flag points at something in a file.
type Flag struct {
	Kind FlagKind `json:"kind"`
	// Detail is a sentence, which may name a check. It never quotes the file.
	Detail string `json:"detail"`
	// Old and New number the line, as in a [DiffLine]. Both are 0 for the whole file.
	Old int `json:"old,omitempty"`
	New int `json:"new,omitempty"`
}

// FlaggedFile is a changed file that has a flag of one kind.
type FlaggedFile struct {
	Kind FlagKind `json:"kind"`
	Path string   `json:"path"`
}

// CheckpointKind says when a checkpoint was taken.
type CheckpointKind string

// The kinds of checkpoint.
const (
	// CheckpointStart is the base, before the first attempt.
	CheckpointStart CheckpointKind = "start"
	// CheckpointBefore holds edits that were made before an attempt began.
	CheckpointBefore CheckpointKind = "before_attempt"
	CheckpointAfter  CheckpointKind = "after_attempt"
	// CheckpointRevert and CheckpointRewind hold the worktree from just before one.
	CheckpointRevert CheckpointKind = "before_revert"
	CheckpointRewind CheckpointKind = "before_rewind"
)

// Checkpoint is a state of the worktree that a task can be rewound to.
type Checkpoint struct {
	// Name is how Rewind is told it: start, 2, before-2 or saved-1.
	Name string         `json:"name"`
	Kind CheckpointKind `json:"kind"`
	// Label is for people: "After attempt 2".
	Label   string    `json:"label"`
	Attempt int       `json:"attempt"`
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	// Current says that the worktree has exactly these files now.
	Current bool `json:"current"`
}

// Reviewing is what a task's record keeps of its review.
type Reviewing struct {
	Comments []Comment `json:"comments,omitempty"`
	// LastComment is the highest id so far, so that none is used twice.
	LastComment int `json:"last_comment,omitempty"`
	// Dismissed are the sources of removed comments, which are not added again.
	Dismissed []string `json:"dismissed,omitempty"`
}

// Trail is what a workspace's record keeps of its review.
type Trail struct {
	// Seen is the work at the last viewed mark or comment. Continue makes it Reviewed.
	Seen      Sighting   `json:"seen,omitzero"`
	Reviewed  Sighting   `json:"reviewed,omitzero"`
	Rollbacks []Rollback `json:"rollbacks,omitempty"`
	// EditedAfter is the attempt from whose checkpoint the worktree was last found to
	// differ, and EditedTree what it then held.
	EditedAfter int    `json:"edited_after,omitempty"`
	EditedTree  string `json:"edited_tree,omitempty"`
	// Flagged are the first of the changed files that a review flags for their names.
	Flagged []FlaggedFile `json:"flagged,omitempty"`
}

// Sighting is the work as a reviewer saw it: a tree, and the base's tree under it.
type Sighting struct {
	Base string    `json:"base"`
	Tree string    `json:"tree"`
	At   time.Time `json:"at"`
}

// Rollback records a revert or a rewind.
type Rollback struct {
	Kind CheckpointKind `json:"kind"`
	// What completes "Before" and "Undo": "reverting a.go".
	What string `json:"what"`
	// Notice is what it added to the task's notices.
	Notice string `json:"notice"`
	// Before is a checkpoint. Tree and Head are what the worktree was then given.
	Before  string    `json:"before"`
	Tree    string    `json:"tree"`
	Head    string    `json:"head"`
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Undone  bool      `json:"undone,omitempty"`
}

// Undoable returns the newest rollback since the last attempt that is not undone, or nil.
func (t *Task) Undoable() *Rollback {
	rollbacks := t.Workspace().Review.Rollbacks
	for i := len(rollbacks) - 1; i >= 0 && t.State.Settled(); i-- {
		if r := &rollbacks[i]; !r.Undone && r.Attempt == t.Last().Number {
			return r
		}
	}
	return nil
}

// Edited reports whether the worktree was last found to differ from what the
// last attempt left, and so from what its verdict is about.
func (t *Task) Edited() bool {
	return slices.ContainsFunc(t.ChosenParts(), func(part Task) bool { return part.Workspace().Review.EditedAfter == t.Last().Number })
}

// Missed reports whether the attempt ended without its prompt reaching a
// conversation that can go on.
func (a *Attempt) Missed() bool {
	v := a.Verdict
	return v != nil && (v.Conversation == "" || v.Action == ActionNewConversation || a.Resume != "" && a.Resume != v.Conversation)
}

// TellNotices moves the waiting notices to the last attempt, after those of
// attempts that the agent missed.
func (t *Task) TellNotices() {
	told := t.Last().Notices
	for i := len(t.Attempts) - 2; i >= 0 && told == nil && t.Attempts[i].Missed(); i-- {
		told = t.Attempts[i].Notices
		t.Attempts[i].Notices = nil
	}
	t.Last().Notices = append(told, t.Notices...)
	t.Notices = nil
}
