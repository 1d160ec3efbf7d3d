package server

import (
	"context"
	"io"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (r request) shownFile() api.ShownFile {
	return api.ShownFile{
		View: task.View{From: r.text("from"), To: r.text("to"), IgnoreWhitespace: r.flag("ignore_whitespace")},
		Path: r.text("path"), OldPath: r.text("old_path"),
		Inside: task.Inside{Submodule: r.text("submodule"), From: r.text("submodule_from"), To: r.text("submodule_to")},
	}
}

func (s *server) diffRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/review", reply(func(ctx context.Context, r request) (task.Review, error) {
		return e.Reviews.Review(ctx, r.task(), api.ReviewQuery{
			Scope: task.Scope(r.text("scope")), Attempt: r.number("attempt"), IgnoreWhitespace: r.flag("ignore_whitespace"),
			Offset: r.number("offset"), Limit: r.number("limit"),
		})
	}))
	mux.Handle("GET /v1/tasks/{id}/review/diff", reply(func(ctx context.Context, r request) (task.FileDiff, error) {
		return e.Reviews.Diff(ctx, r.task(), r.shownFile(), r.number("offset"), r.number("limit"))
	}))
	mux.Handle("GET /v1/tasks/{id}/review/context", reply(func(ctx context.Context, r request) ([]task.DiffLine, error) {
		return e.Reviews.Context(ctx, r.task(), r.shownFile(), task.Gap{Old: r.number("old"), New: r.number("new"), Lines: r.number("lines")})
	}))
	mux.Handle("GET /v1/tasks/{id}/review/content", stream("application/octet-stream", func(ctx context.Context, r request, w io.Writer) error {
		return e.Reviews.Content(ctx, w, r.task(), r.shownFile(), task.Side(r.text("side")))
	}))
	mux.Handle("POST /v1/tasks/{id}/review/marks", byTaskWithBody(e.Reviews.Mark))
	mux.Handle("POST /v1/tasks/{id}/review/finish", accept(func(ctx context.Context, r request, v task.View) (empty, error) {
		return done(e.Reviews.FinishReview(ctx, r.task(), v))
	}))
	mux.Handle("GET /v1/tasks/{id}/watch", stream("text/plain", func(ctx context.Context, r request, w io.Writer) error {
		return e.Reviews.WatchWorktree(ctx, r.task(), func() error {
			_, err := io.WriteString(w, "watching\n")
			return err
		})
	}))
	mux.Handle("POST /v1/tasks/{id}/refresh", byTask(e.Reviews.Refresh))
}

func (s *server) commentRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/comments", byTaskWithBody(e.Reviews.AddComment))
	mux.Handle("PATCH /v1/tasks/{id}/comments/{comment}", accept(func(ctx context.Context, r request, c api.CommentChange) (empty, error) {
		return done(e.Reviews.ChangeComment(ctx, r.task(), r.numberInPath("comment"), c))
	}))
	mux.Handle("DELETE /v1/tasks/{id}/comments/{comment}", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Reviews.RemoveComment(ctx, r.task(), r.numberInPath("comment")))
	}))
}

func (s *server) rollbackRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/tasks/{id}/checkpoints", byTask(e.Reviews.Checkpoints))
	mux.Handle("POST /v1/tasks/{id}/revert", byTaskWithBody(e.Reviews.Revert))
	mux.Handle("POST /v1/tasks/{id}/rewind", byTaskWithBody(e.Reviews.Rewind))
	mux.Handle("POST /v1/tasks/{id}/undo-rollback", byTask(e.Reviews.UndoRollback))
}
