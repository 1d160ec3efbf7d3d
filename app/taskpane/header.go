package taskpane

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/offer"
	"drover/app/theme"
	"drover/convoy/task"
)

// header is the task's title, its facts and its buttons.
type header struct {
	*fyne.Container
	title            *kit.Label
	facts            *kit.Paragraph
	edit, more, next *kit.Button
	// unconfined marks a task whose last attempt had no sandbox and no prompts.
	unconfined *kit.Status

	session *session.Session
	// swapped is when the next step last changed under the pointer.
	swapped time.Time
}

func newHeader(s *session.Session, showMenu func()) *header {
	h := &header{
		session: s, title: kit.NewLabel("", kit.Title), facts: kit.NewParagraph("", kit.Secondary),
		more: kit.NewIconButton(theme.IconMore, "More actions", kit.Plain, showMenu), next: kit.NewButton("", kit.Primary, nil),
	}
	h.edit = kit.NewButton("Open in editor", kit.Plain, nil)
	h.facts.MaxLines = 2
	h.unconfined = kit.NewStatus(kit.MarkCaution, "Unconfined")
	h.Container = kit.Column(2, kit.Row(8, h.title, h.unconfined, h.edit, h.more, h.next), h.facts)
	return h
}

func (h *header) show(title, facts string, next offer.Offer, doing string) {
	h.title.Text = title
	h.facts.Text = facts
	if h.next.Hovered && h.next.Text != cmp.Or(doing, next.Label) {
		h.swapped = h.session.Now()
	}
	h.next.Text = next.Label
	h.next.Kind = kit.Primary
	h.next.Hidden = !next.Exists()
	h.next.OnTapped = func() {
		if next.Exists() && h.session.Now().Sub(h.swapped) >= offer.ReactionTime {
			next.Do()
		}
	}
	if next.Plain {
		h.next.Kind = kit.Plain
	}
	h.next.SetDisabled(doing)
	if doing != "" {
		h.next.Text = doing
	}
	h.Refresh()
}

// facts returns "project · branch · agent · attempts · tokens · cost".
func (p *Pane) facts() string {
	t := p.task
	project := task.ProjectName(t.Repo)
	if known, ok := p.session.Project(t.Project); ok {
		project = known.Name
	}
	facts := []string{cmp.Or(task.OneLine(t.LinkedNames(), 48), task.OneLine(project, 32))}
	if t.Autopilot.On() && !t.State.Closed() {
		facts = append(facts, "on autopilot")
	}
	if t.Folder != "" && t.Linked == nil {
		facts = append(facts, "in "+task.OneLine(t.Folder, 32))
	}
	if t.Branch != "" && !p.compact {
		facts = append(facts, task.OneLine(t.Branch, 36))
	}
	if o := t.Outlook; o != nil && o.Behind > 0 && o.Landed == "" {
		facts = append(facts, task.Count(o.Behind, "commit")+" behind "+task.OneLine(o.Target, 24))
	}
	facts = append(facts, p.session.AgentName(t.Agent))
	// The composer has the mode's switch only between turns, and the unconfined mode has its own mark.
	if t.AwaitsTurnEnd() && t.Mode != task.ModeFullUnconfined {
		facts = append(facts, kit.ModeOption(t.Mode).Label)
	}
	if !t.Unstarted() {
		facts = append(facts, task.Count(t.Attempts, "attempt"))
	}
	return strings.Join(append(facts, spent(p.turns())...), " · ")
}

// turns returns all that spent tokens on the task.
func (p *Pane) turns() []task.Attempt {
	turns := slices.Clone(p.task.History)
	for _, o := range p.task.Opinions {
		if o.Executable != "" {
			turns = append(turns, o.Attempt)
		}
	}
	return turns
}

// spent adds up the judged attempts. A sum that misses one says so.
func spent(history []task.Attempt) []string {
	var total task.Usage
	var judged bool
	var someTokens, someCost string
	for _, a := range history {
		if a.Verdict == nil {
			continue
		}
		judged = true
		total = total.Plus(a.Verdict.Usage)
		if a.Verdict.Usage.Input == nil || a.Verdict.Usage.Output == nil {
			someTokens = "at least "
		}
		if a.Verdict.Usage.CostUSD == nil {
			someCost = "at least "
		}
	}
	if !judged {
		return nil
	}
	if total.Input == nil && total.Output == nil && total.CostUSD == nil {
		return []string{"usage unknown"}
	}
	tokens := "tokens unknown"
	cost := task.Cost(total.CostUSD)
	if sum := (task.Usage{Input: total.Input}).Plus(task.Usage{Input: total.Output}).Input; sum != nil {
		tokens = someTokens + task.Tokens(sum) + " tokens"
	}
	// "At least" cannot stand before a cost that is unknown, or that is given as under a cent.
	if usd := total.CostUSD; usd != nil && (*usd == 0 || *usd >= 0.005) {
		cost = someCost + cost
	}
	return []string{tokens, cost}
}
