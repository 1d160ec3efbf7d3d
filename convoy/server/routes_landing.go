package server

import (
	"context"
	"net/http"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) landingRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/merge", reply(func(ctx context.Context, r request) (api.MergePreview, error) {
		return e.Land.PreviewMerge(ctx, r.task(), api.Merge{
			Into: r.text("into"), Reviewed: r.text("reviewed"), Method: task.Method(r.text("method")), Message: r.text("message"),
			Accept: strings.Fields(r.text("accept")),
		})
	}))
	mux.Handle("GET /v1/tasks/{id}/pull-request/draft", byTask(e.Land.DraftPullRequest))
	mux.Handle("POST /v1/tasks/{id}/unmerge", byTask(e.Land.Unmerge))
	mux.Handle("POST /v1/tasks/{id}/put-back", byTaskWithBody(e.Guard.PutBack))
	mux.Handle("POST /v1/tasks/{id}/unblock", byTaskWithBody(e.Unblock.Unblock))
	mux.Handle("POST /v1/tasks/{id}/update", byTaskWithBody(e.Land.UpdateFromBase))
	mux.Handle("POST /v1/tasks/{id}/resolve", byTaskWithBody(e.Land.Resolve))
	mux.Handle("POST /v1/tasks/{id}/push", byTaskWithBody(e.Land.Push))
	mux.Handle("POST /v1/tasks/{id}/pull-request/refresh", byTask(e.Land.RefreshPullRequest))
	mux.Handle("POST /v1/tasks/{id}/pull-request/feedback", byTaskWithBody(e.Land.SendFeedback))
	mux.Handle("POST /v1/tasks/{id}/patch", accept(func(ctx context.Context, r request, to api.Export) (empty, error) {
		return done(e.Reviews.ExportPatch(ctx, r.task(), to.Path))
	}))
	mux.Handle("GET /v1/merge-queue", plain(e.Land.MergeQueue))
	mux.Handle("POST /v1/merge-queue", withBody(e.Land.QueueMerges))
	mux.Handle("GET /v1/merge-queue/{id}/wait", byTask(e.Land.AwaitMerge))
	mux.Handle("DELETE /v1/merge-queue/{id}", byTask(e.Land.LeaveMergeQueue))
}
