package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) scheduleRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/rule", reply(func(_ context.Context, r request) (api.Rule, error) { return e.Rule(r.text("cron"), r.text("zone")) }))
	mux.Handle("GET /v1/schedules", plain(e.Schedules))
	mux.Handle("POST /v1/schedules", withBody(e.AddSchedule))
	mux.Handle("PUT /v1/schedules/{name}", byNameWithBody(e.SetSchedule))
	mux.Handle("GET /v1/schedules/{name}", byName(e.Schedule))
	mux.Handle("DELETE /v1/schedules/{name}", byName(e.RemoveSchedule))
	mux.Handle("POST /v1/schedules/{name}/restore", byName(e.RestoreSchedule))
	mux.Handle("POST /v1/schedules/{name}/pause", byName(e.PauseSchedule))
	mux.Handle("POST /v1/schedules/{name}/resume", byName(e.ResumeSchedule))
	mux.Handle("POST /v1/schedules/{name}/duplicate", byName(e.DuplicateSchedule))
	mux.Handle("POST /v1/schedules/{name}/run", byName(e.RunSchedule))

	mux.Handle("GET /v1/templates", plain(e.Templates))
	mux.Handle("POST /v1/templates", withBody(e.AddTemplate))
	mux.Handle("GET /v1/templates/{name}", byName(e.Template))
	mux.Handle("DELETE /v1/templates/{name}", byName(e.RemoveTemplate))
	mux.Handle("GET /v1/issue", reply(func(ctx context.Context, r request) (api.Issue, error) {
		return e.Issue(ctx, r.text("repo"), r.text("name"))
	}))
}
