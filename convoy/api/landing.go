package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"drover/convoy/task"
)

// Landing is the part of a [Task] that tells of its way to the target.
type Landing struct {
	// Outlook is worked out in the background for a settled task, from its newest
	// checkpoint. It is nil until then. [Client.PreviewMerge] looks afresh.
	Outlook *task.Outlook `json:"outlook,omitempty"`
	// MergedBy is empty for work that was merged outside Drover.
	MergedBy task.Method `json:"merged_by,omitempty"`
	// HookReport says what the user's Git hooks changed and printed during the merge.
	HookReport  string            `json:"hook_report,omitempty"`
	MergeQueue  *task.QueueEntry  `json:"merge_queue,omitempty"`
	Pushed      *task.Push        `json:"pushed,omitempty"`
	PullRequest *task.PullRequest `json:"pull_request,omitempty"`
	// Unpushed says that a task which was pushed has had a turn or an update since.
	Unpushed bool `json:"unpushed,omitempty"`
	// Held are the changes to the task's own checks that the user has yet to look at.
	// Until then it is neither merged nor pushed.
	Held []task.Weakening `json:"held,omitempty"`
	// LostTo is the merged task of the same race, if there is one. This one cannot land as well.
	LostTo task.ID `json:"lost_to,omitempty"`
	// Rechecking says why the checks are running before a merge or a push.
	// [Task.Activity] then names the command.
	Rechecking string `json:"rechecking,omitempty"`
}

// Confirmation is the user's say on work that is about to leave its worktree.
type Confirmation = task.Confirmation

// Merge asks to land a task's work.
type Merge struct {
	// Unproven, Reviewed, AllowMarkers and Accept are those of a [Confirmation].
	Accept       []string `json:"accept,omitempty"`
	Unproven     bool     `json:"unproven,omitempty"`
	Reviewed     string   `json:"reviewed,omitempty"`
	AllowMarkers bool     `json:"allow_markers,omitempty"`
	// Into overrides the task's target branch.
	Into string `json:"into,omitempty"`
	// Message overrides the commit message, which is the task's title.
	Message string `json:"message,omitempty"`
	// Method defaults to a squash.
	Method task.Method `json:"method,omitempty"`
}

// MergePreview is what a merge would do now.
type MergePreview struct {
	task.Outlook
	// Tree is the worktree as it is now. Give it as Reviewed to merge that and nothing else.
	Tree string `json:"tree"`
	// Commits counts the task's own, and Uncommitted says that it has more work than those.
	Commits     int  `json:"commits"`
	Uncommitted bool `json:"uncommitted"`
	// Obstacles are why the merge would be refused even as unproven, and Obstacle is the first.
	Obstacle  *task.Refusal  `json:"obstacle"`
	Obstacles []task.Refusal `json:"obstacles,omitempty"`
	// Doubts are why it would have to be confirmed as unproven.
	Doubts []task.Refusal `json:"doubts"`
	// Recheck is set if the merge would first run the checks, and says why.
	Recheck string `json:"recheck,omitempty"`
	// Checked is false for work that has no checks.
	Checked bool `json:"checked"`
}

// UpdateFromBase asks to merge the base into a task's worktree.
type UpdateFromBase struct {
	// From is another branch to take in. Pushed fetches and takes in the task's own from its remote.
	From   string `json:"from,omitempty"`
	Pushed bool   `json:"pushed,omitempty"`
	// Fetch fetches the target's upstream and takes that in. The target is fast-forwarded too, where that harms nothing.
	Fetch bool `json:"fetch,omitempty"`
	// Onto makes another branch the task's target, and moves the task's own change there.
	Onto string `json:"onto,omitempty"`
	// ByHand leaves a conflict in the files for the user. Without it, a conflict is refused.
	ByHand bool `json:"by_hand,omitempty"`
}

