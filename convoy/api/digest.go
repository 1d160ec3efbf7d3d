package api

import (
	"context"
	"net/url"
	"slices"
	"time"

	"drover/convoy/task"
)

// Digest is every open task on one page. Each task is in exactly one of its lists.
// It may have changed whenever the event stream brings a task or the status.
type Digest struct {
	// Since is when the oldest open task was last given work by the user. It is zero if there is none.
	Since time.Time `json:"since,omitzero"`
	// Done says that nothing more will happen without the user.
	Done   bool         `json:"done"`
	Counts DigestCounts `json:"counts"`
	// Used is what all turns of the open tasks have used.
	Used task.Usage `json:"used"`
	// Budget sums the budgets of the open tasks' batches, and what those batches have used. It is nil unless each has one.
	Budget *task.Allowance `json:"budget,omitempty"`

	Needs []Need `json:"needs"`
	// Projects hold what [Client.MergeAll] would land.
	Projects []DigestProject `json:"projects"`
	// LeftOut are settled tasks that the user has left out.
	LeftOut []DigestTask `json:"left_out"`
	// Working are queued, at work, being rehearsed, or waiting for another task.
	Working []DigestTask `json:"working"`
	// Answered are ready, and changed no file.
	Answered []DigestTask `json:"answered"`
	// Others are drafts, subtasks, tasks with an open pull request, and those that lost a race.
	Others []DigestTask `json:"others"`

	// LastMerge is what [Client.UndoMergeAll] would take back, or nil.
	LastMerge *LastMerge `json:"last_merge,omitempty"`
}

// DigestCounts count tasks, unless their name says otherwise.
type DigestCounts struct {
	Tasks    int `json:"tasks"`
	Projects int `json:"projects"`
	// ToMerge counts the tasks of all [Digest.Projects]. Rehearsed of them have passed together.
	ToMerge   int `json:"to_merge"`
	Rehearsed int `json:"rehearsed"`
	// NeedYou counts the items of [Digest.Needs].
	NeedYou  int `json:"need_you"`
	LeftOut  int `json:"left_out"`
	Working  int `json:"working"`
	Answered int `json:"answered"`
	Others   int `json:"others"`
	// Rehearsing are those of Working that are ready, and wait only for the rehearsal.
	Rehearsing int `json:"rehearsing"`
	// Repaired are ready after a repair, and Repairs counts the turns that all repairs took.
	Repaired int `json:"repaired"`
	Repairs  int `json:"repairs"`
}

// DigestTask is a task with what a reviewer wants to know of it.
type DigestTask struct {
	Task
	ProjectName string `json:"project_name"`
	// Summary and Assumptions are from the agent's last answer to the user's own request. They are the agent's words.
	Summary     string       `json:"summary"`
	Assumptions []string     `json:"assumptions,omitempty"`
	Flags       []DigestFlag `json:"flags,omitempty"`
	// Unread are its messages to the user. See [Client.Acknowledge].
	Unread []task.Message `json:"unread,omitempty"`
	// Repairs counts the turns that Drover gave it to put something right, and Used is what all its turns used.
	Repairs int        `json:"repairs"`
	Used    task.Usage `json:"used"`
	// Rehearsed says that it has passed on top of the tasks before it.
	Rehearsed bool `json:"rehearsed"`
	// Reviewed stands for the files that the digest is about, as in [Merge].
	Reviewed string `json:"reviewed,omitempty"`
	// Why says why a task of [Digest.Working] or [Digest.Others] is there.
	Why string `json:"why,omitempty"`
}

// DigestFlagKind tells flags apart. The kinds of [task.FlagKind] are among them.
type DigestFlagKind string

// The kinds of flag that a review does not have.
const (
	FlagResolved     DigestFlagKind = "resolved"
	FlagFixed        DigestFlagKind = "fixed"
	FlagFlaky        DigestFlagKind = "flaky"
	FlagFallback     DigestFlagKind = "fallback"
	FlagComments     DigestFlagKind = "comments"
	FlagUnchecked    DigestFlagKind = "unchecked"
	FlagNotMerged    DigestFlagKind = "not_merged"
	FlagNotRehearsed DigestFlagKind = "not_rehearsed"
)

