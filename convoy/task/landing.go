package task

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Method is the shape that a task's work takes in its target's history.
type Method string

// The methods. All three land the same tree.
const (
	// Squash makes one commit.
	Squash Method = "squash"
	// MergeCommit keeps the task's commits, and joins them with a merge commit.
	MergeCommit Method = "merge"
	// Rebase makes the task's commits again on top of the target.
	Rebase Method = "rebase"
)

// Methods lists every method, the default first.
func Methods() []Method { return []Method{Squash, MergeCommit, Rebase} }

// ReadMethod returns the method of a name in any letter case. "" is Squash.
func ReadMethod(name Method) (Method, error) {
	method := Method(strings.ToLower(strings.TrimSpace(string(name))))
	if method == "" {
		return Squash, nil
	}
	if !slices.Contains(Methods(), method) {
		return "", Refuse(CodeInvalid, "There is no merge method %q; choose squash, merge or rebase.", OneLine(string(name), 40))
	}
	return method, nil
}

// Label returns the method in words.
func (m Method) Label() string {
	if m == MergeCommit {
		return "Merge commit"
	}
	return sentenceCase(string(m))
}

// The codes of refusals that only landing gives.
const (
	// CodeMarkers is work that still holds conflict markers.
	CodeMarkers Code = "markers"
	// CodeDiverged is a push to a branch that has someone else's commits.
	CodeDiverged Code = "diverged"
	// CodeNoPullRequest is a push that succeeded, whose pull request was not opened.
	CodeNoPullRequest Code = "no_pull_request"
	// CodeSecret is work that would carry a likely secret out.
	CodeSecret Code = "secret"
	// CodeHeld is work that weakens its checks, which the user has yet to look at.
	CodeHeld Code = "held"
	// CodeRace is a second task of one race.
	CodeRace Code = "race"
	// CodeCancelled is a merge that was taken out of the queue while its caller waited.
	CodeCancelled Code = "cancelled"
	// CodeRemote is a remote or a forge that is silent or turns the request down.
	CodeRemote Code = "remote"
)

// ActionResolve asks the agent to resolve the task's conflicts.
const ActionResolve Action = "resolve"

// ActionCatchUp fetches the task's target, and updates the task from it.
const ActionCatchUp Action = "catch_up"

// Landing is a workspace's record of its way to the target.
type Landing struct {
	// MergedOnto is the target's commit before the work reached it.
	MergedOnto string `json:"merged_onto,omitempty"`
	// MergedBy is empty when the work was merged outside Drover.
	MergedBy Method `json:"merged_by,omitempty"`
	// TakenIn are the commits of the target, here or on a remote, that the task has taken in by a
	// merge, a rebase or an update. With BaseCommit they are its start, whatever becomes of the target.
	TakenIn []string `json:"taken_in,omitempty"`
	// TakenInAt is the worktree's HEAD when TakenIn was last brought up to date.
	TakenInAt string `json:"taken_in_at,omitempty"`
	// HookReport says what the user's hooks changed and printed during the merge. The first workspace has it.
	HookReport string `json:"hook_report,omitempty"`
	// UpdatedTo is the worktree's tree after the last clean update from the base or change by
	// a commit hook, and UpdatedFrom the trees that such steps alone have led to it from.
	UpdatedTo   string   `json:"updated_to,omitempty"`
	UpdatedFrom []string `json:"updated_from,omitempty"`
	// Conflicted are the files that the last update left to be resolved.
	Conflicted  []string     `json:"conflicted,omitempty"`
	Pushed      *Push        `json:"pushed,omitempty"`
	PullRequest *PullRequest `json:"pull_request,omitempty"`
	MergeQueue  *QueueEntry  `json:"merge_queue,omitempty"`
	// LeftOut and Weakened are what the last look at the worktree found.
	LeftOut  LeftOut     `json:"left_out,omitzero"`
	Weakened []Weakening `json:"weakened,omitempty"`
	// Large are the untracked files that the work lacks because of their size.
	Large []string `json:"large,omitempty"`
	// Accepted holds the ids of the weakenings and likely secrets that the user has let through.
	Accepted []string `json:"accepted,omitempty"`
}

// NoteTakenIn adds commits to TakenIn. None is ever taken out, since a rewind may return to it.
func (l *Landing) NoteTakenIn(commits ...string) {
	for _, commit := range commits {
		if !slices.Contains(l.TakenIn, commit) {
			l.TakenIn = append(l.TakenIn, commit)
		}
	}
}

// NoteUpdate records that a clean update from the base, or a commit hook, changed one tree to another.
func (l *Landing) NoteUpdate(from, to string) {
	if l.UpdatedTo != from {
		l.UpdatedFrom = nil
	}
	l.UpdatedFrom = append(l.UpdatedFrom, from)
	l.UpdatedTo = to
}

// SameWork reports whether two trees differ by nothing but clean updates from the base, and changes by commit hooks.
func (l *Landing) SameWork(earlier, now string) bool {
	return earlier == now || now == l.UpdatedTo && slices.Contains(l.UpdatedFrom, earlier)
}

// InMergeQueue returns the task's entry, or nil. Continuing or closing a task takes it out.
func (t *Task) InMergeQueue() *QueueEntry {
	if entry := t.Workspaces[0].MergeQueue; entry != nil && entry.Attempt == t.Last().Number && !t.State.Closed() {
		return entry
	}
	return nil
}

// Push is what was last pushed.
type Push struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Checkpoint is the workspace's, as the push left it.
	Checkpoint string    `json:"checkpoint"`
	At         time.Time `json:"at"`
}

