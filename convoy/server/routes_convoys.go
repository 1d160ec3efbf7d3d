package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) convoyRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/preflight", withBody(e.Convoys.Preflight))
	mux.Handle("POST /v1/convoys", withBody(e.Convoys.CreateConvoy))
	mux.Handle("GET /v1/convoys", reply(func(ctx context.Context, r request) ([]api.Convoy, error) {
		return e.Convoys.Convoys(ctx, r.number("limit"))
	}))
	mux.Handle("GET /v1/convoys/{id}", reply(func(ctx context.Context, r request) (api.ConvoyDetail, error) {
		return e.Convoys.Convoy(ctx, r.convoy(), r.flag("fresh"))
	}))
	mux.Handle("POST /v1/convoys/{id}/release", byIDWithBody(e.Convoys.ReleaseConvoy))
	mux.Handle("POST /v1/convoys/{id}/steps/{step}", accept(func(ctx context.Context, r request, choice api.ConvoyStep) ([]api.Outcome, error) {
		return e.Convoys.StepConvoy(ctx, r.convoy(), api.Step(r.PathValue("step")), choice)
	}))
	mux.Handle("GET /v1/project-groups", plain(e.Convoys.ProjectGroups))
	mux.Handle("POST /v1/project-groups", withBody(e.Convoys.SaveProjectGroup))
	mux.Handle("DELETE /v1/project-groups/{name}", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Convoys.RemoveProjectGroup(ctx, r.PathValue("name")))
	}))
	mux.Handle("GET /v1/repositories", reply(func(ctx context.Context, r request) ([]string, error) {
		return e.Convoys.FindRepositories(ctx, r.text("under"))
	}))
}
