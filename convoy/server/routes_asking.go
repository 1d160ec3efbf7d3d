package server

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

func (s *server) askingRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/answer", byTaskWithBody(e.Asking.Answer))
	mux.Handle("POST /v1/tasks/{id}/decide", byTaskWithBody(e.Asking.Decide))
	mux.Handle("DELETE /v1/tasks/{id}/grants", byTask(e.Asking.RevokeGrants))
	mux.Handle("GET /v1/waits", reply(func(context.Context, request) (task.Waits, error) { return e.Asking.Waits() }))
	mux.Handle("POST /v1/waits", withBody(e.Asking.SetWaits))
}
