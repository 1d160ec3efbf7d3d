package signin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST platform.claude.com/v1/oauth/token", s.renewAnthropic)
	mux.HandleFunc("POST auth.openai.com/oauth/token", s.renewOpenAI)
	mux.HandleFunc("POST oauth2.googleapis.com/token", s.renewGoogle)
	mux.HandleFunc("POST oauth2.googleapis.com/tokeninfo", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, `{"expires_in":%d,"scope":"https://www.googleapis.com/auth/cloud-platform"}`, lifetime)
	})
	mux.HandleFunc("POST chatgpt.com/backend-api/codex/responses", s.askChatGPT)
	s.routeClouds(mux)
	mux.HandleFunc("/", s.askModel)
	return mux
}

func reply(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

// refreshToken reads a request for renewal, which clients send as JSON or as a form.
func refreshToken(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	var fields struct {
		Token string `json:"refresh_token"`
	}
	if json.Unmarshal(body, &fields) == nil {
		return fields.Token
	}
	form, _ := url.ParseQuery(string(body))
	return form.Get("refresh_token")
}

func (s *Server) renewAnthropic(w http.ResponseWriter, r *http.Request) {
	tokens, ok := s.spend(r, refreshToken(r))
	if !ok {
		reply(w, http.StatusBadRequest, `{"error":"invalid_grant","error_description":"Refresh token not found or invalid"}`)
		return
	}
	reply(w, http.StatusOK, `{"token_type":"Bearer","access_token":%q,"refresh_token":%q,"expires_in":%d,"scope":"user:inference user:profile"}`,
		tokens.Access, tokens.Refresh, lifetime)
}

func (s *Server) renewOpenAI(w http.ResponseWriter, r *http.Request) {
	tokens, ok := s.spend(r, refreshToken(r))
	if !ok {
		reply(w, http.StatusUnauthorized, `{"error":{"message":"The refresh token was already used.","type":"invalid_request_error","code":"refresh_token_reused"}}`)
		return
	}
	reply(w, http.StatusOK, `{"token_type":"Bearer","access_token":%q,"id_token":%[1]q,"refresh_token":%q,"expires_in":%d}`, tokens.Access, tokens.Refresh, lifetime)
}

// renewGoogle sends no refresh token: Google's lasts, and may be used any number of times.
func (s *Server) renewGoogle(w http.ResponseWriter, r *http.Request) {
	if refreshToken(r) != Expired.Refresh {
		reply(w, http.StatusBadRequest, `{"error":"invalid_grant","error_description":"Bad Request"}`)
		return
	}
	s.mu.Lock()
	s.renewals = 1
	s.mu.Unlock()
	reply(w, http.StatusOK, `{"token_type":"Bearer","access_token":%q,"expires_in":%d}`, s.Current().Access, lifetime)
}

func (s *Server) askModel(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") == "Bearer "+Expired.Access {
		reply(w, http.StatusUnauthorized, `{"type":"error","error":{"type":"authentication_error","code":"token_expired","message":"The token has expired."}}`)
		return
	}
	s.model.ServeHTTP(w, r)
}

// askChatGPT streams each message before it sends it whole, since OpenCode reads only the stream.
func (s *Server) askChatGPT(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for data := range s.modelEvents(r) {
		var event struct {
			Item struct {
				ID      string
				Content []struct{ Text string }
			}
		}
		_ = json.Unmarshal([]byte(data), &event)
		for _, part := range event.Item.Content {
			fmt.Fprintf(w, "data: "+`{"type":"response.output_item.added","output_index":0,"item":{"type":"message","id":%q}}`+"\n\n", event.Item.ID)
			fmt.Fprintf(w, "data: "+`{"type":"response.output_text.delta","item_id":%q,"delta":%q}`+"\n\n", event.Item.ID, part.Text)
			data = `{"output_index":0,` + data[1:]
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}
