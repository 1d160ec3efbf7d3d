package digestpage

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/app/kit"
	"drover/app/taskpane/asking"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// buttonChoices is how many characters of choices fit beside a title. More are listed, and the buttons numbered.
const buttonChoices = 48

func needMark(it *item) kit.Mark {
	switch it.need.Kind {
	case api.NeedQuestion:
		return kit.StateMark(task.Waiting)
	case api.NeedPermission, api.NeedCommands:
		return kit.Mark{Icon: theme.IconShield, Color: theme.Warning}
	case api.NeedPlan:
		return kit.MarkPlan
	case api.NeedHeld, api.NeedSecret:
		return kit.MarkHeld
	case api.NeedFailedCheck, api.NeedConflict:
		return kit.Mark{Icon: theme.IconCross, Color: theme.Error}
	case api.NeedRace:
		if it.task != nil {
			return kit.Mark{}
		}
	}
	return kit.MarkCaution
}

// question returns the one that an item asks, or nil.
func (it *item) question() *task.Question {
	if !it.needs(api.NeedQuestion) || it.task == nil || len(it.task.Questions) == 0 {
		return nil
	}
	return &it.task.Questions[0]
}

// petition returns the permission request that an item asks about, or nil.
func (it *item) petition() *task.Petition {
	if !it.needs(api.NeedPermission) || it.task == nil || len(it.task.Requests) == 0 {
		return nil
	}
	return &it.task.Requests[max(0, slices.IndexFunc(it.task.Requests, task.Petition.Open))]
}

func numberAsked(it *item) string {
	if q := it.question(); q != nil {
		return strconv.Itoa(q.Number)
	}
	if r := it.petition(); r != nil {
		return strconv.Itoa(r.Number)
	}
	return ""
}

func numbered(q *task.Question) bool {
	return len([]rune(strings.Join(q.Choices, "    "))) > buttonChoices
}

// needRows say what is wanted. What the user is asked to allow is never cut short.
func (p *Page) needRows(it *item) []textview.Row {
	wrapped := textview.Row{Wrap: true}
	if q := it.question(); q != nil {
		rows := wrapped.Lines(q.Text, dim)
		for i := 0; i < len(q.Choices) && numbered(q); i++ {
			rows = append(rows, wrapped.Lines(fmt.Sprint(i+1, ". ", q.Choices[i]), textview.Style{})...)
		}
		return rows
	}
	if r := it.petition(); r != nil {
		rows, _ := asking.Permission(p.session, p.turnTo(it.task.Task), *r)
		return rows
	}
	if it.need == nil || it.needs(api.NeedRace) && it.task != nil {
		return nil
	}
	rows := sentenceRows(it.need.Sentence)
	for _, command := range it.need.Commands {
		rows = append(rows, wrapped.Lines(command.Purpose.Label()+": "+command.Text, textview.Style{Mono: true})...)
	}
	if it.task != nil && it.task.Allows(task.OpUnblock) {
		rows = append(rows, wrapped.Lines("The sandbox kept out: "+strings.Join(task.BlockTargets(it.task.Blocks), ", "), dim)...)
	}
	if p.unfolded[it.key] == nil {
		return rows
	}
	for _, t := range it.need.Waiting {
		rows = append(rows, note{mark: kit.MarkIdle, text: t.Title}.row())
	}
	if it.needs(api.NeedPlan) && it.task.Plan != nil {
		rows = append(rows, wrapped.Lines(it.task.Plan.Text, textview.Style{})...)
	}
	return rows
}

// sentenceRows draws one of Drover's own sentences, with a tint behind the commands in it.
func sentenceRows(sentence string) []textview.Row {
	rows := textview.Row{Wrap: true, MarkColor: theme.Hover}.Lines(sentence, dim)
	for i := range rows {
		row := &rows[i]
		row.Spans = textview.WithCode(row.Text(), dim)
		start := 0
		for _, span := range row.Spans {
			if span.Mono {
				row.Marks = append(row.Marks, task.Range{Start: start, End: start + len(span.Text)})
			}
			start += len(span.Text)
		}
	}
	return rows
}

// offersOf returns an item's buttons, which the digits press. A Plain one is drawn as a link.
func (p *Page) offersOf(it *item) []offer.Offer {
	var offers []offer.Offer
	switch {
	case it.need != nil && it.task != nil:
		offers = p.taskOffers(it)
	case it.need != nil:
		offers = p.generalOffers(it)
	case it.part == api.PartAnswered:
		offers = []offer.Offer{p.step(it, steps.Discard).Plainly()}
	}
	return slices.DeleteFunc(offers, func(o offer.Offer) bool { return !o.Exists() })
}

func (p *Page) taskOffers(it *item) []offer.Offer {
	open := offer.Offer{Label: "Open", Do: func() { p.open(it) }, Plain: true}
	write := func(label string) offer.Offer {
		return offer.Offer{Label: label, Do: func() { p.write(it) }, Plain: true}
	}
	include := func(label string) offer.Offer {
		return offer.Offer{Label: label, Do: func() { p.setInclusion(it, task.Included, nil) }}
	}
	switch it.need.Kind {
	case api.NeedQuestion:
		return append(p.choices(it), write("Write an answer"))
	case api.NeedPermission:
		if r := it.petition(); r != nil {
			_, offers := asking.Permission(p.session, p.turnTo(it.task.Task), *r)
			return offers
		}
	case api.NeedPlan:
		return []offer.Offer{p.step(it, steps.ReviewPlan), open}
	case api.NeedHeld, api.NeedSecret:
		return p.findingOffers(it)
	case api.NeedFailedCheck:
		if it.need.Together {
			return []offer.Offer{p.step(it, steps.Resolve).As("Try again"), open}
		}
		return []offer.Offer{p.step(it, steps.FixChecks).As("Try again"), p.fallback(it), open}
	case api.NeedConflict:
		return []offer.Offer{p.step(it, steps.Resolve), open}
	case api.NeedRace:
		return []offer.Offer{include("Choose this one")}
	case api.NeedChecks:
		settings := offer.Offer{Label: "Add a check", Do: func() { p.session.ShowProjectSettings(it.task.Project) }, Plain: true}
		return []offer.Offer{include("Take it in unchecked"), settings}
	case api.NeedBudget:
		return []offer.Offer{p.step(it, steps.SetBudget), open}
	}
	if it.task.Hold == task.HoldEnvironment {
		return []offer.Offer{p.task.WithoutVariables(it.id()), open}
	}
	p.turnTo(it.task.Task)
	return []offer.Offer{p.step(it, p.runner.NextElsewhere().ID), p.fallback(it), open}
}

