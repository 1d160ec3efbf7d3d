package steps

import (
	"path"
	"slices"

	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
	"drover/convoy/task"
)

// Next returns the one sensible thing to do next, if there is any.
func (r *Runner) Next() offer.Offer {
	if r.hasOpenHarms() && r.Task.Allows(task.OpPutBack) {
		return r.Offer(PutBack)
	}
	if r.Task.State == task.Merged && r.Session.CountTasks("", task.GroupNeedsYou, task.GroupReady) > 0 {
		return r.Offer(GoToNextTask)
	}
	if !r.Task.Allows(task.OpContinue) {
		return first(r.Offer(Stop).Plainly(), r.Offer(QueueDraft), r.Offer(Restore))
	}
	return first(r.projectStep(), r.Offer(ReviewPlan), r.obstacleStep(), r.verdictStep())
}

func first(offers ...offer.Offer) offer.Offer {
	if at := slices.IndexFunc(offers, offer.Offer.Exists); at >= 0 {
		return offers[at]
	}
	return offer.Offer{}
}

// projectStep is the next step where the project's checks or settings decide it.
func (r *Runner) projectStep() offer.Offer {
	switch t := r.Task; {
	case t.MergeQueue.Pending():
	case t.State == task.NeedsAttention && t.Plan == nil && t.Allows(task.OpUnblock):
		return r.Offer(Unblock)
	case t.Action == task.ActionFixChecks && t.Checks == task.StandingFailed:
		return r.Offer(FixChecks)
	case t.Action == task.ActionFixChecks, t.Action == task.ActionRunChecks, r.hasReadyWork() && t.Checks.Unproven():
		return r.Offer(RunChecks)
	case t.Action == task.ActionOpenProject:
		return r.Offer(OpenProject)
	}
	return offer.Offer{}
}

// obstacleStep is the next step of a task that cannot simply be merged.
func (r *Runner) obstacleStep() offer.Offer {
	t := r.Task
	// An agent that only follows a script can mend nothing.
	scripted := r.Session.Agent(t.Agent).Scripted
	conflicts := t.State == task.Ready && t.Outlook != nil && len(t.Outlook.Conflicts) > 0
	switch {
	case t.MergeQueue.Pending():
		return r.Offer(LeaveMergeQueue).Plainly()
	case t.Outlook != nil && t.Outlook.Landed != "":
		return r.Offer(CloseAsMerged)
	case t.LostTo != "":
		return r.Offer(Discard).Plainly()
	case conflicts && t.Outlook.CatchUpFirst:
		return r.Offer(CatchUp)
	case conflicts && scripted:
		return r.Offer(ResolveByHand)
	case conflicts, t.Action == task.ActionResolve && !scripted:
		return r.Offer(Resolve)
	case t.Action == task.ActionFixMerge && scripted:
		return r.Offer(RunChecks)
	case t.Action == task.ActionFixMerge:
		return r.Offer(Resolve).As("Ask the agent to fix it")
	case t.State == task.Ready && len(t.Held) > 0:
		held := t.Held[0]
		label := "Look at " + task.OneLine(path.Base(held.Path), 24)
		if held.Task != "" {
			label = "Show the earlier task"
		}
		return offer.Offer{Label: label, Do: func() { r.showFile(held.Task, held.Path) }}
	}
	return offer.Offer{}
}

// verdictStep is the next step that the last turn's verdict advises.
func (r *Runner) verdictStep() offer.Offer {
	if r.Task.State == task.Ready {
		return r.readyStep()
	}
	switch r.Task.Action {
	case task.ActionAllow, task.ActionAnswer:
		// The card with the question has the step that is advised.
		return r.Offer(Continue).Plainly()
	case task.ActionAllowEdits:
		return r.Offer(AllowEdits)
	case task.ActionNewConversation:
		return r.Offer(ContinueAfresh)
	case task.ActionOpenAgents:
		return r.Offer(OpenAgents)
	}
	return r.Offer(Continue)
}

// readyStep leads through the review, and then to the merge or the pull request.
func (r *Runner) readyStep() offer.Offer {
	part := r.Part()
	switch unseen := r.unseenPart(); {
	case !r.hasChanges():
		return r.Offer(AskForChanges)
	case unseen != "":
		return offer.Offer{Label: "Review " + unseen, Do: func() {
			r.Changes.ShowPart(unseen)
			r.review()
		}}
	case r.Task.Reviewed() == "" && r.Task.Tab() != tab.Changes:
		return r.Offer(Review)
	case !part.PullRequest.Live() && r.landsAfterOthers():
		return r.Offer(OpenDigest)
	case !part.PullRequest.Live():
		return r.Offer(Merge)
	case part.Unpushed:
		return r.Offer(Push).As("Push the changes")
	case part.PullRequest.With(task.RemoteFailed) != nil:
		return r.Offer(SendFailedChecks)
	}
	return r.Offer(BrowsePull)
}

// landsAfterOthers reports a task that the rehearsal fitted to open tasks, and that cannot be merged before them.
func (r *Runner) landsAfterOthers() bool {
	return r.Task.Outlook != nil && len(r.Task.Outlook.LandsAfter) > 0
}

// unseenPart names a changed project of a linked task that has not been on screen, or is empty.
func (r *Runner) unseenPart() string {
	for _, part := range r.Task.Linked {
		onScreen := part.Name == r.Changes.Part() && r.Task.Tab() == tab.Changes
		if part.Stat.Files > 0 && r.Task.Seen(part.Name) == "" && !onScreen {
			return part.Name
		}
	}
	return ""
}

// MergeLink returns the status banner's link about merging, if there is one.
func (r *Runner) MergeLink() offer.Offer {
	t := r.Task
	// The merge options list the findings that hold a task, with their ways out.
	held := len(t.Held) > 0 && !t.MergeQueue.Pending()
	switch {
	case r.hasReadyWork() && (held || !r.obstacleStep().Exists() && !r.landsAfterOthers()):
		return r.Offer(MergeOptions)
	case t.Action == task.ActionResolve:
		return r.Offer(MergeOptions).As("I have resolved it…")
	}
	return r.Offer(Unmerge).As("Undo")
}
