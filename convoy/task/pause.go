package task

import (
	"cmp"
	"slices"
	"time"
)

// QuotaPause holds the turns of a login that met a usage limit, an outage or a failed sign-in.
// The last two hold only tasks on autopilot.
type QuotaPause struct {
	Login
	// Cause is HoldOutage or HoldSignIn. It is empty for a usage limit.
	Cause Hold       `json:"cause,omitempty"`
	Scope LimitScope `json:"scope,omitzero"`
	// Models lists the models that met the limit although Scope does not name them,
	// as tasks asked for them: aliases, and "" for the CLI's own setting.
	Models []string  `json:"models,omitempty"`
	Since  time.Time `json:"since"`
	// Until is zero for a pause that waits for the user.
	Until time.Time `json:"until,omitzero"`
	// Reported says that Until follows the CLI's word, and is not a back-off.
	Reported bool `json:"reported"`
	// Strikes counts the pauses in a row with no good turn between them.
	Strikes int `json:"strikes"`
}

// Covers reports whether a turn with these options is under the pause's limit.
func (p QuotaPause) Covers(o Options) bool {
	return o.Login() == p.Login && (p.Scope.Names(o.Model) || slices.Contains(p.Models, o.Model))
}

// Subject returns what is paused, such as "claude" or "opus on claude (work)".
func (p QuotaPause) Subject() string {
	login := p.Login
	if p.Scope == (LimitScope{}) {
		return login.String()
	}
	return p.Scope.String() + " on " + login.String()
}

// Rule returns the hold of the turns behind the pause.
func (p QuotaPause) Rule() Hold { return cmp.Or(p.Cause, HoldQuota) }

// NeedsUser reports whether the pause lasts until the user signs in, or resumes the queue.
func (p QuotaPause) NeedsUser() bool { return p.Until.IsZero() }

// InForce reports whether the pause has yet to end.
func (p QuotaPause) InForce(now time.Time) bool { return p.NeedsUser() || p.Until.After(now) }

// Describe says what is paused and how that ends, with no full stop.
func (p QuotaPause) Describe(now time.Time) string {
	switch {
	case p.Cause == HoldSignIn:
		return "Sign-in failed: sign in to " + p.Subject() + " again, then resume the queue"
	case p.Cause == HoldOutage && p.NeedsUser():
		return "Provider unavailable: " + p.Subject() + " failed " + Count(p.Strikes, "time") + " in a row; resume the queue to try again"
	case p.Cause == HoldOutage:
		return "Provider unavailable: " + p.Subject() + " is tried again " + Moment(p.Until, now)
	case p.NeedsUser():
		return "Usage limit: " + p.Subject() + " met it " + Count(p.Strikes, "time") + " in a row; resume the queue to try again"
	}
	return "Usage limit: " + p.Subject() + " goes on " + Moment(p.Until, now)
}

// Moment returns "at 15:04", with the date if that is not today.
func Moment(at, now time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) != now.Local().Format(time.DateOnly) {
		return at.Format("on 2 Jan at 15:04")
	}
	return at.Format("at 15:04")
}

// PauseRule returns the kind of pause that a turn with this verdict calls for, or "".
func (v Verdict) PauseRule() Hold {
	switch {
	case v.Reason == Quota:
		return HoldQuota
	case v.Outage:
		return HoldOutage
	// With ActionAllowEdits the sandbox kept the sign-in from the CLI, and signing in again would not help.
	case v.Reason == Auth && v.Action != ActionAllowEdits:
		return HoldSignIn
	}
	return ""
}
