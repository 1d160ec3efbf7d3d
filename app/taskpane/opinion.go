package taskpane

import (
	"context"
	"fmt"
	"slices"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/textview/markdown"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (p *Pane) offerOpinion() {
	id := p.task.ID
	key := "opinion/" + string(id)
	focus := kit.NewField("What should it look at most? (optional)")
	focus.SetText(p.session.Draft(key))
	focus.OnChanged = func(text string) { p.session.SetDraft(key, text) }
	p.askForAgent(agentQuestion{
		title: "Get a second opinion", action: "Review", more: focus,
		purpose: "Another agent reads the changes in a throwaway copy. Its findings arrive as comments, for you to accept or dismiss.",
		answer: func(o task.Options) {
			o.Mode = task.ModeDefault
			request, awaitEdits := api.NewOpinion{Options: o, Focus: focus.Text}, p.session.AfterEdits(o.Agent)
			p.perform(id, "Asking…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
				awaitEdits(ctx)
				_, err := c.AskOpinion(ctx, id, request)
				return api.Closed{}, err
			}, func(_ api.Closed, err error) {
				if err != nil {
					p.tell(id, problem("No second opinion", err))
				} else {
					p.session.SetDraft(key, "")
				}
			})
		},
	})
}

func (p *Pane) stopOpinion() {
	id := p.task.ID
	p.perform(id, "Stopping…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		_, err := c.StopOpinion(ctx, id)
		return api.Closed{}, err
	}, p.orTell(id, "Not stopped"))
}

// opinionMessage says how the newest second opinion stands, until it is dismissed or the work moves on.
func (p *Pane) opinionMessage() message {
	o, v := p.task.Opinion, p.visit(p.task.ID)
	if o == nil || p.task.State.Closed() {
		return message{}
	}
	m := message{mark: kit.StateMark(o.State), title: "Second opinion by " + p.session.AgentName(o.Agent), aside: o.Summary()}
	if o.State.Active() {
		if v.awaitedOpinion = o.Number; !o.Started.IsZero() {
			m.aside = p.session.Since(o.Started) + " · " + m.aside
		}
		m.offer = step{label: "Stop reviewing", do: p.stopOpinion}
		return m
	}
	if v.dismissedOpinion == o.Number || o.After != p.task.Attempts && v.awaitedOpinion != o.Number {
		return message{}
	}
	m.dismiss = func() {
		v.dismissedOpinion = o.Number
		p.render()
	}
	switch {
	case o.State != task.Ready:
		m.aside = ""
		if m.say(o.Summary()); p.task.State.Settled() {
			m.offer = step{label: "Ask again…", do: p.offerOpinion}
		}
	case o.Unparsed:
		m.mark, m.aside, m.offer = kit.MarkNote, "", step{label: "Show it", do: p.showComments}
		m.say(o.Summary())
	case o.Findings > 0:
		m.mark, m.aside = kit.Mark{Icon: theme.IconComment, Color: theme.Accent}, ""
		m.offer = step{label: "Show " + task.Count(o.Findings, "finding"), do: p.showComments}
	}
	return m
}

func (p *Pane) showComments() {
	p.SelectTab(changesTab)
	p.changes.ShowComments()
}

// opinionRows is the evidence for the opinions on one attempt's work, each with its whole answer.
func (e *evidenceTab) opinionRows(attempt int) (rows []textview.Row) {
	for _, o := range slices.Backward(e.opinions) {
		if o.After != attempt || o.Verdict == nil {
			continue
		}
		outcome := words.Outcome(*o.Verdict)
		if o.State() == task.Ready {
			outcome = "Turn validated"
		}
		heading := subheading(fmt.Sprintf("Second opinion by %s · %s · %s", e.session.AgentName(o.Agent), outcome, o.Verdict.Usage))
		heading.Above, heading.Below = 16, 4
		rows = append(rows, heading)
		for _, said := range append([]string{o.Verdict.Detail}, o.Warnings...) {
			if said != "" {
				rows = append(rows, textview.Row{Wrap: true}.Lines(said, secondary)...)
			}
		}
		rows = append(rows, markdown.Rows(o.Verdict.Result)...)
	}
	return rows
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
