package roster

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
func (s *Service) account(adapter agents.Adapter, name string) (account.Account, error) {
	settings, err := s.Store.Settings()
	if err != nil {
		return account.Account{}, err
	}
	info := adapter.Info()
	var names []string
	for _, record := range accountsOf(settings, info.ID) {
		if strings.EqualFold(record.Name, strings.TrimSpace(name)) {
			return account.Open(s.Home, adapter, record)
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

// AdoptedVisit stands for the visit of a turn that an earlier engine began. It is nil for the CLI's own sign-in.
func (s *Service) AdoptedVisit(adapter agents.Adapter, name string) *account.Visit {
	named, err := s.account(adapter, name)
	if err != nil {
		return nil
	}
	return named.Adopted()
}

func (s *Service) findAccount(agent task.AgentID, name string) (account.Account, error) {
	adapter, err := s.Adapter(agent)
	if err != nil {
		return account.Account{}, err
	}
	return s.account(adapter, name)
}

// AccountEnv returns the environment in which an agent runs in dir, given its task's or
// its caller's. The visit is nil for the CLI's own sign-in, whose name is empty.
func (s *Service) AccountEnv(ctx context.Context, agent readyAgent, base proc.Env, name, dir string) (proc.Env, *account.Visit, error) {
	env := s.Checker.EnvFrom(base, agent.Path)
	if name == "" {
		return env, nil, nil
	}
	named, err := s.account(agent.Adapter, name)
	if err != nil {
		return nil, nil, err
	}
	return named.Enter(ctx, env, dir)
}

// Accounts returns every named account, by agent and name.
func (s *Service) Accounts(context.Context) ([]task.Account, error) {
	settings, err := s.Store.Settings()
	return append([]task.Account{}, settings.Accounts...), err
}

// AddAccount saves a key in the keychain, and makes the account's private home.
func (s *Service) AddAccount(ctx context.Context, request api.NewAccount) (task.Account, error) {
	adapter, err := s.Adapter(request.Agent)
	if err != nil {
		return task.Account{}, err
	}
	named, err := account.New(s.Home, adapter, request.Name, request.Provider)
	if err != nil {
		return task.Account{}, err
	}
	release, err := s.accounting.Take(ctx)
	if err != nil {
		return task.Account{}, err
	}
	defer release()
	if taken, err := s.account(adapter, named.Name); err == nil {
		return task.Account{}, task.Refuse(task.CodeInvalid, "%s already has an account %s; choose another name, or give it a new key with `%s`.",
			adapter.Info().Name, taken.Name, taken.SetKeyCommand())
	}
	return s.saveAccount(ctx, named, request.Key)
}

// SetAccountKey replaces an account's key, and pins its settings again.
func (s *Service) SetAccountKey(ctx context.Context, agent task.AgentID, name string, k api.AccountKey) (task.Account, error) {
	release, err := s.accounting.Take(ctx)
	if err != nil {
		return task.Account{}, err
	}
	defer release()
	named, err := s.findAccount(agent, name)
	if err != nil {
		return task.Account{}, err
	}
	return s.saveAccount(ctx, named, k.Key)
}

func (s *Service) saveAccount(ctx context.Context, named account.Account, key string) (task.Account, error) {
	if err := named.Save(ctx, key); err != nil {
		return task.Account{}, err
	}
	named.KeySaved = time.Now().UTC()
	return named.Account, s.replaceAccount(named.Account, named.Account)
}

// replaceAccount takes a record out of the settings, and puts others in.
func (s *Service) replaceAccount(old task.Account, with ...task.Account) error {
	defer s.Ledger.Feed.AgentsChanged()
	defer s.inquiries.expire(old.Agent)
	return s.Store.UpdateSettings(func(settings *store.Settings) error {
		settings.Accounts = slices.DeleteFunc(settings.Accounts, func(a task.Account) bool { return a.Agent == old.Agent && a.Name == old.Name })
		settings.Accounts = append(settings.Accounts, with...)
		slices.SortFunc(settings.Accounts, func(a, b task.Account) int {
			return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
		})
		return nil
	})
}

// RemoveAccount deletes the key and the private home of an account that no open task uses.
func (s *Service) RemoveAccount(ctx context.Context, agent task.AgentID, name string, r api.AccountRemoval) (task.Account, error) {
	release, err := s.accounting.Take(ctx)
	if err != nil {
		return task.Account{}, err
	}
	defer release()
	named, err := s.findAccount(agent, name)
	if err != nil {
		return task.Account{}, err
	}
	err = s.Ledger.RefuseIfUsed("The account "+named.Name, func(o task.Options) bool {
		return o.Agent == named.Agent && strings.EqualFold(o.Account, named.Name)
	})
	if err != nil {
		return task.Account{}, err
	}
	if !r.LeaveKey {
		err = s.TaskEnv.Keychain().DeleteKey(ctx, named.Account)
		if err != nil {
			return task.Account{}, err
		}
	}
	err = s.replaceAccount(named.Account)
	if err != nil {
		return task.Account{}, err
	}
	if err := os.RemoveAll(named.Home); err != nil {
		return named.Account, fmt.Errorf("The account is removed, but not all of its home (%w); delete %s yourself.", err, named.Home)
	}
	return named.Account, nil
}

// Keychain asks the keychain whether it is there.
func (s *Service) Keychain(ctx context.Context) (api.Keychain, error) {
	return ReachKeychain(ctx, s.Home), ctx.Err()
}

func ReachKeychain(ctx context.Context, home api.Home) api.Keychain {
	if err := store.KeychainOf(home.Private()).Reach(ctx); err != nil {
		return api.Keychain{Detail: err.Error()}
	}
	return api.Keychain{Reachable: true}
}

// SignedInSince reports whether a login has been given a new key or sign-in after a time, as far as that shows.
func (s *Service) SignedInSince(login task.Login, since time.Time) bool {
	adapter, err := s.Adapter(login.Agent)
	if err != nil {
		return false
	}
	if login.Account == "" {
		return agents.SignedInSince(adapter, s.Env, since)
	}
	named, err := s.account(adapter, login.Account)
	return err == nil && named.KeySaved.After(since)
}
