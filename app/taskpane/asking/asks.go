package asking

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"drover/app/kit"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// buttonChoices is how many characters of choices fit on buttons. More are listed, and the buttons numbered.
const buttonChoices = 72

// ask is one question or permission request, as the card shows it.
type ask struct {
	// key tells it from every other, and names its draft.
	key          string
	mark         kit.Mark
	title, aside string
	text         string
	// request stands in the place of text, and prefixes are what the user may allow with it.
	request  *task.Request
	prefixes []prefix
	// offers become buttons, and the first stands out if advised is set.
	offers  []offer.Offer
	advised bool
	// answer, if set, takes typed text.
	answer  func(string)
	choices []string
}

func draftPrefix(id task.ID) string { return "answer/" + string(id) + "/" }

// DraftKey names what is typed in answer to a question, among the session's drafts.
func DraftKey(id task.ID, number int) string { return draftPrefix(id) + strconv.Itoa(number) }

// asks lists what the user can respond to. Permission requests come first, because they expire.
func (c *Card) asks() (all []ask) {
	t := c.task
	if t.InTerminal {
		return nil
	}
	for _, r := range t.Requests {
		if r.Open() || t.State.Settled() {
			all = append(all, c.permission(r))
		}
	}
	for _, q := range t.Questions {
		all = append(all, c.question(q))
	}
	return all
}

func (c *Card) question(q task.Question) ask {
	t := c.task
	id := t.ID
	agent := c.session.AgentName(t.Agent)
	a := ask{
		key: DraftKey(id, q.Number), mark: kit.StateMark(task.Waiting), title: agent + " asks", text: q.Text, choices: q.Choices,
		advised: t.State.Active() || t.Action == task.ActionAnswer,
		answer:  func(text string) { c.answer(id, q.Number, text) },
	}
	if t.State.Settled() {
		a.title = agent + " asked"
		a.aside = "Its turn has ended. Your answer continues the task."
		if len(t.Questions) > 1 {
			a.aside = "Its turn has ended. It goes on once all are answered."
		}
	}
	numbered := len([]rune(strings.Join(q.Choices, "    "))) > buttonChoices
	for i, choice := range q.Choices {
		label := choice
		if numbered {
			label = strconv.Itoa(i + 1)
			a.text += "\n" + label + ". " + choice
		}
		a.offers = append(a.offers, offer.Offer{Label: label, Do: func() { c.answer(id, q.Number, choice) }})
	}
	return a
}

func (c *Card) answer(id task.ID, number int, text string) {
	c.task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not answered",
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			return current.WithoutNotes(client.Answer(ctx, id, api.Answer{Number: number, Text: text}))
		},
		OnSuccess: func() {
			// What was typed beside a choice, or since, is kept.
			if key := DraftKey(id, number); c.session.Draft(key) == text {
				c.session.SetDraft(key, "")
			}
		},
	})
}

// TakeLeftovers removes and returns what was typed for questions and requests that have gone, so that it can still be sent.
func (c *Card) TakeLeftovers() (texts []string) {
	t := c.task
	if t.Visit().Doing != "" {
		return nil // It may be the answer that is being sent.
	}
	c.forgetPrefixes()
	var keys []string
	for key := range c.session.State().Drafts {
		stillAsked := func(q task.Question) bool { return DraftKey(t.ID, q.Number) == key }
		stillOpen := func(r task.Petition) bool { return r.Open() && DraftKey(t.ID, r.Number) == key }
		if strings.HasPrefix(key, draftPrefix(t.ID)) && !slices.ContainsFunc(t.Questions, stillAsked) && !slices.ContainsFunc(t.Requests, stillOpen) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if typed := c.session.Draft(key); strings.TrimSpace(typed) != "" {
			texts = append(texts, typed)
		}
		c.session.SetDraft(key, "")
	}
	return texts
}
