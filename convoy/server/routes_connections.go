package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) connectionRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/connections", plain(e.Connections))
	mux.Handle("POST /v1/connections", withBody(e.AddConnections))
	mux.Handle("GET /v1/connections/{name}", byName(e.Connection))
	mux.Handle("PUT /v1/connections/{name}", byNameWithBody(e.EditConnection))
	mux.Handle("DELETE /v1/connections/{name}", reply(func(ctx context.Context, r request) (task.Connection, error) {
		return e.RemoveConnection(ctx, r.PathValue("name"), api.ConnectionRemoval{LeaveSecrets: r.flag("leave_secrets")})
	}))
	mux.Handle("POST /v1/connections/{name}/projects", byNameWithBody(e.SelectConnection))
	mux.Handle("POST /v1/connections/{name}/grants", byNameWithBody(e.GrantTools))
	mux.Handle("POST /v1/connections/{name}/test", byName(e.TestConnection))
}
