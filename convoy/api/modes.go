package api

import (
	"context"
	"net/http"
	"slices"

	"drover/convoy/task"
)

// RefusedMode is a mode that an agent cannot be given now.
type RefusedMode struct {
	Mode task.Mode `json:"mode"`
	// Reason names the cause and the next step.
	Reason string `json:"reason"`
	// OwnSignInOnly says that a named account can have the mode.
	OwnSignInOnly bool `json:"own_sign_in_only,omitempty"`
}

// Refuses returns why the agent cannot have a mode on an account, or "" if it can.
func (a Agent) Refuses(mode task.Mode, account string) string {
	at := slices.IndexFunc(a.RefusedModes, func(r RefusedMode) bool { return r.Mode == mode && (account == "" || !r.OwnSignInOnly) })
	if at < 0 {
		return ""
	}
	return a.RefusedModes[at].Reason
}

// AllowUnconfined opts into [task.ModeFullUnconfined], or out of it. Opting out
// stops no running turn, and refuses each one that has yet to start.
func (c *Client) AllowUnconfined(ctx context.Context, allow bool) error {
	return c.send(ctx, http.MethodPut, "settings", struct {
		Allow bool `json:"allow_unconfined"`
	}{allow})
}

// SetDefaultMode chooses the mode of work for which neither the request nor its
// project names one. An empty mode leaves that to Drover again.
func (c *Client) SetDefaultMode(ctx context.Context, mode task.Mode) error {
	return c.send(ctx, http.MethodPut, "settings", struct {
		Mode task.Mode `json:"default_mode"`
	}{mode})
}
