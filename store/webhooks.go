package store

import (
	"context"
	"time"

	"github.com/zalando/go-keyring"

	"drover/convoy/task"
)

// Webhook is what a project's webhook has been told. Its address is in the keychain.
type Webhook struct {
	Host string `json:"host"`
	// Told has a key for the last need of each task that it was told of.
	Told map[task.ID]string `json:"told,omitempty"`
	// Reported is the end of the newest turn in a night that it was told is done.
	Reported time.Time `json:"reported,omitzero"`
	// Sent is when a message last reached it, and Problem why the last one did not.
	Sent    time.Time `json:"sent,omitzero"`
	Problem string    `json:"problem,omitempty"`
	// Failures counts the tries of the message that is owed, and RetryAt is the time of the next.
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

func (k Keychain) webhookEntry(id task.ProjectID) string { return k.prefix + "webhook:" + string(id) }

// WebhookURL returns the address of a project's webhook, or [ErrNoKey].
func (k Keychain) WebhookURL(ctx context.Context, id task.ProjectID) (string, error) {
	address, err := askKeychain(ctx, func() (string, error) { return keyring.Get(keychainService, k.webhookEntry(id)) })
	return address, withAdvice(err, ", and try again.")
}

// SetWebhookURL saves the address of a project's webhook.
func (k Keychain) SetWebhookURL(ctx context.Context, id task.ProjectID, address string) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Set(keychainService, k.webhookEntry(id), address) })
	return withAdvice(err, ", and try again.")
}

// DeleteWebhookURL deletes the address of a project's webhook, if there is one.
func (k Keychain) DeleteWebhookURL(ctx context.Context, id task.ProjectID) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Delete(keychainService, k.webhookEntry(id)) })
	return unlessMissing(err)
}
