package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) scheduleRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/rule", reply(func(_ context.Context, r request) (api.Rule, error) {
		return e.Schedules.Rule(r.text("cron"), r.text("zone"))
	}))
	mux.Handle("GET /v1/schedules", plain(e.Schedules.Schedules))
	mux.Handle("POST /v1/schedules", withBody(e.Schedules.AddSchedule))
	mux.Handle("PUT /v1/schedules/{name}", byNameWithBody(e.Schedules.SetSchedule))
	mux.Handle("GET /v1/schedules/{name}", byName(e.Schedules.Schedule))
	mux.Handle("DELETE /v1/schedules/{name}", byName(e.Schedules.RemoveSchedule))
	mux.Handle("POST /v1/schedules/{name}/restore", byName(e.Schedules.RestoreSchedule))
	mux.Handle("POST /v1/schedules/{name}/pause", byName(e.Schedules.PauseSchedule))
	mux.Handle("POST /v1/schedules/{name}/resume", byName(e.Schedules.ResumeSchedule))
	mux.Handle("POST /v1/schedules/{name}/duplicate", byName(e.Schedules.DuplicateSchedule))
	mux.Handle("POST /v1/schedules/{name}/run", byName(e.Schedules.RunSchedule))

	mux.Handle("GET /v1/templates", plain(e.Tasks.Templates))
	mux.Handle("POST /v1/templates", withBody(e.Tasks.AddTemplate))
	mux.Handle("GET /v1/templates/{name}", byName(e.Tasks.Template))
	mux.Handle("DELETE /v1/templates/{name}", byName(e.Tasks.RemoveTemplate))
	mux.Handle("GET /v1/issue", reply(func(ctx context.Context, r request) (api.Issue, error) {
		return e.Projects.Issue(ctx, r.text("repo"), r.text("name"))
	}))
}
