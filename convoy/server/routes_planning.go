package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
)

func (s *server) planningRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("PUT /v1/tasks/{id}/plan", accept(func(ctx context.Context, r request, m api.Message) (api.Task, error) {
		return e.Subtasks.EditPlan(ctx, r.task(), m.Text)
	}))
	mux.Handle("POST /v1/tasks/{id}/plan/approve", byTaskWithBody(e.Subtasks.ApprovePlan))
}
