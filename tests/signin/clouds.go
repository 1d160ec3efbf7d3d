package signin

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// RoleKey is the access key that AWS gives for a good token of its single sign-on.
const RoleKey = "ASIAMOCKROLE"

// routeClouds serves AWS in us-east-1, Vertex AI in us-east5, and Google's Code Assist.
func (s *Server) routeClouds(mux *http.ServeMux) {
	mux.HandleFunc("POST oidc.us-east-1.amazonaws.com/token", s.renewAWS)
	mux.HandleFunc("GET portal.sso.us-east-1.amazonaws.com/federation/credentials", s.giveRole)
	mux.HandleFunc("POST bedrock-runtime.us-east-1.amazonaws.com/model/{model}/invoke-with-response-stream", s.askBedrock)
	mux.HandleFunc("POST us-east5-aiplatform.googleapis.com/v1/projects/{project}/locations/us-east5/publishers/anthropic/", func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/v1/messages"
		s.askModel(w, r)
	})
	mux.HandleFunc("POST cloudcode-pa.googleapis.com/v1internal:loadCodeAssist", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, `{"currentTier":{"id":"standard-tier"},"cloudaicompanionProject":"project-1"}`)
	})
	mux.HandleFunc("POST cloudcode-pa.googleapis.com/v1internal:streamGenerateContent", s.askCodeAssist)
}

func (s *Server) renewAWS(w http.ResponseWriter, r *http.Request) {
	var asked struct{ RefreshToken string }
	_ = json.NewDecoder(r.Body).Decode(&asked)
	tokens, ok := s.spend(r, asked.RefreshToken)
	if !ok {
		w.Header().Set("X-Amzn-Errortype", "InvalidGrantException")
		reply(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	reply(w, http.StatusOK, `{"tokenType":"Bearer","accessToken":%q,"refreshToken":%q,"expiresIn":%d}`, tokens.Access, tokens.Refresh, lifetime)
}

func (s *Server) giveRole(w http.ResponseWriter, r *http.Request) {
	if token := r.Header.Get("X-Amz-Sso_bearer_token"); token != s.Current().Access || token == Expired.Access {
		reply(w, http.StatusUnauthorized, `{"message":"Session token not found or invalid"}`)
		return
	}
	reply(w, http.StatusOK, `{"roleCredentials":{"accessKeyId":%q,"secretAccessKey":"mock-secret","sessionToken":"mock-session","expiration":%d}}`,
		RoleKey, time.Now().Add(time.Hour).UnixMilli())
}

// askBedrock puts each of the model's events into a frame of AWS's binary event stream.
func (s *Server) askBedrock(w http.ResponseWriter, r *http.Request) {
	r.URL.Path = "/v1/messages"
	r.URL.RawPath = ""
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for event := range s.modelEvents(r) {
		_, _ = w.Write(awsFrame(fmt.Sprintf(`{"bytes":%q}`, base64.StdEncoding.EncodeToString([]byte(event)))))
	}
}

func awsFrame(payload string) []byte {
	// Each header is its name's length, its name, the type 7 (text), its value's length and its value.
	const headers = "\x0d:message-type\x07\x00\x05event" + "\x0b:event-type\x07\x00\x05chunk"
	frame := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(frame, headers+payload...)
	return binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
}

// askCodeAssist serves Gemini for a Google sign-in, which wraps both the request and each reply.
func (s *Server) askCodeAssist(w http.ResponseWriter, r *http.Request) {
	var wrapped struct {
		Model   string
		Request json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&wrapped)
	r.URL.Path = "/v1beta/models/" + wrapped.Model + ":streamGenerateContent"
	r.Body = io.NopCloser(bytes.NewReader(wrapped.Request))
	r.ContentLength = int64(len(wrapped.Request))
	w.Header().Set("Content-Type", "text/event-stream")
	for event := range s.modelEvents(r) {
		fmt.Fprintf(w, "data: {\"response\":%s}\n\n", event)
	}
}

// modelEvents asks the model, and returns the data of each event of its reply.
func (s *Server) modelEvents(r *http.Request) iter.Seq[string] {
	answer := httptest.NewRecorder()
	r.Header.Del("Accept-Encoding")
	s.askModel(answer, r)
	return func(yield func(string) bool) {
		for line := range strings.Lines(answer.Body.String()) {
			if data, isData := strings.CutPrefix(line, "data: "); isData && !yield(strings.TrimSpace(data)) {
				return
			}
		}
	}
}
