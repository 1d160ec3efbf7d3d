package taskpane

import (
	"path"

	"drover/app/kit"
	"drover/app/taskpane/landing"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// obstacleStep returns the step of a settled task that cannot simply be merged, if it is one.
func (p *Pane) obstacleStep() step {
	t := p.task
	switch o, entry := t.Outlook, t.MergeQueue; {
	case entry.Pending():
		return step{label: "Take out of the queue", do: p.leaveQueue, plain: true}
	case o != nil && o.Landed != "":
		return step{label: "Close as merged", do: func() { p.merge(t.ID, api.Merge{}) }}
	case t.Action == task.ActionResolve && !p.session.Agent(t.Agent).Scripted, t.State == task.Ready && o != nil && len(o.Conflicts) > 0:
		return p.resolveStep(api.UpdateFromBase{})
	case t.Action == task.ActionFixMerge && !p.session.Agent(t.Agent).Scripted:
		return step{label: "Ask the agent to fix it", do: p.resolveStep(api.UpdateFromBase{}).do}
	case t.Action == task.ActionFixMerge:
		return step{label: runChecksLabel, do: p.runChecks}
	case t.State == task.Ready && len(t.Held) > 0:
		return step{label: "Look at " + task.OneLine(path.Base(t.Held[0].Path), 24), do: func() { p.showFile(t.Held[0].Path) }}
	}
	return step{}
}

// landingStep returns the step of a ready task that has been looked at.
func (p *Pane) landingStep() step {
	t := p.part()
	switch pull := t.PullRequest; {
	case !pull.Live():
		return step{label: mergeLabel(t), do: p.mergeNow}
	case t.Unpushed:
		return step{label: "Push the changes", do: p.pushNow}
	case pull.With(task.RemoteFailed) != nil:
		return step{label: "Send failed checks to the agent", do: func() { p.sendFeedback(t.ID, api.Feedback{}) }}
	}
	return step{label: "Open in the browser", do: func() { landing.Browse(p.session, t.PullRequest.URL) }}
}

// landingOffer is the link in the status banner.
func (p *Pane) landingOffer() step {
	switch t := p.task; {
	case t.State == task.Merged:
		return step{label: "Undo", do: func() { p.unmerge(t.ID) }}
	case t.State == task.Ready && p.stat().Files > 0 && !t.InTerminal && (p.obstacleStep().do == nil || len(t.Held) > 0 && !t.MergeQueue.Pending()):
		return step{label: "Merge options…", do: p.shapeMerge}
	case t.Action == task.ActionResolve && !t.InTerminal:
		return step{label: "I have resolved it…", do: p.shapeMerge}
	}
	return step{}
}

func (p *Pane) landingMenu(add func(offered bool, label string, action func())) {
	t := p.task
	idle := t.State.Settled() && !t.InTerminal
	hasWork, ready := idle && p.stat().Files > 0, t.State == task.Ready
	add(hasWork && ready && t.Target != "", mergeLabel(t.Task), p.mergeNow)
	add(hasWork && ready, "Merge options…", p.shapeMerge)
	add(idle && !ready, "Merge unproven…", p.shapeMerge)
	add(hasWork && ready && t.Target != "" && !t.MergeQueue.Pending(), "Add to the merge queue…", func() {
		landing.ShowQueue(kit.CanvasOf(p), p.session, t.Project, t.ID)
	})
	add(t.State == task.Merged, "Undo the merge", func() { p.unmerge(t.ID) })
	add(idle, "Update from base", p.updateFromBase)
	pull := p.part().PullRequest
	add(hasWork, p.ofPart("Push the branch"), p.pushNow)
	add(hasWork && !pull.Live(), p.ofPart("Open a pull request…"), p.proposePull)
	add(pull != nil, p.ofPart("Show the pull request…"), p.showPull)
	add(p.stat().Files > 0, "Export a patch…", func() { landing.ShowExport(kit.CanvasOf(p), p.session, p.Host, t.Task) })
}

func (p *Pane) showLanding() {
	p.outlook.show(p.outlookMessage())
	p.remote.show(p.remoteMessage())
}

// outlookMessage says what a merge would meet, or what the merge queue made of it.
func (p *Pane) outlookMessage() (m message) {
	o, entry := p.task.Outlook, p.task.MergeQueue
	switch {
	case entry.Pending() || p.task.Action == task.ActionFixMerge:
		// The status says it all.
		return m
	case entry != nil && (o == nil || len(o.Conflicts) == 0 && o.Landed == ""):
		m = message{mark: kit.MarkProblem, title: "The merge queue did not merge it", dismiss: p.leaveQueue}
		m.say(entry.Detail)
		return m
	case o == nil:
		return m
	case o.Landed != "":
		return message{mark: kit.Mark{Icon: theme.IconMerge, Color: theme.OK}, title: "Already in " + o.LandedIn, aside: "Commit " + task.Clip(o.Landed, 8) + " brought these changes."}
	case len(o.Conflicts) > 0:
		m = message{mark: kit.MarkCaution, title: "Conflicts with " + o.Target, aside: task.Names(o.Conflicts, 5), offer: p.byHandStep(api.UpdateFromBase{})}
	case len(o.LandedParts) > 0:
		m = message{mark: kit.MarkCaution, title: "Already merged: " + task.Names(o.LandedParts, 5), aside: "A merge lands the other projects."}
	case len(o.Clashes) == 1:
		other := o.Clashes[0]
		return message{mark: kit.MarkCaution, title: "Conflicts with another task", aside: task.OneLine(other.Title, 40) + " · " + task.Names(other.Files, 3),
			offer: step{label: "Show it", do: func() { p.session.ShowTask(other.Task) }}}
	case len(o.Clashes) > 1:
		m = message{mark: kit.MarkCaution, title: "Conflicts with " + task.Count(len(o.Clashes), "other task")}
	}
	if m.offer.label == p.nextStep().label {
		m.offer = step{}
	}
	for _, sentence := range (&task.Outlook{Clashes: o.Clashes}).Sentences() {
		m.lines = append(m.lines, line{text: sentence, warning: true})
	}
	return m
}

// remoteMessage says where the task stands on its remote.
func (p *Pane) remoteMessage() (m message) {
	t := p.part()
	switch v, pull := p.visit(t.ID), t.PullRequest; {
	case v.cancel != nil && t.Rechecking != "":
		// The status shows the checks, and offers to cancel them.
		return m
	case v.cancel != nil:
		return message{mark: kit.MarkWorking, title: v.doing, aside: "Waiting for the remote.", offer: step{label: "Cancel", do: v.cancel}}
	case pull != nil:
		m = message{mark: landing.PullMark(pull), title: p.ofPart(pull.Name()), aside: pull.Summary(), offer: step{label: "Checks and comments…", do: p.showPull}}
		m.say(pull.Problem)
	case t.Pushed != nil && t.State.Settled():
		m = message{mark: kit.Mark{Icon: theme.IconUp, Color: theme.Dim}, title: p.ofPart("Pushed to " + t.Pushed.Remote), aside: "Commit " + task.Clip(t.Pushed.Commit, 8),
			offer: step{label: "Open a pull request…", do: p.proposePull}}
	}
	if t.Unpushed && t.State.Settled() {
		m.aside += " · newer work is not pushed"
	}
	return m
}
