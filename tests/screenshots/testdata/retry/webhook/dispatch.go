// Package webhook tells merchants what has happened to their payments.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// Event is one thing that happened.
type Event struct {
	ID   string    `json:"id"`
	Kind string    `json:"kind"`
	At   time.Time `json:"at"`
}

// Refusal is an answer other than success.
type Refusal struct{ Status int }

func (r Refusal) Error() string { return fmt.Sprint("status ", r.Status) }

// Dispatcher sends events to one merchant.
type Dispatcher struct {
	URL    string
	Client *http.Client
}

// Send delivers an event, and retries while that may help.
func (d *Dispatcher) Send(ctx context.Context, e Event) error {
	var err error
	for try := range maxTries {
		if err = d.post(ctx, e); !retryable(err) {
			return err
		}
		time.Sleep(pause(try))
	}
	return fmt.Errorf("deliver %s: %w", e.ID, err)
}

func (d *Dispatcher) post(ctx context.Context, e Event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, "POST", d.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := d.Client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		return Refusal{resp.StatusCode}
	}
	return nil
}
