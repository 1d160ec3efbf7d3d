package taskpane

import (
	"context"
	"errors"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/landing"
	"drover/convoy/api"
	"drover/convoy/task"
)

// performOnline is perform for a step that, if online, waits for a remote and so can be cancelled.
func (p *Pane) performOnline(id task.ID, doing string, online bool, work func(context.Context, *api.Client) (api.Closed, error), done func(api.Closed, error)) {
	v := p.visit(id)
	if v.doing != "" {
		return
	}
	cancelled, cancel := context.WithCancel(context.Background())
	if online {
		v.cancel = cancel
	}
	p.perform(id, doing, func(ctx context.Context, c *api.Client) (api.Closed, error) {
		defer context.AfterFunc(ctx, cancel)()
		return work(cancelled, c)
	}, func(closed api.Closed, err error) {
		cancel()
		if v.cancel = nil; !errors.Is(err, context.Canceled) {
			done(closed, err)
		}
	})
}

func (p *Pane) pushNow() { p.push(p.part().ID, p.pushRequest()) }

func (p *Pane) pushRequest() api.Push {
	return api.Push{Confirmation: api.Confirmation{Reviewed: p.seen(p.changes.Part())}, Message: p.session.Draft(landing.MessageKey(p.task.ID))}
}

func (p *Pane) proposePull() {
	id, request := p.part().ID, p.pushRequest()
	landing.ShowNewPull(kit.CanvasOf(p), p.session, p.part(), func(pull api.NewPullRequest) {
		if request.PullRequest = &pull; request.Message == "" {
			request.Message = pull.Title
		}
		p.push(id, request)
	})
}

func (p *Pane) push(id task.ID, request api.Push) {
	var published api.Published
	p.performOnline(id, "Pushing…", true, func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
		published, err = c.Push(ctx, id, request)
		return api.Closed{Task: published.Task, Notes: published.Notes}, err
	}, func(_ api.Closed, err error) {
		if err != nil {
			m := problem("Not pushed", err)
			if codeOf(err) == task.CodeNoPullRequest {
				m.title = "No pull request"
			}
			m.offer = p.pushRemedy(id, request, err)
			p.tell(id, m)
			return
		}
		if page := published.ComparePage; page != "" {
			landing.Browse(p.session, page)
			p.visit(id).outcome.say(page)
		} else if request.PullRequest != nil {
			title, body := landing.PullKeys(id)
			p.session.SetDraft(title, "")
			p.session.SetDraft(body, "")
		}
		p.session.Toast(session.Toast{Text: "Pushed to " + published.Pushed.Remote + "."})
	})
}

func (p *Pane) pushRemedy(id task.ID, request api.Push, err error) step {
	again := func() { p.push(id, request) }
	switch code := codeOf(err); {
	case code == task.CodeDiverged:
		return step{label: "Take their commits in", do: func() { p.takeIn(api.UpdateFromBase{Pushed: true}) }}
	case code == task.CodeConflict:
		return p.resolveStep(api.UpdateFromBase{})
	case landing.HasFindings(refusalOf(err)):
		return step{label: "Choose what to do…", do: func() { p.showPushFindings(id, request, *refusalOf(err)) }}
	case code == task.CodeMarkers:
		request.AllowMarkers = true
		return step{label: "Push with the markers", do: again}
	case needsConfirming(err):
		request.Unproven = true
		return step{label: "Push unproven", do: again}
	case code == task.CodeChanged:
		return step{label: "Review changes", do: p.review}
	}
	return step{label: "Try again", do: again}
}

func (p *Pane) showPushFindings(id task.ID, request api.Push, refusal task.Refusal) {
	landing.ShowFindings(kit.CanvasOf(p), refusal, landing.WaysOut{
		Show: p.showFile,
		Accept: func(finding string) {
			request.Accept = []string{finding}
			p.push(id, request)
		},
		Squash: func() {
			request.Squash = true
			p.push(id, request)
		},
	})
}

func (p *Pane) showPull() {
	id := p.part().ID
	landing.ShowPull(kit.CanvasOf(p), p.session, p.part(), func(feedback api.Feedback) { p.sendFeedback(id, feedback) })
}

func (p *Pane) sendFeedback(id task.ID, feedback api.Feedback) {
	p.performOnline(id, "Sending…", true, func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return noteless(c.SendFeedback(ctx, id, feedback))
	}, p.orFollow(id, "Not sent"))
}
