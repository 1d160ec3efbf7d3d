package server

import (
	"context"
	"io"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

// recordRoutes serves the user's side of what agents leave through the bridge.
func (s *server) recordRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/inbox", byTask(e.Tools.Messages))
	mux.Handle("POST /v1/tasks/{id}/inbox", accept(func(ctx context.Context, r request, m api.NewMessage) (task.Message, error) {
		return e.Tools.PostMessage(ctx, r.task(), m.Text)
	}))
	mux.Handle("POST /v1/tasks/{id}/inbox/acknowledge", accept(func(ctx context.Context, r request, a api.Acknowledgement) ([]task.Message, error) {
		return e.Tools.Acknowledge(ctx, r.task(), a.IDs)
	}))
	mux.Handle("GET /v1/tasks/{id}/evidence", byTask(e.Tools.Evidence))
	mux.Handle("GET /v1/tasks/{id}/evidence/{number}/picture", stream("image/png", func(ctx context.Context, r request, w io.Writer) error {
		return e.Tools.Picture(ctx, w, r.task(), r.numberInPath("number"))
	}))
}
