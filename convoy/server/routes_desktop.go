package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) desktopRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/attachments/check", withBody(e.Tasks.CheckAttachments))
	mux.Handle("POST /v1/tasks/{id}/open", byTaskWithBody(e.Terminals.OpenWorktree))
	mux.Handle("GET /v1/editor", plain(e.Terminals.Editor))
	mux.Handle("POST /v1/editor/prompt", stream("application/x-ndjson", func(ctx context.Context, r request, w io.Writer) error {
		// Read to its end, or the server would not notice the client leaving.
		body, err := io.ReadAll(r.Body)
		var draft api.Draft
		if err != nil || json.Unmarshal(body, &draft) != nil {
			return task.Refuse(task.CodeInvalid, "The request could not be read; send JSON, with a text of at most 1 MiB.")
		}
		encoder := json.NewEncoder(w)
		return e.Terminals.EditPrompt(ctx, draft.Text, func(saved api.Draft) error { return encoder.Encode(saved) })
	}))
}
