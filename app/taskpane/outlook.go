package taskpane

import (
	"drover/app/kit"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/landing"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/theme"
	"drover/convoy/task"
)

// outlookMessage says what a merge would meet, or what the merge queue made of it.
func (p *Pane) outlookMessage() (m banner.Message) {
	o := p.task.Outlook
	entry := p.task.MergeQueue
	switch {
	case entry.Pending() || p.task.Action == task.ActionFixMerge:
		// The status says it all.
		return m
	case entry != nil && (o == nil || len(o.Conflicts) == 0 && o.Landed == ""):
		m = banner.Message{Mark: kit.MarkProblem, Title: "The merge queue did not merge it", Dismiss: p.steps.Offer(steps.LeaveMergeQueue).Do}
		m.Say(entry.Detail)
		return m
	case o == nil:
		return m
	case o.Landed != "":
		return banner.Message{Mark: kit.Mark{Icon: theme.IconMerge, Color: theme.OK}, Title: "Already in " + o.LandedIn, Aside: "Commit " + task.Clip(o.Landed, 8) + " brought these changes."}
	case len(o.LandsAfter) > 0:
		m = banner.Message{Mark: kit.MarkInfo, Title: "Lands after " + task.Count(len(o.LandsAfter), "other task"),
			Aside: "It was fitted to that work. The digest merges them in order.", Offer: p.steps.Offer(steps.OpenDigest)}
	case o.CatchUpFirst:
		m = banner.Message{Mark: kit.MarkCaution, Title: o.RemoteLag(), Aside: "Until it catches up, the task conflicts in " + task.Names(o.Conflicts, 3) + "."}
	case len(o.Conflicts) > 0:
		m = banner.Message{Mark: kit.MarkCaution, Title: "Conflicts with " + o.Target, Aside: task.Names(o.Conflicts, 5), Offer: p.steps.Offer(steps.ResolveByHand)}
	case len(o.LandedParts) > 0:
		m = banner.Message{Mark: kit.MarkCaution, Title: "Already merged: " + task.Names(o.LandedParts, 5), Aside: "A merge lands the other projects."}
	case len(o.Clashes) == 1:
		other := o.Clashes[0]
		return banner.Message{Mark: kit.MarkCaution, Title: "Conflicts with another task", Aside: task.OneLine(other.Title, 40) + " · " + task.Names(other.Files, 3),
			Offer: offer.Offer{Label: "Show it", Do: func() { p.session.ShowTask(other.Task) }}}
	case len(o.Clashes) > 1:
		m = banner.Message{Mark: kit.MarkCaution, Title: "Conflicts with " + task.Count(len(o.Clashes), "other task")}
	case o.BehindRemote > 0:
		m = banner.Message{Mark: kit.MarkCaution, Title: o.RemoteLag(), Offer: p.steps.Offer(steps.CatchUp).As("Catch up")}
	case o.Omitted > 0:
		m = banner.Message{Mark: kit.MarkCaution, Title: o.Target + " lacks " + task.Count(o.Omitted, "commit") + " that the task stands on",
			Aside: "Only the task's own change lands.", Offer: p.steps.Offer(steps.UpdateFromBase)}
	}
	if m.Offer.ID == p.steps.Next().ID {
		m.Offer = offer.Offer{}
	}
	m.Warn((&task.Outlook{Clashes: o.Clashes}).Sentences()...)
	return m
}

// remoteMessage says where the task stands on its remote.
func (p *Pane) remoteMessage() (m banner.Message) {
	t := p.steps.Part()
	v := p.task.Visit()
	switch pull := t.PullRequest; {
	case v.Cancel != nil && t.Rechecking != "":
		// The status shows the checks, and offers to cancel them.
		return m
	case v.Cancel != nil:
		return banner.Message{Mark: kit.MarkWorking, Title: v.Doing, Aside: "Waiting for the remote.", Offer: offer.Offer{Label: "Cancel", Do: v.Cancel}}
	case pull != nil:
		m = banner.Message{Mark: landing.PullMark(pull), Title: p.steps.WithPart(pull.Name()), Aside: pull.Summary(), Offer: p.steps.Offer(steps.ShowPull).As("Checks and comments…")}
		m.Say(pull.Problem)
	case t.Pushed != nil && t.State.Settled():
		m = banner.Message{Mark: kit.Mark{Icon: theme.IconUp, Color: theme.Dim}, Title: p.steps.WithPart("Pushed to " + t.Pushed.Remote), Aside: "Commit " + task.Clip(t.Pushed.Commit, 8),
			Offer: p.steps.Offer(steps.ProposePull)}
	}
	if t.Unpushed && t.State.Settled() {
		m.Aside += " · newer work is not pushed"
	}
	return m
}
