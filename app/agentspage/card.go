package agentspage

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// card is one agent's row, with its settings folded under it.
type card struct {
	kit.Card
	frame
	id task.AgentID

	name                *kit.Paragraph
	status              *kit.Status
	facts               *kit.Label
	note, abilities     *kit.Paragraph
	detail, problem     *kit.Paragraph
	missing             *fyne.Container
	check, find, toggle *kit.Button
	summary             *fyne.Container
	accountNames        *kit.Label
	settings            *fyne.Container

	installer  *installer
	quota      *quota
	executable *executable
	accounts   *accounts
	custom     *customSettings
}

func newCard(f frame, agent api.Agent) *card {
	c := &card{
		frame: f, id: agent.ID, problem: kit.Problem(), name: kit.NewParagraph("", kit.Subtitle),
		status: kit.NewStatus(kit.MarkIdle, ""), facts: kit.NewLabel("", kit.Secondary), detail: kit.NewParagraph("", kit.Secondary),
		note: kit.NewParagraph("", kit.Secondary), accountNames: kit.NewWord("", kit.Secondary),
		abilities: kit.NewParagraph("", kit.Secondary),
		quota:     newQuota(f, agent.ID), accounts: newAccounts(f, agent.ID), custom: newCustomSettings(f, agent.ID),
	}
	c.name.MaxLines = 2
	c.installer = newInstaller(f, agent.ID, func() { c.reveal(c.Container) })
	c.check = kit.NewButton("Check CLI", kit.Plain, c.checkAgain)
	c.executable = newExecutable(f, agent.ID, c.checkAgain)
	c.find = kit.NewButton("Find CLI", kit.Plain, func() {
		c.unfold(true)
		c.executable.search()
	})
	c.toggle = kit.NewButton("Settings", kit.Plain, func() {
		c.unfold(c.settings.Hidden)
		if c.settings.Visible() {
			kit.Focus(c.executable.path)
		}
	})
	install := kit.NewButton("How to install", kit.Link, func() {
		if address, err := url.Parse(agent.InstallURL); err == nil && address.Scheme == "https" {
			c.say(c.problem, fyne.CurrentApp().OpenURL(address))
		}
	})
	c.missing = kit.Flow(2, onRow(kit.Row(0, kit.NewWord("Not found in PATH or the usual folders.", kit.Secondary))), install)
	c.accountNames.MaxWidth = 420
	c.summary = kit.Row(2, c.accountNames, kit.NewButton("Add account", kit.Link, c.addAccount))
	c.settings = kit.Column(12, kit.NewLine(), c.executable.Container, c.accounts.Container, labelled("Abilities", kit.Pad(c.abilities, 7, 0, 0, 0)), c.custom.Container)
	c.settings.Hide()

	first := newHead(kit.Row(12, kit.Width(nameWidth, c.name), kit.Width(160, c.status)),
		kit.Row(0, kit.Grow(kit.Column(1, c.facts, c.detail, c.missing))), kit.Row(8, c.installer.offer, c.check, c.find, c.toggle))
	c.Card = kit.NewCard(kit.Column(0,
		kit.Stack(kit.Strut(c.toggle.MinSize()), first),
		indented(kit.Column(0, kit.Pad(c.note, 2, 0, 0, 0), kit.Pad(c.quota.Container, 4, 0, 0, 0), kit.Pad(c.summary, 2, 0, 0, 0), kit.Pad(c.problem, 4, 0, 0, 0))),
		kit.Pad(c.installer.Container, 8, 0, 4, 0),
		kit.Pad(c.settings, 10, 0, 4, 0)))
	return c
}

func (c *card) show(agent api.Agent) {
	c.name.Text = c.session.AgentName(agent.ID)
	c.status.Set(kit.AgentMark(agent.Status), agent.Status.Label())
	c.showFindings(agent)
	c.abilities.Text = abilities(agent)

	// The practice agent is part of Drover, so it has no executable to choose or check.
	works := agent.Status == task.AgentAvailable || agent.Status == task.AgentChecking
	c.toggle.Hidden = agent.Scripted
	c.check.Hidden = agent.Scripted || !works
	c.find.Hidden = works
	c.executable.find.Hidden = !works
	c.executable.check.Hidden = works
	c.check.SetDisabled("")
	if agent.Status == task.AgentChecking {
		c.check.SetDisabled("A check is already running.")
	}

	names := []string{"CLI sign-in"}
	for _, account := range agent.Accounts {
		names = append(names, account.Name+" (key in the system keychain)")
	}
	c.accountNames.Text = "Accounts: " + strings.Join(names, " · ") + " ·"
	c.summary.Hidden = len(agent.Accounts) == 0 || c.settings.Visible()
	if c.settings.Hidden {
		c.executable.reset(agent)
	}
	c.installer.show(agent)
	c.accounts.show(agent)
	c.custom.show(agent)
}

// showFindings puts the engine's guidance on the agent's own row.
func (c *card) showFindings(agent api.Agent) {
	facts := slices.DeleteFunc([]string{agent.Version, c.host.Short(agent.Path)}, func(fact string) bool { return fact == "" })
	c.facts.Text = strings.Join(facts, " · ")
	c.missing.Hidden = true
	detail := agent.Detail
	switch {
	case agent.Scripted:
		c.facts.Text = "Built in. It calls no model, and follows a script on the sample project."
	case agent.Path == "" && agent.ConfiguredPath == "" && agent.InstallURL != "" && strings.Contains(detail, agent.InstallURL):
		// The link and the buttons are the rest of the engine's advice.
		c.missing.Hidden = false
		detail = ""
	case agent.Status != task.AgentAvailable && agent.Path != "" && strings.Contains(detail, agent.Path):
		c.facts.Text = ""
		detail = strings.ReplaceAll(detail, agent.Path, c.host.Short(filepath.Clean(agent.Path)))
	}
	c.note.Say("")
	if agent.Status == task.AgentAvailable {
		c.note.Say(strings.TrimSpace(detail + " " + agent.Caveat))
		detail = ""
	}
	c.facts.Hidden = c.facts.Text == ""
	c.detail.Say(detail)
}

func (c *card) checkAgain() {
	session.Do(c.session, nil, func(ctx context.Context, client *api.Client) error {
		return client.CheckAgent(ctx, c.id)
	}, func(err error) { c.say(c.problem, err) })
}

func (c *card) unfold(open bool) {
	c.settings.Hidden = !open
	c.Box.Border = theme.Line
	if open {
		c.Box.Border = theme.Dim
	} else {
		c.accounts.form.close()
		c.executable.forgetCandidates()
	}
	c.show(c.session.Agent(c.id))
	c.refresh()
	if open {
		c.reveal(c.Container)
	}
}

func (c *card) addAccount() {
	c.unfold(true)
	c.accounts.form.open("")
}
