package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"drover/convoy/task"
)

// keychainPatience leaves time to type a password into an unlock prompt.
const keychainPatience = 15 * time.Second

const keychainService = "Drover"

// ErrNoKey means that the keychain answered, and holds no key for the account.
var ErrNoKey = keyring.ErrNotFound

// keychainTurn lets one call at a time through: the library shares one
// connection, on which a call can take the answer to another's prompt.
var keychainTurn = make(chan struct{}, 1)

// Keychain is one data folder's part of the system's keychain: the only place
// where a key is kept. A call that the keychain fails or ignores is refused with
// [task.CodeKeychain].
type Keychain struct{ prefix string }

// KeychainOf returns the keychain of the store in dir, a path with links resolved.
func KeychainOf(dir string) Keychain {
	sum := sha256.Sum256([]byte(dir))
	return Keychain{fmt.Sprintf("%x/", sum[:8])}
}

func (k Keychain) entry(a task.Account) string {
	return k.prefix + string(a.Agent) + "/" + strings.ToLower(a.Name)
}

// Key returns an account's key, or [ErrNoKey].
func (k Keychain) Key(ctx context.Context, a task.Account) (string, error) {
	return askKeychain(ctx, func() (string, error) { return keyring.Get(keychainService, k.entry(a)) })
}

// SetKey saves an account's key.
func (k Keychain) SetKey(ctx context.Context, a task.Account, key string) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Set(keychainService, k.entry(a), key) })
	return err
}

// DeleteKey deletes an account's key, if there is one.
func (k Keychain) DeleteKey(ctx context.Context, a task.Account) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Delete(keychainService, k.entry(a)) })
	return unlessMissing(err)
}

// Reach asks for a key that no account has, to learn whether the keychain answers.
func (k Keychain) Reach(ctx context.Context) error {
	_, err := k.Key(ctx, task.Account{})
	return unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrNoKey) {
		return nil
	}
	return err
}

// askKeychain abandons a call that outlasts its deadline, since none can be cancelled.
func askKeychain(ctx context.Context, call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, keychainPatience, task.Refuse(task.CodeKeychain,
		"The system's keychain did not answer within %v; unlock it, or answer its prompt, and try again.", keychainPatience))
	defer cancel()
	select {
	case keychainTurn <- struct{}{}:
		defer func() { <-keychainTurn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	var key string
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return key, explainKeychain(err)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// orOwnSignIn ends the advice about an account's key.
const orOwnSignIn = ", or use the CLI's own sign-in."

func explainKeychain(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrNoKey):
		return err
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return task.Refuse(task.CodeInvalid, "The key is too long for the system's keychain; give the API key alone.")
	case strings.Contains(err.Error(), "failed to unlock"):
		return task.Refuse(task.CodeKeychain, "The system's keychain is locked, or has no default keyring; unlock or create one, and try again.")
	}
	remedy := "unlock it"
	if runtime.GOOS == "linux" {
		remedy = "start a Secret Service such as GNOME Keyring or KWallet"
	}
	return task.Refuse(task.CodeKeychain, "The system's keychain cannot be reached (%s), and Drover keeps keys nowhere else; %s"+orOwnSignIn,
		task.OneLine(err.Error(), 200), remedy)
}

// withAdvice gives a refusal of the keychain's another ending than that for an account's key.
func withAdvice(err error, advice string) error {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		refusal.Message = strings.Replace(refusal.Message, orOwnSignIn, advice, 1)
	}
	return err
}
