package taskpane

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// asks lists what the user can respond to. Permission requests come first, because they expire.
func (p *Pane) asks() (all []ask) {
	t := p.task
	if t.InTerminal {
		return nil
	}
	for _, r := range t.Requests {
		if r.Open() || t.State.Settled() {
			all = append(all, p.petition(r))
		}
	}
	for _, q := range t.Questions {
		all = append(all, p.question(q))
	}
	return all
}

func askPrefix(id task.ID) string { return "answer/" + string(id) + "/" }

func askKey(id task.ID, number int) string { return askPrefix(id) + strconv.Itoa(number) }

func (p *Pane) question(q task.Question) ask {
	t := p.task
	a := ask{
		key: askKey(t.ID, q.Number), mark: kit.StateMark(task.Waiting), title: p.session.AgentName(t.Agent) + " asks", text: q.Text,
		lead: t.State.Active() || t.Action == task.ActionAnswer,
	}
	if t.State.Settled() {
		a.title, a.aside = p.session.AgentName(t.Agent)+" asked", "Its turn has ended. Your answer continues the task."
		if len(t.Questions) > 1 {
			a.aside = "Its turn has ended. It goes on once all are answered."
		}
	}
	a.answer = func(text string) {
		p.perform(t.ID, "Sending…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return noteless(c.Answer(ctx, t.ID, api.Answer{Number: q.Number, Text: text}))
		}, p.orTellElse(t.ID, "Not answered", func() {
			// What was typed beside a choice, or since, is kept.
			if key := askKey(t.ID, q.Number); p.session.Draft(key) == text {
				p.session.SetDraft(key, "")
			}
		}))
	}
	return a.withChoices(q.Choices)
}

func (p *Pane) petition(r task.Petition) ask {
	t := p.task
	offer := func(label string, choice task.Choice) step {
		return step{label: label, do: func() {
			p.perform(t.ID, "Sending…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
				return noteless(c.Decide(ctx, t.ID, api.Ruling{Numbers: []int{r.Number}, Choice: choice}))
			}, p.orTell(t.ID, "Not decided"))
		}}
	}
	a := ask{key: askKey(t.ID, r.Number), mark: kit.Mark{Icon: theme.IconShield, Color: theme.Warning}, text: r.Exact(), mono: true}
	var facts []string
	if r.Open() {
		left := max(r.Deadline.Sub(p.session.Now()), 0).Round(time.Second)
		a.title, a.lead = p.session.AgentName(t.Agent)+" asks to "+r.Wish(), true
		facts = append(facts, p.session.Since(p.session.Now().Add(-left))+" left to answer")
		a.steps = []step{offer("Allow once", task.AllowOnce), offer("Allow for this task", task.AllowForTask), offer("Deny", task.Deny)}
	} else {
		a.title, a.lead = p.session.AgentName(t.Agent)+" asked to "+r.Wish(), t.Action == task.ActionAllow
		facts = append(facts, "Nobody answered")
		a.steps = []step{offer("Allow and continue", task.AllowOnce)}
	}
	// So that nobody allows more than they saw.
	if lines := strings.Count(r.Target, "\n") + 1; lines > 1 {
		facts = append(facts, task.Count(lines, "line"))
	} else if length := len([]rune(r.Target)); length > 200 {
		facts = append(facts, task.Count(length, "character"))
	}
	if !strings.HasSuffix(r.Wish(), r.Permission) && !strings.HasPrefix(r.Wish(), "use ") {
		facts = append(facts, task.OneLine(r.Permission, 40))
	}
	if r.Operation == task.OpConnection && r.Open() {
		facts = append(facts, "“For this task” covers any arguments")
	}
	a.aside = strings.Join(facts, " · ")
	return a
}

// showAsking keeps the card on what it shows, for as long as that is open.
func (p *Pane) showAsking() { p.showAsk(0) }

func (p *Pane) showNextAsk() {
	p.showAsk(1)
	p.relayout()
}

func (p *Pane) showAsk(ahead int) {
	all, card := p.asks(), p.askCard
	sameTask := p.askedIn == p.task.ID
	p.askedIn = p.task.ID
	if len(all) == 0 {
		card.putAway()
		p.askPlace.Hide()
		return
	}
	p.askPlace.Show()
	at := (max(slices.IndexFunc(all, func(a ask) bool { return a.key == card.shown.key }), 0) + ahead) % len(all)
	if sameTask && ahead == 0 && all[at].key != card.shown.key {
		card.swapped = p.session.Now()
	}
	card.show(all[at], at, len(all), p.visit(p.task.ID).doing)
	// With two boxes, an answer would often go into the wrong one. But whoever stopped the turn may have something else to say.
	awaited := len(p.task.Questions) > 0 && p.task.State != task.Stopped
	if c := kit.CanvasOf(p); awaited && p.composer.blank() && (c == nil || c.Focused() != p.composer.prompt.Input()) {
		if p.composer.box.Hide(); p.composer.waiting.Hidden {
			p.composer.Hide()
		}
	}
}

// rescueAnswers moves what was typed for a question that has gone into the composer, where it can still be sent.
func (p *Pane) rescueAnswers() {
	t := p.task
	if p.visit(t.ID).doing != "" {
		return // It may be the answer that is being sent.
	}
	var left []string
	for key := range p.session.State().Drafts {
		if strings.HasPrefix(key, askPrefix(t.ID)) && !slices.ContainsFunc(t.Questions, func(q task.Question) bool { return askKey(t.ID, q.Number) == key }) {
			left = append(left, key)
		}
	}
	slices.Sort(left)
	for _, key := range left {
		if typed := p.session.Draft(key); strings.TrimSpace(typed) != "" {
			p.composer.add(typed)
		}
		p.session.SetDraft(key, "")
	}
}

// answerTyped sends the answer if the keyboard is in its box, and reports whether it is.
func (p *Pane) answerTyped() bool {
	c := kit.CanvasOf(p)
	if c == nil || !p.askCard.Visible() || c.Focused() != p.askCard.box.Input() {
		return false
	}
	p.askCard.sendTyped()
	return true
}

func (p *Pane) askingMenu(add func(offered bool, label string, action func())) {
	id := p.task.ID
	add(len(p.task.Grants) > 0 && !p.task.State.Closed(), "Take back "+task.Count(len(p.task.Grants), "permission"), func() {
		p.request(id, (*api.Client).RevokeGrants, "Taking back…", "Not taken back")
	})
}
