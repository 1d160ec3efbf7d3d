package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) engineRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/status", plain(e.Status))
	mux.Handle("GET /v1/settings", plain(e.Settings))
	mux.Handle("PUT /v1/settings", accept(func(ctx context.Context, _ request, body json.RawMessage) (empty, error) {
		// Read over the stored settings, so that what the request leaves out is kept.
		return done(e.ChangeSettings(ctx, func(settings *api.Settings) error {
			if err := json.Unmarshal(body, settings); err != nil {
				return task.Refuse(task.CodeInvalid, "The settings could not be read (%v); send a JSON object.", err)
			}
			return nil
		}))
	}))
	mux.Handle("GET /v1/autostart", plain(e.Autostart))
	mux.Handle("POST /v1/autostart", accept(func(ctx context.Context, _ request, a api.Autostart) (api.Autostart, error) {
		return e.SetAutostart(ctx, a.Enabled)
	}))
	mux.Handle("GET /v1/events", stream("application/x-ndjson", func(ctx context.Context, r request, w io.Writer) error {
		encoder := json.NewEncoder(w)
		return s.watch(ctx, r, func(update api.Update) error { return encoder.Encode(update) })
	}))
	mux.Handle("POST /v1/quit", accept(func(_ context.Context, _ request, quit api.Quit) (empty, error) {
		if quit.IfIdle && quit.Detach {
			running, err := e.Detach()
			if err != nil {
				return done(err)
			}
			if running {
				s.exit()
				return done(nil)
			}
		} else if quit.IfIdle {
			if err := e.Retire(); err != nil {
				return done(err)
			}
		}
		e.Drain(agents.HaltStop)
		s.exit()
		return done(nil)
	}))
}

// watch serves the event stream, of the tasks that the request names or else of everything.
func (s *server) watch(ctx context.Context, r request, send func(api.Update) error) error {
	var ids []task.ID
	for _, id := range r.URL.Query()["task"] {
		ids = append(ids, task.ID(id))
	}
	if r.flag("attend") {
		defer s.engine.Asking.Attend(ids...)()
	}
	if len(ids) > 0 {
		return s.engine.WatchTasks(ctx, ids, send)
	}
	return s.engine.Watch(ctx, send)
}
