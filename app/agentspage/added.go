package agentspage

import (
	"cmp"
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// customSettings is the part of a card that only an added agent has.
type customSettings struct {
	*fyne.Container
	frame
	id               task.AgentID
	command, problem *kit.Paragraph
}

func newCustomSettings(f frame, id task.AgentID) *customSettings {
	c := &customSettings{frame: f, id: id, command: kit.NewParagraph("", kit.Secondary), problem: kit.Problem()}
	c.Container = labelled("Added by you", kit.Row(8, c.command, kit.NewButton("Remove agent", kit.Plain, c.remove)), c.problem)
	return c
}

func (c *customSettings) show(agent api.Agent) {
	c.Hidden = agent.Custom == nil
	if c.Hidden {
		return
	}
	words := append([]string{c.host.Short(cmp.Or(agent.ConfiguredPath, agent.Custom.Program))}, agent.Custom.Args...)
	c.command.Text = fmt.Sprintf("Runs %s · its id is %s", task.JoinArguments(words), agent.ID)
}

func (c *customSettings) remove() {
	s := c.session
	agent := c.session.Agent(c.id)
	if agent.Custom == nil {
		return
	}
	again := api.NewAgent{CustomAgent: *agent.Custom}
	again.Program = cmp.Or(agent.ConfiguredPath, again.Program)
	undo := func() {
		session.Call(s, nil, func(ctx context.Context, client *api.Client) (api.Agent, error) {
			return client.AddAgent(ctx, again)
		}, func(_ api.Agent, err error) { s.Report(err) })
	}
	session.Do(s, nil, func(ctx context.Context, client *api.Client) error { return client.RemoveAgent(ctx, c.id) }, func(err error) {
		c.say(c.problem, err)
		if err == nil {
			s.Toast(session.Toast{Text: "Removed " + agent.Name + " from Drover. Its program is untouched.", Undo: undo})
		}
	})
}
