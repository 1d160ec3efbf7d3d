package taskpane

import (
	"context"
	"errors"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// perform runs one step on a task, unless another is under way. The user may
// have moved on to another task by the time that done is called.
func (p *Pane) perform(id task.ID, doing string, work func(context.Context, *api.Client) (api.Closed, error), done func(api.Closed, error)) {
	v := p.visit(id)
	if v.doing != "" {
		return
	}
	v.doing, v.outcome = doing, message{}
	p.render()
	session.Call(p.session, nil, work, func(result api.Closed, err error) {
		if err == nil {
			p.update(result.Task)
		}
		v.doing = ""
		if len(result.Notes) > 0 {
			notes := message{mark: kit.MarkNote, title: "Worth knowing", state: result.State}
			notes.say(result.Notes...)
			p.tell(id, notes)
		}
		done(result, err)
		p.offerToGoOnWithoutVariables(id, err)
		p.render()
	})
}

// request performs a step that takes only the task, and has only its failure to report.
func (p *Pane) request(id task.ID, call func(*api.Client, context.Context, task.ID) (api.Task, error), doing, failure string) {
	p.perform(id, doing, func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return noteless(call(c, ctx, id))
	}, p.orTell(id, failure))
}

// noteless adapts a step that has nothing to add to the task that it returns.
func noteless(t api.Task, err error) (api.Closed, error) { return api.Closed{Task: t}, err }

// tell puts the outcome of a step on its task, and points there from any other.
func (p *Pane) tell(id task.ID, m message) {
	v := p.visit(id)
	m.dismiss = func() {
		v.outcome = message{}
		p.render()
	}
	if v.outcome = m; id.In("") != p.wanted && len(m.lines) > 0 {
		p.session.Toast(session.Toast{Text: m.title + ": " + m.lines[0].text, Problem: true})
	}
	p.render()
}

// problem returns an error with the files that it names.
func problem(title string, err error) message {
	m := message{mark: kit.MarkProblem, title: title}
	m.say(err.Error())
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		for _, file := range refusal.Files {
			m.lines = append(m.lines, line{text: file, path: true})
		}
	}
	return m
}

// orTell returns an ending for a step that has only its failure to report.
func (p *Pane) orTell(id task.ID, title string) func(api.Closed, error) {
	return p.orTellElse(id, title, func() {})
}

// orTellElse is orTell for a step with more to do once it has succeeded.
func (p *Pane) orTellElse(id task.ID, title string, succeeded func()) func(api.Closed, error) {
	return func(_ api.Closed, err error) {
		if err != nil {
			p.tell(id, problem(title, err))
			return
		}
		succeeded()
	}
}

// orFollow returns an ending for a step that starts a turn.
func (p *Pane) orFollow(id task.ID, title string) func(api.Closed, error) {
	return p.orTellElse(id, title, func() {
		if p.wanted == id.In("") {
			p.SelectTab(conversationTab)
		}
	})
}
