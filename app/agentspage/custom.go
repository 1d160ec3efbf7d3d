package agentspage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// customForm adds a program that speaks the Agent Client Protocol.
type customForm struct {
	*fyne.Container
	frame
	open                     *kit.Button
	opener                   *fyne.Container
	card                     kit.Card
	name, program, arguments *kit.Field
	problem                  *kit.Paragraph
	adding, picking          session.Latest
}

func newCustomForm(f frame) *customForm {
	c := &customForm{frame: f, problem: kit.Problem()}
	c.name = f.draft("agent/name", "As lists should show it, such as Goose", c.submit)
	c.program = f.draft("agent/program", "A full path, or a name to look for", c.submit)
	c.arguments = f.draft("agent/arguments", "Those that make it speak ACP, such as --acp", c.submit)
	c.open = kit.NewButton("Add another agent (ACP)", kit.Link, func() {
		c.unfold(true)
		c.reveal(c.Container)
		kit.Focus(c.name)
	})
	c.open.Icon = theme.IconPlus
	c.opener = kit.Row(0, c.open)
	c.card = kit.NewCard(kit.Pad(kit.Column(8,
		kit.NewLabel("Add another agent", kit.Subtitle),
		kit.NewParagraph("Any program that speaks the Agent Client Protocol. It runs on its own sign-in. Its arguments are stored and shown, so keep keys out of them.", kit.Secondary),
		labelled("Name", c.name),
		labelled("Program", kit.Row(8, kit.Grow(c.program), kit.NewButton("Choose a file…", kit.Plain, c.pick))),
		labelled("Arguments", c.arguments, c.problem),
		indented(kit.Row(8, kit.NewButton("Add agent", kit.Plain, c.submit), kit.NewButton("Cancel", kit.Quiet, func() { c.unfold(false) })))), 4, 0, 4, 0))
	kit.OnEscape(func() { c.unfold(false) }, c.name, c.program, c.arguments)
	c.card.Hide()
	c.Container = kit.Column(0, c.opener, c.card.Container)
	return c
}

func (c *customForm) unfold(open bool) {
	c.picking.Cancel()
	c.card.Hidden = !open
	c.opener.Hidden = open
	c.say(c.problem, nil)
	if !open {
		kit.HandFocus(c.open)
	}
}

func (c *customForm) pick() {
	session.Go(c.session, &c.picking, func(ctx context.Context) (string, error) {
		return c.host.PickFile(ctx, "Choose the agent's program")
	}, func(path string, err error) {
		c.say(c.problem, err)
		if path != "" {
			c.program.SetText(path)
		}
	})
}

func (c *customForm) submit() {
	agent, err := c.read()
	c.say(c.problem, err)
	if err != nil || c.adding.Busy() {
		return
	}
	session.Call(c.session, &c.adding, func(ctx context.Context, client *api.Client) (api.Agent, error) {
		return client.AddAgent(ctx, api.NewAgent{CustomAgent: agent})
	}, func(_ api.Agent, err error) {
		c.say(c.problem, err)
		if err == nil {
			for _, field := range []*kit.Field{c.name, c.program, c.arguments} {
				field.SetText("")
			}
			c.unfold(false)
		}
	})
}

func (c *customForm) read() (agent task.CustomAgent, err error) {
	agent.Name = task.OneLine(c.name.Text, 60)
	agent.Program = c.host.Path(c.program.Text)
	agents := c.session.Agents()
	switch {
	case agent.Name == "":
		return agent, errors.New("Give the agent a name.")
	case slices.ContainsFunc(agents, func(a api.Agent) bool { return strings.EqualFold(a.Name, agent.Name) }):
		return agent, fmt.Errorf("There is already an agent called %s; choose another name.", agent.Name)
	case agent.Program == "":
		return agent, errors.New("Give the program's full path, or a name to look for.")
	}
	agent.ID = freeID(agent.Name, agents)
	agent.Args, err = task.SplitArguments(c.arguments.Text)
	return agent, err
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// freeID makes the id by which the command line knows an agent.
func freeID(name string, taken []api.Agent) task.AgentID {
	stem := cmp.Or(strings.Trim(task.Clip(notInID.ReplaceAllString(strings.ToLower(name), "-"), 28), "-"), "agent")
	id := task.AgentID(stem)
	for n := 2; slices.ContainsFunc(taken, func(a api.Agent) bool { return a.ID == id }); n++ {
		id = task.AgentID(stem + "-" + strconv.Itoa(n))
	}
	return id
}
