package asking

import (
	"context"
	"strings"
	"time"

	"drover/app/kit"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *Card) permission(r task.Petition) ask {
	t := c.task
	id := t.ID
	agent := c.session.AgentName(t.Agent)
	a := ask{key: DraftKey(id, r.Number), mark: kit.Mark{Icon: theme.IconShield, Color: theme.Warning}, request: &r.Request}
	if !r.Open() {
		a.title = agent + " asked to " + wish(r.Request)
		a.advised = t.Action == task.ActionAllow
		a.offers = []offer.Offer{{Label: "Allow and continue", Do: func() { c.decide(id, r, task.AllowOnce) }}}
		if r.Host() != "" {
			a.offers = append(a.offers, offer.Offer{Label: "Always for this project", Do: func() { c.decide(id, r, task.AllowForProject) }})
		}
		a.aside = facts("Nobody answered", r)
		return a
	}
	choose := func(label string, choice task.Choice) offer.Offer {
		return offer.Offer{Label: label, Do: func() { c.decide(id, r, choice) }}
	}
	left := max(r.Deadline.Sub(c.session.Now()), 0).Round(time.Second)
	a.title = agent + " asks to " + wish(r.Request)
	a.advised = true
	a.aside = facts(c.session.Since(c.session.Now().Add(-left))+" left to answer", r)
	a.offers = []offer.Offer{
		choose("Allow once", task.AllowOnce), choose("Allow for this task", task.AllowForTask),
		choose("Always for this project", task.AllowForProject), choose("Deny", task.Deny),
	}
	a.prefixes = c.prefixesOf(id, r)
	if c.explaining == a.key || c.session.Draft(a.key) != "" {
		a.answer = func(string) { c.decide(id, r, task.Deny) }
	} else {
		a.offers = append(a.offers, offer.Offer{Label: "Deny with a reason…", Do: func() { c.askForReason(a.key) }})
	}
	return a
}

// wish ends the card's title, which the request's target does not follow.
func wish(r task.Request) string {
	if r.Host() != "" {
		return "reach a host"
	}
	return r.Wish()
}

func (c *Card) askForReason(key string) {
	c.explaining = key
	c.task.Render()
	c.Box.Focus()
}

// facts returns what stands beside a request's title.
func facts(status string, r task.Petition) string {
	facts := []string{status}
	// The size is given so that nobody allows more than they saw.
	if lines := strings.Count(r.Target, "\n") + 1; lines > 1 {
		facts = append(facts, task.Count(lines, "line"))
	} else if length := len([]rune(r.Target)); length > 200 {
		facts = append(facts, task.Count(length, "character"))
	}
	if !r.WishNamesPermission() {
		facts = append(facts, task.OneLine(r.Permission, 40))
	}
	if r.Operation == task.OpConnection && r.Open() {
		facts = append(facts, "A lasting permission covers any arguments")
	}
	if r.Host() != "" && r.Open() {
		facts = append(facts, "“Once” lasts for this turn")
	}
	return strings.Join(facts, " · ")
}

// requestRows puts the folder first, where no long command can push it out of sight.
func requestRows(r task.Request) (rows []textview.Row) {
	add := func(text string, style textview.Style) {
		if text != "" {
			rows = append(rows, textview.Row{Wrap: true}.Lines(text, style)...)
		}
	}
	add(r.Where(), textview.Style{})
	add(r.Exact(), textview.Style{Mono: true})
	add(r.Why(), textview.Style{Color: theme.Dim})
	return rows
}

func (c *Card) decide(id task.ID, r task.Petition, choice task.Choice) {
	key := DraftKey(id, r.Number)
	ruling := api.Ruling{Numbers: []int{r.Number}, Choice: choice}
	switch choice {
	case task.Deny:
		ruling.Reason = c.session.Draft(key)
	case task.AllowForTask, task.AllowForProject:
		for _, prefix := range c.prefixesOf(id, r) {
			if strings.TrimSpace(prefix.text) != "" {
				ruling.Prefixes = append(ruling.Prefixes, prefix.text)
			}
		}
	}
	c.task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not decided",
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			return current.WithoutNotes(client.Decide(ctx, id, ruling))
		},
		OnSuccess: func() {
			if c.session.Draft(key) == ruling.Reason {
				c.session.SetDraft(key, "")
			}
		},
	})
}
