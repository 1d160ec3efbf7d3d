package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s *server) agentRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/agents", reply(func(ctx context.Context, r request) ([]api.Agent, error) {
		if r.flag("wait") {
			return e.Roster.SettledAgents(ctx)
		}
		return e.Roster.Agents(ctx)
	}))
	mux.Handle("GET /v1/agents/{id}", byID(e.Roster.SettledAgent))
	mux.Handle("POST /v1/agents/check", reply(func(ctx context.Context, _ request) (empty, error) { return done(e.Roster.CheckAgents(ctx)) }))
	mux.Handle("POST /v1/agents/{id}/check", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Roster.CheckAgent(ctx, r.agent()))
	}))
	mux.Handle("PUT /v1/agents/{id}/path", accept(func(ctx context.Context, r request, p api.AgentPath) (empty, error) {
		return done(e.Roster.SetAgentPath(ctx, r.agent(), p))
	}))
	mux.Handle("DELETE /v1/agents/{id}/notice", reply(func(ctx context.Context, r request) (empty, error) {
		return done(e.Roster.DismissNotice(ctx, r.agent()))
	}))
	mux.Handle("POST /v1/agents", withBody(e.Roster.AddAgent))
	mux.Handle("DELETE /v1/agents/{id}", reply(func(ctx context.Context, r request) (empty, error) { return done(e.Roster.RemoveAgent(ctx, r.agent())) }))
}

func (s *server) discoveryRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/agents/{id}/candidates", byID(e.Roster.Candidates))
	mux.Handle("GET /v1/folders", plain(e.SearchFolders))
	mux.Handle("POST /v1/folders/import", plain(e.ImportShellPath))
}

func (s *server) accountRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/keychain", plain(e.Roster.Keychain))
	mux.Handle("GET /v1/accounts", plain(e.Roster.Accounts))
	mux.Handle("POST /v1/accounts", withBody(e.Roster.AddAccount))
	mux.Handle("PUT /v1/agents/{id}/accounts/{name}/key", accept(func(ctx context.Context, r request, k api.AccountKey) (task.Account, error) {
		return e.Roster.SetAccountKey(ctx, r.agent(), r.PathValue("name"), k)
	}))
	mux.Handle("DELETE /v1/agents/{id}/accounts/{name}", reply(func(ctx context.Context, r request) (task.Account, error) {
		return e.Roster.RemoveAccount(ctx, r.agent(), r.PathValue("name"), api.AccountRemoval{LeaveKey: r.flag("leave_key")})
	}))
}

func (r request) inquiry() api.Inquiry {
	return api.Inquiry{Account: r.text("account"), Refresh: r.flag("refresh")}
}

func (s *server) reportRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("GET /v1/agents/{id}/models", reply(func(ctx context.Context, r request) (api.Models, error) {
		return e.Roster.Models(ctx, r.agent(), r.inquiry())
	}))
	mux.Handle("GET /v1/agents/{id}/quota", reply(func(ctx context.Context, r request) (api.Quota, error) {
		return e.Roster.Quota(ctx, r.agent(), r.inquiry())
	}))
	mux.Handle("GET /v1/usage", reply(func(ctx context.Context, r request) ([]task.Spend, error) {
		since, _ := strconv.ParseInt(r.text("since"), 10, 64)
		return e.Roster.Spends(ctx, time.Unix(since, 0))
	}))
	mux.Handle("POST /v1/diagnosis", withBody(e.Diagnose))
}

func (s *server) terminalRoutes(mux *http.ServeMux) {
	e := s.engine
	mux.Handle("POST /v1/tasks/{id}/terminal", byTask(e.Terminals.OpenTerminal))
	mux.Handle("POST /v1/tasks/{id}/loan", stream("application/json", func(ctx context.Context, r request, w io.Writer) error {
		return e.Terminals.Lend(ctx, r.task(), func(h api.Handoff) error { return json.NewEncoder(w).Encode(h) })
	}))
	mux.Handle("GET /v1/tasks/{id}/session", byTask(e.Agy.Session))
	mux.Handle("DELETE /v1/tasks/{id}/session", reply(func(ctx context.Context, r request) (empty, error) { return done(e.Agy.EndSession(ctx, r.task())) }))
	mux.Handle("DELETE /v1/tasks/{id}/loan", reply(func(ctx context.Context, r request) (empty, error) { return done(e.Ledger.EndLoan(ctx, r.task().ID)) }))
}
