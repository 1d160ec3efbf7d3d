// Package model is a scripted model server, so that tests can drive the real
// CLIs with no key and no network. One script plays in every provider's dialect.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Every reply reports these token counts. Cached is part of Input.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 7
)

// Step is the reply to one request. Text and Call may go together.
type Step struct {
	Text string
	Call *Call
	// Beside is a second call in the same reply, in the chat dialect only.
	Beside *Call
	// Status fails this request and all that follow, until the next Play.
	// With Once, it fails only this one.
	Status int
	Once   bool
	Header http.Header
	// Finish overrides the reason that the reply gives for ending: one of the
	// endings below, or the dialect's own word.
	Finish string
	// Unmetered leaves out the token counts, as some gateways do, in the chat dialect only.
	Unmetered bool
	// Always gives this reply to all the requests that follow too, until the next Play.
	Always bool
	// Before is called first, and may block.
	Before func(Request)
	// From, if set, makes the reply out of the request, such as from its [Request.Result].
	From func(Request) Step
}

// The bad endings that every dialect has.
const (
	TokenLimit = "token limit"
	Filtered   = "filtered"
	// Unexplained is a reason that is no success, and names no cause.
	Unexplained = "unexplained"
	// BrokenOff ends a reply after its text, with no reason and no usage.
	BrokenOff = "broken off"
)

// finish returns a step's ending in a dialect's words, or else the usual one.
func (s Step) finish(words map[string]string, usual string) string {
	return cmp.Or(words[s.Finish], s.Finish, usual)
}

// Call is a tool call, in the CLI's own names.
type Call struct {
	Name string
	// Args is a JSON object, unless the dialect has tools that take plain text.
	Args string
}

// Say is a step that answers in words.
func Say(text string) Step { return Step{Text: text} }

// Use is a step that calls a tool with arguments: names and values by turns.
func Use(tool string, args ...string) Step {
	var fields []string
	for pair := range slices.Chunk(args, 2) {
		fields = append(fields, quote(pair[0])+":"+quote(pair[1]))
	}
	return Step{Call: &Call{Name: tool, Args: "{" + strings.Join(fields, ",") + "}"}}
}

// Request is one request that reached the model.
type Request struct {
	Key, Model, Body string
}

// Mentions reports whether text stands, whole, in some string of the request.
func (r Request) Mentions(text string) bool {
	decoder := json.NewDecoder(strings.NewReader(r.Body))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if found, _ := token.(string); strings.Contains(found, text) {
			return true
		}
	}
}

// dialect is one provider's wire format.
type dialect struct {
	// suffix is how the paths that it serves end.
	suffix string
	// reply streams a step. The serial makes its ids unique.
	reply func(events eventStream, step Step, request Request, serial int)
	// failure is the body of an error.
	failure func(status int) string
}

var dialects []dialect

// Server plays a script.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Step
	requests []Request
	serial   int
}

// Start starts a server that ends with the test.
func Start(t testing.TB) *Server {
	s := &Server{}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(web.Close)
	s.URL = web.URL
	return s
}

// Play replaces the script, and forgets the requests so far.
func (s *Server) Play(steps ...Step) {
	s.PlayAfter(func() []Step { return steps })
}

// PlayAfter is Play for a script that is known only once the CLI has been
// started. Requests wait until write has returned.
func (s *Server) PlayAfter(write func() []Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.requests = write(), nil
}

// Requests returns the requests that took a step since the last Play.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	at := slices.IndexFunc(dialects, func(d dialect) bool { return strings.HasSuffix(r.URL.Path, d.suffix) })
	body, err := io.ReadAll(r.Body)
	if at < 0 || err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	request, offersTools := parse(r, body)
	step, serial := s.next(request, offersTools)
	if step.Before != nil {
		step.Before(request)
	}
	if step.From != nil {
		step = step.From(request)
	}
	for name, values := range step.Header {
		w.Header()[name] = values
	}
	if step.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(step.Status)
		_, _ = io.WriteString(w, dialects[at].failure(step.Status))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	dialects[at].reply(eventStream{w}, step, request, serial)
}

func parse(r *http.Request, body []byte) (request Request, offersTools bool) {
	var fields struct {
		Model string
		Tools []json.RawMessage
	}
	_ = json.Unmarshal(body, &fields)
	request = Request{Model: fields.Model, Body: string(body)}
	if _, call, inPath := strings.Cut(r.URL.Path, "/models/"); inPath {
		request.Model, _, _ = strings.Cut(call, ":")
	}
	for _, header := range []string{"Authorization", "X-Goog-Api-Key", "X-Api-Key"} {
		if key := r.Header.Get(header); key != "" {
			request.Key = strings.TrimPrefix(key, "Bearer ")
		}
	}
	// Codex lists the tools of its newer models among the input.
	return request, len(fields.Tools) > 0 || strings.Contains(request.Body, `"type":"additional_tools"`)
}

func (s *Server) next(request Request, offersTools bool) (Step, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	if !offersTools {
		// A CLI's own errand, such as naming the conversation.
		return Say("Untitled"), s.serial
	}
	s.requests = append(s.requests, request)
	if len(s.script) == 0 {
		return Step{Status: http.StatusBadRequest}, s.serial
	}
	step := s.script[0]
	if step.Status == 0 && !step.Always || step.Once {
		s.script = s.script[1:]
	}
	return step, s.serial
}

type eventStream struct{ w io.Writer }

// send writes one server-sent event. The name may be empty.
func (e eventStream) send(name, format string, args ...any) {
	if name != "" {
		fmt.Fprintf(e.w, "event: %s\n", name)
	}
	fmt.Fprintf(e.w, "data: %s\n\n", fmt.Sprintf(format, args...))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
