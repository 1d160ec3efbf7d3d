package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) askingRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/answer", byTaskWithBody(e.Asking.Answer))
	mux.Handle("POST /v1/tasks/{id}/decide", byTaskWithBody(e.Asking.Decide))
	mux.Handle("DELETE /v1/tasks/{id}/grants", byTask(e.Asking.RevokeGrants))
	mux.Handle("GET /v1/grants", reply(func(ctx context.Context, r request) ([]api.HeldGrant, error) {
		return e.Asking.Grants(ctx, api.GrantQuery{Task: task.ParseRef(task.ID(r.text("task"))).ID, Project: task.ProjectID(r.text("project"))})
	}))
	mux.Handle("DELETE /v1/grants/{id}", byID(e.Asking.RevokeGrant))
	mux.Handle("GET /v1/waits", reply(func(context.Context, request) (task.Waits, error) { return e.Asking.Waits() }))
	mux.Handle("POST /v1/waits", withBody(e.Asking.SetWaits))
}
