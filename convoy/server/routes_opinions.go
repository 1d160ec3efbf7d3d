package server

import (
	"context"
	"io"
	"net/http"

	"drover/convoy/api"
)

func (s *server) opinionRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/opinions", byTaskWithBody(e.Opinions.AskOpinion))
	mux.Handle("POST /v1/tasks/{id}/opinions/stop", byTask(e.Opinions.StopOpinion))
	mux.Handle("GET /v1/tasks/{id}/opinions/{attempt}/wait", reply(func(ctx context.Context, r request) (api.Opinion, error) {
		return e.Opinions.WaitOpinion(ctx, r.task(), r.numberInPath("attempt"))
	}))
	mux.Handle("GET /v1/tasks/{id}/opinions/{attempt}/stdout", stream("application/octet-stream", func(ctx context.Context, r request, w io.Writer) error {
		return e.Opinions.OpinionStdout(ctx, w, r.task(), r.numberInPath("attempt"))
	}))
}
