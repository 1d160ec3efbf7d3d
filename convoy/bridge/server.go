package bridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"drover/agents"
	"drover/convoy/task"
)

// MaxRequest bounds the body of a request.
const MaxRequest = 2 << 20

// LongestWait bounds a call that waits. Several CLIs give up on a tool after a minute.
const LongestWait = 45 * time.Second

// Server listens on a loopback port of its own, apart from the engine's API.
type Server struct {
	address string
	web     *http.Server

	mu     sync.Mutex
	passes map[[sha256.Size]byte]*Pass
	// schemas holds the newest input of each tool, which passes share.
	schemas map[string]*jsonschema.Schema
}

// Listen starts a server that nobody has a pass to yet.
func Listen() (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot listen on the loopback interface: %w", err)
	}
	s := &Server{address: listener.Addr().String(), passes: map[[sha256.Size]byte]*Pass{}, schemas: map[string]*jsonschema.Schema{}}
	s.web = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.web.Serve(listener) }()
	return s, nil
}

// Port is the port that the server listens on.
func (s *Server) Port() int { return int(netip.MustParseAddrPort(s.address).Port()) }

// URL is that of every pass.
func (s *Server) URL() string { return "http://" + s.address }

// Close ends every request.
func (s *Server) Close() error { return s.web.Close() }

// Pass lets one attempt call its tools.
type Pass struct {
	// URL has the MCP endpoint at /mcp, and the plain form at /tools.
	URL, Token string
	// Secrets are masked in every call's arguments, as the token is. Set them before the token is given out.
	Secrets agents.Secrets

	caller Caller
	tools  []Tool
	mcp    func() http.Handler
	// life ends when the pass is revoked.
	life    context.Context
	revoke  func()
	calls   sync.RWMutex
	finish  sync.Once
	mounted atomic.Bool
}

// NewToken returns a token for [Server.Issue].
func NewToken() string { return rand.Text() + rand.Text() }

// Issue returns a pass with which a token opens these tools, and no others.
func (s *Server) Issue(token string, caller Caller, tools []Tool) *Pass {
	life, end := context.WithCancel(context.Background())
	p := &Pass{URL: s.URL(), Token: token, caller: caller, tools: tools, life: life}
	p.mcp = sync.OnceValue(p.mcpHandler)
	key := sha256.Sum256([]byte(p.Token))
	p.revoke = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.passes, key)
		end()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes[key] = p
	s.shareSchemasLocked(tools)
	return p
}

// shareSchemasLocked replaces schemas with equal ones that are held already. Those of one pass take 100 kB.
func (s *Server) shareSchemasLocked(tools []Tool) {
	for i, tool := range tools {
		if held := s.schemas[tool.Name]; reflect.DeepEqual(held, tool.Input) {
			tools[i].Input = held
		} else {
			s.schemas[tool.Name] = tool.Input
		}
	}
}

// Revoke expires the token, and returns once nothing that it began is running.
func (p *Pass) Revoke() {
	p.revoke()
	p.calls.Lock()
	defer p.calls.Unlock()
	p.finish.Do(func() {
		for _, tool := range p.tools {
			if tool.finally != nil {
				tool.finally()
			}
		}
	})
}

// Mounted reports whether an MCP client has used the pass.
func (p *Pass) Mounted() bool { return p.mounted.Load() }

// Tools returns what the pass opens.
func (p *Pass) Tools() []Tool { return p.tools }

// ToolNames lists what the pass opens.
func (p *Pass) ToolNames() []string {
	names := make([]string, len(p.tools))
	for i, tool := range p.tools {
		names[i] = tool.Name
	}
	return names
}

func (p *Pass) call(ctx context.Context, name string, arguments json.RawMessage) (r Reply, err error) {
	p.calls.RLock()
	defer p.calls.RUnlock()
	at := slices.IndexFunc(p.tools, func(t Tool) bool { return t.Name == name })
	switch {
	case p.life.Err() != nil:
		return Reply{}, errExpired
	case at < 0:
		return Reply{}, task.Refuse(CodeUnknownTool, "The bridge has no tool %q; it has %s.", task.OneLine(name, 60), strings.Join(p.ToolNames(), ", "))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	defer func() {
		// The MCP library would let one tool's fault end the engine, and every agent with it.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("The tool %s failed inside Drover (%v); tell the user.", name, fault)
		}
		if err != nil && p.life.Err() != nil {
			err = errExpired
		}
	}()
	return p.tools[at].call(ctx, p.caller, agents.Secrets{[]byte(p.Token)}.Mask(p.Secrets.Mask(arguments)))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	p, body, err := s.admit(w, r)
	name, isCall := strings.CutPrefix(r.URL.Path, "/tools/")
	relayed, isRelayed := strings.CutPrefix(r.URL.Path, relayPath)
	var answer Reply
	switch {
	case err != nil:
	case r.URL.Path == "/mcp":
		p.mounted.Store(true)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.mcp().ServeHTTP(w, r)
		return
	case r.URL.Path == "/tools" && r.Method == http.MethodGet:
		answer.JSON, err = json.Marshal(p.tools)
	case isCall && r.Method == http.MethodPost:
		answer, err = p.call(r.Context(), name, body)
	case isRelayed && r.Method == http.MethodPost:
		answer, err = p.call(r.Context(), relayed, body)
		if err == nil {
			answer.JSON, err = json.Marshal(answer)
		}
	default:
		err = task.Refuse(task.CodeNotFound, "The bridge has no such route; use GET /tools, POST /tools/NAME or /mcp.")
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		refusal := refusalOf(err)
		w.WriteHeader(statusOf(refusal.Code))
		_ = json.NewEncoder(w).Encode(refusal)
		return
	}
	_, _ = w.Write(answer.JSON)
}

// admit keeps web pages out: one can reach the port, but cannot leave out its Origin or choose its Host.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (*Pass, []byte, error) {
	own := func(host string) bool {
		return host == s.address || host == strings.Replace(s.address, "127.0.0.1", "localhost", 1)
	}
	if origin := r.Header.Get("Origin"); !own(r.Host) || origin != "" && !own(strings.TrimPrefix(origin, "http://")) {
		return nil, nil, task.Refuse(CodeForeign, "The bridge answers only local programs.")
	}
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	s.mu.Lock()
	p := s.passes[sha256.Sum256([]byte(token))]
	s.mu.Unlock()
	if p == nil {
		return nil, nil, errExpired
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		return nil, nil, errTooLarge
	}
	return p, body, nil
}