// Updated is the outcome of an update.
type Updated struct {
	Task
	From      string   `json:"from"`
	Commits   int      `json:"commits"`
	Conflicts []string `json:"conflicts,omitempty"`
	// Omitted counts the commits that the task stood on and From lacks, which it no longer has.
	Omitted int      `json:"omitted,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

// Summary says in a sentence what the update did to the task.
func (u Updated) Summary() string {
	switch {
	case u.Omitted > 0:
		return "Moved the task's own change onto " + u.From + ", without " + task.Count(u.Omitted, "commit") + " that it stood on."
	case u.Commits > 0:
		return "Took in " + task.Count(u.Commits, "commit") + " of " + u.From + "."
	}
	return "Already up to date with " + u.From + "."
}

// QueueMerges asks to add ready tasks to the merge queue, in this order.
type QueueMerges struct {
	Tasks  []task.ID   `json:"tasks"`
	Method task.Method `json:"method,omitempty"`
	Into   string      `json:"into,omitempty"`
}

// Push asks to commit a task's work on its branch and push that.
type Push struct {
	Confirmation
	// Remote overrides the one that Git would push the target to.
	Remote string `json:"remote,omitempty"`
	// Message overrides the commit message, which is the task's title.
	Message string `json:"message,omitempty"`
	// Squash pushes one commit in place of those that have not been pushed.
	Squash bool `json:"squash,omitempty"`
	// PullRequest, if set, opens one after the push, unless the task has one open.
	PullRequest *NewPullRequest `json:"pull_request,omitempty"`
}

// NewPullRequest describes a pull request.
type NewPullRequest struct {
	// Title and a nil Body default to those of [Client.DraftPullRequest].
	Title string  `json:"title,omitempty"`
	Body  *string `json:"body,omitempty"`
	Into  string  `json:"into,omitempty"`
	Draft bool    `json:"draft,omitempty"`
	// To is the repository to open it in: a remote, or a path such as owner/name.
	To string `json:"to,omitempty"`
	// Repositories, which only [Client.DraftPullRequest] fills in, are the likely choices for To.
	Repositories []string `json:"repositories,omitempty"`
}

// Published is the outcome of a push.
type Published struct {
	Task
	// ComparePage is where to open the pull request, if no tool could.
	ComparePage string   `json:"compare_page,omitempty"`
	Notes       []string `json:"notes,omitempty"`
}

// PullReport is a pull request as its forge describes it now.
type PullReport struct {
	task.PullRequest
	// Comments are the reviewers' that have been neither sent to the agent nor dismissed.
	Comments []task.Comment `json:"comments"`
}

// Feedback asks to continue a task with the failed checks of its pull request.
type Feedback struct {
	// Comments are the ids of reviewers' comments to accept and send too.
	Comments []int `json:"comments,omitempty"`
}

// Export asks to save a task's patch in a new file.
type Export struct {
	// Path is absolute.
	Path string `json:"path"`
}

// ExportPatch saves what [Client.Patch] gives. It overwrites no file.
func (c *Client) ExportPatch(ctx context.Context, id task.ID, path string) error {
	return c.send(ctx, http.MethodPost, taskPath(id)+"/patch", Export{path})
}

// PreviewMerge says what [Client.Merge] would do, and changes nothing. It does not read Unproven or AllowMarkers.
func (c *Client) PreviewMerge(ctx context.Context, id task.ID, m Merge) (MergePreview, error) {
	query := url.Values{"into": {m.Into}, "reviewed": {m.Reviewed}, "method": {string(m.Method)}, "message": {m.Message}, "accept": {strings.Join(m.Accept, " ")}}
	return get[MergePreview](ctx, c, taskPath(id)+"/merge", query)
}

// DraftPullRequest returns the task's title and the agent's last answer to the user's request, with
// secrets masked and with nothing that closes an issue or mentions a person.
func (c *Client) DraftPullRequest(ctx context.Context, id task.ID) (NewPullRequest, error) {
	return get[NewPullRequest](ctx, c, taskPath(id)+"/pull-request/draft", nil)
}

// Unmerge undoes a merge, until the target moves on or is pushed, and brings the task back.
func (c *Client) Unmerge(ctx context.Context, id task.ID) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/unmerge", nil)
}

// UpdateFromBase merges the base into a settled task, and starts its checks again.
func (c *Client) UpdateFromBase(ctx context.Context, id task.ID, u UpdateFromBase) (Updated, error) {
	return post[Updated](ctx, c, taskPath(id)+"/update", u)
}

// Resolve updates a task, and continues it with the conflicts to resolve or the
// checks that failed before a merge. With neither, it only updates.
func (c *Client) Resolve(ctx context.Context, id task.ID, u UpdateFromBase) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/resolve", u)
}

// QueueMerges adds tasks to the merge queue. It leaves out those that are held, and
// several of one race: they come back with a failed entry that says why.
func (c *Client) QueueMerges(ctx context.Context, q QueueMerges) ([]Task, error) {
	return post[[]Task](ctx, c, "merge-queue", q)
}

// MergeQueue lists the tasks that are in the merge queue or fell out of it, oldest first.
func (c *Client) MergeQueue(ctx context.Context) ([]Task, error) {
	return get[[]Task](ctx, c, "merge-queue", nil)
}

// AwaitMerge returns a task once the merge queue has nothing more to do with it.
func (c *Client) AwaitMerge(ctx context.Context, id task.ID) (Task, error) {
	return get[Task](ctx, c, "merge-queue/"+segment(id)+"/wait", nil)
}

// LeaveMergeQueue takes a task out of the merge queue, or forgets why it fell out.
func (c *Client) LeaveMergeQueue(ctx context.Context, id task.ID) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodDelete, path: "merge-queue/" + segment(id)})
}

// Push pushes a settled task's branch, never by force.
func (c *Client) Push(ctx context.Context, id task.ID, p Push) (Published, error) {
	return post[Published](ctx, c, taskPath(id)+"/push", p)
}

// RefreshPullRequest asks the forge about a task's pull request.
func (c *Client) RefreshPullRequest(ctx context.Context, id task.ID) (PullReport, error) {
	return post[PullReport](ctx, c, taskPath(id)+"/pull-request/refresh", nil)
}

// SendFeedback continues a task with what its pull request has met.
func (c *Client) SendFeedback(ctx context.Context, id task.ID, f Feedback) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/pull-request/feedback", f)
}
