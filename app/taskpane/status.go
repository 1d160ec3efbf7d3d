package taskpane

import (
	"cmp"
	"strings"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/task"
)

// statusMessage says where the task stands.
func (p *Pane) statusMessage() message {
	t := p.task
	m := message{mark: kit.TaskMark(t.Task), title: t.Label()}
	switch {
	case t.State.Active():
		p.describeWork(&m)
	case t.MergeQueue.Pending() || t.Rechecking != "":
		return p.leavingMessage()
	case t.InTerminal:
		m.mark, m.title = kit.Mark{Icon: theme.IconAgents, Color: theme.Accent}, "Open in your terminal"
		m.say("Leave the CLI there to continue, merge or discard the task here. Drover does not judge those turns, but their edits count as changes.")
	case t.State == task.Ready && len(t.Held) > 0:
		m.aside = "Mark the file as viewed to release it."
		for _, held := range t.Held[:min(len(t.Held), task.NamedFindings)] {
			m.say(held.Sentence())
		}
	case t.State == task.Ready && t.Edited:
		m.aside = "Edited since the validated turn · " + words.Size(p.stat())
	case t.State == task.Ready && p.stat().Files == 0:
		m.title, m.proofs = "Finished with no changes", p.proofs()
		m.say("The agent ended its turn properly but changed no file, so there is nothing to merge.")
	case t.State == task.Ready:
		m.proofs, m.aside = p.proofs(), words.Size(p.stat())
	case t.State == task.NeedsAttention:
		if t.Reason != "" {
			m.title += ": " + strings.ToLower(t.Reason.Label())
		}
		m.say(t.Detail, t.Advice)
		if v := p.verdict(); v != nil && !v.ResetsAt.IsZero() {
			m.aside = "Resets at " + words.Moment(v.ResetsAt, p.session.Now())
		}
	case t.State == task.Stopped:
		m.say(cmp.Or(t.Detail, "The attempt was stopped. Its work is kept."), t.Advice)
	case t.State == task.Merged && t.Linked != nil:
		m.mark.Color, m.aside = theme.OK, words.Size(t.Stat)
		m.say(mergedParts(t.Task))
	case t.State == task.Merged:
		if m.mark.Color, m.aside = theme.OK, words.Size(t.Stat); t.Target != "" {
			m.title += " into " + t.Target
		}
		if t.Merged != "" {
			m.aside = "Commit " + task.Clip(t.Merged, 8) + " · " + m.aside
		}
	case t.State == task.Discarded:
		m.aside = "Its work is kept, and Restore brings it back."
	}
	if t.Checks == task.StandingNone && (t.State == task.Ready || t.State == task.Merged) && !t.InTerminal {
		m.aside = strings.TrimSuffix("Not checked · "+m.aside, " · ")
	}
	p.describeCommands(&m)
	p.describeQueueing(&m)
	p.describePlanning(&m)
	if m.offer.do == nil {
		m.offer = p.landingOffer()
	}
	if n := len(t.History); n > 0 && n == t.Attempts && !t.State.Closed() {
		for _, warning := range t.History[n-1].Warnings {
			m.lines = append(m.lines, line{text: warning, warning: true})
		}
	}
	return m
}

// leavingMessage shows the progress of a merge, or of the checks before a push.
func (p *Pane) leavingMessage() message {
	t := p.task
	m := message{mark: kit.MarkWorking, title: "Checking before the push", aside: t.Activity, offer: step{label: "Cancel", do: p.visit(t.ID).cancel}}
	if t.MergeQueue.Pending() {
		m.title, m.offer.do = t.MergeQueue.Label(), p.leaveQueue
	}
	if t.MergeQueue.Pending() && t.Rechecking != "" {
		m.title = "Checking before the merge"
	}
	m.say(t.Rechecking)
	return m
}

// proofs lists what is known to hold of a ready task. Work that no check has passed gets no tick.
func (p *Pane) proofs() []string {
	if !p.task.Proven() {
		return nil
	}
	proofs := []string{"Turn validated", "Checks passed"}
	if o := p.task.Outlook; o != nil && o.Target != "" && o.Landed == "" && len(o.Conflicts) == 0 && p.stat().Files > 0 {
		proofs = append(proofs, "Merges cleanly")
	}
	return proofs
}

func (p *Pane) describeWork(m *message) {
	t := p.task
	var parts []string
	if t.State != task.Queued && !t.Started.IsZero() {
		parts = append(parts, p.session.Since(t.Started))
	}
	if t.Retrying {
		m.mark, m.title = kit.MarkCaution, "Retrying its provider"
	}
	if silence := p.session.Silence(t.Task); silence != "" {
		m.mark = kit.MarkCaution
		parts = append(parts, "No output for "+silence)
	}
	if t.Activity != "" {
		parts = append(parts, t.Activity)
	}
	m.aside = strings.Join(parts, " · ")
}

func (p *Pane) verdict() *task.Verdict {
	if n := len(p.task.History); n > 0 {
		return p.task.History[n-1].Verdict
	}
	return nil
}