// DigestFlag is something to know about a task before it lands.
type DigestFlag struct {
	Kind DigestFlagKind `json:"kind"`
	// Label is a few words: "resolved a conflict in CHANGELOG.md".
	Label string   `json:"label"`
	Files []string `json:"files,omitempty"`
	// Review says that the user should read those files.
	Review bool `json:"review,omitempty"`
}

// DigestProject holds the tasks that would land on one branch of one project, in that order.
// A linked task stands under its first project.
type DigestProject struct {
	Project task.ProjectID `json:"project"`
	Name    string         `json:"name"`
	Target  string         `json:"target"`
	// Checks are those that passed after every rehearsed task.
	Checks []string `json:"checks,omitempty"`
	// Tasks begins with the rehearsed ones.
	Tasks []DigestTask `json:"tasks"`
}

// NeedKind says what the user is needed for, and so which fields of a [Need] are set.
type NeedKind string

// The kinds of need, each with the call that meets it.
const (
	// NeedQuestion has Task.Questions, for [Client.Answer].
	NeedQuestion NeedKind = "question"
	// NeedPermission has Task.Requests, for [Client.Decide].
	NeedPermission NeedKind = "permission"
	// NeedPlan has Task.Plan, for [Client.ApprovePlan].
	NeedPlan NeedKind = "plan"
	// NeedHeld and NeedSecret have Files and Accept, for [Client.SetInclusion].
	NeedHeld   NeedKind = "held"
	NeedSecret NeedKind = "secret"
	// NeedFailedCheck has Failed, for [Client.FixChecks] or, if Together, for [Client.Resolve].
	NeedFailedCheck NeedKind = "failed_check"
	// NeedConflict has Files, for [Client.Resolve].
	NeedConflict NeedKind = "conflict"
	// NeedRace has Rivals and no Task. [Client.SetInclusion] chooses the winner.
	NeedRace NeedKind = "race"
	// NeedChecks is work that no check proves. [Client.SetInclusion] takes it in all the same.
	NeedChecks NeedKind = "no_checks"
	// NeedCommands has Project and Commands, for [Client.AnswerCommands], and no Task.
	NeedCommands NeedKind = "commands"
	// NeedSignIn has Login and no Task. [Client.ResumeQueue] tries it again.
	NeedSignIn NeedKind = "sign_in"
	// NeedBudget has a Task only if the budget is that task's own. It has Batch if it is a batch's.
	NeedBudget NeedKind = "budget"
	// NeedCanary has Convoy and no Task, for [Client.ReleaseConvoy].
	NeedCanary NeedKind = "canary"
	// NeedAttention is anything else. Task.Action is the step most likely to help.
	NeedAttention NeedKind = "attention"
)

// Need is one thing that waits for the user.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Title is the task's, if there is one. Sentence says what is wanted.
	Title       string         `json:"title"`
	Sentence    string         `json:"sentence"`
	Project     task.ProjectID `json:"project,omitempty"`
	ProjectName string         `json:"project_name,omitempty"`
	Task        *DigestTask    `json:"task,omitempty"`
	// Waiting are the tasks that a need with no Task holds up, and Rivals those of a race.
	Waiting []DigestTask `json:"waiting,omitempty"`
	Rivals  []DigestTask `json:"rivals,omitempty"`

	Files []string `json:"files,omitempty"`
	// Accept holds the ids of the weakened checks or likely secrets that Sentence is about.
	Accept []string     `json:"accept,omitempty"`
	Failed []task.Check `json:"failed,omitempty"`
	// Together says that the checks fail only on top of the target, or of other tasks.
	Together bool `json:"together,omitempty"`
	// Fallback is another agent that the task could be handed to.
	Fallback *task.Login    `json:"fallback,omitempty"`
	Commands []task.Command `json:"commands,omitempty"`
	Login    *task.Login    `json:"login,omitempty"`
	Batch    task.BatchID   `json:"batch,omitempty"`
	Convoy   task.ConvoyID  `json:"convoy,omitempty"`
}

