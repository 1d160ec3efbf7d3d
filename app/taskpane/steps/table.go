package steps

import (
	"context"

	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The steps. Those of one submenu are listed in it in this order.
const (
	_ offer.ID = iota
	Stop
	CancelResume
	Continue
	ContinueAfresh
	ContinueInTerminal
	HandOver
	AllowEdits
	AskForChanges
	ReviewPlan
	EndSession
	AskOpinion
	StopOpinion
	Edit
	QueueDraft
	MoveToFront
	MoveUp
	MoveDown
	MakeDraft
	Review
	Merge
	MergeOptions
	MergeUnproven
	QueueMerge
	LeaveMergeQueue
	CloseAsMerged
	Unmerge
	UpdateFromBase
	CatchUp
	Resolve
	ResolveByHand
	Push
	ProposePull
	ShowPull
	BrowsePull
	SendFailedChecks
	ExportPatch
	Unblock
	RunChecks
	FixChecks
	StartService
	StopService
	OpenEditor
	OpenFile
	OpenShell
	OpenFolder
	OpenConvoy
	OpenProject
	OpenAgents
	OpenSettings
	OpenDigest
	GoToNextTask
	CopyBranch
	CopyWorktree
	CopyID
	PutBack
	LeaveCheckout
	AutopilotOn
	AutopilotOff
	SetBudget
	EditBatch
	ShowGrants
	AcknowledgeAll
	Discard
	Restore
	Forget
)

// step is a row of the table.
type step struct {
	label string
	// labelFor replaces label where the words depend on the task.
	labelFor func(*Runner) string
	// perProject adds the project on screen to the label, in a linked task.
	perProject bool
	// op is what the engine must allow. It is empty for a step that the task's state never rules out.
	op task.Op

	// A step that is one request has call, with the words for while it runs and for its failure.
	call          call
	doing, failed string
	// done, if set, is a toast about what the call was made on, and undo the step that takes it back.
	done string
	undo offer.ID
	// Any other step has do.
	do func(*Runner)

	// menu is the step's place in the menu, if it has one. listed, if set, leaves it out where it is of no use.
	menu   *menuEntry
	listed func(*Runner) bool
	// bulk is set for a step that can be taken on several tasks at once.
	bulk *bulkRule
}

// call asks the engine to do one thing to a task.
type call func(*api.Client, context.Context, task.ID) (api.Closed, error)

func returningTask(f func(*api.Client, context.Context, task.ID) (api.Task, error)) call {
	return func(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
		return current.WithoutNotes(f(c, ctx, id))
	}
}

const carryOn = "Carry on with the task."

var table = []step{
	// The agent.
	Stop: {
		label: "Stop", op: task.OpStop, call: returningTask((*api.Client).Stop), doing: "Stopping…", failed: "Not stopped",
		bulk: &bulkRule{label: "Stop", done: "Stopped %s.", needs: "Select a task that is queued or working", order: api.QueuedFirst},
	},
	CancelResume: {label: "Do not go on by itself", call: returningTask((*api.Client).Stop), doing: "Stopping…", failed: "Not stopped"},
	Continue: {
		label: "Continue", op: task.OpContinue, do: continuing(api.Continuation{Prompt: carryOn}),
		menu: continueMenu, listed: (*Runner).isUnproven, doing: "Sending…", bulk: bulkContinue,
	},
	ContinueAfresh: {
		label: "Continue in a new conversation", op: task.OpContinue, menu: continueMenu,
		do: continuing(api.Continuation{Prompt: carryOn, NewConversation: true}),
	},
	ContinueInTerminal: {label: "Continue in my terminal", do: (*Runner).openTerminal, menu: continueMenu, listed: (*Runner).hasTerminal},
	HandOver:           {label: "Hand to…", op: task.OpContinue, do: (*Runner).askHandover, menu: continueMenu},
	AllowEdits: {
		label: "Allow edits and continue", op: task.OpContinue,
		do: continuing(api.Continuation{Prompt: "You may now edit files. " + carryOn, Mode: task.ModeEdit}),
	},
	AskForChanges: {label: "Ask for changes", op: task.OpContinue, do: func(r *Runner) { r.Composer.Prompt.Focus() }},
	ReviewPlan:    {label: "Review the plan", op: task.OpApprovePlan, do: (*Runner).reviewPlan},
	EndSession:    {label: "End session", op: task.OpEndSession, call: endSession, doing: "Ending the session…", failed: "Not ended"},
	AskOpinion:    {label: "Second opinion…", op: task.OpOpinion, do: (*Runner).askOpinion, menu: opinionMenu, listed: (*Runner).hasChanges},
	StopOpinion:   {label: "Stop reviewing", call: stopOpinion, doing: "Stopping…", failed: "Not stopped"},

	// The queue.
	Edit:        {label: "Edit…", op: task.OpEditQueued, do: (*Runner).edit, menu: editMenu},
	QueueDraft:  {label: "Add to the queue", op: task.OpQueueDraft, call: settingDraft(false), doing: "Saving…", failed: "Not changed"},
	MoveToFront: {label: "Move to the front", do: func(r *Runner) { r.moveBefore(0) }, menu: moveMenu, listed: func(r *Runner) bool { return r.place() > 0 }},
	MoveUp:      {label: "Move up", do: func(r *Runner) { r.moveBefore(r.place() - 1) }, menu: moveMenu, listed: func(r *Runner) bool { return r.place() > 1 }},
	MoveDown:    {label: "Move down", do: func(r *Runner) { r.moveBefore(r.place() + 2) }, menu: moveMenu, listed: (*Runner).hasTaskBehind},
	MakeDraft:   {label: "Move to drafts", op: task.OpMakeDraft, call: settingDraft(true), doing: "Saving…", failed: "Not changed", menu: moveMenu},

	// Merging.
	Review:        {label: "Review changes", do: (*Runner).review},
	Merge:         {labelFor: (*Runner).mergeLabel, op: task.OpMerge, do: (*Runner).mergeNow, menu: mergeMenu, listed: (*Runner).mergesAtOnce},
	MergeOptions:  {label: "Merge options…", op: task.OpMerge, do: (*Runner).showMergeOptions, menu: mergeMenu, listed: (*Runner).hasReadyWork},
	MergeUnproven: {label: "Merge unproven…", op: task.OpMerge, do: (*Runner).showMergeOptions, menu: mergeMenu, listed: (*Runner).isUnproven},
	QueueMerge: {
		label: "Add to the merge queue…", op: task.OpQueueMerge, do: (*Runner).showMergeQueue, doing: "Queueing…", menu: mergeMenu,
		listed: func(r *Runner) bool {
			return r.Task.Allows(task.OpMerge) && r.mergesAtOnce() && !r.Task.MergeQueue.Pending()
		},
		bulk: &bulkRule{
			label: "Merge", done: "Added %s to the merge queue.", needs: "Select a ready task with changes",
			useful: func(t *api.Task) bool { return t.Stat.Files > 0 && !t.MergeQueue.Pending() },
			order:  oldestFirst, callAll: queueMerges,
		},
	},
	LeaveMergeQueue: {label: "Take out of the queue", do: (*Runner).leaveMergeQueue},
	CloseAsMerged:   {label: "Close as merged", op: task.OpMerge, do: func(r *Runner) { r.merge(r.Task.Task, api.Merge{}) }},
	Unmerge: {
		label: "Undo the merge", op: task.OpUnmerge, call: returningTask((*api.Client).Unmerge), doing: "Undoing…", failed: "Not undone",
		menu: mergeMenu,
	},
	UpdateFromBase: {label: "Update from base", op: task.OpUpdate, do: updating(api.UpdateFromBase{}), menu: mergeMenu},
	CatchUp:        {label: "Catch up with the remote", op: task.OpUpdate, do: updating(api.UpdateFromBase{Fetch: true}), menu: mergeMenu},
	Resolve:        {label: "Ask the agent to resolve", op: task.OpResolve, do: func(r *Runner) { r.resolve(r.Task.ID, api.UpdateFromBase{}) }, doing: "Asking…", bulk: bulkResolve},
	ResolveByHand:  {label: "Resolve by hand", op: task.OpUpdate, do: updating(api.UpdateFromBase{ByHand: true})},

	// The remote.
	Push: {label: "Push the branch", perProject: true, op: task.OpPush, do: (*Runner).pushNow, menu: pushMenu, listed: (*Runner).hasChanges},
	ProposePull: {
		label: "Open a pull request…", perProject: true, op: task.OpPush, do: (*Runner).proposePull, menu: pushMenu,
		listed: func(r *Runner) bool { return r.hasChanges() && !r.Part().PullRequest.Live() },
	},
	ShowPull: {
		label: "Show the pull request…", perProject: true, do: (*Runner).showPull, menu: pushMenu,
		listed: func(r *Runner) bool { return r.Part().PullRequest != nil },
	},
	BrowsePull:       {label: "Open in the browser", do: (*Runner).browsePull},
	SendFailedChecks: {label: "Send failed checks to the agent", op: task.OpContinue, do: func(r *Runner) { r.sendFeedback(r.Part().ID, api.Feedback{}) }},
	ExportPatch:      {label: "Export a patch…", do: (*Runner).exportPatch, menu: pushMenu, listed: (*Runner).hasChanges},

	// The project's commands.
	Unblock: {labelFor: (*Runner).unblockLabel, op: task.OpUnblock, do: (*Runner).unblock, menu: manageMenu},
	RunChecks: {
		label: "Run checks again", op: task.OpCheck, call: returningTask((*api.Client).RunChecks), doing: "Starting…", failed: "Not checked",
		menu: checksMenu, listed: func(r *Runner) bool { return r.Task.HasChecks() },
	},
	FixChecks:    {label: "Send failures to the agent", op: task.OpContinue, call: returningTask((*api.Client).FixChecks), doing: "Sending…", failed: "Not sent", bulk: bulkFixChecks},
	StartService: {label: "Start the run command", do: (*Runner).startService, menu: serviceMenu, listed: (*Runner).hasIdleService},
	StopService:  {label: "Stop the run command", do: (*Runner).stopService, menu: serviceMenu, listed: func(r *Runner) bool { return r.Task.Port != 0 }},

	// Other places.
	OpenEditor: {label: "Open in editor", do: opening(api.Open{In: api.InEditor}), menu: openMenu, listed: (*Runner).hasWorktree},
	OpenFile:   {label: "Open this file in editor", do: func(r *Runner) { r.Open(r.Changes.Spot()) }, menu: openMenu, listed: (*Runner).showsFile},
	OpenShell:  {label: "Open in terminal", do: opening(api.Open{In: api.InTerminal}), menu: openMenu, listed: (*Runner).hasWorktree},
	OpenFolder: {label: "Open in file manager", do: opening(api.Open{In: api.InFiles}), menu: openMenu, listed: (*Runner).hasWorktree},
	OpenConvoy: {
		label: "Open its convoy", do: func(r *Runner) { r.Session.ShowConvoy(r.Task.Convoy) },
		menu: openMenu, listed: func(r *Runner) bool { return r.Task.Convoy != "" },
	},
	OpenProject:  {label: "Open project settings", do: (*Runner).openProject, menu: openMenu, listed: (*Runner).hasProject},
	OpenAgents:   {label: "Open Agents", do: func(r *Runner) { r.Session.ShowAgents() }},
	OpenDigest:   {label: "Open the digest", do: func(r *Runner) { r.Session.ShowDigest() }},
	OpenSettings: {label: "Open Settings", do: func(r *Runner) { r.ShowSettings() }},
	GoToNextTask: {label: "Go to the next task", do: func(r *Runner) { r.ShowNextTask() }},
	CopyBranch: {
		label: "Copy branch name", do: func(r *Runner) { r.copy("branch name", r.Task.Branch) },
		menu: copyMenu, listed: func(r *Runner) bool { return r.Task.Branch != "" && r.isOpen() },
	},
	CopyWorktree: {
		label: "Copy worktree path", perProject: true, do: func(r *Runner) { r.copy("worktree path", r.Part().Worktree) },
		menu: copyMenu, listed: func(r *Runner) bool { return r.Task.Worktree != "" && r.isOpen() },
	},
	CopyID: {label: "Copy task id", do: func(r *Runner) { r.copy("task id", string(r.Task.ID)) }, menu: copyMenu},

	// The user's own checkout.
	PutBack: {
		label: "Put my work back", op: task.OpPutBack, call: puttingBack(api.PutBack{}), doing: "Putting back…", failed: "Not put back",
		menu: manageMenu,
	},
	LeaveCheckout: {
		label: "Leave my checkout as it is", op: task.OpPutBack, call: puttingBack(api.PutBack{Leave: true}), doing: "Saving…", failed: "Not changed",
		menu: manageMenu, listed: (*Runner).hasOpenHarms,
	},

	// The task itself.
	AutopilotOn: {
		label: "Switch the autopilot on", op: task.OpAutopilot, call: settingAutopilot(true), doing: "Saving…", failed: "Not changed",
		menu: manageMenu, listed: func(r *Runner) bool { return !r.Task.Autopilot.On() },
	},
	AutopilotOff: {
		label: "Switch the autopilot off", op: task.OpAutopilot, call: settingAutopilot(false), doing: "Saving…", failed: "Not changed",
		menu: manageMenu, listed: func(r *Runner) bool { return r.Task.Autopilot.On() },
	},
	SetBudget: {
		label: "Set a budget…", do: (*Runner).edit,
		menu: manageMenu, listed: func(r *Runner) bool { return r.isOpen() && !r.Task.Allows(task.OpEditQueued) },
	},
	EditBatch: {
		label: "Change the batch's limits…", do: (*Runner).editBatch,
		menu: manageMenu, listed: func(r *Runner) bool { return r.isOpen() && r.Task.Batch != "" },
	},
	ShowGrants: {
		label: "Permissions…", do: (*Runner).showGrants,
		menu: manageMenu, listed: (*Runner).isOpen,
	},
	AcknowledgeAll: {
		label: "Acknowledge all messages", do: func(r *Runner) { r.Acknowledge() },
		menu: manageMenu, listed: func(r *Runner) bool { return r.Task.Mail.ForUser > 0 },
	},
	Discard: {
		label: "Discard", op: task.OpDiscard, call: (*api.Client).Discard, doing: "Discarding…", failed: "Not discarded",
		done: "Discarded %s.", undo: Restore, menu: discardMenu,
		bulk: &bulkRule{label: "Discard", done: "Discarded %s.", needs: "Select a draft, or a task that has finished or stopped"},
	},
	Restore: {
		label: "Restore", op: task.OpRestore, call: returningTask((*api.Client).Restore), doing: "Restoring…", failed: "Not restored",
		bulk: &bulkRule{label: "Restore", done: "Restored %s.", needs: "Select a discarded task"},
	},
	Forget: {label: "Forget for good…", op: task.OpForget, do: (*Runner).confirmForget, menu: discardMenu},
}
