package connections

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"drover/convoy/connection"
	"drover/convoy/task"
	"drover/store"
)

// keepSecrets fills in the values that d keeps, and reports whether it is the same server as old.
func (s *Service) keepSecrets(ctx context.Context, d connection.Definition, old task.Connection) (same bool, _ error) {
	old.TimeoutSeconds = d.TimeoutSeconds
	same = reflect.DeepEqual(d.Server, old.Server)
	for name, value := range d.Secrets {
		before := ""
		err := store.ErrNoKey
		// Part of an address can be kept only with the rest of it.
		if slices.Contains(old.SecretNames(), name) && (name != task.SecretURL || d.URL == old.URL) {
			before, err = s.TaskEnv.Keychain().Secret(ctx, old, name)
		}
		switch missing := errors.Is(err, store.ErrNoKey); {
		case err != nil && !missing:
			return false, forConnections(err)
		case value == task.Kept && missing:
			return false, task.Refuse(task.CodeInvalid, "%s: the keychain has nothing to keep for %s; give the whole value in place of %s.", d.Name, name, task.Kept)
		case value == task.Kept:
			d.Secrets[name] = before
		case missing || value != before:
			same = false
		}
	}
	return same, nil
}

func (s *Service) lockSecrets(ctx context.Context, d connection.Definition) error {
	for name, value := range d.Secrets {
		err := s.TaskEnv.Keychain().SetSecret(ctx, d.Connection, name, value)
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Code == task.CodeInvalid {
			return task.Refuse(task.CodeInvalid, "%s: %s is too long for the system's keychain; keep it in a file, and give the server that file's path.", d.Name, name)
		}
		if err != nil {
			return forConnections(err)
		}
	}
	return nil
}

func (s *Service) unlockConnection(ctx context.Context, c task.Connection) (connection.Definition, error) {
	d := connection.Definition{Connection: c, Secrets: map[task.SecretName]string{}}
	for _, name := range c.SecretNames() {
		value, err := s.TaskEnv.Keychain().Secret(ctx, c, name)
		if errors.Is(err, store.ErrNoKey) {
			return d, task.Refuse(task.CodeKeychain, "The keychain no longer has %s of the connection %s; edit the connection, and give that value again.", name, c.Name)
		}
		if err != nil {
			return d, forConnections(err)
		}
		d.Secrets[name] = value
	}
	return d, nil
}

// forConnections drops the advice that fits only an agent's account.
func forConnections(err error) error {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return task.Refuse(refusal.Code, "%s", strings.Replace(refusal.Message, ", or use the CLI's own sign-in", "", 1))
	}
	return err
}