// Outlook is what merging a task would meet.
type Outlook struct {
	Target string `json:"target"`
	// Behind counts the target's commits that the task lacks.
	Behind int `json:"behind"`
	// Omitted counts the commits that the task stands on and the target lacks. They do not land.
	Omitted int `json:"omitted,omitempty"`
	// BehindRemote counts the commits that the target lacks of its upstream Remote, as last fetched.
	BehindRemote int    `json:"behind_remote,omitempty"`
	Remote       string `json:"remote,omitempty"`
	// CatchUpFirst says that the conflicts may go once the target has those commits.
	CatchUpFirst bool `json:"catch_up_first,omitempty"`
	// Conflicts are the files that conflict with the target.
	Conflicts []string `json:"conflicts,omitempty"`
	// LandsAfter are the open tasks that the work was fitted to in the rehearsal, and cannot land without.
	LandsAfter []ID `json:"lands_after,omitempty"`
	// Clashes are the open tasks that will conflict once this one has landed.
	Clashes []Clash `json:"clashes,omitempty"`
	// Landed is the commit that has already brought the same changes, and
	// LandedIn is the target or its upstream.
	Landed   string `json:"landed,omitempty"`
	LandedIn string `json:"landed_in,omitempty"`
	// LandedParts names the projects of a linked task that have landed while others have not.
	LandedParts []string `json:"landed_parts,omitempty"`
}

// Sentences says what the user should know before merging. o may be nil.
func (o *Outlook) Sentences() (said []string) {
	switch {
	case o == nil:
		return nil
	case o.Landed != "":
		return []string{fmt.Sprintf("These changes are already in %s, as %.10s.", o.LandedIn, o.Landed)}
	case len(o.LandsAfter) > 0:
		return []string{"It was fitted to the work of " + Count(len(o.LandsAfter), "other task") + ", and lands after that. The digest merges them in order."}
	case len(o.Conflicts) > 0:
		said = append(said, fmt.Sprintf("Conflicts with %s in %s.", o.Target, Names(o.Conflicts, 3)))
	case o.Behind > 0:
		said = append(said, fmt.Sprintf("%s has %s that this task lacks, and no conflict with it.", o.Target, Count(o.Behind, "commit")))
	}
	if o.Omitted > 0 {
		said = append(said, fmt.Sprintf("The task stands on %s that %s lacks. Only the task's own change lands.", Count(o.Omitted, "commit"), o.Target))
	}
	if o.BehindRemote > 0 {
		said = append(said, o.RemoteLag()+".")
	}
	if len(o.LandedParts) > 0 {
		said = append(said, fmt.Sprintf("Already merged: %s. A merge lands the other projects.", strings.Join(o.LandedParts, ", ")))
	}
	const named = 2
	for _, clash := range o.Clashes[:min(named, len(o.Clashes))] {
		said = append(said, fmt.Sprintf("Conflicts with the open task “%s” (%s) in %s.", OneLine(clash.Title, 40), clash.Task, Names(clash.Files, 2)))
	}
	if more := len(o.Clashes) - named; more > 0 {
		said = append(said, fmt.Sprintf("Conflicts with %s too.", Count(more, "more open task")))
	}
	return said
}

// RemoteLag says how far the target is behind its remote, as in "main is 2 commits behind origin/main".
func (o *Outlook) RemoteLag() string {
	return fmt.Sprintf("%s is %s behind %s", o.Target, Count(o.BehindRemote, "commit"), o.Remote)
}

// Clash is another task that changes the same lines.
type Clash struct {
	Task  ID       `json:"task"`
	Title string   `json:"title"`
	Files []string `json:"files"`
}

// QueueStep is where a task stands in the merge queue.
type QueueStep string

// The steps. A task that has landed has no entry.
const (
	QueueWaiting  QueueStep = "waiting"
	QueueChecking QueueStep = "checking"
	QueueFailed   QueueStep = "failed"
)

// Confirmation is the user's say on work that is about to leave its worktree.
type Confirmation struct {
	// Unproven accepts every doubt, and lets the work go without running its checks.
	Unproven bool `json:"unproven,omitempty"`
	// Reviewed is the tree that the user saw. If set, any other is refused, even with Unproven.
	Reviewed string `json:"reviewed,omitempty"`
	// AllowMarkers accepts lines that look like conflict markers, unless Drover wrote them.
	AllowMarkers bool `json:"allow_markers,omitempty"`
	// Accept holds ids from a refusal: of weakened checks that the user has looked
	// at, and of likely secrets that are none.
	Accept []string `json:"accept,omitempty"`
}

// QueueEntry is a task's place in the merge queue, or why it fell out.
type QueueEntry struct {
	Step   QueueStep `json:"step"`
	Added  time.Time `json:"added"`
	Target string    `json:"target"`
	Method Method    `json:"method"`
	// Behind says that other tasks were in the queue when this one joined it.
	Behind bool `json:"behind,omitempty"`
	// Message overrides the commit message, which is the task's title.
	Message string `json:"message,omitempty"`
	Confirmation
	// Attempt is the one whose work was added.
	Attempt int `json:"attempt"`
	// Detail explains a failure. Reason is set for a conflict or a failed check.
	Reason Reason  `json:"reason,omitempty"`
	Detail string  `json:"detail,omitempty"`
	Checks []Check `json:"checks,omitempty"`
}

// Pending reports whether the queue has yet to decide. q may be nil.
func (q *QueueEntry) Pending() bool { return q != nil && q.Step != QueueFailed }

// Label returns the step in words.
func (q *QueueEntry) Label() string {
	switch q.Step {
	case QueueWaiting:
		return "In the merge queue"
	case QueueChecking:
		return "Merging"
	}
	return "Not merged"
}

// Names lists the first few of some files, for a sentence.
func Names(files []string, most int) string {
	if len(files) <= most {
		return strings.Join(files, ", ")
	}
	return strings.Join(files[:most], ", ") + " and " + Count(len(files)-most, "other")
}
