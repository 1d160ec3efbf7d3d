package server

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

func (s *server) askingRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/answer", byIDWithBody(e.Answer))
	mux.Handle("POST /v1/tasks/{id}/decide", byIDWithBody(e.Decide))
	mux.Handle("DELETE /v1/tasks/{id}/grants", byID(e.RevokeGrants))
	mux.Handle("GET /v1/waits", reply(func(context.Context, request) (task.Waits, error) { return e.Waits() }))
	mux.Handle("POST /v1/waits", withBody(e.SetWaits))
}
