package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) queueRoutes(mux *http.ServeMux) {
	e := s.engine
	then := func(err error) (api.Queue, error) {
		if err != nil {
			return api.Queue{}, err
		}
		return e.Queue.Describe()
	}

	mux.Handle("GET /v1/queue", reply(func(context.Context, request) (api.Queue, error) { return e.Queue.Describe() }))
	mux.Handle("PUT /v1/queue/settings", accept(func(_ context.Context, _ request, settings task.QueueSettings) (api.Queue, error) {
		return then(e.Tasks.SetQueueSettings(settings))
	}))
	mux.Handle("POST /v1/queue/pause", reply(func(context.Context, request) (api.Queue, error) { return then(e.Queue.Pause()) }))
	mux.Handle("POST /v1/queue/resume", reply(func(ctx context.Context, _ request) (api.Queue, error) { return then(e.Tasks.ResumeQueue(ctx)) }))
	mux.Handle("POST /v1/tasks/{id}/move", accept(func(_ context.Context, r request, m api.Move) (api.Queue, error) {
		return then(e.Queue.MoveTask(r.task(), m))
	}))
	mux.Handle("PATCH /v1/tasks/{id}", byTaskWithBody(e.Tasks.EditTask))
	mux.Handle("POST /v1/tasks/{id}/follow-ups", accept(func(ctx context.Context, r request, m api.Message) (api.Task, error) {
		return e.Tasks.FollowUp(ctx, r.task(), m.Text)
	}))
	mux.Handle("POST /v1/tasks/{id}/send", accept(func(ctx context.Context, r request, m api.Message) (api.Sent, error) {
		return e.Tasks.Send(ctx, r.task(), m.Text)
	}))
	mux.Handle("PUT /v1/tasks/{id}/follow-ups/{number}", accept(func(_ context.Context, r request, m api.Message) (api.Task, error) {
		return e.Tasks.ChangeFollowUp(r.task(), r.numberInPath("number"), &m.Text)
	}))
	mux.Handle("DELETE /v1/tasks/{id}/follow-ups/{number}", reply(func(_ context.Context, r request) (api.Task, error) {
		return e.Tasks.ChangeFollowUp(r.task(), r.numberInPath("number"), nil)
	}))
}
