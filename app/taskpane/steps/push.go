package steps

import (
	"cmp"
	"context"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/current"
	"drover/app/taskpane/landing"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) pushNow() { r.push(r.Part(), r.pushRequest()) }

func (r *Runner) pushRequest() api.Push {
	return api.Push{
		Confirmation: api.Confirmation{Reviewed: r.Task.Seen(r.Changes.Part())},
		Message:      r.Session.Draft(landing.MessageKey(r.Task.ID)),
	}
}

func (r *Runner) proposePull() {
	part := r.Part()
	request := r.pushRequest()
	landing.ShowNewPull(r.Task.Canvas(), r.Session, part, func(pull api.NewPullRequest) {
		request.PullRequest = &pull
		request.Message = cmp.Or(request.Message, pull.Title)
		r.push(part, request)
	})
}

func (r *Runner) push(part api.Task, request api.Push) {
	var published api.Published
	r.Task.Perform(current.Request{
		Task: part.ID, Doing: "Pushing…", Cancellable: true,
		Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
			published, err = c.Push(ctx, part.ID, request)
			return api.Closed{Task: published.Task, Notes: published.Notes}, err
		},
		OnError: func(err error) {
			m := banner.Problem("Not pushed", err)
			if refusalOf(err).Code == task.CodeNoPullRequest {
				m.Title = "No pull request"
			}
			m.Offer = r.pushRemedy(part, request, refusalOf(err))
			r.Task.Tell(part.ID, m)
		},
		OnSuccess: func() {
			if page := published.ComparePage; page != "" {
				landing.Browse(r.Session, page)
				r.Task.VisitOf(part.ID).Outcome.Say(page)
			} else if request.PullRequest != nil {
				title, body := landing.PullKeys(part.ID)
				r.Session.SetDraft(title, "")
				r.Session.SetDraft(body, "")
			}
			r.Session.Toast(session.Toast{Text: "Pushed to " + published.Pushed.Remote + "."})
		},
	})
}

// pushRemedy returns the step most likely to help after a refused push.
func (r *Runner) pushRemedy(part api.Task, request api.Push, refusal *task.Refusal) offer.Offer {
	again := func() { r.push(part, request) }
	into := ""
	if request.PullRequest != nil {
		into = request.PullRequest.Into
	}
	switch code := refusal.Code; {
	case refusal.Action == task.ActionCatchUp:
		return r.catchUpLink(part.ID, part.Agent, into)
	case code == task.CodeDiverged:
		return offer.Offer{Label: "Take their commits in", Do: func() { r.update(part.ID, part.Agent, api.UpdateFromBase{Pushed: true}) }}
	case code == task.CodeConflict && into != "" && into != part.Target:
		return r.resolveLink(part.ID, part.Agent, api.UpdateFromBase{Onto: into})
	case code == task.CodeConflict:
		return r.resolveLink(part.ID.In(""), part.Agent, api.UpdateFromBase{})
	case landing.HasFindings(refusal):
		return offer.Offer{Label: "Choose what to do…", Do: func() { r.showPushFindings(part, request, *refusal) }}
	case code == task.CodeMarkers:
		request.AllowMarkers = true
		return offer.Offer{Label: "Push with the markers", Do: again}
	case refusal.Confirm != "":
		request.Unproven = true
		return offer.Offer{Label: "Push unproven", Do: again}
	case code == task.CodeChanged:
		return r.link(Review, r.review)
	}
	return offer.Offer{Label: "Try again", Do: again}
}

func (r *Runner) showPushFindings(part api.Task, request api.Push, refusal task.Refusal) {
	landing.ShowFindings(r.Task.Canvas(), refusal, landing.WaysOut{
		Show: r.showFile, Revert: r.revertFile,
		Accept: func(finding string) {
			request.Accept = []string{finding}
			r.push(part, request)
		},
		Squash: func() {
			request.Squash = true
			r.push(part, request)
		},
	})
}

func (r *Runner) showPull() {
	part := r.Part()
	landing.ShowPull(r.Task.Canvas(), r.Session, part, func(feedback api.Feedback) { r.sendFeedback(part.ID, feedback) })
}

func (r *Runner) browsePull() { landing.Browse(r.Session, r.Part().PullRequest.URL) }

func (r *Runner) sendFeedback(id task.ID, feedback api.Feedback) {
	r.Task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not sent", Cancellable: true,
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return current.WithoutNotes(c.SendFeedback(ctx, id, feedback))
		},
		OnSuccess: func() { r.showConversation(id) },
	})
}

func (r *Runner) exportPatch() { landing.ShowExport(r.Task.Canvas(), r.Session, *r.Host, r.Task.Task) }
