package runner

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"drover/agents"
	"drover/convoy/bridge"
)

// server is the runner's process.
type server struct {
	folder folder
	token  string
	bridge *bridge.Server
	// life is the context of every turn.
	life context.Context
	// released is closed, under mu, once no more turns can start.
	released chan struct{}
	running  sync.WaitGroup

	mu    sync.Mutex
	turns map[string]*turn
}

// Serve is the runner. It takes new turns until stdin ends, as it does when its
// engine has gone, and returns after the last of them. The end of ctx interrupts them.
func Serve(ctx context.Context, dir string, stdin io.Reader, stdout io.Writer) error {
	life, interrupt := context.WithCancelCause(context.Background())
	defer interrupt(nil)
	context.AfterFunc(ctx, func() { interrupt(agents.HaltInterrupt) })
	s := &server{folder: folder(dir), token: bridge.NewToken(), life: life, released: make(chan struct{}), turns: map[string]*turn{}}

	lock := flock.New(s.folder.lock())
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	var err error
	s.bridge, err = bridge.Listen()
	if err != nil {
		return err
	}
	defer s.bridge.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	web := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	defer web.Close()
	go func() { _ = web.Serve(listener) }()
	if err := s.publish(listener.Addr().(*net.TCPAddr).Port, stdout); err != nil {
		return err
	}

	s.awaitRelease(stdin)
	s.running.Wait()
	// Lets the last notices go out.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = web.Shutdown(grace)
	return nil
}

// publish tells the engine that started the runner, and every later one, how to reach it.
func (s *server) publish(port int, stdout io.Writer) error {
	data, err := json.Marshal(endpoint{Protocol: protocol, PID: os.Getpid(), Port: port, Token: s.token, BridgePort: s.bridge.Port()})
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(s.folder.endpoint(), bytes.NewReader(data)); err != nil {
		return err
	}
	_, err = stdout.Write(append(data, '\n'))
	return err
}

func (s *server) awaitRelease(stdin io.Reader) {
	engineGone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		close(engineGone)
	}()
	select {
	case <-engineGone:
	case <-s.life.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.released)
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(routeList, s.list)
	mux.HandleFunc(routeStart, s.start)
	mux.HandleFunc(routeFollow, s.withTurn((*turn).serveNotices))
	mux.HandleFunc(routeControl, s.withTurn((*turn).serveControl))
	mux.HandleFunc(routeEnv, s.withTurn((*turn).serveEnv))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.Error(w, "only Drover's engine may call this", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// list waits for the release, since a dead engine's last request to start a turn may still be on its way.
func (s *server) list(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.released:
	case <-r.Context().Done():
		return
	}
	s.mu.Lock()
	journals := slices.Collect(maps.Keys(s.turns))
	s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(journals)
}

func (s *server) start(w http.ResponseWriter, r *http.Request) {
	var request startRequest
	// To its end, or the server would not notice when the engine goes.
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	var t *turn
	if err == nil {
		t, err = s.admit(r.URL.Query().Get("journal"), request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	t.serveNotices(w, r)
}

func (s *server) admit(journal string, request startRequest) (*turn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.released:
		return nil, errors.New("the runner is about to exit")
	default:
	}
	if s.turns[journal] != nil {
		return nil, errors.New("this attempt is running already")
	}
	ctx, halt := context.WithCancelCause(s.life)
	t := newTurn(journal, request.Env, halt)
	s.turns[journal] = t
	s.running.Go(func() {
		defer halt(nil)
		t.finish(t.run(ctx, request, s.folder.leases(), s.bridge))
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.turns, journal)
	})
	return t, nil
}

func (s *server) withTurn(serve func(*turn, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		t := s.turns[r.URL.Query().Get("journal")]
		s.mu.Unlock()
		if t == nil {
			http.Error(w, "the turn is over", http.StatusNotFound)
			return
		}
		serve(t, w, r)
	}
}
