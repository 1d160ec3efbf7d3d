package agentspage

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// keyForm adds an account, or replaces one's key. The key stays in its field
// and nowhere else: unlike all other typing, it is never a draft.
type keyForm struct {
	*fyne.Container
	frame
	id task.AgentID
	// toggled is told when the form opens or closes.
	toggled func()
	// closed passes the keyboard on.
	closed func()
	// replacing is empty for a new account.
	replacing string

	title            *kit.Label
	name, key        *kit.Field
	provider         *kit.Picker
	naming           *fyne.Container
	save             *kit.Button
	problem          *kit.Paragraph
	reaching, saving session.Latest
}

func newKeyForm(f frame, id task.AgentID, toggled, closed func()) *keyForm {
	k := &keyForm{
		frame: f, id: id, toggled: toggled, closed: closed, title: kit.NewLabel("", kit.Strong), key: kit.NewField("Paste the API key"),
		provider: kit.NewPicker("Provider", func(string) { f.refresh() }), problem: kit.Problem(),
	}
	k.name = f.draft("account/"+string(id), "Name, such as work", func() { kit.Focus(k.key) })
	k.key.Password = true
	k.key.OnSubmitted = func(string) { k.submit() }
	k.save = kit.NewButton("Save key", kit.Plain, k.submit)
	k.naming = kit.Row(8, kit.Grow(k.name), k.provider)
	cancel := kit.NewButton("Cancel", kit.Quiet, func() {
		k.close()
		f.refresh()
	})
	kit.OnEscape(cancel.OnTapped, k.name, k.key)
	k.Container = inset(kit.Column(8, k.title, k.naming, k.key, k.problem,
		kit.NewParagraph("The key goes to the system keychain and nowhere else. Only a task can prove that it works.", kit.Secondary),
		kit.Row(8, k.save, cancel, k.save.Reason())))
	k.Hide()
	return k
}

// open shows the form for a new account, or for the key of a named one.
func (k *keyForm) open(replacing string) {
	k.close()
	agent := k.session.Agent(k.id)
	if len(agent.Providers) == 0 {
		return
	}
	var providers []kit.Option
	for _, provider := range agent.Providers {
		providers = append(providers, kit.Option{Value: provider.ID, Label: provider.Name})
	}
	k.provider.SetOptions(providers)
	k.provider.SetValue(providers[0].Value)
	k.replacing = replacing
	k.Hidden = false
	k.naming.Hidden = replacing != ""
	k.provider.Hidden = len(providers) == 1
	first := k.name
	switch {
	case replacing != "":
		k.title.Text = "New key for " + replacing
		first = k.key
	case len(providers) == 1:
		k.title.Text = "New account with an API key from " + providers[0].Label
	default:
		k.title.Text = "New account with an API key"
	}
	k.toggled()
	k.report(nil)
	kit.Focus(first)

	// A keychain that is not there is better known before the key is fetched.
	session.Call(k.session, &k.reaching, func(ctx context.Context, c *api.Client) (api.Keychain, error) {
		return c.Keychain(ctx)
	}, func(keychain api.Keychain, err error) {
		if err == nil && !keychain.Reachable {
			k.report(errors.New(keychain.Detail))
		}
	})
}

// report keeps the form's buttons in sight, which a long refusal pushes down.
func (k *keyForm) report(err error) {
	k.say(k.problem, err)
	if k.Visible() {
		k.reveal(k.Container)
	}
}

func (k *keyForm) close() {
	k.reaching.Cancel()
	k.saving.Cancel()
	k.key.Password = true
	k.key.SetText("")
	k.save.SetDisabled("")
	wasOpen := k.Visible()
	k.Hidden = true
	k.toggled()
	if wasOpen {
		k.closed()
	}
}

func (k *keyForm) submit() {
	if k.saving.Busy() {
		return
	}
	replacing := k.replacing
	account := api.NewAccount{Agent: k.id, Name: strings.TrimSpace(k.name.Text), Provider: k.provider.Value(), Key: k.key.Text}
	k.reaching.Cancel()
	k.save.SetDisabled("Waiting for the keychain, which may ask you to unlock it…")
	session.Call(k.session, &k.saving, func(ctx context.Context, c *api.Client) (task.Account, error) {
		if replacing != "" {
			return c.SetAccountKey(ctx, k.id, replacing, api.AccountKey{Key: account.Key})
		}
		return c.AddAccount(ctx, account)
	}, func(saved task.Account, err error) {
		k.save.SetDisabled("")
		if err == nil {
			k.close()
			k.name.SetText("")
			k.session.Toast(session.Toast{Text: "Saved the key of " + saved.Name + " in the system keychain."})
		}
		k.report(err)
	})
	k.say(k.problem, nil)
}
