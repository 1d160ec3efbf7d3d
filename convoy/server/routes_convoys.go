package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) convoyRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/preflight", withBody(e.Preflight))
	mux.Handle("POST /v1/convoys", withBody(e.CreateConvoy))
	mux.Handle("GET /v1/convoys", reply(func(ctx context.Context, r request) ([]api.Convoy, error) { return e.Convoys(ctx, r.number("limit")) }))
	mux.Handle("GET /v1/convoys/{id}", reply(func(ctx context.Context, r request) (api.ConvoyDetail, error) {
		return e.Convoy(ctx, r.convoy(), r.flag("fresh"))
	}))
	mux.Handle("POST /v1/convoys/{id}/release", byIDWithBody(e.ReleaseConvoy))
	mux.Handle("POST /v1/convoys/{id}/steps/{step}", accept(func(ctx context.Context, r request, choice api.ConvoyStep) ([]api.Outcome, error) {
		return e.StepConvoy(ctx, r.convoy(), api.Step(r.PathValue("step")), choice)
	}))
	mux.Handle("GET /v1/project-groups", plain(e.ProjectGroups))
	mux.Handle("POST /v1/project-groups", withBody(e.SaveProjectGroup))
	mux.Handle("DELETE /v1/project-groups/{name}", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.RemoveProjectGroup(ctx, r.PathValue("name")))
	}))
	mux.Handle("GET /v1/repositories", reply(func(ctx context.Context, r request) ([]string, error) {
		return e.FindRepositories(ctx, r.text("under"))
	}))
}
