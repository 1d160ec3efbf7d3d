package agentspage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// accounts lists whom an agent can run as. Nothing here is ever "connected": only a turn proves access.
type accounts struct {
	*fyne.Container
	frame
	id task.AgentID

	shown    []task.Account
	named    *fyne.Container
	ownNote  *kit.Paragraph
	add      *fyne.Container
	form     *keyForm
	removing *progress
	problem  *kit.Paragraph
	// leaveKey is offered when the keychain refused a removal.
	leaveKey *kit.Button
}

func newAccounts(f frame, id task.AgentID) *accounts {
	a := &accounts{
		frame: f, id: id, named: kit.Column(6), ownNote: kit.NewParagraph("", kit.Secondary),
		removing: newProgress(f.refresh), problem: kit.Problem(), leaveKey: kit.NewButton("Remove and leave the key", kit.Plain, nil),
	}
	add := kit.NewButton("Add account", kit.Link, func() { a.form.open("") })
	a.form = newKeyForm(f, id, func() { a.show(f.session.Agent(id)) }, func() { kit.HandFocus(add) })
	a.add = kit.Row(0, add)
	a.leaveKey.Hide()
	a.Container = labelled("Accounts",
		accountRow("CLI sign-in", a.ownNote), a.named, a.removing.Container,
		kit.Column(0, a.problem, kit.Row(0, kit.Pad(a.leaveKey, 6, 0, 0, 0)), a.add, a.form.Container))
	return a
}

func accountRow(name string, rest ...fyne.CanvasObject) *fyne.Container {
	return inset(kit.Row(8, append([]fyne.CanvasObject{kit.Width(144, kit.NewLabel(name, kit.Strong))}, rest...)...))
}

func (a *accounts) show(agent api.Agent) {
	a.ownNote.Text = "Whatever " + agent.Name + " itself is signed in to. Drover does not read that; a task proves it."
	a.add.Hidden = len(agent.Providers) == 0 || a.form.Visible()
	a.named.Hidden = len(agent.Accounts) == 0
	if slices.EqualFunc(a.shown, agent.Accounts, func(x, y task.Account) bool { return x.Name == y.Name && x.KeySaved.Equal(y.KeySaved) }) {
		return
	}
	a.shown = agent.Accounts
	a.named.Objects = nil
	for _, account := range agent.Accounts {
		facts := fmt.Sprintf("%s key in the system keychain, saved %s. No plan quota.",
			providerName(agent, account.Provider), account.KeySaved.Local().Format("2 Jan 2006"))
		a.named.Objects = append(a.named.Objects, accountRow(account.Name, kit.NewParagraph(facts, kit.Secondary),
			kit.NewButton("Replace key", kit.Link, func() { a.form.open(account.Name) }),
			kit.NewButton("Remove", kit.Link, func() { a.confirmRemoval(account.Name) })))
	}
}

func providerName(agent api.Agent, id string) string {
	for _, provider := range agent.Providers {
		if provider.ID == id {
			return provider.Name
		}
	}
	return id
}

func (a *accounts) confirmRemoval(name string) {
	kit.Confirm(kit.CanvasOf(a.Container), "Remove the account "+name+"?",
		"Its key is deleted from the keychain, and so is its private home, with the CLI's settings and conversations. This cannot be undone.",
		kit.NewButton("Remove account", kit.Danger, func() { a.remove(name, api.AccountRemoval{}) }))
}

func (a *accounts) remove(name string, how api.AccountRemoval) {
	a.leaveKey.Hidden = true
	a.removing.start("Removing " + name + "…")
	session.Call(a.session, &a.removing.Latest, func(ctx context.Context, c *api.Client) (task.Account, error) {
		return c.RemoveAccount(ctx, a.id, name, how)
	}, func(_ task.Account, err error) {
		a.removing.stop()
		refusal, refused := errors.AsType[*task.Refusal](err)
		a.leaveKey.Hidden = !refused || refusal.Code != task.CodeKeychain
		a.leaveKey.OnTapped = func() { a.remove(name, api.AccountRemoval{LeaveKey: true}) }
		if err == nil && a.form.replacing == name {
			a.form.close()
		}
		a.say(a.problem, err)
	})
	a.say(a.problem, nil)
}
