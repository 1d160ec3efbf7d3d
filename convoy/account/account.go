// Package account runs a CLI on a named API key, in a private home. The engine
// uses it for attempts, and `drover terminal` for the CLI that it starts.
package account

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
	"drover/store"
)

const (
	// A shorter key would be hidden in too many words of an agent's output.
	shortestKey = 6
	// LongestKey is what the keychain of every system holds.
	LongestKey = 2048
)

var validName = lazy.Regexp(`^[\pL\pN][\pL\pM\pN._@-]*$`)

// Account is a named account, with what its CLI needs to use it.
type Account struct {
	task.Account
	provider task.Provider
	setup    agents.AccountSetup
	keychain store.Keychain
}

// New describes an account that has yet to be saved. An empty provider is the usual one.
func New(data api.Home, adapter agents.Adapter, name, provider string) (Account, error) {
	name = strings.TrimSpace(name)
	if !validName().MatchString(name) || utf8.RuneCountInString(name) > 40 {
		return Account{}, task.Refuse(task.CodeInvalid, "That cannot be an account's name; use up to 40 letters, digits, dots, dashes, underscores and @.")
	}
	return Open(data, adapter, task.Account{Agent: adapter.Info().ID, Name: name, Provider: strings.TrimSpace(provider)})
}

// Open returns the account that a record describes.
func Open(data api.Home, adapter agents.Adapter, record task.Account) (Account, error) {
	info := adapter.Info()
	keyed, ok := adapter.(agents.Keyed)
	if !ok || len(info.Providers) == 0 {
		return Account{}, task.Refuse(task.CodeInvalid, "%s cannot have named accounts; it runs only on its own sign-in.", info.Name)
	}
	at := slices.IndexFunc(info.Providers, func(p task.Provider) bool { return record.Provider == "" || strings.EqualFold(p.ID, record.Provider) })
	if at < 0 {
		var known []string
		for _, provider := range info.Providers {
			known = append(known, provider.ID)
		}
		return Account{}, task.Refuse(task.CodeInvalid, "%s has no provider %q; choose one of %s.", info.Name, task.OneLine(record.Provider, 40), strings.Join(known, ", "))
	}
	provider := info.Providers[at]
	// The prefix and suffix keep clear of names that Windows reserves, or trims.
	record.Home = filepath.Join(data.Private(), "accounts", fmt.Sprintf("%s-%s-home", info.ID, strings.ToLower(record.Name)))
	record.Provider = provider.ID
	return Account{record, provider, keyed.AccountSetup(record.Home, provider), store.KeychainOf(data.Private())}, nil
}

// SetKeyCommand is the command that replaces the account's key.
func (a Account) SetKeyCommand() string {
	return fmt.Sprintf("drover account set-key %s --agent %s", a.Name, a.Agent)
}

// readKey drops what a paste or a file adds to a key. Its refusals never quote it.
func readKey(pasted string) (string, error) {
	key := strings.TrimFunc(pasted, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	switch {
	case utf8.RuneCountInString(key) < shortestKey:
		return "", task.Refuse(task.CodeInvalid, "The key is missing or under %d characters; give the whole API key.", shortestKey)
	case len(key) > LongestKey:
		return "", task.Refuse(task.CodeInvalid, "The key is over %d bytes; give the API key alone.", LongestKey)
	case strings.ContainsFunc(key, unicode.IsSpace):
		return "", task.Refuse(task.CodeInvalid, "The key has white space inside it; give the API key alone, on one line.")
	case strings.ContainsFunc(key, func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }):
		return "", task.Refuse(task.CodeInvalid, "The key holds a character that cannot be printed; copy it again, as plain text.")
	}
	return key, nil
}

// Save puts a pasted key in the keychain, and then readies the private home.
func (a Account) Save(ctx context.Context, pasted string) error {
	key, err := readKey(pasted)
	if err != nil {
		return err
	}
	// First, so that a file that cannot be pinned changes nothing.
	for _, setting := range a.setup.Pinned {
		if _, err := a.pinned(setting); err != nil {
			return err
		}
	}
	if err := a.keychain.SetKey(ctx, a.Account, key); err != nil {
		return err
	}
	if err := a.makeFolders(); err != nil {
		return err
	}
	for _, setting := range a.setup.Pinned {
		if err := a.pin(setting); err != nil {
			return err
		}
	}
	return nil
}

// Unlock returns the key, unless it is missing or the CLI would not use it.
func (a Account) Unlock(ctx context.Context) (string, error) {
	for _, setting := range a.setup.Pinned {
		if err := a.checkPin(setting); err != nil {
			return "", err
		}
	}
	key, err := a.keychain.Key(ctx, a.Account)
	if errors.Is(err, store.ErrNoKey) || err == nil && key == "" {
		return "", task.Refuse(task.CodeInvalid, "The keychain has no key for the account %s; give it one with `%s`.", a.Name, a.SetKeyCommand())
	}
	return key, err
}
