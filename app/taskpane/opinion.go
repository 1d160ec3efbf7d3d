package taskpane

import (
	"drover/app/kit"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/theme"
	"drover/convoy/task"
)

// opinionMessage says how the newest second opinion stands, until it is dismissed or the work moves on.
func (p *Pane) opinionMessage() banner.Message {
	o := p.task.Opinion
	v := p.task.Visit()
	if o == nil || p.task.State.Closed() {
		return banner.Message{}
	}
	m := banner.Message{Mark: kit.StateMark(o.State), Title: "Second opinion by " + p.session.AgentName(o.Agent), Aside: o.Summary()}
	if o.State.Active() {
		v.AwaitedOpinion = o.Number
		if !o.Started.IsZero() {
			m.Aside = p.session.Since(o.Started) + " · " + m.Aside
		}
		m.Offer = p.steps.Offer(steps.StopOpinion)
		return m
	}
	if v.DismissedOpinion == o.Number || o.After != p.task.Attempts && v.AwaitedOpinion != o.Number {
		return banner.Message{}
	}
	m.Dismiss = func() {
		v.DismissedOpinion = o.Number
		p.render()
	}
	switch {
	case o.State != task.Ready:
		m.Aside = ""
		m.Say(o.Summary())
		m.Offer = p.steps.Offer(steps.AskOpinion).As("Ask again…")
	case o.Unparsed:
		m.Mark = kit.MarkNote
		m.Aside = ""
		m.Offer = offer.Offer{Label: "Show it", Do: p.showComments}
		m.Say(o.Summary())
	case o.Findings > 0:
		m.Mark = kit.Mark{Icon: theme.IconComment, Color: theme.Accent}
		m.Aside = ""
		m.Offer = offer.Offer{Label: "Show " + task.Count(o.Findings, "finding"), Do: p.showComments}
	}
	return m
}

func (p *Pane) showComments() {
	p.SelectTab(tab.Changes)
	p.changes.ShowComments()
}
