package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) connectionRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/connections", plain(e.Connections.Connections))
	mux.Handle("POST /v1/connections", withBody(e.Connections.AddConnections))
	mux.Handle("GET /v1/connections/{name}", byName(e.Connections.Connection))
	mux.Handle("PUT /v1/connections/{name}", byNameWithBody(e.Connections.EditConnection))
	mux.Handle("DELETE /v1/connections/{name}", reply(func(ctx context.Context, r request) (task.Connection, error) {
		return e.Connections.RemoveConnection(ctx, r.PathValue("name"), api.ConnectionRemoval{LeaveSecrets: r.flag("leave_secrets")})
	}))
	mux.Handle("POST /v1/connections/{name}/projects", byNameWithBody(e.Connections.SelectConnection))
	mux.Handle("POST /v1/connections/{name}/grants", byNameWithBody(e.Connections.GrantTools))
	mux.Handle("POST /v1/connections/{name}/test", byName(e.Connections.TestConnection))
}
