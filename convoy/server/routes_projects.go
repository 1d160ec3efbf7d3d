package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) projectSettingsRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/projects/{id}", byID(e.Projects.Project))
	mux.Handle("PUT /v1/projects/{id}/settings", byIDWithBody(e.Projects.SetProjectSettings))
	mux.Handle("POST /v1/projects/{id}/commands", byIDWithBody(e.Projects.AnswerCommands))
	mux.Handle("POST /v1/projects/{id}/offer", byIDWithBody(e.Projects.AnswerOffer))
	mux.Handle("POST /v1/projects/{id}/move", byIDWithBody(e.Projects.MoveProject))
}

func (s *server) commandRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/commands", reply(func(ctx context.Context, r request) (api.Commands, error) {
		return e.Checks.Commands(ctx, r.task(), r.flag("output_only"))
	}))
	mux.Handle("POST /v1/tasks/{id}/checks", byTask(e.Checks.RunChecks))
	mux.Handle("POST /v1/tasks/{id}/checks/fix", byTask(e.Land.FixChecks))
	mux.Handle("POST /v1/tasks/{id}/autopilot", byTaskWithBody(e.Checks.SetAutopilot))
	mux.Handle("POST /v1/tasks/{id}/service/start", byTask(e.Workspace.StartService))
	mux.Handle("POST /v1/tasks/{id}/service/stop", byTask(e.Workspace.StopService))
}

func (s *server) diskRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/disk", plain(e.Workspace.Disk))
	mux.Handle("GET /v1/disk/settings", plain(e.Workspace.DiskSettings))
	mux.Handle("PUT /v1/disk/settings", withBody(e.Workspace.SetDiskSettings))
	mux.Handle("POST /v1/disk/free", withBody(e.Workspace.Free))
}

func (s *server) projectRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/projects", plain(e.Projects.Projects))
	mux.Handle("POST /v1/projects", withBody(e.Projects.AddProject))
	mux.Handle("POST /v1/sample", plain(e.Projects.AddSample))
	mux.Handle("DELETE /v1/projects/{id}", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Projects.RemoveProject(ctx, r.project()))
	}))
	mux.Handle("GET /v1/projects/{id}/branches", reply(func(ctx context.Context, r request) ([]string, error) {
		return e.Projects.Branches(ctx, r.project(), r.text("search"))
	}))
	mux.Handle("GET /v1/projects/{id}/folders", reply(func(ctx context.Context, r request) ([]string, error) {
		return e.Projects.Folders(ctx, r.project(), r.text("search"))
	}))
	mux.Handle("POST /v1/left-behind", withBody(e.Projects.LeftBehind))
	mux.Handle("GET /v1/projects/{id}/base", reply(func(ctx context.Context, r request) (api.Base, error) {
		return e.Projects.Base(ctx, r.project(), r.text("name"))
	}))
}