func (p *Page) choices(it *item) (offers []offer.Offer) {
	q := it.question()
	if q == nil {
		return nil
	}
	for i, choice := range q.Choices {
		label := choice
		if numbered(q) {
			label = strconv.Itoa(i + 1)
		}
		offers = append(offers, offer.Offer{Label: label, Do: func() { p.answer(it.id(), q.Number, choice, nil) }})
	}
	return offers
}

// fallback offers the agent that Settings names or, for failed checks, any other that is available.
func (p *Page) fallback(it *item) offer.Offer {
	login := it.need.Fallback
	p.turnTo(it.task.Task)
	if other := p.runner.OtherAgent(); login == nil && it.needs(api.NeedFailedCheck) && other != it.task.Agent {
		login = &task.Login{Agent: other}
	}
	if login == nil || !it.task.Allows(task.OpContinue) {
		return offer.Offer{}
	}
	return offer.Offer{Label: "Try with " + p.session.AgentName(login.Agent), Do: func() { p.runner.HandTo(it.id(), *login) }}
}

// findingOffers lets a weakened check or a likely secret be accepted only once its files are on the page.
func (p *Page) findingOffers(it *item) []offer.Offer {
	accept := offer.Offer{Label: "Accept the change", Do: func() { p.setInclusion(it, it.task.Inclusion, it.need.Accept) }}
	wanted := "Undo that, and make the checks pass without weakening them."
	if it.needs(api.NeedSecret) {
		accept.Label = "This is no secret"
		wanted = "Take it out of the work, and have the code read it from the environment instead."
	}
	prompt := "The reviewer sent this work back. Drover told them:\n\n" + it.need.Sentence + "\n\n" + wanted
	back := offer.Offer{Label: "Send back", Do: func() { p.runner.Send(it.id(), api.Continuation{Prompt: prompt}, nil) }}
	switch fold := p.unfolded[it.key]; {
	case fold == nil || !fold.read:
		return []offer.Offer{{Label: "Show the change", Do: func() { p.unfold(it) }}, back}
	case fold.excerpt.LacksPressing():
		return []offer.Offer{{Label: "Show the rest", Do: func() { p.readMore(it) }}, back}
	case len(it.need.Accept) == 0:
		return []offer.Offer{back}
	}
	return []offer.Offer{accept, back}
}

// generalOffers are for a need that is not about one task.
func (p *Page) generalOffers(it *item) []offer.Offer {
	need := it.need
	calling := func(label string, call func(context.Context, *api.Client) error) offer.Offer {
		return offer.Offer{Label: label, Do: func() { p.perform(it, call) }}
	}
	switch need.Kind {
	case api.NeedCommands:
		decide := func(label string, approve bool) offer.Offer {
			return calling(label, func(ctx context.Context, c *api.Client) error {
				_, err := c.AnswerCommands(ctx, need.Project, api.CommandAnswer{Commands: need.Commands, Approve: approve})
				return err
			})
		}
		return []offer.Offer{decide("Allow", true), decide("Decline", false)}
	case api.NeedRace:
		return nil
	case api.NeedCanary:
		release := calling("Release the rest", func(ctx context.Context, c *api.Client) error {
			_, err := c.ReleaseConvoy(ctx, need.Convoy, api.Release{})
			return err
		})
		return []offer.Offer{release, {Label: "Open the convoy", Do: func() { p.session.ShowConvoy(need.Convoy) }, Plain: true}}
	case api.NeedBudget:
		lift := func(label string, edit api.BatchEdit) offer.Offer {
			return calling(label, func(ctx context.Context, c *api.Client) error {
				_, err := c.EditBatch(ctx, need.Batch, edit)
				return err
			})
		}
		if need.PastDeadline() {
			return []offer.Offer{lift("Go on past the deadline", api.BatchEdit{Deadline: &time.Time{}})}
		}
		return []offer.Offer{
			calling("Double the budget", func(ctx context.Context, c *api.Client) error { return doubleBudget(ctx, c, need.Batch) }),
			lift("Go on with no budget", api.BatchEdit{Budget: &task.Budget{}}).Plainly(),
		}
	}
	resume := calling("Resume the queue", func(ctx context.Context, c *api.Client) error {
		_, err := c.ResumeQueue(ctx)
		return err
	})
	return []offer.Offer{resume, {Label: "Open Agents", Do: p.session.ShowAgents, Plain: true}}
}

func doubleBudget(ctx context.Context, c *api.Client, id task.BatchID) error {
	batch, err := c.Batch(ctx, id)
	if err != nil {
		return err
	}
	budget := batch.Allowance.Budget
	_, err = c.EditBatch(ctx, id, api.BatchEdit{Budget: &task.Budget{Tokens: 2 * budget.Tokens, CostUSD: 2 * budget.CostUSD}})
	return err
}
