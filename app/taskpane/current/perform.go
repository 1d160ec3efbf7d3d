package current

import (
	"context"
	"errors"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Request is one call to the engine on a task's behalf. The user may have moved
// on to another task by the time that it ends.
type Request struct {
	Task task.ID
	// Doing is shown while the call is under way.
	Doing string
	// Call runs off the UI thread. It returns the task as it is afterwards, if it knows.
	Call func(context.Context, *api.Client) (api.Closed, error)
	// Cancellable is for a call that waits for a remote.
	Cancellable bool
	// Failed is the title of the banner that shows an error, unless OnError deals with it.
	Failed    string
	OnError   func(error)
	OnSuccess func()
}

// WithoutNotes adapts the result of a call that returns only the task.
func WithoutNotes(t api.Task, err error) (api.Closed, error) { return api.Closed{Task: t}, err }

// Perform makes a request, unless another is under way on the same task.
func (t *Task) Perform(r Request) {
	v := t.VisitOf(r.Task)
	if v.Doing != "" {
		return
	}
	// A call that the user cancels must still report back, so it has a context of its own.
	callCtx, cancel := context.WithCancel(t.session.Context())
	if r.Cancellable {
		v.Cancel = cancel
	}
	v.Doing = r.Doing
	v.Outcome = banner.Message{}
	t.Render()
	session.Call(t.session, nil, func(_ context.Context, c *api.Client) (api.Closed, error) {
		return r.Call(callCtx, c)
	}, func(result api.Closed, err error) {
		cancel()
		if err == nil {
			t.TakeNews(result.Task)
		}
		v.Doing = ""
		v.Cancel = nil
		if len(result.Notes) > 0 {
			notes := banner.Message{Mark: kit.MarkNote, Title: "Worth knowing", State: result.State}
			notes.Say(result.Notes...)
			t.Tell(r.Task, notes)
		}
		t.finish(r, err)
		t.Render()
	})
}

func (t *Task) finish(r Request, err error) {
	switch {
	case err == nil:
		if r.OnSuccess != nil {
			r.OnSuccess()
		}
	case errors.Is(err, context.Canceled):
	case r.OnError != nil:
		r.OnError(err)
	default:
		t.TellProblem(r.Task, r.Failed, err)
	}
	if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Code == task.CodeEnvironment {
		t.offerToGoOnWithoutVariables(r.Task, err)
	}
}

// WithoutVariables is the way on for a task that lacks variables of the shell which started it.
func (t *Task) WithoutVariables(id task.ID) offer.Offer {
	request := Request{Task: id, Doing: "Saving…", Failed: "Not changed"}
	request.Call = func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return WithoutNotes(c.UseEnvironment(ctx, id, api.FromWhatIsLeft))
	}
	return offer.Offer{Label: "Go on without them", Do: func() { t.Perform(request) }}
}

func (t *Task) offerToGoOnWithoutVariables(id task.ID, err error) {
	m := banner.Problem("Variables are missing", err)
	m.Offer = t.WithoutVariables(id)
	t.Tell(id, m)
}

// Tell puts the outcome of a step on its task. If another task is on screen, a toast says it too.
func (t *Task) Tell(id task.ID, m banner.Message) {
	v := t.VisitOf(id)
	m.Dismiss = func() {
		v.Outcome = banner.Message{}
		t.Render()
	}
	v.Outcome = m
	if id.In("") != t.Wanted && len(m.Lines) > 0 {
		t.session.Toast(session.Toast{Text: m.Title + ": " + m.Lines[0].Text, Problem: true})
	}
	t.Render()
}

// TellProblem is Tell for an error. It ignores nil.
func (t *Task) TellProblem(id task.ID, title string, err error) {
	if err != nil {
		t.Tell(id, banner.Problem(title, err))
	}
}
