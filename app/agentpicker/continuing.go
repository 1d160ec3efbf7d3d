package agentpicker

import (
	"cmp"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// NewContinuing returns a picker for the next attempt of a task. The agent and
// the account stay as they are, and nothing is remembered.
func NewContinuing(s *session.Session) *Picker {
	p := New(s)
	p.Model.Kind = kit.Quiet
	p.Effort.Kind = kit.Quiet
	p.Mode.Kind = kit.Quiet
	p.Live.Kind = kit.Quiet
	p.Reset()
	return p
}

// Reset drops the choices that were made for a continuation.
func (p *Picker) Reset() {
	p.last = &task.Options{}
	p.SetOptions(*p.last)
}

// Follow starts from a task's last options. Choices stand until those change.
func (p *Picker) Follow(t api.Task) {
	if last := (task.Options{Agent: t.Agent, Account: t.Account, Mode: t.Mode, Model: t.Model, Effort: t.Effort, Live: t.Live}); last != *p.last {
		p.last = &last
		p.SetOptions(last)
	}
}

// Amend adds to a continuation what was changed since the last attempt. A mode of its own stands.
func (p *Picker) Amend(next api.Continuation) api.Continuation {
	o := p.chosen
	last := *p.last
	if o.Mode != last.Mode && !next.ResetMode {
		next.Mode = cmp.Or(next.Mode, o.Mode)
	}
	if o.Live != last.Live {
		next.Live = &o.Live
	}
	if o.Model != last.Model {
		next.Model = o.Model
		next.DefaultModel = o.Model == ""
	}
	// A new model may clear the effort, so that is said again with it.
	if o.Effort != last.Effort || o.Model != last.Model {
		next.Effort = o.Effort
		next.DefaultEffort = o.Effort == "" && last.Effort != ""
	}
	return next
}