// PastDeadline reports whether a batch's need is about its deadline, and not its budget.
func (n *Need) PastDeadline() bool {
	return slices.ContainsFunc(n.Waiting, func(t DigestTask) bool { return t.Hold == task.HoldBatchDeadline })
}

// LastMerge is what is still merged of the last merge of all tasks.
type LastMerge struct {
	At    time.Time   `json:"at"`
	Tasks []NamedTask `json:"tasks"`
}

// NamedTask names a task in the outcome of a step on all tasks.
type NamedTask struct {
	ID          task.ID `json:"id"`
	Title       string  `json:"title"`
	ProjectName string  `json:"project_name"`
	Target      string  `json:"target"`
}

// SetInclusion leaves tasks out, takes them in or, with no Inclusion, leaves that to their checks.
type SetInclusion struct {
	Tasks     []task.ID      `json:"tasks"`
	Inclusion task.Inclusion `json:"inclusion"`
	// Accept holds ids from [Need.Accept]: weakened checks that the user has looked at, and likely secrets that are none.
	Accept []string `json:"accept,omitempty"`
}

// ShownTask is a task as a digest showed it.
type ShownTask struct {
	Task     task.ID `json:"task"`
	Reviewed string  `json:"reviewed"`
}

// LandAll asks to merge, or to open a pull request for, all that is proven and not held.
type LandAll struct {
	// Project is empty for every project.
	Project task.ProjectID `json:"project,omitempty"`
	// Shown, unless it is nil, is all that may land. See [Digest.Shown]. If it is nil, the
	// call first waits for the rehearsal, and also reports the tasks that are not proven.
	Shown []ShownTask `json:"shown"`
	// DryRun says what would be done, and changes nothing.
	DryRun bool `json:"dry_run,omitempty"`
}

// LandedAll is the outcome of a [LandAll].
type LandedAll struct {
	// Landed were merged, or have their pull request, in this order.
	Landed []LandedTask `json:"landed"`
	// LeftOut has an item for each reason.
	LeftOut      []LeftOutTasks `json:"left_out"`
	PullRequests bool           `json:"pull_requests,omitempty"`
	DryRun       bool           `json:"dry_run,omitempty"`
}

// LandedTask is a task that was merged or pushed.
type LandedTask struct {
	NamedTask
	Commit string `json:"commit,omitempty"`
	// URL is the pull request's or, if no tool could open one, the page that does.
	URL   string   `json:"url,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// LeftOutTasks are tasks that did not land, for one reason.
type LeftOutTasks struct {
	Why   string      `json:"why"`
	Tasks []NamedTask `json:"tasks"`
}

// Digest returns the digest of one project or, for "", of all. It starts no process for a task.
func (c *Client) Digest(ctx context.Context, project task.ProjectID) (Digest, error) {
	return get[Digest](ctx, c, "digest", url.Values{"project": {string(project)}})
}

// SetInclusion changes all of the tasks, or refuses and changes none. Taking one task of a race in
// takes back the choice of its rivals.
func (c *Client) SetInclusion(ctx context.Context, s SetInclusion) ([]Task, error) {
	return post[[]Task](ctx, c, "digest/inclusion", s)
}

// MergeAll squashes the tasks of [Digest.Projects] through the merge queue, and waits for the
// outcome. The merges go on if ctx ends.
func (c *Client) MergeAll(ctx context.Context, l LandAll) (LandedAll, error) {
	return post[LandedAll](ctx, c, "digest/merge", l)
}

// OpenPullRequests pushes each task of [Digest.Projects], and opens a pull request for it.
func (c *Client) OpenPullRequests(ctx context.Context, l LandAll) (LandedAll, error) {
	return post[LandedAll](ctx, c, "digest/pull-requests", l)
}

// UndoMergeAll takes [Digest.LastMerge] back in every project, or refuses and changes nothing.
func (c *Client) UndoMergeAll(ctx context.Context) (LastMerge, error) {
	return post[LastMerge](ctx, c, "digest/unmerge", nil)
}
