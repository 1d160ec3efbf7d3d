// Package steps has the one table of what the window can do to a task. The task
// pane's button, menu and banners, the palette and the list's bulk selection all read it.
//
// The engine says what is allowed, in api.Task.Allowed. The table adds the words,
// the call, and where a step that is allowed would be of no use.
package steps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"drover/app/agentpicker"
	"drover/app/host"
	"drover/app/session"
	"drover/app/taskpane/changes"
	"drover/app/taskpane/commands"
	"drover/app/taskpane/composer"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Parts is what the steps work with.
type Parts struct {
	Session  *session.Session
	Host     *host.Host
	Task     *current.Task
	Composer *composer.Composer
	Changes  *changes.Tab
	Commands *commands.Feed
	// ShowSettings shows the Settings page, and ShowNextTask the next task that needs the user.
	ShowSettings, ShowNextTask func()
}

// Runner offers and takes the steps of the task on screen.
type Runner struct {
	Parts
	// table is held here because its rows refer to Runner's methods, which would otherwise be an initialization cycle.
	table []step
	// The pickers of the dialogs are made once, since a picker follows the agents for good.
	otherPicker, editPicker *agentpicker.Picker
}

// NewRunner returns a Runner.
func NewRunner(parts Parts) *Runner { return &Runner{Parts: parts, table: table} }

// Offer returns a step of the task on screen, or nothing if the engine does not allow it now.
func (r *Runner) Offer(id offer.ID) offer.Offer {
	s := &r.table[id]
	if s.op != "" && !r.Task.Allows(s.op) {
		return offer.Offer{}
	}
	label := s.label
	if s.labelFor != nil {
		label = s.labelFor(r)
	}
	if s.perProject {
		label = r.WithPart(label)
	}
	on := r.Task.ID
	return offer.Offer{ID: id, Label: label, Do: func() {
		switch {
		case s.call != nil:
			r.request(id, on)
		// A menu may have stayed open while another task came on screen.
		case r.Task.ID == on:
			s.do(r)
		}
	}}
}

// Do takes a step on the task on screen, if it is allowed.
func (r *Runner) Do(id offer.ID) {
	if o := r.Offer(id); o.Exists() {
		o.Do()
	}
}

// request takes a step that is one call. The task need not be on screen.
func (r *Runner) request(id offer.ID, on task.ID) {
	s := &r.table[id]
	var result api.Closed
	r.Task.Perform(current.Request{
		Task: on, Doing: s.doing, Failed: s.failed,
		Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
			result, err = s.call(c, ctx, on)
			return result, err
		},
		OnSuccess: func() {
			if s.done != "" {
				r.Session.Toast(session.Toast{Text: fmt.Sprintf(s.done, quoted(result.Title)), Undo: func() { r.request(s.undo, on) }})
			}
		},
	})
}

func quoted(title string) string { return "“" + task.OneLine(title, 48) + "”" }

// Part returns the task narrowed to the project that the Changes tab shows, id included.
func (r *Runner) Part() api.Task {
	t := r.Task.In(r.Changes.Part())
	t.ID = t.ID.In(r.Changes.Part())
	return t
}

// WithPart names that project after a label, in a linked task.
func (r *Runner) WithPart(label string) string {
	if r.Task.Linked == nil {
		return label
	}
	part := " (" + r.Changes.Part() + ")"
	if words, opensDialog := strings.CutSuffix(label, "…"); opensDialog {
		return words + part + "…"
	}
	return label + part
}

// showConversation turns to the turn that a step has started, unless the user has moved on.
func (r *Runner) showConversation(id task.ID) {
	if r.Task.Wanted == id.In("") {
		r.Task.SelectTab(tab.Conversation)
	}
}

// refusalOf returns an empty refusal for any other error.
func refusalOf(err error) *task.Refusal {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return refusal
	}
	return &task.Refusal{}
}

func (r *Runner) isOpen() bool      { return !r.Task.State.Closed() }
func (r *Runner) isUnproven() bool  { return r.Task.State != task.Ready }
func (r *Runner) hasChanges() bool  { return r.Task.Changed().Files > 0 }
func (r *Runner) hasWorktree() bool { return r.Task.HasWorktree() }
