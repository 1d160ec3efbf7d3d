package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) projectSettingsRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/projects/{id}", byID(e.Project))
	mux.Handle("PUT /v1/projects/{id}/settings", byIDWithBody(e.SetProjectSettings))
	mux.Handle("POST /v1/projects/{id}/commands", byIDWithBody(e.AnswerCommands))
	mux.Handle("POST /v1/projects/{id}/offer", byIDWithBody(e.AnswerOffer))
	mux.Handle("POST /v1/projects/{id}/move", byIDWithBody(e.MoveProject))
}

func (s *server) commandRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/commands", reply(func(ctx context.Context, r request) (api.Commands, error) {
		return e.Commands(ctx, r.task(), r.flag("output_only"))
	}))
	mux.Handle("POST /v1/tasks/{id}/checks", byID(e.RunChecks))
	mux.Handle("POST /v1/tasks/{id}/checks/fix", byID(e.FixChecks))
	mux.Handle("POST /v1/tasks/{id}/service/start", byID(e.StartService))
	mux.Handle("POST /v1/tasks/{id}/service/stop", byID(e.StopService))
}

func (s *server) diskRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/disk", plain(e.Disk))
	mux.Handle("GET /v1/disk/settings", plain(e.DiskSettings))
	mux.Handle("PUT /v1/disk/settings", withBody(e.SetDiskSettings))
	mux.Handle("POST /v1/disk/free", withBody(e.Free))
}

func (s *server) projectRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/projects", plain(e.Projects))
	mux.Handle("POST /v1/projects", withBody(e.AddProject))
	mux.Handle("POST /v1/sample", plain(e.AddSample))
	mux.Handle("DELETE /v1/projects/{id}", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.RemoveProject(ctx, r.project()))
	}))
	mux.Handle("GET /v1/projects/{id}/branches", reply(func(ctx context.Context, r request) ([]string, error) {
		return e.Branches(ctx, r.project(), r.text("search"))
	}))
	mux.Handle("GET /v1/projects/{id}/base", reply(func(ctx context.Context, r request) (api.Base, error) {
		return e.Base(ctx, r.project(), r.text("name"))
	}))
}
