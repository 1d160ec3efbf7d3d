package server

import (
	"context"
	"io"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) taskRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks", withBody(e.Tasks.CreateTask))
	mux.Handle("GET /v1/tasks", reply(func(ctx context.Context, r request) (api.TaskPage, error) {
		var states []task.State
		for _, state := range r.URL.Query()["state"] {
			states = append(states, task.State(state))
		}
		return e.Tasks.Tasks(ctx, api.TaskQuery{
			Group: task.Group(r.text("group")), Project: task.ProjectID(r.text("project")), Agent: task.AgentID(r.text("agent")), States: states,
			Search: r.text("search"), Limit: r.number("limit"), After: r.text("after"),
		})
	}))
	mux.Handle("GET /v1/tasks/{id}", byTask(e.Tasks.Task))
	mux.Handle("GET /v1/tasks/{id}/wait", byTask(e.Tasks.Wait))
	mux.Handle("POST /v1/tasks/{id}/continue", byTaskWithBody(e.Tasks.Continue))
	mux.Handle("POST /v1/tasks/{id}/stop", byTask(e.Tasks.Stop))
	mux.Handle("POST /v1/tasks/{id}/merge", byTaskWithBody(e.Land.Merge))
	mux.Handle("POST /v1/tasks/{id}/discard", byTask(e.Tasks.Discard))
	mux.Handle("POST /v1/tasks/{id}/restore", byTask(e.Tasks.Restore))
	mux.Handle("POST /v1/tasks/{id}/forget", byTask(e.Tasks.Forget))
}

func (s *server) outputRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/transcript", reply(func(ctx context.Context, r request) (api.Page[task.Event], error) {
		return e.Tasks.Transcript(ctx, r.task(), r.page())
	}))
	mux.Handle("GET /v1/tasks/{id}/attempts/{attempt}/raw", reply(func(ctx context.Context, r request) (api.Page[api.RawLine], error) {
		return e.Tasks.Raw(ctx, r.task(), r.numberInPath("attempt"), r.page())
	}))
	mux.Handle("GET /v1/tasks/{id}/attempts/{attempt}/stdout", stream("application/octet-stream", func(ctx context.Context, r request, w io.Writer) error {
		return e.Tasks.Stdout(ctx, w, r.task(), r.numberInPath("attempt"), r.flag("follow"))
	}))
	mux.Handle("GET /v1/tasks/{id}/attempts/{attempt}/journal", stream("application/octet-stream", func(ctx context.Context, r request, w io.Writer) error {
		return e.Tasks.Journal(ctx, w, r.task(), r.numberInPath("attempt"))
	}))
	mux.Handle("GET /v1/tasks/{id}/changes", reply(func(ctx context.Context, r request) (task.Changes, error) {
		return e.Reviews.Changes(ctx, r.task(), r.number("attempt"))
	}))
	mux.Handle("GET /v1/tasks/{id}/patch", stream("text/x-diff", func(ctx context.Context, r request, w io.Writer) error {
		return e.Reviews.Patch(ctx, w, r.task())
	}))
}
