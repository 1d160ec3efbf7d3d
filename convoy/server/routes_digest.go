package server

import (
	"context"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) digestRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/digest", reply(func(ctx context.Context, r request) (api.Digest, error) {
		return e.Digests.Digest(ctx, task.ProjectID(r.text("project")))
	}))
	mux.Handle("POST /v1/digest/inclusion", withBody(e.Digests.SetInclusion))
	mux.Handle("POST /v1/digest/merge", withBody(e.Digests.MergeAll))
	mux.Handle("POST /v1/digest/pull-requests", withBody(e.Digests.OpenPullRequests))
	mux.Handle("POST /v1/digest/unmerge", plain(e.Digests.UndoMergeAll))
}
