package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) nightRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/night", reply(func(ctx context.Context, r request) (api.Night, error) {
		return e.Night.Night(ctx, task.ProjectID(r.text("project")), r.flag("wait"))
	}))
	mux.Handle("PUT /v1/projects/{id}/webhook", byIDWithBody(e.Webhooks.Set))
	mux.Handle("DELETE /v1/projects/{id}/webhook", byID(e.Webhooks.Remove))
	mux.Handle("POST /v1/projects/{id}/webhook/test", byID(e.Webhooks.Test))
}
