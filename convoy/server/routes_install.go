package server

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

func (s *server) installRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/agents/{id}/install-plan", byID(e.Roster.InstallPlan))
	mux.Handle("POST /v1/agents/{id}/installation", byIDWithBody(e.Roster.Install))
	mux.Handle("GET /v1/agents/{id}/installation", reply(func(ctx context.Context, r request) (task.Installation, error) {
		return e.Roster.Installation(ctx, r.agent(), r.number("seen"))
	}))
	mux.Handle("DELETE /v1/agents/{id}/installation", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Roster.StopInstall(ctx, r.agent()))
	}))
}
