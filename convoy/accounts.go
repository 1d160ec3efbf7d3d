package convoy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/account"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

func accountsOf(settings store.Settings, agent task.AgentID) []task.Account {
	return slices.DeleteFunc(slices.Clone(settings.Accounts), func(a task.Account) bool { return a.Agent != agent })
}

// account finds one of an agent's named accounts, in any letter case.
func (e *Engine) account(adapter agents.Adapter, name string) (account.Account, error) {
	settings, err := e.store.Settings()
	if err != nil {
		return account.Account{}, err
	}
	info := adapter.Info()
	var names []string
	for _, record := range accountsOf(settings, info.ID) {
		if strings.EqualFold(record.Name, strings.TrimSpace(name)) {
			return account.Open(e.home, adapter, record)
		}
		names = append(names, record.Name)
	}
	next := "add it with `drover account add`, or use the CLI's own sign-in"
	switch {
	case len(info.Providers) == 0:
		next = "it runs only on its own sign-in"
	case len(names) > 0:
		next = "choose one of " + strings.Join(names, ", ")
	}
	return account.Account{}, task.Refuse(task.CodeInvalid, "%s has no account %q; %s.", info.Name, task.OneLine(name, 60), next)
}

func (e *Engine) findAccount(agent task.AgentID, name string) (account.Account, error) {
	adapter, err := e.adapter(agent)
	if err != nil {
		return account.Account{}, err
	}
	return e.account(adapter, name)
}

// enter returns the environment in which an agent runs in dir, given its task's or
// its caller's. The visit is nil for the CLI's own sign-in, whose name is empty.
func (e *Engine) enter(ctx context.Context, agent readyAgent, base proc.Env, name, dir string) (proc.Env, *account.Visit, error) {
	env := e.checker.EnvFrom(base, agent.Path)
	if name == "" {
		return env, nil, nil
	}
	named, err := e.account(agent.adapter, name)
	if err != nil {
		return nil, nil, err
	}
	return named.Enter(ctx, env, dir)
}

// Accounts returns every named account, by agent and name.
func (e *Engine) Accounts(context.Context) ([]task.Account, error) {
	settings, err := e.store.Settings()
	return append([]task.Account{}, settings.Accounts...), err
}

// AddAccount saves a key in the keychain, and makes the account's private home.
func (e *Engine) AddAccount(ctx context.Context, request api.NewAccount) (task.Account, error) {
	adapter, err := e.adapter(request.Agent)
	if err != nil {
		return task.Account{}, err
	}
	named, err := account.New(e.home, adapter, request.Name, request.Provider)
	if err != nil {
		return task.Account{}, err
	}
	e.accounting.Lock()
	defer e.accounting.Unlock()
	if taken, err := e.account(adapter, named.Name); err == nil {
		return task.Account{}, task.Refuse(task.CodeInvalid, "%s already has an account %s; choose another name, or give it a new key with `%s`.",
			adapter.Info().Name, taken.Name, taken.SetKeyCommand())
	}
	return e.saveAccount(ctx, named, request.Key)
}

// SetAccountKey replaces an account's key, and pins its settings again.
func (e *Engine) SetAccountKey(ctx context.Context, agent task.AgentID, name string, k api.AccountKey) (task.Account, error) {
	e.accounting.Lock()
	defer e.accounting.Unlock()
	named, err := e.findAccount(agent, name)
	if err != nil {
		return task.Account{}, err
	}
	return e.saveAccount(ctx, named, k.Key)
}

func (e *Engine) saveAccount(ctx context.Context, named account.Account, key string) (task.Account, error) {
	if err := named.Save(ctx, key); err != nil {
		return task.Account{}, err
	}
	named.KeySaved = time.Now().UTC()
	return named.Account, e.replaceAccount(named.Account, named.Account)
}

// replaceAccount takes a record out of the settings, and puts others in.
func (e *Engine) replaceAccount(old task.Account, with ...task.Account) error {
	defer e.feed.agentsChanged()
	defer e.inquiries.expire(old.Agent)
	return e.store.UpdateSettings(func(s *store.Settings) error {
		s.Accounts = slices.DeleteFunc(s.Accounts, func(a task.Account) bool { return a.Agent == old.Agent && a.Name == old.Name })
		s.Accounts = append(s.Accounts, with...)
		slices.SortFunc(s.Accounts, func(a, b task.Account) int {
			return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
		})
		return nil
	})
}

// RemoveAccount deletes the key and the private home of an account that no open task uses.
func (e *Engine) RemoveAccount(ctx context.Context, agent task.AgentID, name string, r api.AccountRemoval) (task.Account, error) {
	e.accounting.Lock()
	defer e.accounting.Unlock()
	named, err := e.findAccount(agent, name)
	if err != nil {
		return task.Account{}, err
	}
	err = e.refuseIfUsed("The account "+named.Name, func(o task.Options) bool {
		return o.Agent == named.Agent && strings.EqualFold(o.Account, named.Name)
	})
	if err == nil && !r.LeaveKey {
		err = e.keychain().DeleteKey(ctx, named.Account)
	}
	if err == nil {
		err = e.replaceAccount(named.Account)
	}
	if err != nil {
		return task.Account{}, err
	}
	if err := os.RemoveAll(named.Home); err != nil {
		return named.Account, fmt.Errorf("The account is removed, but not all of its home (%w); delete %s yourself.", err, named.Home)
	}
	return named.Account, nil
}

// Keychain asks the keychain whether it is there.
func (e *Engine) Keychain(ctx context.Context) (api.Keychain, error) {
	return reachKeychain(ctx, e.home), ctx.Err()
}

func reachKeychain(ctx context.Context, home api.Home) api.Keychain {
	if err := store.KeychainOf(home.Private()).Reach(ctx); err != nil {
		return api.Keychain{Detail: err.Error()}
	}
	return api.Keychain{Reachable: true}
}

func (e *Engine) keychain() store.Keychain { return store.KeychainOf(e.home.Private()) }
