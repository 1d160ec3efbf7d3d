package taskpane

import (
	"cmp"
	"strings"

	"drover/app/kit"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// statusMessage says where the task stands.
func (p *Pane) statusMessage() banner.Message {
	t := p.task
	m := banner.Message{Mark: kit.TaskMark(t.Task), Title: t.Label()}
	switch {
	case t.State.Active():
		p.describeWork(&m)
	case t.MergeQueue.Pending() || t.Rechecking != "":
		return p.leavingMessage()
	case t.InTerminal:
		m.Mark = kit.Mark{Icon: theme.IconAgents, Color: theme.Accent}
		m.Title = "Open in your terminal"
		m.Say("Leave the CLI there to continue, merge or discard the task here. Drover does not judge those turns, but their edits count as changes.")
	case t.State == task.Ready && t.LostTo != "":
		m.Say("Another task of this race was merged, and only one may land. To land this one instead, undo that merge.")
		m.Offer = offer.Offer{Label: "Show that task", Do: func() { p.session.ShowTask(t.LostTo) }}
	case t.State == task.Ready && len(t.Held) > 0:
		m.Aside = "Mark the file as viewed to release it."
		for _, held := range t.Held[:min(len(t.Held), task.NamedFindings)] {
			m.Say(held.Sentence())
		}
	case t.State == task.Ready && t.Edited:
		m.Aside = "Edited since the validated turn · " + words.Size(p.task.Changed())
	case t.State == task.Ready && p.task.Changed().Files == 0:
		m.Title = "Finished with no changes"
		m.Proofs = p.proofs()
		m.Say("The agent ended its turn properly but changed no file, so there is nothing to merge.")
	case t.State == task.Ready:
		m.Proofs = p.proofs()
		m.Aside = words.Size(p.task.Changed())
	case t.State == task.NeedsAttention:
		if t.Reason != "" {
			m.Title += ": " + strings.ToLower(t.Reason.Label())
		}
		m.Say(t.Detail, t.Advice)
		if v := t.LastAttempt().Verdict; v != nil && !v.ResetsAt.IsZero() {
			m.Aside = "Resets at " + words.Moment(v.ResetsAt, p.session.Now())
		}
	case t.State == task.Stopped:
		m.Say(cmp.Or(t.Detail, "The attempt was stopped. Its work is kept."), t.Advice)
	case t.State == task.Merged && t.Linked != nil:
		m.Mark.Color = theme.OK
		m.Aside = words.Size(t.Stat)
		m.Say(mergedParts(t.Task))
	case t.State == task.Merged:
		m.Mark.Color = theme.OK
		m.Aside = words.Size(t.Stat)
		if t.Target != "" {
			m.Title += " into " + t.Target
		}
		if t.Merged != "" {
			m.Aside = "Commit " + task.Clip(t.Merged, 8) + " · " + m.Aside
		}
	case t.State == task.Discarded:
		m.Aside = "Its work is kept, and Restore brings it back."
	}
	if t.HookReport != "" {
		m.Lines = append(m.Lines, banner.Line{Text: t.HookReport, Verbatim: true})
	}
	if t.Checks == task.StandingNone && (t.State == task.Ready || t.State == task.Merged) && !t.InTerminal {
		m.Aside = strings.TrimSuffix("Not checked · "+m.Aside, " · ")
	}
	p.describeCommands(&m)
	p.describeQueueing(&m)
	p.describePlanning(&m)
	p.describeBlocks(&m)
	p.describeHarms(&m)
	if !m.Offer.Exists() {
		m.Offer = p.steps.MergeLink()
	}
	if len(t.History) == t.Attempts && !t.State.Closed() {
		m.Warn(t.LastAttempt().Warnings...)
	}
	return m
}

// leavingMessage shows the progress of a merge, or of the checks before a push or in the rehearsal.
func (p *Pane) leavingMessage() banner.Message {
	t := p.task
	m := banner.Message{Mark: kit.MarkWorking, Title: "Checking before the push", Aside: t.Activity, Offer: offer.Offer{Label: "Cancel", Do: t.Visit().Cancel}}
	if t.Autopilot.On() && t.Visit().Cancel == nil {
		// No push was begun here, so this is most likely the rehearsal. The sentence below says which.
		m.Title = "Checking again"
	}
	if t.MergeQueue.Pending() {
		m.Title = t.MergeQueue.Label()
		m.Offer.Do = p.steps.Offer(steps.LeaveMergeQueue).Do
	}
	if t.MergeQueue.Pending() && t.Rechecking != "" {
		m.Title = "Checking before the merge"
	}
	m.Say(t.Rechecking)
	return m
}

// proofs lists what is known to hold of a ready task. Work that no check has passed gets no tick.
func (p *Pane) proofs() []string {
	if !p.task.Proven() {
		return nil
	}
	proofs := []string{"Turn validated", "Checks passed"}
	if p.task.Caveat != "" {
		// Drover cannot see every way in which this agent's turn may have gone wrong.
		proofs = proofs[1:]
	}
	if o := p.task.Outlook; o != nil && o.Target != "" && o.Landed == "" && len(o.Conflicts)+len(o.LandsAfter) == 0 && p.task.Changed().Files > 0 {
		proofs = append(proofs, "Merges cleanly")
	}
	return proofs
}

func (p *Pane) describeWork(m *banner.Message) {
	t := p.task
	var parts []string
	if t.State != task.Queued && !t.Started.IsZero() {
		parts = append(parts, p.session.Since(t.Started))
	}
	if t.Retrying {
		m.Mark = kit.MarkCaution
		m.Title = "Retrying its provider"
	}
	if silence := p.session.Silence(t.Task); silence != "" {
		m.Mark = kit.MarkCaution
		parts = append(parts, "No output for "+silence)
	}
	if t.Activity != "" {
		parts = append(parts, t.Activity)
	}
	m.Aside = strings.Join(parts, " · ")
}

// mergedParts says where each project of a merged linked task landed.
func mergedParts(t api.Task) string {
	var landed []string
	for _, part := range t.Linked {
		if part.Merged != "" {
			landed = append(landed, part.Name+" into "+part.Target+" as "+part.Merged[:8])
		}
	}
	return strings.Join(landed, " · ")
}
