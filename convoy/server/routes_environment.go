package server

import (
	"context"
	"net/http"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// maxHeader leaves room for the largest environment that a system gives to a program.
const maxHeader = 4 << 20

func (s *server) environmentRoutes(mux *http.ServeMux) {
	e := s.engine
	project := func(r request) task.ProjectID { return task.ProjectID(r.text("project")) }
	mux.Handle("GET /v1/tasks/{id}/environment", byTask(e.TaskEnv.TaskEnvironment))
	mux.Handle("POST /v1/tasks/{id}/environment", byTaskWithBody(e.Tasks.UseEnvironment))
	mux.Handle("GET /v1/variables", reply(func(ctx context.Context, r request) ([]task.Variable, error) {
		return e.Variables(ctx, project(r))
	}))
	mux.Handle("POST /v1/variables", accept(func(ctx context.Context, r request, v task.Variable) ([]task.Variable, error) {
		return e.SetVariable(ctx, project(r), v)
	}))
	mux.Handle("DELETE /v1/variables", reply(func(ctx context.Context, r request) ([]task.Variable, error) {
		return e.UnsetVariable(ctx, project(r), r.text("name"))
	}))
	mux.Handle("POST /v1/variables/import", plain(e.ImportShell))
	mux.Handle("PUT /v1/desktop-session", withBody(func(ctx context.Context, session api.DesktopSession) (empty, error) {
		e.ShareSession(ctx, session)
		return done(nil)
	}))
}

// withEnvironment notes in a request's context the shell that it comes from, and the task that it is about.
func (s *server) withEnvironment(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		if header := r.Header.Get(api.EnvironmentHeader); header != "" {
			shell, err := api.ReadEnvironmentHeader(header)
			if err != nil {
				writeError(w, task.Refuse(task.CodeInvalid, "The header %s is not base64.", api.EnvironmentHeader))
				return
			}
			ctx = s.engine.TaskEnv.ForShell(ctx, shell)
		}
		if rest, ok := strings.CutPrefix(r.URL.Path, "/v1/tasks/"); ok {
			id, _, _ := strings.Cut(rest, "/")
			ctx = s.engine.TaskEnv.ForTask(ctx, task.ParseRef(task.ID(id)).ID)
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
